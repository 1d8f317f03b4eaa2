"""What several runs come to, and the same as a JUnit report."""

import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from backend.core.files import write_atomically
from backend.core.text import one_line
from backend.trace.run import Outcome


def summed_up(outcomes: Sequence[Outcome]) -> Outcome:
    """Return the worst run, with each step's times over the runs in which it held."""
    code, result = max(
        outcomes, key=lambda outcome: (outcome.code, not outcome.result["health"]["ok"])
    )
    steps = []
    for runs in zip(*(outcome.result["steps"] for outcome in outcomes), strict=True):
        times = [step["ms"] for step in runs if step["ok"]]
        median = round(statistics.median(times)) if times else None
        worst = max(times, default=None)
        steps.append(
            {"until": runs[0]["until"], "held": len(times), "medianMs": median, "worstMs": worst}
        )
    repeat = {
        "runs": len(outcomes),
        "passed": sum(outcome.result["pass"] for outcome in outcomes),
        "steps": steps,
        "evidence": [outcome.result["evidence"] for outcome in outcomes],
    }
    return Outcome(code, {**result, "repeat": repeat})


def write_junit(path: Path, results: Sequence[Mapping[str, Any]]) -> None:
    suites = ElementTree.Element("testsuites")
    for result in results:
        subject = result["subject"]
        name = f"{result['feature']} ({subject['harness']}, {subject['home']} home)"
        suite = ElementTree.SubElement(suites, "testsuite", name=name)
        for number, step in enumerate(result["steps"], 1):
            verdict = "" if step["ok"] else "skipped" if step["ms"] is None else "failure"
            _case(suite, f"step {number}: {step['until']}", step["ms"], verdict, step["reason"])
        if "error" in result:
            _case(suite, "environment", 0, "error", result["error"])
        suite.set("tests", str(len(suite)))
        suite.set("time", f"{result['wallMs'] / 1000:.3f}")
        for total, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
            suite.set(total, str(len(suite.findall(f"testcase/{tag}"))))
    ElementTree.indent(suites)
    path.parent.mkdir(parents=True, exist_ok=True)
    text = ElementTree.tostring(suites, encoding="unicode")
    write_atomically(path, f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n', mode=0o644)


def _case(suite: ElementTree.Element, name: str, ms: int | None, verdict: str, why: str) -> None:
    names = {"classname": suite.attrib["name"], "name": one_line(name)}
    case = ElementTree.SubElement(suite, "testcase", names, time=f"{(ms or 0) / 1000:.3f}")
    if verdict:
        ElementTree.SubElement(case, verdict, message=one_line(why))
