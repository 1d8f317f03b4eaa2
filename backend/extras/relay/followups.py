"""Follow-ups to a mention: a few within its window, and the promised final one at most once."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from backend.core.errors import CockpitError
from backend.crew.own import Refused
from backend.extras.activity import note_activity, noting_errors
from backend.extras.relay import promises
from backend.extras.relay.answers import context_of
from backend.extras.relay.links import linked_request, write_link
from backend.extras.relay.message import Post, build_post
from backend.extras.relay.promises import OWED, POSTING, Promise, stored_reply_path
from backend.extras.relay.records import Context, read_json, save_context, write_json
from backend.extras.relay.service import Spent, post, relay_lock
from backend.extras.relay.settings import Relay, read_relay
from backend.extras.web import NoAnswer, NotReached
from backend.home.paths import Home
from backend.watch.queue import queue_wake


def follow_up(
    home: Home,
    task_id: str,
    text: str,
    image: Path | None = None,
    *,
    final: bool = False,
    again: bool = False,
) -> Post:
    """``again`` is the captain's word that a final reply that was cut off never arrived."""
    relay = read_relay(home, dry_run_will_do=True)
    with noting_errors(home, "relay"), relay_lock(home):
        context = context_of(home, relay, linked_request(home, task_id))
        promise = promises.promise_of(home, task_id)
        if promise and promise.state == POSTING:
            if not (again and final):
                raise NoAnswer(promises.maybe_posted(promise))
            context = context._replace(followups=max(0, context.followups - 1))
        built = build_post(home, relay, context, text, image)
        if final and not promise:
            promises.save_promise(home, promise := Promise(task_id, task_id, context.request_id))
        if final and promise:
            _post_final(home, relay, context, promise, built.body)
        else:
            _post_milestone(home, relay, context, task_id, built.body)
    note_activity(
        home, "relay", f"followed up {context.request_id}{' in a dry run' * relay.dry_run}"
    )
    return built


def deliver_stored(home: Home, relay: Relay) -> None:
    """Post the final replies that could not reach the relay before, and say what came of each."""
    if relay.dry_run:
        return
    with relay_lock(home):
        for promise in promises.read_promises(home):
            if promise.state == OWED and (body := read_json(stored_reply_path(home, promise))):
                news = f"the stored final reply of {promise.work_id} is posted"
                try:
                    context = context_of(home, relay, promise.request_id)
                    _post_final(home, relay, context, promise, body)
                except NotReached:
                    continue
                except CockpitError as error:
                    news = f"the stored final reply of {promise.work_id}: {error}"
                queue_wake(home, "check", f"public-followup:{promise.obligation_id}", news)


def _post_milestone(
    home: Home, relay: Relay, context: Context, task_id: str, body: Mapping[str, Any]
) -> None:
    owed = sum(p.request_id == context.request_id for p in promises.read_promises(home))
    if 0 < relay.max_followups - context.followups <= owed:
        raise Refused("not posted: the follow-ups that are left are kept for the promised --final")
    context = _spend(home, relay, context, task_id, body)
    write_link(home, task_id, context if context.followups < relay.max_followups else None)


def _post_final(
    home: Home, relay: Relay, context: Context, promise: Promise, body: Mapping[str, Any]
) -> None:
    stored = stored_reply_path(home, promise)
    if not relay.dry_run:
        write_json(stored, body)
        promises.save_promise(home, promise._replace(state=POSTING))
    try:
        _spend(home, relay, context, promise.work_id, body)
    except Spent as error:
        promises.retire_promise(home, promise, "lapsed")
        raise Spent(f"{error}. The promise has lapsed unkept: tell the captain") from None
    except NoAnswer as error:
        raise NoAnswer(f"{error}; {promises.maybe_posted(promise)}") from None
    except NotReached as error:
        promises.save_promise(home, promise._replace(state=OWED))
        raise NotReached(f"{error}. The reply is stored, and the watcher will post it") from None
    except CockpitError:
        stored.unlink(missing_ok=True)
        promises.save_promise(home, promise._replace(state=OWED))
        raise
    write_link(home, promise.work_id, None)
    promises.retire_promise(home, promise, "previewed" if relay.dry_run else "kept")


def _spend(
    home: Home, relay: Relay, context: Context, task_id: str, body: Mapping[str, Any]
) -> Context:
    """Post one follow-up. It is counted first, and given back only if it surely did not arrive."""
    try:
        if time.time() - context.recorded_at > relay.max_age:
            raise Spent(
                f"not posted: follow-ups end {relay.max_age / 86400:g} days after a mention"
            )
        if context.followups >= relay.max_followups:
            raise Spent(f"not posted: the mention has had its {relay.max_followups} follow-ups")
        spent = save_context(home, context._replace(followups=context.followups + 1))
        post(home, relay, "followup", body)
    except NoAnswer:
        raise
    except CockpitError as error:
        save_context(home, context)
        if isinstance(error, Spent):
            write_link(home, task_id, None)
        raise
    return spent
