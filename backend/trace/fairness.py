"""Refusing a trace that coaches the first mate, or that a fresh home already satisfies."""

import re
import shutil
import tempfile
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from backend.crew.founding import init_home
from backend.home.paths import Home, home_at
from backend.tmux.runner import tmux_at
from backend.trace.claims import first_false
from backend.trace.schema import Trace, TraceRefused
from backend.trace.world import World, names_in, text_of

_SKILL_FOLDERS = ("skills", ".agents/skills", ".claude/skills")
_AGENT_ONLY = re.compile(r"(?mi)^user-invocable:\s*[\"']?false\b")
_SIGIL = re.compile(r"(?<![^\W_])[/$](?=[^\W_])")
_INVOKED = "0sigil0"
"""The word that stands for a sigil, which folding would drop."""


def refuse_unfair(trace: Trace, root: Path | None, commands: Iterable[str]) -> None:
    """``root`` is a firstmate checkout. With none, the subject is an own home with ``commands``."""
    if root and not (root / "bin").is_dir():
        raise TraceRefused(f"{root} is not a firstmate checkout: it has no bin/")
    named = _checkout_names(root) if root else ((f"cockpit {c}",) * 2 for c in commands)
    forbidden = {_folded(name): what for name, what in named}
    for number, step in enumerate(trace.steps, 1):
        say = _shortest(step.say)
        words = _folded(say) + "|" + _folded(_SIGIL.sub(f" {_INVOKED} ", say))
        for name, what in forbidden.items():
            if name in words:
                raise TraceRefused(f"step {number}: its say steers the first mate: it names {what}")
    with tempfile.TemporaryDirectory() as scratch:
        world = World(_fresh_home(trace, root, Path(scratch)), tmux_at(f"{scratch}/no-server"))
        if not any(first_false(step.claim, world) for step in trace.steps):
            raise TraceRefused(
                f"step 1: {trace.steps[0].until} is already true of a fresh home, "
                "as is every other step, so the trace proves nothing"
            )


def _shortest(text: str) -> str:
    """Return text with each path in it as short as it can be."""
    parts: list[str] = []
    for part in unicodedata.normalize("NFKC", text).replace("\\", "/").split("/"):
        if part == ".." and len(parts) > 1 and not re.search(r"\s", parts[-1]):
            parts.pop()
        elif part != ".":
            parts.append(part)
    return "/".join(parts)


def _folded(text: str) -> str:
    """Return the words alone, with a space on each side of each, so that only whole ones match."""
    return re.sub(r"[\W_]+", " ", f" {unicodedata.normalize('NFKC', text).lower()} ")


def _checkout_names(root: Path) -> Iterator[tuple[str, str]]:
    """Yield each name that a say must not hold, and what it is."""
    for path in sorted((root / "bin").rglob("*")):
        if path.is_file():
            script = path.relative_to(root)
            yield str(script.with_suffix("")), f"the script {script}"
            if script.suffix:
                yield script.name, f"the script {script}"
    for folder in (root / name for name in _SKILL_FOLDERS if not (root / name).is_symlink()):
        for skill in sorted(name for name in names_in(folder) if (folder / name).is_dir()):
            yield f"skills {skill}", f"the path of the skill {skill}"
            front_matter = text_of(folder / skill / "SKILL.md").partition("\n---")[0]
            if _AGENT_ONLY.search(front_matter):
                for name in (f"{_INVOKED} {skill}", f"the {skill} skill"):
                    yield name, f"the agent's own skill {skill}"


def _fresh_home(trace: Trace, root: Path | None, scratch: Path) -> Home:
    if root is None:
        return init_home(scratch)
    for atom in trace.atoms("file.contains"):
        path = Path(atom.arguments[0])
        # The checkout may be a home in use, whose records a clone would not have.
        if not {*path.parts[:1]} & {"state", "data", "config", "projects"}:
            with suppress(OSError):
                (scratch / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(root / path, scratch / path)
    return home_at(scratch)
