"""A claim: atoms joined by ``&&``."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from backend.core.errors import CockpitError, UsageError
from backend.core.settings import suggestion
from backend.trace.atoms import CATALOG, pattern_of
from backend.trace.world import World

_FORMS = {re.split("[:>]", form)[0]: form for form in CATALOG}


class Atom(NamedTuple):
    text: str
    name: str
    arguments: tuple[str, ...]

    def holds(self, world: World) -> bool:
        try:
            return bool(CATALOG[_FORMS[self.name]](world, *self.arguments))
        except CockpitError:  # There is no such repository yet, say.
            return False


def parse_claim(until: str) -> tuple[Atom, ...]:
    return tuple(_atom(text.strip()) for text in until.split("&&"))


def first_false(claim: Sequence[Atom], world: World) -> Atom | None:
    return next((atom for atom in claim if not atom.holds(world)), None)


def _atom(text: str) -> Atom:
    name = re.split("[:>]", text)[0]
    if name not in _FORMS:
        raise UsageError(f"{text[:80]!r} is not an atom; {suggestion(name[:80], _FORMS)}")
    form = _FORMS[name]
    found = re.fullmatch(pattern_of(form), text)
    if not found:
        count = ", with N from 1" if form.endswith(">=N") else ""
        raise UsageError(f"{text[:80]!r} must have the form {form}{count}")
    path = found[1] if "REL" in form or "NAME" in form else ""
    if ".." in re.split(r"[/\\]", path) or "\0" in path:
        raise UsageError(f"{text[:80]!r} names a path that is not in the home")
    return Atom(text, name, found.groups())
