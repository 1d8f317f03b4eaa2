"""Linking a task to the mention that asked for it, which promises a final reply."""

from backend.crew.own import Refused, task_record
from backend.extras.activity import note_activity, noting_errors
from backend.extras.relay.answers import context_of
from backend.extras.relay.promises import Promise, promise_of, retire_promise, save_promise
from backend.extras.relay.records import Context, read_context, save_context
from backend.extras.relay.service import relay_lock
from backend.extras.relay.settings import read_relay
from backend.home.meta import read_meta, task_lock, write_meta
from backend.home.paths import Home

_LINK_KEYS = ("x_request", "x_request_ts", "x_followups", "x_platform", "x_reply_max_chars")


def link(home: Home, task_id: str, request_id: str, *, promise: bool = True) -> None:
    relay = read_relay(home, dry_run_will_do=True)
    with noting_errors(home, "relay"), relay_lock(home):
        context = context_of(home, relay, request_id)
        known = context.platform or context.reply_max_chars or read_context(home, request_id)
        if not (known or relay.dry_run):
            raise Refused(f"there is no mention {request_id}; cockpit relay status lists them")
        with task_lock(home, task_id):  # Or a cleanup could pass between the check and the promise.
            task_record(home, task_id)
            owed = promise_of(home, task_id)
            if owed and owed.request_id != request_id:
                raise Refused(f"{task_id} still owes its final reply to {owed.request_id}")
            save_context(home, context)
            if promise and not owed:
                save_promise(home, Promise(task_id, task_id, request_id))
        write_link(home, task_id, context)
    note_activity(home, "relay", f"linked {task_id} to {request_id}")


def release(home: Home, task_id: str) -> None:
    """Let a task off its promise. Only the captain may."""
    with relay_lock(home):
        if (promise := promise_of(home, task_id)) is None:
            raise Refused(f"{task_id} owes no final reply")
        write_link(home, task_id, None)
        retire_promise(home, promise, "retired by the captain")


def linked_request(home: Home, task_id: str) -> str:
    if promise := promise_of(home, task_id):
        return promise.request_id
    if request_id := task_record(home, task_id).get("x_request"):
        return request_id
    raise Refused(f"{task_id} is not linked to a mention, or has had its last follow-up")


def write_link(home: Home, task_id: str, context: Context | None) -> None:
    """Put the link in the task's record, or with no context take it out."""
    with task_lock(home, task_id):
        if (meta := read_meta(home, task_id)) is None:
            return
        fields: dict[str, object] = {k: v for k, v in meta.fields.items() if k not in _LINK_KEYS}
        if context:
            values = (context.request_id, context.recorded_at, context.followups, context.platform)
            fields |= zip(_LINK_KEYS, (*values, context.reply_max_chars or ""), strict=True)
        write_meta(home, task_id, fields)
