"""What differs between coding agents, as one table. Users extend it in ``config.toml``."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from backend.core.errors import SettingsError
from backend.core.settings import config_path, load_settings, typed_table


class Harness(NamedTuple):
    name: str = ""
    process: str = ""
    """A pattern for the program's file name. Empty means ``name``, or what ``launch`` runs."""
    sigils: str = "/"
    """The characters that start a command."""
    glyph: str = ""
    """The prompt character of its composer."""
    busy: str = ""
    """A pattern, in any case, for a row near the bottom while it works."""
    dialog: str = ""
    """A pattern, in any case, for a row that only its dialogs show."""
    busy_source: str = ""
    """The ``source`` that its own hooks write to the busy record."""
    supervision: str = "persistent"
    """How it keeps a watcher as first mate: autoarm, extension or persistent."""
    launch: tuple[str, ...] = ()
    """The command that starts it in an own home. ``backend.crew.launch`` fills its ``{names}``."""
    visible_start: bool = False
    """A line must not open with an invisible character, which its screen would never erase."""

    @property
    def program(self) -> str:
        """What the launch line runs."""
        return next((word for word in self.launch if word != "env" and "=" not in word), "")


_BUILT_IN = (
    Harness(
        "claude",
        process="claude",
        glyph="❯",
        busy=r"esc to interrupt|… \(\d+[smh]",
        dialog=r"Esc to cancel|Enter to (confirm|select)",
        busy_source="claude-hook",
        supervision="autoarm",
        launch=("claude", "--add-dir", "{records}", "--settings", "{claude_hooks}", "{prompt}"),
    ),
    Harness(
        "codex",
        process="codex",
        sigils="/$",
        glyph="›",
        busy="esc to interrupt",
        dialog=r"Press enter to (confirm|continue)",
        # Its shared server would run every agent's commands in the first one's environment.
        launch=("codex", "--no-daemon", "{prompt}"),
    ),
    Harness(
        "opencode",
        process="opencode",
        busy="esc interrupt",
        dialog=r"Allow once\s+Allow always",
        busy_source="opencode-plugin",
        launch=("env", "OPENCODE_CONFIG={opencode_hooks}", "opencode", "--prompt", "{prompt}"),
        visible_start=True,
    ),
    Harness(
        "pi",
        process=r"^(pi|Pi|pi-launcher)$",
        busy=r"Working\.\.\.",
        dialog=r"enter (to )?select\b.*\bcancel",
        busy_source="pi-ext",
        supervision="extension",
        launch=("pi", "--extension", "{pi_hooks}", "{prompt}"),
    ),
    Harness(
        "scripted",
        process=r"^backend\.demo\.scripted$",
        glyph="❯",
        busy="esc to interrupt",
        dialog="Esc to cancel",
        busy_source="scripted-hook",
        launch=("{python}", "-P", "-m", "backend.demo.scripted", "{prompt}"),
    ),
    Harness("pi-signed", busy=r"Working\.\.\.", busy_source="pi-ext", supervision="extension"),
    Harness("grok", process="grok", busy=r"Ctrl\+c:cancel"),
    Harness("kimi", process="kimi", busy=r"^\s*[🌑-🌘] · "),
    Harness(
        "cursor",
        process="^cursor-agent$",
        glyph="→",
        busy=r"ctrl\+c to stop",
        supervision="autoarm",
    ),
    Harness("muse", process=r"^muse(-bin-.*)?$", glyph="⟩"),
    Harness("gemini", busy="esc to cancel, \\d+s"),
    Harness("omp", supervision="extension"),
    Harness("rovo"),
    Harness("agy"),
    Harness("devin"),
)
_INTERPRETER = re.compile(r"node|python|^bun$|^deno$", re.IGNORECASE)
_SCRIPT_SUFFIX = re.compile(r"\.(py|[cm]?js)$")


def harness_table() -> Mapping[str, Harness]:
    """Return every known harness by name, the user's included."""
    return _table(config_path())


@cache
def _table(path: Path) -> Mapping[str, Harness]:
    table = {harness.name: harness for harness in _BUILT_IN}
    for written, given in load_settings().harness.items():
        name, where = written.lower(), f"harness.{written}"
        harness = typed_table(table.get(name, Harness(name)), given, path, where)
        for key in ("process", "busy", "dialog"):
            try:
                re.compile(getattr(harness, key))
            except (re.error, OverflowError, RecursionError) as error:
                fix = f"must be a regular expression: {error}"
                raise SettingsError(path, f"{where}.{key}", fix) from None
        if harness.supervision not in ("autoarm", "extension", "persistent"):
            raise SettingsError(
                path, f"{where}.supervision", "use autoarm, extension or persistent"
            )
        program = harness.program.rpartition("/")[2]
        if program and not (harness.process or is_shell(program) or _INTERPRETER.search(program)):
            stem = _SCRIPT_SUFFIX.sub("", program)
            harness = harness._replace(process=f"^({re.escape(name)}|{re.escape(stem)})$")
        table[name] = harness._replace(name=name)
    return table


def harness_named(name: str) -> Harness:
    """Return the entry for a record's ``harness``: ``claude-opus`` is ``claude``."""
    table = harness_table()
    return table.get(name) or table.get(name.partition("-")[0]) or Harness(name)


def harness_running(command_line: str) -> Harness | None:
    """Return the harness that a process is, going by its program or the script that it runs."""
    program, *arguments = command_line.split() or [""]
    paths = [program]
    if _INTERPRETER.search(program.rpartition("/")[2]):
        paths += [word for word in arguments if not word.startswith("-")][:1]
    # File names first, so that /home/claude/bin/codex is codex.
    names = [_SCRIPT_SUFFIX.sub("", path.rpartition("/")[2]) for path in paths]
    for harness in harness_table().values():
        if any(
            re.search(harness.process, n) if harness.process else n == harness.name for n in names
        ):
            return harness
    if is_shell(program):
        return None
    folders = set(paths[-1].split("/")[:-1])
    for harness in harness_table().values():
        if folders & {harness.name, f"{harness.name}-code", f"{harness.name}-coding-agent"}:
            return harness
    return None


def is_shell(program: str) -> bool:
    shells = ("bash", "zsh", "sh", "dash", "ash", "ksh", "mksh", "tcsh", "csh", "fish", "nu")
    return program.rpartition("/")[2].lstrip("-") in shells
