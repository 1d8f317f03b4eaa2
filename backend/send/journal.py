"""The outbox's files.

An order is in ``orders/`` from before anything is done about it. Until its books are closed it
also has a file in ``live/``, which its sender keeps locked: an unlocked one means a sender died.
"""

import os
import re
import time
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from backend.home.paths import Home
from backend.send.orders import Order
from backend.send.receipt import NOT_SENT, SENDING, UNCONFIRMED, Receipt
from backend.send.store import load, save, stored_names
from backend.send.turns import is_held, open_lock, take

KEPT_DELIVERED = 100
KEPT_UNDELIVERED = 400

_ID = re.compile(r"[0-9a-f]{22}")


def new_id(earlier: Iterable[str] = ()) -> str:
    """Return an id that sorts after the ``earlier`` ones, even if the clock has been set back."""
    last = max(filter(_ID.fullmatch, earlier), default="0")
    return f"{max(time.time_ns(), int(last[:16], 16) + 1):016x}{os.urandom(3).hex()}"


def orders_dir(home: Home) -> Path:
    return home.private / "outbox" / "orders"


def live_dir(home: Home) -> Path:
    return home.private / "outbox" / "live"


def open_order(home: Home, order: Order) -> tuple[Order, int]:
    """Store a new order. Return it, with the locked descriptor that shows its sender is alive."""
    id_ = new_id(stored_names(orders_dir(home)))
    order = order._replace(id=id_, at=time.time(), request_id=order.request_id or f"cockpit:{id_}")
    # Locked before it has its name, so that nobody takes it for abandoned.
    unnamed = live_dir(home) / f".{id_}"
    fd = open_lock(unnamed)
    try:
        take(fd)
        os.rename(unnamed, live_dir(home) / id_)
        return save_order(home, order), fd
    except BaseException:
        os.close(fd)
        raise


def save_order(home: Home, order: Order) -> Order:
    save(orders_dir(home) / order.id, order._asdict())
    return order


def load_order(home: Home, order_id: str) -> Order | None:
    return _load(str(orders_dir(home)), order_id) if _ID.fullmatch(order_id) else None


def close_order(home: Home, order_id: str) -> None:
    (live_dir(home) / order_id).unlink(missing_ok=True)


def remove_order(home: Home, order_id: str) -> None:
    (orders_dir(home) / order_id).unlink(missing_ok=True)


def live_ids(home: Home) -> list[str]:
    return stored_names(live_dir(home))


def has_sender(home: Home, order_id: str) -> bool:
    return is_held(live_dir(home) / order_id)


def all_orders(home: Home) -> list[Order]:
    """Return every stored order, oldest first. Only a file that has changed is read again."""
    folder = orders_dir(home)
    loaded = (_load(str(folder), name) for name in stored_names(folder))
    return [order for order in loaded if order]


def cut_short(order: Order) -> Receipt:
    """Return the truth about an order whose sender died."""
    if order.receipt.state != SENDING:
        return order.receipt
    if order.started:
        return Receipt(UNCONFIRMED, "its sender was stopped part-way; look before sending again")
    return Receipt(NOT_SENT, "its sender was stopped before anything went")


def prune(home: Home) -> None:
    if len(stored_names(orders_dir(home))) <= KEPT_DELIVERED:
        return
    orders = all_orders(home)
    live = set(live_ids(home))
    for delivered, kept in ((True, KEPT_DELIVERED), (False, KEPT_UNDELIVERED)):
        alike = [o for o in orders if o.receipt.delivered == delivered and o.id not in live]
        for order in alike[:-kept]:
            remove_order(home, order.id)


def _load(folder: str, name: str) -> Order | None:
    try:
        stat = os.stat(f"{folder}/{name}")
    except FileNotFoundError:
        return None
    return _parsed(folder, name, (stat.st_ino, stat.st_mtime_ns, stat.st_size))


@lru_cache(maxsize=2 * (KEPT_DELIVERED + KEPT_UNDELIVERED))
def _parsed(folder: str, name: str, _version: object) -> Order | None:
    try:
        order = Order(**load(Path(folder, name)))
        return order._replace(keys=tuple(order.keys), receipt=Receipt(*order.receipt))
    except TypeError:
        return None
