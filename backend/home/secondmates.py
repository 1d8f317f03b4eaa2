"""``data/secondmates.md``: the standing agents and where their homes are."""

import re
from typing import NamedTuple

# Summary and scope may hold ";" and brackets, so the other values anchor on the last date.
_ROW = re.compile(
    r"[-*] (?P<id>\S+) [-–—] (?P<summary>.*) \((?:host: (?P<host>[^;]+); root: (?P<root>[^;]+); )?"
    r"home: (?P<home>[^;]+); scope: (?P<scope>.*); projects: ?(?P<projects>[^;]*); "
    r"added (?P<added>[\d-]+)\)",
    re.IGNORECASE,
)
_MAX_ROW_CHARS = 4000


class Secondmate(NamedTuple):
    id: str
    summary: str
    host: str
    root: str
    home: str
    scope: str
    projects: str
    added: str


def parse_secondmates(text: str) -> dict[str, Secondmate]:
    lines = text.replace("\xa0", " ").split("\n")
    rows = (_ROW.match(line.strip()[:_MAX_ROW_CHARS]) for line in lines)
    return {row["id"]: Secondmate(**row.groupdict("")) for row in rows if row}


def format_secondmate(mate: Secondmate) -> str:
    where = f"home: {mate.home}; scope: {mate.scope}; projects: {mate.projects}"
    return f"- {mate.id} - {mate.summary} ({where}; added {mate.added})"
