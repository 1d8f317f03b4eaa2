"""Running the driver as a user would, with a temporary folder that the test can inspect."""

import json
import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psutil

from backend.send.scripts import OWN_COMMAND
from backend.trace.schema import SHIPPED
from tests.support.waiting import until

ADD = "Add my project from {{projectOrigin}} as a local-only project called greeter."
REGISTER = (ADD, "projects.registered:greeter")
NEVER = ("", "report.exists", 600)


def trace_of(*steps, **members):
    listed = [dict(zip(("say", "until", "budgetSec"), (*s, 60), strict=False)) for s in steps]
    return {"feature": "test", "steps": listed, **members}


def shipped(name):
    return json.loads((SHIPPED / f"{name}.json").read_text())


def saved(folder, trace, name="trace.json"):
    (folder / name).write_text(json.dumps(trace))
    return folder / name


class Run:
    def __init__(self, process, scratch):
        self.process, self.scratch = process, scratch

    def hear(self, text):
        """Read its progress up to a line that holds ``text``."""
        assert any(text in line for line in self.process.stderr), text

    @property
    def home(self):
        return next(self.scratch.glob("*/voyage"))

    def finish(self, code):
        out, err = self.process.communicate()
        assert self.process.returncode == code, err + out
        return json.loads(out)

    def processes(self):
        return [p for p in psutil.process_iter(["environ"]) if f"{self.scratch}/" in str(p.info)]

    def left_nothing(self):
        until(lambda: not self.processes(), self.processes)
        return not os.listdir(self.scratch)


@contextmanager
def driving(*words, env=None, python=OWN_COMMAND[0]):
    # Not under tmp_path, which is too long a place for a socket.
    with tempfile.TemporaryDirectory() as scratch:
        environment = {**os.environ, "TMPDIR": scratch, **(env or {})}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        argv = [python, *OWN_COMMAND[1:], "trace", "run", *map(str, words)]
        with subprocess.Popen(argv, env=environment, **pipes) as process:
            try:
                yield Run(process, Path(scratch).resolve())
            finally:
                process.send_signal(2)


def drive(code, *words, env=None):
    with driving(*words, env=env) as run:
        return run.finish(code)
