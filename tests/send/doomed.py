"""Runs the command line, or with "clerk" a clerk, and kills itself before its Nth change.

Usage: doomed.py N WORD...
"""

import os
import signal
import sys

from backend.home.paths import find_home
from backend.send import clerk
from backend.send.outbox import Outbox
from backend.send.turns import open_lock
from backend.tmux import input as tmux_input
from backend.tmux.runner import default_tmux
from cockpit.cli.main import main

steps_left = int(sys.argv[1])
deliver = tmux_input._deliver


def step():
    global steps_left
    steps_left -= 1
    if steps_left == 0:
        os.kill(os.getpid(), signal.SIGKILL)


def audit(event, arguments):
    appending = event == "open" and isinstance(arguments[0], str) and arguments[2] & os.O_APPEND
    changing = event in ("os.rename", "os.remove") and os.path.isabs(arguments[0])
    if appending or (changing and "__pycache__" not in os.fspath(arguments[0])):
        step()


def deliver_between_steps(*arguments):
    step()
    deliver(*arguments)
    step()


tmux_input._deliver = deliver_between_steps
Outbox.resume = lambda _: None  # The test plays the clerk.
sys.addaudithook(audit)
if sys.argv[2] == "clerk":
    clerk.GATHER_SECONDS = 0
    clerk.serve(find_home(), default_tmux(), open_lock(clerk.clerk_lock(find_home())))
else:
    sys.exit(main(sys.argv[2:]))
