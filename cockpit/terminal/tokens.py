"""Splitting the terminal's bytes into keys, reports and pastes, without changing any of them."""

import codecs
import re
from typing import NamedTuple

_PASTE_START, _PASTE_END = "\x1b[200~", "\x1b[201~"
_TOKEN = re.compile(
    r"\x1b\[M[\s\S]{3}"  # An old mouse report, whose three bytes must not be taken for keys.
    r"|\x1b\[[0-?]{0,64}[ -/]?[@-LN-~]|\x1b\[[0-?]{1,64}M"
    r"|\x1bO[@-~]"
    r"|\x1b[^\x00-\x07\x0a-\x0c\x0e-\x1f]"  # Alt and a key.
    r"|[\s\S]"
)
_UNFINISHED = re.compile(r"\x1b(?:O|\[[0-?]{0,64}[ -/]?|\[M[\s\S]{0,2})?\Z")

ESCAPE_SECONDS = 0.02
"""How long a lone ESC may still turn out to start a sequence."""
_SEQUENCE_SECONDS = 0.5
_PASTE_SECONDS = 5.0


class Pasted(NamedTuple):
    text: str


Token = str | Pasted


class Tokenizer:
    def __init__(self) -> None:
        self._decode = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode
        self._held = ""
        self._paste: list[str] | None = None

    @property
    def patience(self) -> float | None:
        """How long to wait for more before calling ``flush``; None if nothing is held."""
        if self._paste is not None:
            return _PASTE_SECONDS
        if not self._held:
            return None
        return ESCAPE_SECONDS if len(self._held) <= 2 else _SEQUENCE_SECONDS

    def feed(self, data: bytes) -> list[Token]:
        text, self._held = self._held + self._decode(data), ""
        tokens: list[Token] = []
        while text:
            if self._paste is None:
                keys, started, text = text.partition(_PASTE_START)
                if started:
                    self._paste = []
                elif unfinished := _UNFINISHED.search(keys, max(0, len(keys) - 70)):
                    keys, self._held = keys[: unfinished.start()], unfinished[0]
                tokens += _TOKEN.findall(keys)
                continue
            body, ended, text = text.partition(_PASTE_END)
            if ended:
                tokens.append(Pasted("".join([*self._paste, body])))
                self._paste = None
            else:
                cut = max(0, len(body) - len(_PASTE_END))
                self._paste.append(body[:cut])
                self._held = body[cut:]
        return tokens

    def flush(self) -> list[Token]:
        """Give up waiting, and return what was held as it stands."""
        held, paste, self._held, self._paste = self._held, self._paste, "", None
        if paste is not None:
            return [Pasted("".join([*paste, held]))]
        return [held] if held else []
