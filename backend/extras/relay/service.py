"""The relay's endpoints, and what their answers mean."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from backend.core.errors import CockpitError
from backend.extras.relay.records import OUTBOX, record_path, write_json
from backend.extras.relay.settings import MIN_LIMIT, Relay
from backend.extras.web import NoAnswer, NotReached, Response, request
from backend.home.locks import locked
from backend.home.paths import Home

POLL_SECONDS, POST_SECONDS = 5, 10

_PLATFORM_MEMBERS = ("reply_platform", "platform", "target_platform", "source_platform", "provider")
_PLATFORMS = {"x": "x", "twitter": "x", "discord": "discord"}
_LIMIT_MEMBERS = (
    *("reply_max_chars", "reply_max_characters", "message_max_chars", "message_limit"),
    "max_chars",
)


class Rejected(CockpitError):
    """The relay said no, and would again. Nothing was posted."""


class Spent(Rejected):
    """The mention takes no more follow-ups."""


def relay_lock(home: Home) -> AbstractContextManager[Path]:
    return locked(home.state / ".x.lock", 6 * POST_SECONDS)


def call(relay: Relay, endpoint: str, body: Mapping[str, Any] | None = None) -> Response:
    """Return a success. Of the errors, only ``NoAnswer`` means that it may have been done."""
    seconds = POLL_SECONDS if body is None else POST_SECONDS
    response = request(f"{relay.url}/connector/{endpoint}", relay.token, seconds, body)
    if response.ok:
        return response
    if response.status in (408, 429, 503):
        raise NotReached(f"the relay is busy: {response}")
    if response.status >= 500:
        raise NoAnswer(f"the relay failed: {response}")
    if response.status == 409 and endpoint == "followup":
        raise Spent("the relay takes no more follow-ups to this mention")
    hint = "; check FMX_PAIRING_TOKEN" if response.status in (401, 403) else ""
    raise Rejected(f"the relay refused: {response}{hint}")


def post(home: Home, relay: Relay, endpoint: str, body: Mapping[str, Any]) -> None:
    """Post, or in a dry run write what would have been posted."""
    if relay.dry_run:
        label = {} if endpoint == "answer" else {"endpoint": endpoint}
        write_json(record_path(home, OUTBOX, body["request_id"]), {**body, **label})
    else:
        call(relay, endpoint, body)


def platform_in(record: Mapping[str, Any]) -> str:
    named = (_PLATFORMS.get(str(record.get(name)).lower()) for name in _PLATFORM_MEMBERS)
    post_id = str(record.get("tweet_id"))
    implied = "discord" if post_id.startswith("discord:") else "x" if post_id.isdigit() else ""
    return next(filter(None, named), implied)


def limit_in(record: Mapping[str, Any]) -> int:
    given = (str(record.get(name)) for name in _LIMIT_MEMBERS)
    numbers = (int(text) for text in given if text.isdecimal() and len(text) < 7)
    return next((number for number in numbers if number >= MIN_LIMIT), 0)
