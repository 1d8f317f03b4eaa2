"""Check the set-up, and say what is wrong and how to fix it. Exits 1 if anything is."""

import argparse

READS_ONLY = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none of its own."""


def run(args: argparse.Namespace) -> int:
    from backend.core.text import counted
    from cockpit.cli.checkup import OFF, OK, WARNING, WRONG, examine
    from cockpit.cli.ink import Ink

    marks = {
        OK: ("✓", "success"),
        OFF: ("○", "muted"),
        WARNING: ("!", "attention"),
        WRONG: ("✗", "danger"),
    }
    levels, ink = [], Ink(despite_settings=True)
    for level, subject, what, fix in examine(args.home):
        glyph, role = marks[level]
        ink.row((f" {glyph} ", role), (f"{subject:12}", "strong"), (what, "muted" * (level == OFF)))
        if fix:
            ink.row((" " * 15 + "→ ", role), (fix, ""))
        levels.append(level)
    wrong, warnings = levels.count(WRONG), levels.count(WARNING)
    verdict = f"{counted(wrong, 'thing')} to fix" if wrong else "Nothing is broken"
    ink.row()
    ink.row((verdict + (f"; {counted(warnings, 'warning')}." if warnings else "."), "strong"))
    return int(wrong > 0)
