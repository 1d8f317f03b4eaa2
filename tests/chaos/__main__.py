"""Send messages and notes while everything is killed at random: python -m tests.chaos [N [SEED]]

Half go to a firstmate home, where they are typed, and half to an own home with its watcher.
It exits 1 if any was misdelivered, mangled, doubled or given a false receipt.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

from backend.home.paths import home_at
from tests.chaos.storm import Storm
from tests.chaos.tally import FAULTS
from tests.support.fleet import Fleet
from tests.support.probe import TmuxServer

KEPT = ("PATH", "HOME", "LANG", "PYTHONPATH")


def run(count, seed, own):
    with tempfile.TemporaryDirectory() as scratch, TmuxServer(shutil.which("tmux")) as server:
        home = home_at(Path(scratch, "home"))
        environment = {
            **{name: os.environ[name] for name in KEPT if name in os.environ},
            "FM_HOME": str(home.root),
            "COCKPIT_TMUX_SOCKET": server.socket,
            "XDG_STATE_HOME": f"{scratch}/state",
            "XDG_CONFIG_HOME": f"{scratch}/config",
            "PYTHONPYCACHEPREFIX": f"{scratch}/compiled",
        }
        with patch.dict(os.environ, environment, clear=True):
            return Storm(Fleet(home, server, Path(scratch, "fleet")), own, seed).run(count)


if __name__ == "__main__":
    count, seed = map(int, [*sys.argv[1:], *["2000", "1"][len(sys.argv) - 1 :]])
    (typed, faults), (stored, more) = run(count // 2, seed, False), run(count // 2, seed, True)
    print(f"{'':28}{'firstmate home':>16}{'own home':>10}")
    for name in [*sorted({*typed, *stored} - {*FAULTS}), *FAULTS]:
        print(f"{name:28}{typed[name]:16}{stored[name]:10}")
    sys.exit("\n".join((faults + more)[:20]) or 0)
