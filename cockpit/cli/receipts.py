"""Printing what became of an order. It cannot fail, because exit 1 would say that nothing went."""

import os
import sys

from backend.core.text import plain


def print_receipt(words: str, delivered: bool) -> None:
    stream = sys.stdout if delivered else sys.stderr
    try:
        print(plain(words if delivered else f"cockpit: {words}"), file=stream, flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # Python flushes again at exit.
