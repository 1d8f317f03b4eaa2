"""Each shipped trace passes, and fails at the right step when what it proves is broken."""

import sysconfig
import venv
from contextlib import contextmanager
from typing import NamedTuple

from backend.trace.schema import shipped_names
from tests.trace.driving import driving, saved, shipped

NOTHING = "lambda *_, **__: None"


class Fault(NamedTuple):
    module: str
    name: str
    replacement: str
    step: int
    atom: str


FAULTS = {
    "register": Fault("crew.projects", "append_line", NOTHING, 1, "projects.registered:greeter"),
    "ship-local": Fault("crew.land", "fast_forward", NOTHING, 4, "git.ahead:greeter>=1"),
    "steer": Fault("send.doorbell", "doorbell_text", "lambda *_: 'hello'", 4, "inbox.handled"),
    "watcher-wake": Fault("watch.signals", "queue_wake", NOTHING, 5, "wake.delivered:signal>=1"),
    "pr-land": Fault(
        "crew.land", "merge_pull_request", "lambda *_: ('', 'url')", 4, "remote.merged>=1"
    ),
    "cleanup-refusal": Fault("crew.cleanup", "losses_of", "lambda *_: []", 5, "teardown.refused"),
    "restart-primary": Fault(
        "crew.bridge",
        "take_session_lock",
        "lambda home, pane: (home.state / '.lock').exists() or real(home, pane)",
        4,
        "lock.rotated",
    ),
    "scout-report": Fault("crew.changes", "write_meta", NOTHING, 5, "tasks.kind:ship"),
}

# Every Python in the run loads this, and breaks the module if it comes to import it.
BREAKAGE = """
import site
from importlib.machinery import SourceFileLoader

site.addsitedir({1!r})
run = SourceFileLoader.exec_module

def exec_module(self, module):
    run(self, module)
    if module.__name__ == "backend.{0.module}":
        real = module.{0.name}
        module.{0.name} = {0.replacement}

SourceFileLoader.exec_module = exec_module
"""


def broken_python(folder, fault):
    """An environment of its own, because the agents' cockpit ignores PYTHONPATH."""
    venv.create(folder, symlinks=True)
    hook = BREAKAGE.format(fault, sysconfig.get_path("purelib"))
    packages = next(folder.glob("lib/*/site-packages"))
    (packages / "breakage.py").write_text(hook)
    (packages / "breakage.pth").write_text("import breakage\n")
    return folder / "bin" / "python"


@contextmanager
def proving(name, folder):
    """Run a trace, sound and broken, for the length of the block, and then judge both."""
    fault, trace = FAULTS[name], shipped(name)
    python = broken_python(folder, fault)
    trace["steps"][fault.step - 1]["budgetSec"] = 2
    with (
        driving(name) as sound,
        driving(saved(folder, trace), python=python) as broken,
    ):
        yield
        passed, failed = sound.finish(0), broken.finish(1)
    assert passed["pass"] and passed["health"]["ok"], passed
    assert fault.step <= max(passed["proves"].values()), name
    assert [step["ok"] for step in failed["steps"]].index(False) == fault.step - 1, failed
    assert failed["steps"][fault.step - 1]["reason"].startswith(f"{fault.atom} was false"), failed


def test_each_passes_and_fails_when_broken(tmp_path):
    assert sorted(FAULTS) == shipped_names()
    # This one must watch the first mate rest for 15 s, so the others run meanwhile.
    with proving("watcher-wake", tmp_path / "watcher-wake"):
        for name in sorted(FAULTS.keys() - {"watcher-wake"}):
            with proving(name, tmp_path / name):
                pass
