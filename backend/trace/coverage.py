"""The coverage table: a Markdown table of what has been proven, by a script and by a model."""

import re
import stat
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from backend.core.files import read_text, write_atomically
from backend.core.text import one_line
from backend.home.backlog import utc_date
from backend.trace.schema import TraceRefused, proofs, read_object

_EMPTY = ["| Row | Scripted | Real |", "|---|---|---|"]


def record(result_path: Path, table: Path) -> list[str]:
    """Enter a result's proofs in the table, and return a line for each. The rest stays as it is."""
    result = read_object(result_path)
    try:
        if reason := _why_no_proof(result):
            raise TraceRefused(f"{result_path} is not recorded: {reason}")
        column = "scripted" if result["subject"]["scripted"] else "real"
        proven = proofs(result["proves"], len(result["steps"]))
        cells = {row: _proof(result, step) for row, step in proven.items()}
    except (LookupError, TypeError, AttributeError) as error:
        raise TraceRefused(f"{result_path} is not a result of cockpit trace run: {error}") from None
    table = table.resolve()
    lines = (read_text(table) or "# Coverage").rstrip("\n").split("\n")
    for row, cell in cells.items():
        _enter(lines, row, column, cell)
    mode = stat.S_IMODE(table.stat().st_mode) if table.exists() else 0o644
    write_atomically(table, "\n".join(lines) + "\n", mode=mode)
    return [f"{row}: {column}: {cell}" for row, cell in cells.items()]


def _why_no_proof(result: Mapping[str, Any]) -> str:
    if result["pass"] is not True or "error" in result or not all(s["ok"] for s in result["steps"]):
        return "the run failed"
    if result["health"]["ok"] is not True:
        return f"the home was left unhealthy: {result['health']['reason']}"
    if result["code"]["dirty"] is not False:
        return "the code had uncommitted changes; commit them and run it again"
    if not (result["fidelity"]["ok"] and result["fidelityAtClose"]["ok"]):
        return "the home was not as shipped"
    return "" if result["proves"] else "its trace has no proves"


def _proof(result: Mapping[str, Any], step: int) -> str:
    subject, code = result["subject"], result["code"]
    parts = [f"{result['trace']} step {step}", (code["sha"] or code["version"])[:12]]
    if not subject["scripted"]:
        parts.append(
            f"{subject['harness']} in {'firstmate' if subject['home'] != 'own' else 'an own home'}"
        )
    return re.sub(r"[^\w ,.+-]", "_", one_line(", ".join([*parts, utc_date(time.time())])))


def _enter(lines: list[str], row: str, column: str, cell: str) -> None:
    def names(line: str) -> list[str]:
        return [name.strip("`* ").lower() for name in _cells(line)]

    head = next(
        (at for at, line in enumerate(lines) if {"scripted", "real"} <= {*names(line)}), None
    )
    if head is None:
        head = len(lines) + 1
        lines += ["", *_EMPTY]
    end = head + 1
    for at in range(end, len(lines)):
        if _cells(lines[at]):
            end = at + 1
        elif lines[at].strip():
            break
    found = next((at for at in range(head + 1, end) if names(lines[at])[:1] == [row.lower()]), None)
    if found is None:
        lines.insert(found := end, f"| {row} |")
    cells = _cells(lines[found])
    cells += [""] * (len(names(lines[head])) - len(cells))
    cells[names(lines[head]).index(column)] = cell
    lines[found] = f"| {' | '.join(cells)} |"


def _cells(line: str) -> list[str]:
    if not line.lstrip().startswith("|"):
        return []
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", line.strip()[1:].removesuffix("|"))]
