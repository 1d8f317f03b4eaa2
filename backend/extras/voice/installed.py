"""Importing the libraries of the voice extra, which may be absent."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from backend.core.errors import CockpitError
from backend.extras.tables import VOICE_NOT_INSTALLED


@contextmanager
def needing_the_extra() -> Iterator[None]:
    # Speech is local: the hub hears of nothing but the files that are fetched.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        yield
    except ImportError as error:
        raise CockpitError(f"{VOICE_NOT_INSTALLED} ({error})") from None
