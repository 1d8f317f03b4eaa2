"""Running an own home: projects, and a task's life from start to cleanup."""

import re
from collections.abc import Awaitable, Callable, Mapping

from backend.core.errors import UsageError
from backend.crew import captain
from backend.fleet.snapshot import Snapshot
from cockpit.background import in_background, off_loop
from cockpit.compose.form import Form, Preview, prompt
from cockpit.deck import Deck
from cockpit.flows.ordering import confirm
from cockpit.flows.speaking import once_gone
from cockpit.paint.lines import BOLD, quoted, span
from cockpit.screens.picker import Choice, Picker

_ID_WORDS = 4
_MODES = {"local-only": "work is merged on this machine", "direct-PR": "work goes through gh"}


async def start_ship(deck: Deck) -> None:
    await _new_work(deck, "START a ship", captain.start)


async def start_scout(deck: Deck) -> None:
    await _new_work(deck, "START a scout", lambda *given: captain.start(*given, scout=True))


async def queue(deck: Deck) -> None:
    await _new_work(deck, "QUEUE a task", captain.queue)


async def start_queued(deck: Deck) -> None:
    async def start(task_id: str) -> None:
        _run(deck, f"{task_id}…", captain.start, task_id)

    rows = [row for row in _snapshot(deck).backlog if row.id and row.state == "queued"]
    if not rows:
        raise UsageError("nothing is queued")
    await _pick(deck, "Start which task?", {row.id: row.title for row in rows}, start, ask=True)


async def hold(deck: Deck) -> None:
    name = deck.situation.agent
    form = prompt(
        f"HOLD {name}", "hold", "why?", lambda why: _run(deck, f"{name}…", captain.hold, name, why)
    )
    await deck.write(form._replace(why_cancelled=once_gone(deck, name)))


async def _new_work(deck: Deck, label: str, deed: Callable[..., str]) -> None:
    async def describe(project: str) -> None:
        def preview(snapshot: Snapshot, text: str) -> Preview:
            return Preview(f"{label} on {project}", "accent", _named(snapshot, text)[0])

        def submit(text: str) -> None:
            task_id, request = _named(_snapshot(deck), text)
            _run(deck, f"{task_id}…", deed, task_id, project, request)

        hint = 'what is to be done? Begin with "some-id: " to name it yourself'
        await deck.write(Form(f"a task on {project}", preview, submit, "go", hint))

    projects = {name: project.mode for name, project in _snapshot(deck).projects.items()}
    if not projects:
        await add_project(deck, "Add a project first. How does its work land?")
    else:
        await _pick(deck, "On which project?", projects, describe)


def _named(snapshot: Snapshot, text: str) -> tuple[str, str]:
    """Return a task's id, given or made from its first words, and its request."""
    if given := re.match(r"([a-z0-9]+(?:-[a-z0-9]+)+): +(?=\S)", text):
        return given[1], text[given.end() :]
    stem = "-".join(re.findall(r"[a-z0-9]+", text[:200].lower())[:_ID_WORDS])[:32] or "task"
    taken = snapshot.tasks.keys() | {row.id for row in snapshot.backlog}
    names = (stem, *(f"{stem}-{n}" for n in range(2, len(taken) + 3)))
    return next(name for name in names if name not in taken), text


async def add_project(deck: Deck, question: str = "How does the project's work land?") -> None:
    async def describe(mode: str) -> None:
        def submit(text: str) -> None:
            name, _, source = text.strip().partition(" ")
            if not source:
                raise UsageError("give a name, a space, and then a folder or a git URL")
            _run(deck, f"Cloning {name}…", captain.add_project, name, source.strip(), mode)

        hint = "a name, then a folder or a git URL"
        await deck.write(prompt(f"ADD a {mode} project", "add", hint, submit))

    await _pick(deck, question, _MODES, describe)


async def promote(deck: Deck) -> None:
    name = deck.situation.agent
    form = prompt(
        f"PROMOTE {name} to a ship",
        "promote",
        "what should it build? Its report is the default",
        lambda text: _run(deck, f"Promoting {name}…", captain.promote, name, text),
    )
    await deck.write(form._replace(optional=True, why_cancelled=once_gone(deck, name)))


async def land(deck: Deck) -> None:
    name = deck.situation.agent
    await confirm(
        deck,
        f"Land {name}?",
        [("Its commits are merged now. On a conflict, everything stays as it is.", "text")],
        "land",
        lambda: _run(deck, f"Landing {name}…", captain.land, name),
        once_gone(deck, name),
    )


async def cleanup(deck: Deck) -> None:
    name, home = deck.situation.agent, _snapshot(deck).home
    losses = await off_loop(lambda: captain.would_lose(home, name))
    facts = [("Its window, worktree and branch are removed. No work is lost.", "text")]
    if losses:
        facts = [("This has not landed, and would be lost for ever:", "danger")]
        facts += [(f"  {loss}", "text") for loss in losses]
    await confirm(
        deck,
        f"Discard {name}?" if losses else f"Clean up {name}?",
        facts,
        "discard it" if losses else "clean up",
        lambda: _run(deck, f"Cleaning up {name}…", captain.discard, name, losses),
        once_gone(deck, name),
        "danger" if losses else "attention",
    )


async def _pick(
    deck: Deck,
    title: str,
    options: Mapping[str, str],
    then: Callable[[str], Awaitable[None]],
    *,
    ask: bool = False,
) -> None:
    async def picked(name: str | None) -> None:
        if name:
            await then(name)

    choices = [
        Choice(name, name, (quoted(name, "text", BOLD), span("  "), quoted(about, "muted")))
        for name, about in options.items()
    ]
    if len(choices) == 1 and not ask:
        await then(choices[0].value)
    else:
        await deck.app.push_screen(Picker(title, choices, width=64), picked)


def _run(deck: Deck, doing: str, deed: Callable[..., str], *arguments: object) -> None:
    home, tmux = _snapshot(deck).home, deck.options.tmux
    deck.footer.flash(doing)
    in_background(
        deck, lambda: deed(home, tmux, *arguments), lambda done: deck.footer.flash(done, "success")
    )


def _snapshot(deck: Deck) -> Snapshot:
    assert deck.snapshot
    return deck.snapshot
