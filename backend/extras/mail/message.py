"""Turning a message's bytes into text that is safe to print."""

import email
import email.policy
from email.message import EmailMessage
from typing import NamedTuple

from backend.core.text import one_line, plain

_HEADER_CHARS = 300
_RAW_HEADER_CHARS = 4000
_BLOCKS = ["br", "p", "div", "li", "tr", "blockquote", "pre", "hr", *(f"h{n}" for n in range(1, 7))]


class Mail(NamedTuple):
    uid: int
    sender: str = "unknown sender"
    date: str = ""
    subject: str = "unreadable header"
    body: str = ""
    cut: bool = False
    """Only its start was fetched."""


def parse_mail(uid: int, raw: bytes) -> Mail:
    """Never raises: one malformed message must not hide those behind it."""
    message = _parsed(raw)
    return Mail(
        uid,
        _header(message, "from") or Mail(uid).sender,
        _header(message, "date"),
        _header(message, "subject") or "no subject",
        _body(message),
    )


def _parsed(raw: bytes) -> EmailMessage:
    try:
        return email.message_from_bytes(raw, policy=email.policy.default)
    except Exception:  # Python's parser raises all sorts on broken MIME headers.
        return EmailMessage()


def _header(message: EmailMessage, name: str) -> str:
    raw = next((value for key, value in message.raw_items() if key.lower() == name), "")
    # Read as free text: the address parser rejects much that real mail holds.
    text = email.policy.default.header_factory("subject", " ".join(raw[:_RAW_HEADER_CHARS].split()))
    return one_line(str(text))[:_HEADER_CHARS]


def _body(message: EmailMessage) -> str:
    try:
        parts = (message.get_body((kind,)) for kind in ("plain", "html"))
        text = next(filter(None, (_text(part).strip() for part in parts if part is not None)), "")
    except Exception:  # As above.
        return "(its body cannot be read)"
    return plain(text)


def _text(part: email.message.MIMEPart) -> str:
    payload = part.get_payload(decode=True)
    data = payload if isinstance(payload, bytes) else b""
    try:
        text = data.decode(part.get_content_charset() or "utf-8", "replace")
    except LookupError:
        text = data.decode(errors="replace")
    return _without_markup(text) if part.get_content_subtype() == "html" else text


def _without_markup(html: str) -> str:
    from bs4 import BeautifulSoup

    page = BeautifulSoup(f"<div>{' '.join(html.split())}", "html.parser")
    for unseen in page(["title", "script", "style"]):
        unseen.extract()
    for tag in page([*_BLOCKS, "td", "th"]):
        gap = "\n" if tag.name in _BLOCKS else " "
        tag.insert(0, gap)
        tag.append(gap)
    return "\n".join(filter(None, map(one_line, page.get_text().split("\n"))))
