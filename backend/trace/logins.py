"""A clean configuration for each agent, which inherits the user's login and nothing else."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from backend.core.files import write_atomically
from backend.crew.credentials import SECRET_NAME, without_login
from backend.trace.world import text_of

_CLAUDE_ACCOUNT = ("oauthAccount", "userID", "primaryApiKey", "customApiKeyResponses")
_SHORTEST_SECRET = 8
_SHORTEST_LOGIN_WORD = 20
_CONFIG_VARIABLES = re.compile(r"OPENCODE_CONFIG.*|PI_CODING_AGENT_SESSION_DIR")


def read_logins(*, with_gh: bool) -> dict[str, str]:
    """Return the user's logins, by the path that each has in a clean configuration."""

    def folder(variable: str, default: Path | str) -> Path:
        return Path(os.environ.get(variable) or Path.home() / default)

    pi = folder("PI_CODING_AGENT_DIR", ".pi/agent")
    gh = folder("GH_CONFIG_DIR", folder("XDG_CONFIG_HOME", ".config") / "gh")
    sources = {
        "claude/.credentials.json": folder("CLAUDE_CONFIG_DIR", ".claude") / ".credentials.json",
        "codex/auth.json": folder("CODEX_HOME", ".codex") / "auth.json",
        "data/opencode/auth.json": folder("XDG_DATA_HOME", ".local/share") / "opencode/auth.json",
        "pi/auth.json": pi / "auth.json",
        "pi/models.json": pi / "models.json",  # Where a provider of the user's own has its key.
        **({"gh/hosts.yml": gh / "hosts.yml"} if with_gh else {}),
    }
    logins = {name: text for name, path in sources.items() if (text := text_of(path))}
    account: dict[str, Any] = {}
    with suppress(ValueError, TypeError):
        settings = json.loads(text_of(folder("CLAUDE_CONFIG_DIR", "") / ".claude.json"))
        account = {key: settings[key] for key in _CLAUDE_ACCOUNT if key in settings}
    return {**logins, "claude/.claude.json": json.dumps(account)}


def enter_clean_configuration(
    private: Path, logins: Mapping[str, str], trusted: Iterable[Path]
) -> None:
    """Point every agent at ``private``. The driver made the ``trusted`` folders, so none asks."""
    paths = list(map(str, trusted))
    claude = json.loads(logins.get("claude/.claude.json", "{}")) | {
        "hasCompletedOnboarding": True,
        "projects": {path: {"hasTrustDialogAccepted": True} for path in paths},
    }
    quoted = (json.dumps(path, ensure_ascii=False) for path in paths)
    files = {
        **logins,
        "claude/.claude.json": json.dumps(claude),
        "codex/config.toml": "".join(f'[projects.{q}]\ntrust_level = "trusted"\n' for q in quoted),
    }
    for name, text in files.items():
        (private / name).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(private / name, text, durable=False)
    for name in list(filter(_CONFIG_VARIABLES.fullmatch, os.environ)):
        del os.environ[name]
    os.environ |= {
        "CLAUDE_CONFIG_DIR": str(private / "claude"),
        "CODEX_HOME": str(private / "codex"),
        "XDG_DATA_HOME": str(private / "data"),
        "PI_CODING_AGENT_DIR": str(private / "pi"),
        "GH_CONFIG_DIR": str(private / "gh"),
        "OPENCODE_DISABLE_CLAUDE_CODE": "1",  # Or it would load ~/.claude/CLAUDE.md.
    }


class Secrets:
    """Everything that we know to be a credential, for keeping it out of what is written."""

    def __init__(self) -> None:
        named = (value for name, value in os.environ.items() if SECRET_NAME.search(name))
        # A path, or a bare word such as the name of a keyring, is no secret.
        self._known = {v for v in named if len(v) >= _SHORTEST_SECRET and not os.path.exists(v)}

    def learn(self, logins: Iterable[str]) -> None:
        for text in logins:
            self._known.update(_login_words(text))

    def removed_from(self, text: str) -> str:
        for secret in sorted(self._known, key=len, reverse=True):
            text = text.replace(secret, "[redacted]")
        return without_login(text)


def _login_words(text: str) -> Iterator[str]:
    for name, value in re.findall(r"(\w{1,64})\"?:\s*\"?([\w.~+/=-]+)", text):
        shortest = _SHORTEST_SECRET if SECRET_NAME.search(name) else _SHORTEST_LOGIN_WORD
        if len(value) >= shortest and not value.startswith("/"):
            yield value
