"""Oversized records are read, or refused, under a cap on memory and on processor time."""

import json
import resource
import sys

import pytest

from tests.support.fleet import cockpit

MB = 1 << 20


def capped():
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
    if sys.platform != "darwin":  # It has no such limit.
        resource.setrlimit(resource.RLIMIT_AS, (400 * MB, 400 * MB))


def test_oversized_records_hide_no_question(fleet, home):
    fleet.record("good", "needs-decision: still seen?")
    for line in range(10):
        fleet.record("many", " ".join(f"corr={line:08x}{n:08x}" for n in range(2900)))
    for path in (home.task_file("long", "status"), home.task_file("large", "meta")):
        with path.open("wb") as file:
            file.truncate(500 * MB if path.suffix == ".meta" else 50 * MB)
    (home.data / "backlog.md").write_text("## Queued\n" + "a\n" * 4 * MB)
    status = json.loads(cockpit("status", "--json", preexec_fn=capped).stdout)
    assert "still seen?" in [need["summary"] for need in status["needs_you"]]
    assert [problem["reason"] for problem in status["problems"]] == [
        "has over 50,000 lines; archive Done",
        "is larger than 16 MB",
    ]


@pytest.mark.parametrize("words", [("send", "good"), ("inbox", "note")])
def test_endless_input_is_refused(fleet, words):
    fleet.record("good")
    with open("/dev/zero") as endless:
        done = cockpit(*words, "-", stdin=endless, preexec_fn=capped)
    assert done.returncode == 1 and "over 1 MB" in done.stderr
