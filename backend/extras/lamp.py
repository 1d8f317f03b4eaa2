"""A Govee lamp that shows the fleet's state, over the lamp's LAN API."""

import json
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from backend.core.errors import CockpitError, SettingsError, UsageError
from backend.core.files import why
from backend.core.settings import config_path
from backend.core.text import one_line
from backend.extras.activity import note_activity, note_error, noting_errors
from backend.extras.environment import Off
from backend.extras.overview import lamp_lock
from backend.extras.tables import how_to_enable_lamp, lamp_settings
from backend.fleet.condition import condition_of, first_mate_condition
from backend.fleet.follow import Follower
from backend.fleet.snapshot import Snapshot
from backend.home.fields import parse_epoch
from backend.home.paths import Home
from backend.send.turns import turn
from backend.tmux.runner import Tmux

GROUP = "239.255.255.250"
SCAN_PORT, REPLY_PORT, CONTROL_PORT = 4001, 4002, 4003
COLOURS = {"red": (255, 0, 0), "green": (0, 200, 0), "yellow": (255, 170, 0)}
OFF = "off"

_RETRY_SECONDS = 2
_ONLY_LATE = {"overdue", "unheard"}
"""Needs that are neither a question nor a failure."""


class Found(NamedTuple):
    address: str
    model: str


def colour_of(snapshot: Snapshot) -> str:
    kinds = {need.kind for need in snapshot.needs} - _ONLY_LATE
    if kinds - {"pr_ready"}:
        return "red"
    if kinds:
        return "green"
    agents = [
        first_mate_condition(snapshot.first_mate),
        *map(condition_of, snapshot.tasks.values()),
    ]
    return "yellow" if any(agent.word == "working" for agent in agents) else OFF


def follow_with_lamp(home: Home, tmux: Tmux, address: str, tell: Callable[[str], object]) -> None:
    """Keep the lamp in step until interrupted, then turn it off so that it shows nothing stale."""
    settings = lamp_settings()
    if not (address := address or settings.address):
        raise Off("the lamp", how_to_enable_lamp())
    if not 0 <= settings.brightness <= 100:
        raise SettingsError(config_path(), "lamp.brightness", "must be from 0 to 100")
    with (
        turn(lamp_lock(home), 0.1, "cockpit lamp already runs for this home"),
        noting_errors(home, "lamp"),
    ):
        lamp = _Lamp(home, _resolved(address, CONTROL_PORT), settings.brightness, tell)
        follower = Follower(home, tmux)
        try:
            for snapshot in follower:
                lamp.show(colour_of(snapshot))
        finally:
            lamp.show(OFF)
            follower.stop()


def discover(address: str, seconds: float = 2, reply_port: int = REPLY_PORT) -> tuple[Found, ...]:
    """Ask one address, or ``GROUP``, for lamps. They answer on a fixed port."""
    target, found = _resolved(address, SCAN_PORT), {}
    try:
        with _udp() as sender, _udp() as listener:
            sender.connect(target)
            listener.bind((sender.getsockname()[0], reply_port))
            sender.send(_message("scan", account_topic="reserve"))
            deadline = time.monotonic() + seconds
            while (left := deadline - time.monotonic()) > 0:
                listener.settimeout(left)
                with suppress(TimeoutError, ValueError, LookupError, TypeError, RecursionError):
                    datagram, (source, _) = listener.recvfrom(4096)
                    message = json.loads(datagram)["msg"]
                    if message["cmd"] == "scan":  # Some lamps leave out their own address.
                        found[source] = Found(source, one_line(str(message["data"]["sku"])))
    except OSError as error:
        raise CockpitError(f"cannot look for lamps (UDP port {reply_port}): {why(error)}") from None
    return tuple(sorted(found.values()))


class _Lamp:
    def __init__(
        self, home: Home, target: tuple[str, int], brightness: int, tell: Callable[[str], object]
    ) -> None:
        self._home, self._target, self._brightness, self._tell = home, target, brightness, tell
        self._wanted = ""
        self._lock = threading.Lock()

    def show(self, colour: str) -> None:
        if colour != self._wanted:
            self._wanted = colour
            self._send(colour)

    def _send(self, colour: str, *, again: bool = False) -> None:
        with self._lock:
            if colour != self._wanted:
                return
            try:
                with _udp() as sender:
                    for message in self._messages(colour):
                        sender.sendto(message, self._target)
            except OSError as error:  # Wi-Fi comes and goes, and the fleet may not change again.
                retry = threading.Timer(_RETRY_SECONDS, self._send, [colour], {"again": True})
                retry.daemon = True
                retry.start()
                if not again:
                    trouble = CockpitError(f"cannot reach {self._target[0]}: {why(error)}")
                    note_error(self._home, "lamp", trouble)
                    self._tell(f"{trouble}; trying again")
                return
        note_activity(self._home, "lamp", f"turned {colour}")
        self._tell(colour)

    def _messages(self, colour: str) -> list[bytes]:
        if colour == OFF:
            return [_message("turn", value=0)]
        shade = dict(zip("rgb", COLOURS[colour], strict=True))
        messages = [_message("turn", value=1), _message("colorwc", color=shade, colorTemInKelvin=0)]
        return messages + [_message("brightness", value=self._brightness)] * bool(self._brightness)


def _message(command: str, **data: object) -> bytes:
    return json.dumps({"msg": {"cmd": command, "data": data}}, separators=(",", ":")).encode()


def _udp() -> socket.socket:
    return socket.socket(socket.AF_INET, socket.SOCK_DGRAM)


def _resolved(address: str, default_port: int) -> tuple[str, int]:
    host, colon, digits = address.strip().partition(":")
    port = parse_epoch(digits) if colon else default_port
    if not host or not port or port > 65535:
        raise UsageError(f"a lamp's address is HOST or HOST:PORT, not {address!r}")
    try:
        return socket.gethostbyname(host), port
    except (OSError, UnicodeError) as error:
        raise CockpitError(f"cannot find the lamp {host}: {error}") from None
