"""``data/projects.md``: the registered projects and how their work lands."""

import re
from typing import NamedTuple

MODES = ("no-mistakes", "no-mistakes-prod-only", "direct-PR", "local-only")

_ROW = re.compile(r"\s*[-*]\s+(\S+)(?:\s+\[([^\]]*)\])?(?:\s+[-–—]\s+(.*))?")


class Project(NamedTuple):
    name: str
    mode: str = MODES[0]
    yolo: bool = False
    about: str = ""


def parse_projects(text: str) -> dict[str, Project]:
    modes = {mode.lower(): mode for mode in MODES}
    projects: dict[str, Project] = {}
    for match in filter(None, map(_ROW.match, text.split("\n"))):
        words = (match[2] or "").lower().split()
        mode = modes.get(next((word for word in words if word != "+yolo"), MODES[0]))
        yolo = mode is not None and "+yolo" in words
        about = (match[3] or "").strip()
        projects.setdefault(match[1], Project(match[1], mode or MODES[0], yolo, about))
    return projects


def format_project(project: Project, added: str) -> str:
    return f"- {project.name} [{project.mode}] - {project.about} (added {added})"
