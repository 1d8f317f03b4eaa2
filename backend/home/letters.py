"""The form that notes, their replies and steers share: ``key=value`` lines, ``--``, then a body."""

import time
from collections.abc import Mapping

from backend.home.fields import format_fields, parse_fields


def format_letter(headers: Mapping[str, object], body: str) -> str:
    return f"{format_fields(headers)}--\n{body}"


def parse_letter(text: str) -> tuple[dict[str, str], str]:
    head, _, body = f"\n{text}".partition("\n--\n")
    return parse_fields(head), body


def utc_now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
