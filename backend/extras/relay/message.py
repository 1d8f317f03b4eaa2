"""Building the body of a public post: checked, split, and with its image."""

import base64
from pathlib import Path
from typing import Any, NamedTuple

import filetype

from backend.core.errors import CockpitError, UsageError
from backend.core.files import open_regular
from backend.core.text import plain
from backend.crew.own import Refused
from backend.extras.relay.privacy import leaks_in
from backend.extras.relay.records import Context
from backend.extras.relay.settings import Relay
from backend.extras.relay.thread import split_thread
from backend.home.paths import Home

MAX_TEXT_CHARS = 50_000
MAX_IMAGE_BYTES = 8 << 20

_IMAGE_TYPES = {f"image/{kind}" for kind in ("png", "jpeg", "gif", "webp", "bmp", "tiff")}
_REASONS_SHOWN = 8


class Post(NamedTuple):
    body: dict[str, Any]
    messages: int
    cut: bool


def build_post(home: Home, relay: Relay, context: Context, text: str, image: Path | None) -> Post:
    if len(text) > MAX_TEXT_CHARS:
        raise UsageError(f"not posted: a reply may have {MAX_TEXT_CHARS:,} characters at most")
    if not (text := plain(text).strip()):
        raise UsageError("not posted: the reply is empty")
    if leaks := leaks_in(home, text):
        raise Refused(
            f"not posted: a public reply may not hold {'; '.join(leaks[:_REASONS_SHOWN])}. "
            "Say the outcome in everyday words"
        )
    usual = relay.discord_limit if context.platform == "discord" else relay.x_limit
    messages, cut = split_thread(text, context.reply_max_chars or usual, relay.thread_cap)
    body: dict[str, Any] = {"request_id": context.request_id, "text": messages[0]}
    if len(messages) > 1:
        body["texts"] = list(messages)
    if image:
        body["image"] = _image(image, relay.dry_run)
    return Post(body, len(messages), cut)


def _image(path: Path, preview: bool) -> dict[str, object]:
    if (file := open_regular(path)) is None:
        raise CockpitError(f"not posted: there is no image at {path}")
    with file:
        data = file.read(MAX_IMAGE_BYTES + 1)
    if len(data) > MAX_IMAGE_BYTES:
        raise CockpitError(f"not posted: {path} is larger than {MAX_IMAGE_BYTES >> 20} MB")
    # By content, so that a mistyped path cannot publish some other kind of file.
    if (media_type := filetype.guess_mime(data)) not in _IMAGE_TYPES:
        raise CockpitError(f"not posted: {path} is not a PNG, JPEG, GIF, WebP, BMP or TIFF image")
    if preview:
        return {"media_type": media_type, "bytes": len(data), "source_path": str(path)}
    return {"media_type": media_type, "data_base64": base64.b64encode(data).decode()}
