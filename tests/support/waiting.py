"""Waiting on conditions. The limits are generous because a test machine may be busy."""

import asyncio
import time

LIMIT = 20


def until(condition, describe=None, limit=LIMIT):
    """Return the first true value of ``condition()``."""
    deadline = time.monotonic() + limit
    while not (value := condition()):
        assert time.monotonic() < deadline, describe() if describe else "the wait timed out"
        time.sleep(0.01)
    return value


async def eventually(condition, describe=None, limit=LIMIT):
    """The same, without blocking the app's event loop."""
    deadline = time.monotonic() + limit
    while not (value := condition()):
        assert time.monotonic() < deadline, describe() if describe else "the wait timed out"
        await asyncio.sleep(0.01)
    return value
