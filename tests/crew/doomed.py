"""Runs the command line, and kills itself before its Nth change to a file, git or tmux.

Usage: doomed.py N WORD...
"""

import itertools
import os
import signal
import sys

from cockpit.cli.main import main

steps = itertools.count(1)


def is_change(event, arguments):
    if event == "subprocess.Popen":
        argv = [os.path.basename(word) for word in arguments[1]]
        return argv[0] in ("git", "tmux", "gh") and "--no-optional-locks" not in argv
    if event == "open":
        return isinstance(arguments[0], str) and arguments[2] & os.O_APPEND
    if event in ("os.rename", "os.remove"):
        path = os.fspath(arguments[0])
        return os.path.isabs(path) and "__pycache__" not in path and os.path.lexists(path)
    return False


def audit(event, arguments):
    if is_change(event, arguments) and next(steps) == int(sys.argv[1]):
        os.kill(os.getpid(), signal.SIGKILL)


sys.addaudithook(audit)
sys.exit(main(sys.argv[2:]))
