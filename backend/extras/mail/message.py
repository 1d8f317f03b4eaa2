"""Turning a message's bytes into text that is safe to print."""

import email
import email.policy
from collections.abc import Iterator
from email.message import Message
from typing import NamedTuple

from backend.core.text import one_line, plain
from backend.extras.installed import needing

_SHOWN_HEADER_CHARS = 300
_PARSED_HEADER_CHARS = 2000
_BLOCKS = {"br", "p", "div", "li", "tr", "blockquote", "pre", "hr", *(f"h{n}" for n in range(1, 7))}
_GAPS = {**dict.fromkeys(_BLOCKS, "\n"), "td": " ", "th": " "}
_UNSEEN = ("title", "script", "style")


class Mail(NamedTuple):
    uid: int
    sender: str = "unknown sender"
    date: str = ""
    subject: str = "unreadable header"
    body: str = ""
    cut: bool = False
    """Only its start was fetched."""


class _ShortHeaders(email.policy.Compat32):
    """Python takes quadratic time over a long header, and anyone can send one."""

    def header_source_parse(self, sourcelines: list[str]) -> tuple[str, str]:
        name, value = super().header_source_parse(sourcelines)
        return name, value[:_PARSED_HEADER_CHARS]


def parse_mail(uid: int, raw: bytes) -> Mail:
    """Never raises: one malformed message must not hide those behind it."""
    try:
        message = email.message_from_bytes(raw, policy=_ShortHeaders())
        return Mail(
            uid,
            _header(message, "from") or Mail(uid).sender,
            _header(message, "date"),
            _header(message, "subject") or "no subject",
            _body(message),
        )
    except ValueError, LookupError, TypeError, RecursionError:
        return Mail(uid)


def _header(message: Message, name: str) -> str:
    raw = next((value for key, value in message.raw_items() if key.lower() == name), "")
    try:
        # As free text: the address parser rejects much that real mail holds.
        text = str(email.policy.default.header_factory("subject", " ".join(raw.split())))
    except UnicodeError:
        text = raw
    return one_line(text)[:_SHOWN_HEADER_CHARS]


def _body(message: Message) -> str:
    parts = list(_inline_parts(message))
    kinds = ("text/plain", "text/html")
    texts = (_text(part) for kind in kinds for part in parts if part.get_content_type() == kind)
    return next(filter(None, texts), "")


def _inline_parts(part: Message) -> Iterator[Message]:
    if part.get_content_disposition() == "attachment":
        return
    yield part
    if part.get_content_maintype() == "multipart":
        yield from (
            p
            for child in part.get_payload()
            if isinstance(child, Message)
            for p in _inline_parts(child)
        )


def _text(part: Message) -> str:
    payload = part.get_payload(decode=True)
    data = payload if isinstance(payload, bytes) else b""
    try:
        text = data.decode(part.get_content_charset() or "utf-8", "replace")
    except LookupError, ValueError:
        text = data.decode(errors="replace")
    return plain(_without_markup(text) if part.get_content_subtype() == "html" else text).strip()


def _without_markup(html: str) -> str:
    with needing("mail"):
        from lxml import etree

    parser = etree.HTMLParser(target=_PageText(), encoding="utf-8", huge_tree=True)
    parser.feed(" ".join(html.split()).encode(errors="replace") or b" ")
    return "\n".join(filter(None, map(one_line, parser.close().split("\n"))))


class _PageText:
    """Takes the parser's events, and keeps what a reader would see."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._hidden = False

    def start(self, tag: str, _: object) -> None:
        self._pieces.append(_GAPS.get(tag, ""))
        self._hidden = tag in _UNSEEN

    def end(self, tag: str) -> None:
        self._pieces.append(_GAPS.get(tag, ""))
        self._hidden = False

    def data(self, text: str) -> None:
        self._pieces.append("" if self._hidden else text)

    def close(self) -> str:
        return "".join(self._pieces)
