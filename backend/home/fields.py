"""The ``key=value`` lines that several records share."""

from collections.abc import Mapping


def parse_fields(text: str) -> dict[str, str]:
    """Split each line at its first ``=``. Nothing is trimmed, and the last duplicate wins."""
    pairs = (line.partition("=") for line in text.split("\n"))
    return {key: value for key, equals, value in pairs if equals}


def format_fields(fields: Mapping[str, object]) -> str:
    """Return one line a field. A line break in a value would forge a field, so it is a space."""
    flat = str.maketrans("\r\n", "  ")
    return "".join(f"{key}={str(value).translate(flat)}\n" for key, value in fields.items())


def parse_epoch(text: str) -> int | None:
    """Return a time in Unix seconds, or None if ``text`` is not one."""
    text = text.strip()
    return int(text) if text.isascii() and text.isdigit() and len(text) <= 12 else None
