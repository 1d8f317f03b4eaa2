"""Direct typing: while it is on, the terminal's input belongs to one pane."""

from collections.abc import Callable

from backend.core.errors import PaneGone, TmuxError
from backend.fleet.snapshot import Snapshot
from backend.tmux.keystrokes import decode_key, decode_mouse, key_for_pane
from backend.tmux.panes import PaneRef
from backend.tmux.typist import Job, Paste, Release, Resize, Typist
from cockpit.options import Options
from cockpit.pane.route import Route, direct_route
from cockpit.pane.view import PaneView
from cockpit.situation import Situation
from cockpit.terminal.tokens import Pasted, Token

_SHIFT_CLICK = 4


class Direct:
    def __init__(
        self,
        options: Options,
        view: PaneView,
        on_change: Callable[[], None],
        on_error: Callable[[str], None],
    ) -> None:
        self.route: Route | None = None
        """None while not typing."""
        self.agent = ""
        self.on_input: Callable[[str, bool, bool], None] | None = None
        """Told the agent, whether this is a visit's first input, and whether it is Escape."""
        self._has_typed = False
        self._pane: PaneRef | None = None
        self._view = view
        self._leave_keys = options.keymap.keys("stop_typing")
        self._on_change, self._on_error = on_change, on_error
        self._button_is_the_panes = self._at_shell = False
        self.typist = Typist(options.tmux, view.feed.expect_echo, self._failed)
        view.on_resized = self.fit
        view.send_wheel = None if options.read_only else self._send_wheel

    def start(self, situation: Situation) -> None:
        endpoint, recipient = situation.endpoint, situation.recipient
        self.agent, self._pane, self._at_shell = situation.agent, endpoint.pane, endpoint.gone
        self.route = direct_route(f"the shell of {recipient}" if endpoint.gone else recipient)
        self._has_typed = False
        self._view.follow()
        self._view.viewport.pan = None
        self._on_change()
        self._view.call_after_refresh(self.fit)

    def swallow(self, reason: str) -> None:
        """Drop keys until told to stop. They are a sentence, and must not run as commands."""
        self._let_go()
        self.route = Route("lost", label=reason, role="danger")

    def stop(self) -> None:
        if self.route:
            self._let_go()
            self.route = None
            self._on_change()

    def check(self, snapshot: Snapshot) -> None:
        """Stop passing keys on if the agent's name no longer leads to the same agent."""
        if not (self._pane and self.route):
            return
        endpoint = snapshot.endpoint(self.agent)
        if endpoint is None or endpoint.pane != self._pane:
            self.swallow(f"The pane of {self.route.recipient} has gone.")
        elif endpoint.gone and not self._at_shell:
            self.swallow("The agent has exited, and left a shell.")

    def fit(self) -> None:
        if self._pane:
            self.typist.give(self._pane, Resize(*self._view.inner_size))

    def take(self, token: Token) -> bool:
        """Pass a token to the pane. Return False if it is the app's to handle."""
        if self.route is None:
            return False
        if isinstance(token, Pasted):
            self._send(Paste(token.text.encode(errors="surrogateescape")))
        elif token.startswith("\x1b[<"):
            return self._take_mouse(token)
        elif (key := str(decode_key(token))) in self._leave_keys or (
            key in ("escape", "ctrl+c") and not self._pane
        ):
            self.stop()
        elif (job := key_for_pane(token)) is not None:
            self._send(job)
        else:
            return key != "None"  # The terminal's own reports are the app's.
        return True

    def _send(self, job: Job) -> None:
        if self._pane:
            self.typist.give(self._pane, job)
            self._view.follow()
            if self.on_input:
                self.on_input(self.agent, not self._has_typed, job == b"\x1b")
            self._has_typed = True

    def _take_mouse(self, token: str) -> bool:
        report = decode_mouse(token)
        if report is None:
            return True
        region = self._view.region
        inside = region.shrink((1, 1, 1, 1)).contains(report.x, report.y)
        if not (report.is_wheel or report.is_motion or report.released):
            if not region.contains(report.x, report.y):
                self.stop()
                # The footer is about to show other keys, and the click was not meant for those.
                return report.y >= self._view.screen.size.height - 1
            self._button_is_the_panes = inside and not report.button & _SHIFT_CLICK
        held = not report.is_wheel and report.button & 3 != 3
        theirs = self._button_is_the_panes if held else inside
        data = self._view.mouse_bytes(report) if theirs else None
        if data and self._pane:
            self.typist.give(self._pane, data)
        live = self._view.viewport.live
        return bool(
            data
            or (theirs and held and live and live.mouse.clicks and not self._view.viewport.held)
        )

    def _send_wheel(self, data: bytes) -> None:
        if self._view.pane:
            self.typist.give(self._view.pane, data)

    def _failed(self, error: TmuxError) -> None:
        self._view.call_later(self._on_error, str(error))
        if isinstance(error, PaneGone):
            self._view.post_message(PaneView.Lost())

    def _let_go(self) -> None:
        if self._pane:
            self.typist.give(self._pane, Release())
            self._pane = None
