"""The composer, under the pane. While it is open, every key is text for one form."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.widget import Widget

from backend.core.errors import CockpitError
from backend.fleet.snapshot import Snapshot
from cockpit.compose.editor import Editor
from cockpit.compose.form import Form, Preview
from cockpit.compose.sheet import MARGIN, Sheet
from cockpit.correspondence import Correspondence
from cockpit.paint.canvas import Holder
from cockpit.pane.route import Route
from cockpit.panels.footer import Hint
from cockpit.terminal.driver import terminal_lent


class Composer(Holder):
    def __init__(self, post: Correspondence, on_change: Callable[[], None]) -> None:
        super().__init__()
        self.editor = Editor(self.press, self._complain)
        self.route: Route | None = None
        """None while it is closed."""
        self._sheet = Sheet()
        self._post, self._on_change = post, on_change
        self._open: tuple[Form, Snapshot] | None = None
        self._cancelled = self._complaint = ""
        self._recalled: list[str] = []
        """Earlier texts and then the captain's own, while the arrows go through them."""
        self._recall_at = 0

    def compose(self) -> ComposeResult:
        yield self._sheet
        yield self.editor

    def open(self, form: Form, snapshot: Snapshot) -> None:
        self._open, self._cancelled, self._complaint, self._recalled = (form, snapshot), "", "", []
        self.display = True
        self.editor.placeholder = form.placeholder
        self.editor.replace_all(self._post.draft(form.draft))
        self.screen.set_focus(self.editor, scroll_visible=False)
        self.show(snapshot)

    def keep_draft(self) -> None:
        if self._open:
            # A cancelled form may never open again, so its text goes to the history.
            keep = self._post.retire_draft if self._cancelled else self._post.keep_draft
            keep(self._open[0].draft, self.editor.text)

    def close(self) -> None:
        if self._open:
            self.keep_draft()
            self._open = self.route = None
            self.display = False
            self.screen.set_focus(None)
            self._on_change()

    @property
    def hints(self) -> list[Hint]:
        if not self._open or self._cancelled:
            return [Hint("esc", "close; the text is kept in the history", "escape")]
        return [
            Hint("enter", self._open[0].verb, "enter"),
            Hint("ctrl+j", "new line"),
            Hint("↑", "history", "up"),
            Hint("ctrl+g", "editor", "ctrl+g"),
            Hint("esc", "keep draft", "escape"),
        ]

    def show(self, snapshot: Snapshot | None = None) -> None:
        if not self._open:
            return
        form, snapshot = self._open = self._open[0], snapshot or self._open[1]
        # Once cancelled it stays so: a task that comes back under the same name is another task.
        self._cancelled = self._cancelled or form.why_cancelled(snapshot)
        preview = self._preview(form, snapshot)
        self._arrange(form, preview._replace(refusal=self._complaint or preview.refusal))
        route = Route("composing", label=preview.label, role=preview.role)
        if route != self.route:
            self.route = route
            self._on_change()

    def _preview(self, form: Form, snapshot: Snapshot) -> Preview:
        if self._cancelled:
            return Preview("NOTHING IS SENT", "danger", refusal=self._cancelled)
        return form.preview(snapshot, self.editor.text)

    def _arrange(self, form: Form, preview: Preview) -> None:
        assert isinstance(self.parent, Widget)
        (width, height), sheet, editor = self.parent.size, self._sheet, self.editor
        sheet.fill(form, preview, width, max(2, height // 4))
        rows = max(1, min(editor.wrapped_document.height, height // 3))
        self.styles.height = 2 + len(sheet.above) + rows + len(sheet.below)
        editor.styles.offset = (MARGIN, 1 + len(sheet.above))
        editor.styles.width, editor.styles.height = max(4, width - MARGIN - 2), rows

    def press(self, key: str) -> bool:
        """Take a key that is the composer's own, and return whether it was."""
        self._complaint = ""
        try:
            if key == "enter":
                self._submit()
            elif key in ("escape", "ctrl+c", "ctrl+q"):
                self.close()
            elif key == "ctrl+g":
                self._edit_outside()
            elif key == "up" and self.editor.on_first_row:
                self._recall(-1)
            elif key == "down" and self.editor.on_last_row and self._recalled:
                self._recall(1)
            else:
                return key in ("tab", "shift+tab")
        except CockpitError as error:
            self._complain(str(error))
        return True

    def _complain(self, reason: str) -> None:
        self._complaint = reason
        self.show()

    def _submit(self) -> None:
        if not self._open:
            return
        form, text = self._open[0], self.editor.text
        if not self._preview(*self._open).refusal and (text.strip() or form.optional):
            self._post.keep_draft(form.draft, text)
            form.submit(text)
            self._post.retire_draft(form.draft, text)
            self.editor.replace_all("")
            self.close()

    def _edit_outside(self) -> None:
        from cockpit.compose.outside import edited_outside

        with terminal_lent(self.app):
            text = edited_outside(self.editor.text)
        self.editor.replace_all(text)

    def _recall(self, step: int) -> None:
        text = self.editor.text
        if not self._recalled or text != self._recalled[self._recall_at]:
            self._recalled = [*self._post.history(), text]
            self._recall_at = len(self._recalled) - 1
        self._recall_at = max(0, min(self._recall_at + step, len(self._recalled) - 1))
        if self._recalled[self._recall_at] != text:
            self.editor.replace_all(self._recalled[self._recall_at])

    def on_text_area_changed(self) -> None:
        if self._open:
            text = self.editor.text
            if not (self._recalled and text == self._recalled[self._recall_at]):
                self._post.keep_draft(self._open[0].draft, text)  # Browsing must not replace it.
            self.show()

    def on_resize(self) -> None:
        self.call_after_refresh(self.show)
