"""Kinds of argument that several commands take."""

import argparse
from collections.abc import Collection

from backend.core.errors import CockpitError
from backend.core.settings import suggestion


def count(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 1 to 999999999")
    return int(text)


def task_named(name: str, known: Collection[str]) -> str:
    """Return the task that an id or a window's name stands for."""
    if found := next((id_ for id_ in (name, name.removeprefix("fm-")) if id_ in known), None):
        return found
    fix = suggestion(name, known) if known else "this home has none"
    raise CockpitError(f"no task is named {name}; {fix}")
