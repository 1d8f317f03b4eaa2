"""What passes between the microphone's side and the models' side: one JSON object a line.

To the models: ``sound``, then ``end`` or ``cancel``. From them: any ``progress`` and ``ready``;
then for each turn a ``turn``, its ``sound`` and ``done``. An ``error`` ends either early.
"""

import base64
import json
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any, NamedTuple

RATE = 16_000
MAX_SECONDS = 600

_MAX_LINE_BYTES = 32 << 20


class Turn(NamedTuple):
    heard: str
    """Empty for silence."""
    said: str
    note_id: str = ""
    """Set if it was queued for the first mate."""
    links: tuple[str, ...] = ()
    """The pull requests that it spoke of, to show."""


def send(pipe: IO[bytes], kind: str, pcm: bytes = b"", **members: object) -> None:
    message = {"voice": kind, "pcm": base64.b64encode(pcm).decode(), **members}
    pipe.write(b"\n" + json.dumps(message).encode() + b"\n")
    pipe.flush()


def receive(pipe: IO[bytes]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each message's kind and members, skipping whatever a login shell printed."""
    while line := pipe.readline(_MAX_LINE_BYTES):
        with suppress(ValueError, LookupError, TypeError):
            message = json.loads(line)
            message["pcm"] = base64.b64decode(message["pcm"])
            yield message["voice"], message
