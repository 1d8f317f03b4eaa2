"""Relay's records in words, for both kinds of home. No network, and no write."""

from collections.abc import Iterator

from backend.core.errors import CockpitError
from backend.core.files import modified
from backend.core.text import one_line
from backend.extras.relay.promises import POSTING, read_promises, stored_reply_path
from backend.extras.relay.records import INBOX, OUTBOX, ids_in, read_json, record_path
from backend.home.meta import read_meta, task_ids
from backend.home.paths import Home

_EXCERPT_CHARS = 100


def record_lines(home: Home) -> Iterator[str]:
    """Yield what is owed first, then the newest mentions, the links and the previews."""
    for promise in read_promises(home):
        state = "is owed"
        if promise.state == POSTING:
            state = "may have been posted"
        elif stored_reply_path(home, promise).exists():
            state = "is stored, and waits for the relay"
        yield one_line(f"the final reply of {promise.work_id} to {promise.request_id} {state}")
    for request_id in _newest_first(home, INBOX):
        yield f"mention {request_id} waits: {_excerpt(home, INBOX, request_id)}"
    for task_id in task_ids(home):
        if (meta := read_meta(home, task_id)) and (request_id := meta.get("x_request")):
            used = meta.get("x_followups") or 0
            yield one_line(f"{task_id} is linked to {request_id}; follow-ups used: {used}")
    for request_id in _newest_first(home, OUTBOX):
        yield f"dry run for {request_id}: {_excerpt(home, OUTBOX, request_id) or 'dismissed'}"


def mention_lines(home: Home, request_id: str) -> Iterator[str]:
    """Yield a mention whole. Each speaker gets one line, so that none can pose as another."""
    mention = read_json(record_path(home, INBOX, request_id))
    if mention is None:
        raise CockpitError(f"no mention {request_id} waits; cockpit relay status lists them")
    chain = mention.get("in_reply_to_chain")
    for post in chain if isinstance(chain, list) and chain else [mention.get("in_reply_to")]:
        if isinstance(post, dict):
            author, text = post.get("author_handle") or "?", post.get("text") or "(unavailable)"
            yield one_line(f"earlier in the thread (untrusted), {author}: {text}")
    yield one_line(f"the mention: {mention.get('text')}")


def _newest_first(home: Home, folder: str) -> list[str]:
    ids = ids_in(home, folder)
    return sorted(ids, key=lambda id_: -(modified(record_path(home, folder, id_)) or 0))


def _excerpt(home: Home, folder: str, request_id: str) -> str:
    try:
        text = (read_json(record_path(home, folder, request_id)) or {}).get("text", "")
    except CockpitError as error:
        return one_line(f"({error})")
    words = one_line(str(text))
    return words[:_EXCERPT_CHARS] + "…" * (len(words) > _EXCERPT_CHARS)
