"""Push-to-talk. A terminal reports no key release, so one press starts and another stops."""

from collections.abc import Sequence

from backend.extras.voice.talk import Voice
from backend.extras.voice.wire import Turn
from cockpit.background import Failed, in_background
from cockpit.paint.box import Border
from cockpit.paint.lines import BOLD, Line, paragraphs, span
from cockpit.screens.dialog import Dialog

_STATES = {
    "loading": ("… Getting ready. The microphone is off.", "muted"),
    "listening": ("● Listening", "danger"),
    "answering": ("… The microphone is off.", "muted"),
    "resting": ("○ The microphone is off.", "muted"),
}


class VoiceScreen(Dialog[None]):
    def __init__(self, voice: Voice) -> None:
        super().__init__()
        self._voice = voice
        self._state = "loading"
        self._said: Sequence[tuple[str, str]] = ()
        self._dismissed = False

    def on_mount(self) -> None:
        self._listen()

    def wanted_size(self, width: int, height: int) -> tuple[int, int]:
        return 76, 14

    def border(self) -> Border:
        role = "danger" if self._state == "listening" else "accent"
        return Border(role, title=(span("Voice", "text", BOLD),))

    def hints(self) -> Sequence[tuple[str, str]]:
        keys = {"listening": [("enter", "done")], "resting": [("enter", "speak again")]}
        return [*keys.get(self._state, ()), ("esc", "close")]

    def body(self, width: int, height: int) -> Sequence[Line]:
        said = (line for text, role in self._said for line in paragraphs(text, width, role))
        return [(), (span(*_STATES[self._state], BOLD),), (), *said]

    def press(self, key: str) -> None:
        if key in ("enter", "space", "v") and self._state == "listening":
            self._show("answering")
            in_background(self, self._answer, lambda _: self._show("resting", *self._said))
        elif key in ("enter", "space", "v") and self._state == "resting":
            self._listen()

    def _listen(self) -> None:
        def start() -> None:
            self._voice.warm_up(
                lambda text: self.call_later(self._show, "loading", (text, "muted"))
            )
            if not self._dismissed:
                self._voice.start()
            if self._dismissed:  # It was closed while the microphone opened.
                self._voice.cancel()

        hint = ("Ask how things stand, or say what the first mate should do.", "muted")
        self._show("loading")
        in_background(self, start, lambda _: self._show("listening", hint))

    def _answer(self) -> Turn:
        def known(turn: Turn) -> None:
            heard = (f"“{turn.heard}”" if turn.heard else "Nothing was heard.", "muted")
            links = ((link, "accent") for link in turn.links)
            self.call_later(self._show, "answering", heard, (turn.said, "text"), *links)

        return self._voice.stop(known)

    def _show(self, state: str, *said: tuple[str, str]) -> None:
        self._state, self._said = state, said
        self.sheet.redraw()

    def on_failed(self, message: Failed) -> None:
        self._show("resting", (message.cause, "danger"))

    def on_unmount(self) -> None:
        self._dismissed = True
        in_background(self.app, self._voice.cancel)
