"""The real app in a pseudo-terminal, and somebody who reads its screen and presses its keys."""

import base64
import re
import sys
import time

import pyte

from tests.support.probe import _NOT_FOR_PYTE, Terminal
from tests.support.waiting import LIMIT

APP = [sys.executable, "-P", "-m", "cockpit"]
ENTER, ESCAPE, TAB, LEAVE = "\r", "\x1b[27u", "\t", "\x1d"
UP, DOWN, RIGHT, PAGE_UP = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[5~"
DELETE, PALETTE = "\x1b[3~", "\x10"


def pasted(text):
    return f"\x1b[200~{text}\x1b[201~"


class Captain:
    def __init__(self, argv, size=(120, 36), **options):
        self.term = Terminal(argv, size=size, **options)
        self.display = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self.display)
        self.raw = bytearray()
        """Every byte that the app has written."""
        self._unfinished = b""

    def look(self, seconds=0.01):
        try:
            self.term.pump(seconds)
        except EOFError:
            raise EOFError(f"the app ended: {(self.raw + self.term.output)[-500:]}") from None
        data = self._unfinished + self.term.output
        self.raw += self.term.output
        self.term.output.clear()
        # A sequence that pyte must not see may be split between two reads.
        cut = data.rfind(b"\x1b", -12)
        cut = (
            cut if cut >= 0 and not data[-1:].isalpha() and b"\x07" not in data[cut:] else len(data)
        )
        self._unfinished = data[cut:]
        self._stream.feed(_NOT_FOR_PYTE.sub(b"", data[:cut]))

    @property
    def rows(self):
        """A wide character is followed by an empty cell, so columns are kept by ``locate``."""
        return ["".join(self.cells(y)) for y in range(self.display.lines)]

    def cells(self, y):
        return [self.display.buffer[y][x].data for x in range(self.display.columns)]

    @property
    def text(self):
        return "\n".join(self.rows)

    def until(self, condition):
        """Keep reading the screen until ``condition()`` is true, and return its value."""
        deadline = time.monotonic() + LIMIT
        while not (value := condition()):
            assert time.monotonic() < deadline, f"the wait timed out on:\n{self.text}"
            self.look()
        return value

    def sees(self, *texts, without=()):
        def shown():
            screen = self.text
            return all(t in screen for t in texts) and not any(t in screen for t in without)

        self.until(shown)

    def sees_row(self, *texts):
        self.until(lambda: any(all(text in row for text in texts) for row in self.rows))

    def press(self, *keys):
        """Send all of them in one burst, as the fastest of typists would."""
        self.term.send("".join(keys))

    def locate(self, text):
        self.sees(text)
        y = next(y for y, row in enumerate(self.rows) if text in row)
        cells = self.cells(y)
        return next(x for x, c in enumerate(cells) if c and "".join(cells[x:]).startswith(text)), y

    def cell(self, text, offset=0):
        x, y = self.locate(text)
        return self.display.buffer[y][x + offset]

    def mouse(self, button, x, y, ending="M"):
        self.press(f"\x1b[<{button};{x + 1};{y + 1}{ending}")

    def click(self, text):
        x, y = self.locate(text)
        self.mouse(0, x, y)
        self.mouse(0, x, y, "m")

    def wheel_up(self, text):
        self.mouse(64, *self.locate(text))

    def copied(self):
        found = self.until(lambda: re.findall(rb"\x1b\]52;c;([^\x07]*)\x07", self.raw))
        return base64.b64decode(found[-1]).decode()

    def resize(self, columns, rows):
        self.display.resize(rows, columns)
        self.term.resize(columns, rows)

    def exit_code(self):
        def ended():
            try:
                self.look()
            except EOFError:
                return True
            return False

        deadline = time.monotonic() + LIMIT
        while not ended():
            assert time.monotonic() < deadline, f"it did not end:\n{self.text}"
        self.raw += self.term.output
        return self.term.process.wait(LIMIT)
