"""Whether the first mate that is driven is the one that a new captain would get."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from backend.trace.world import text_of

_CHARTERS = ("AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md")
_HOOKS = (
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/hooks.json",
    ".codex/config.toml",
    ".opencode/plugins/**/*.[jt]s",
    ".pi/extensions/**/*.[jt]s",
    "opencode.json*",
    "state/.launch/*.js*",
)
_AGENT_FOLDERS = ("claude", "codex", "pi", "config/opencode")
_AGENT_ADDITIONS = (*_CHARTERS, "*SYSTEM.md", "hooks.json", "extensions/*", "plugins/*.[jt]s")


def shipped_files(root: Path) -> dict[str, str]:
    """Return a home's charter and hooks, by path."""
    texts = {
        str(path.relative_to(root)): text_of(path) for path in _found(root, _CHARTERS + _HOOKS)
    }
    # Claude Code keeps "don't ask again" there. Only a word about hooks makes it our business.
    if "hooks" not in texts.get(".claude/settings.local.json", "").lower():
        texts.pop(".claude/settings.local.json", None)
    return texts


def measure(root: Path, private: Path, shipped: Mapping[str, str], *, said: bool) -> dict[str, Any]:
    """``said`` is whether the captain has spoken, and so may have been taken note of."""
    now = shipped_files(root)
    changed = sorted(name for name in {*now, *shipped} if now.get(name) != shipped.get(name))
    above = [path for folder in root.parents for path in _found(folder, _CHARTERS)]
    folders = [private / name for name in _AGENT_FOLDERS]
    added = [path for folder in folders for path in _found(folder, _AGENT_ADDITIONS)]
    if "hooks" in text_of(settings := private / "claude" / "settings.json").lower():
        added.append(settings)
    notes = (root / "data" / "captain.md").exists()
    breaches = [
        *(f"{name} is not as shipped" for name in changed),
        *(f"{path} would be loaded too; set TMPDIR to a folder outside it" for path in above),
        *(f"the agent's configuration has gained {path.relative_to(private)}" for path in added),
        *["data/captain.md exists before the first say"] * (notes and not said),
    ]
    return {
        "ok": not breaches,
        "charter": "changed" if above or set(changed) & set(_CHARTERS) else "shipped",
        "hooks": "changed" if set(changed) - set(_CHARTERS) else "shipped",
        "captainMd": ("written-after-say" if said else "present") if notes else "untouched",
        "agentConfig": "changed" if added else "clean",
        "breaches": breaches,
    }


def _found(folder: Path, patterns: Iterable[str]) -> list[Path]:
    return [path for pattern in patterns for path in folder.glob(pattern) if path.is_file()]
