"""Answering or dismissing a mention, once."""

import time
from contextlib import suppress
from pathlib import Path

from backend.core.errors import CockpitError
from backend.crew.own import Refused
from backend.extras.activity import note_activity, noting_errors
from backend.extras.relay.message import Post, build_post
from backend.extras.relay.promises import POSTING
from backend.extras.relay.records import INBOX, Context, read_context, record_path, save_context
from backend.extras.relay.service import call, limit_in, platform_in, post, relay_lock
from backend.extras.relay.settings import Relay, read_relay
from backend.extras.web import NoAnswer
from backend.home.paths import Home


def context_of(home: Home, relay: Relay, request_id: str) -> Context:
    """Return what is known of a mention, asking the relay if its size limit is not."""
    context = read_context(home, request_id) or Context(request_id, recorded_at=int(time.time()))
    if not (context.platform or context.reply_max_chars or relay.dry_run):
        with suppress(CockpitError):  # X's limit, the smallest, is safe anywhere.
            told = call(relay, "request-context", {"request_id": request_id}).body
            return context._replace(platform=platform_in(told), reply_max_chars=limit_in(told))
    return context


def reply(
    home: Home, request_id: str, text: str, image: Path | None = None, *, again: bool = False
) -> Post:
    """``again`` is the captain's word that a reply that was cut off never arrived."""
    relay = read_relay(home, dry_run_will_do=True)
    with noting_errors(home, "relay"), relay_lock(home):
        context = context_of(home, relay, request_id)
        if context.answer == POSTING and not again:
            raise NoAnswer(_maybe_answered(request_id))
        if context.answer not in ("", POSTING):
            raise Refused(f"not posted: mention {request_id} is already {context.answer}")
        built = build_post(home, relay, context, text, image)
        if relay.dry_run:
            post(home, relay, "answer", built.body)
        else:
            _answer_once(home, relay, context, built)
    note_activity(
        home, "relay", f"{'previewed a reply' if relay.dry_run else 'replied'} to {request_id}"
    )
    return built


def dismiss(home: Home, request_id: str) -> None:
    relay = read_relay(home, dry_run_will_do=True)
    with noting_errors(home, "relay"), relay_lock(home):
        context = read_context(home, request_id)
        post(home, relay, "dismiss", {"request_id": request_id})
        if context and not relay.dry_run:
            _close(home, context, context.answer or "dismissed")
    note_activity(home, "relay", f"dismissed {request_id}{' in a dry run' * relay.dry_run}")


def _answer_once(home: Home, relay: Relay, context: Context, built: Post) -> None:
    save_context(home, context._replace(answer=POSTING))
    try:
        post(home, relay, "answer", built.body)
    except NoAnswer as error:
        raise NoAnswer(f"{error}; {_maybe_answered(context.request_id)}") from None
    except CockpitError:
        save_context(home, context._replace(answer=""))
        raise
    _close(home, context, "answered")


def _close(home: Home, context: Context, answer: str) -> None:
    save_context(home, context._replace(answer=answer))
    record_path(home, INBOX, context.request_id).unlink(missing_ok=True)


def _maybe_answered(request_id: str) -> str:
    return (
        f"the reply to {request_id} may have been posted. The captain should look at the thread, "
        "then dismiss the mention if it is there, or repeat the reply with --again if it is not"
    )
