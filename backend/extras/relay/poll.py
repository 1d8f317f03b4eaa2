"""One wake for each mention. The wake comes before its record, so a kill loses none."""

import time
from functools import partial
from typing import Any

from backend.core.errors import CockpitError
from backend.core.files import first_line, modified, write_atomically
from backend.extras.activity import note_activity, noting_errors
from backend.extras.relay import records
from backend.extras.relay.followups import deliver_stored
from backend.extras.relay.promises import read_promises
from backend.extras.relay.records import CONTEXT, INBOX, Context, offered_path, record_path
from backend.extras.relay.service import Rejected, call, limit_in, platform_in, relay_lock
from backend.extras.relay.settings import Relay, read_relay
from backend.extras.wakes import wake_once
from backend.home.meta import read_meta, task_ids
from backend.home.paths import Home

MAX_MENTIONS = 20
"""In one poll."""


def poll_relay(home: Home) -> tuple[str, ...]:
    """Return the ids of the new mentions, and post any final reply that was left stored."""
    relay, fresh = read_relay(home), list[str]()
    with noting_errors(home, "relay"):
        # The relay offers one mention at a time, and the same one until it is dealt with.
        while len(fresh) < MAX_MENTIONS and (request_id := _take(home, _offer(home, relay))):
            fresh.append(request_id)
        deliver_stored(home, relay)
        _prune(home, relay)
    note_activity(home, "relay", f"polled: {', '.join(fresh) or 'no new mention'}")
    return tuple(fresh)


def tend_relay(home: Home) -> None:
    """Poll for the watcher, which would report a rejection a second time."""
    try:
        poll_relay(home)
    except Rejected:
        return


def _offer(home: Home, relay: Relay) -> dict[str, Any]:
    standing = records.error_path(home)
    try:
        response = call(relay, "poll")
    except Rejected as error:
        # By its status alone: the rest may hold a time or an id that differs on every poll.
        status = str(error).partition("HTTP ")[2][:3]
        if f"HTTP {status}" not in first_line(standing):
            remember = partial(write_atomically, standing, f"{error}\n")
            wake_once(home, "x-mode-error", f"x-mode-error {error}", remember)
        raise
    standing.unlink(missing_ok=True)
    if response.text.strip() and not response.body:
        raise CockpitError(f"the relay's answer is not a mention; check FMX_RELAY_URL: {response}")
    return response.body


def _take(home: Home, mention: dict[str, Any]) -> str:
    """Store a mention and wake for it. Return its id, or empty if there is nothing new."""
    request_id, text = mention.get("request_id"), mention.get("text")
    if not (isinstance(request_id, str) and records.REQUEST_ID.fullmatch(request_id)):
        return ""
    if not (isinstance(text, str) and text.strip()):
        return ""
    with relay_lock(home):
        offered, now = offered_path(home, request_id), int(time.time())
        context = records.read_context(home, request_id)
        if offered.exists() or (context and context.answer):
            return ""
        records.write_json(record_path(home, INBOX, request_id), mention)
        fresh = Context(request_id, platform_in(mention), limit_in(mention), now)
        records.save_context(home, context or fresh)
        remember = partial(
            records.write_json, offered, {"request_id": request_id, "recorded_at": now}
        )
        wake_once(home, f"x-mention:{request_id}", f"x-mention {request_id}", remember)
    return request_id


def _prune(home: Home, relay: Relay) -> None:
    """Forget mentions whose window has closed, unless something still refers to them."""
    oldest = time.time() - max(relay.max_age, 7 * 86400)
    ids = records.ids_in(home, CONTEXT)
    if not (old := {i for i in ids if (modified(record_path(home, CONTEXT, i)) or 0) < oldest}):
        return
    with relay_lock(home):
        metas = filter(None, (read_meta(home, task_id) for task_id in task_ids(home)))
        old -= {meta.get("x_request") for meta in metas}
        old -= {promise.request_id for promise in read_promises(home)}
        for request_id in old.difference(records.ids_in(home, INBOX)):
            offered_path(home, request_id).unlink(missing_ok=True)
            record_path(home, CONTEXT, request_id).unlink(missing_ok=True)
