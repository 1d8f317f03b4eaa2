"""What is being written, and for whom. A flow fills one in; the composer knows only this."""

from collections.abc import Callable
from typing import NamedTuple

from backend.fleet.snapshot import Snapshot


class Preview(NamedTuple):
    label: str
    """Who gets the text, and how: ``MARKED → login-fix``."""
    role: str
    route: str = ""
    wire: str = ""
    """Exactly what the recipient gets, where that is not simply the text."""
    warnings: tuple[str, ...] = ()
    refusal: str = ""
    """Why enter does nothing with this text."""


class Form(NamedTuple):
    draft: str
    """The name under which unsent text is kept."""
    preview: Callable[[Snapshot, str], Preview]
    submit: Callable[[str], object]
    """A ``CockpitError`` from it leaves the composer open, with the reason."""
    verb: str = "send"
    placeholder: str = ""
    context: tuple[tuple[str, str], ...] = ()
    """Paragraphs to show above the text, each with its role."""
    optional: bool = False
    """It may be submitted empty."""
    why_cancelled: Callable[[Snapshot], str] = lambda _: ""


def prompt(
    label: str, verb: str, placeholder: str, submit: Callable[[str], object], role: str = "accent"
) -> Form:
    """Return a form for text that goes to no agent as it stands."""
    return Form(label, lambda *_: Preview(label, role), submit, verb, placeholder)


def refused(reason: str) -> Form:
    """Return a form that only catches what is typed, so that it cannot be taken for commands."""
    return prompt("refused", "", "", str)._replace(why_cancelled=lambda _: reason)
