"""The cockpit, with every long turn of its event loop written down.

Usage: timed_app.py FILE [ARGUMENT...]
"""

import asyncio
import os
import sys
import time

from cockpit.cli.main import main

_RECORD = os.open(sys.argv[1], os.O_WRONLY | os.O_APPEND | os.O_CREAT)
_run = asyncio.Handle._run


def _timed(handle):
    start = time.perf_counter()
    _run(handle)
    if (milliseconds := (time.perf_counter() - start) * 1000) > 1:
        os.write(_RECORD, f"{milliseconds}\n".encode())


asyncio.Handle._run = _timed
sys.exit(main(sys.argv[2:]))
