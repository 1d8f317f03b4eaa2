"""The fleet as ``cockpit status`` prints it for a person, and as one line for a status bar."""

from backend.core.settings import load_settings
from backend.core.text import counted, one_line
from backend.fleet.attention import Attention
from backend.fleet.condition import condition_of, first_mate_condition
from backend.fleet.snapshot import FIRST_MATE, Need, Snapshot
from cockpit import wording
from cockpit.cli.ink import Ink, Piece
from cockpit.paint.glyphs import TO_ASCII

_WORD_CELLS = 11
_SHORT_SUMMARY_CHARS = 40


def print_overview(snapshot: Snapshot, now: float) -> None:
    ink, attention = Ink(), Attention(snapshot.home, read_only=True)
    tally = [piece for fact in _tally(snapshot, attention) for piece in ((" · ", "muted"), fact)]
    place = wording.short_path(snapshot.home.root)
    ink.row(("cockpit", "accent"), (f"  {place}   ", "muted"), *tally[1:], *_beacon(snapshot, now))
    if snapshot.watcher.down:
        facts, fix = wording.watcher_alarm(snapshot, now)
        ink.row()
        ink.row((" WATCHER DOWN ", "alarm"), (f" {facts}. ", "danger"), (fix, "strong"))
    names = (FIRST_MATE, *snapshot.tasks, *(need.task for need in snapshot.needs))
    table = _Table(ink, min(32, max(map(len, names))), now)
    table.title("Needs you", len(snapshot.needs))
    for need in snapshot.needs:
        remarks = ["read from the pane"] * need.from_pane + ["snoozed"] * attention.is_snoozed(need)
        remark = f"  ({', '.join(remarks)})" if remarks else ""
        table.row(wording.NEEDS[need.kind], need.task, need.since, need.summary, remark, cut=False)
    _print_fleet(table, snapshot)
    requests = [request for request in snapshot.requests if request.open]
    table.title("Pending replies", len(requests))
    for request in requests:
        role, record = "attention" if request.overdue else "muted", request.record
        mark = wording.Mark("◷", wording.request_phase(request), role)
        table.row(mark, record.task_id, record.epoch("created"), record.summary)
    table.title("Could not be read", len(snapshot.problems))
    for problem in snapshot.problems:
        ink.row((" ✗ ", "danger"), (f"{problem.path}: {problem.reason}", ""))


def short_line(snapshot: Snapshot) -> str:
    attention = Attention(snapshot.home, read_only=True)
    facts = [text for text, _ in _tally(snapshot, attention)]
    if awake := attention.awake(snapshot.needs):
        facts[0] += f" ({_briefly(awake[0])})"
    line = " · ".join(["WATCHER DOWN"] * snapshot.watcher.down + facts)
    # tmux expands what a status command prints, and all of its syntax starts with this.
    if load_settings().ascii:
        return line.translate(TO_ASCII).replace("#", "")
    return line.replace("#", "♯")


def _briefly(need: Need) -> str:
    summary = one_line(wording.pr_label(need.summary) if need.kind == "pr_ready" else need.summary)
    cut = summary[:_SHORT_SUMMARY_CHARS].rstrip() + "…" * (len(summary) > _SHORT_SUMMARY_CHARS)
    return f"{one_line(need.task)[:_SHORT_SUMMARY_CHARS]}: {cut.replace('PR #', 'PR ')}"


def _tally(snapshot: Snapshot, attention: Attention) -> list[Piece]:
    needs = len(attention.awake(snapshot.needs))
    snoozed, unread = len(snapshot.needs) - needs, len(snapshot.problems)
    working = sum(condition_of(task).word == "working" for task in snapshot.tasks.values())
    due = sum(request.open for request in snapshot.requests)
    silent, mode = snapshot.server.state == "silent", snapshot.posture.mode
    facts = [
        (needs, f"{needs} need{'s' * (needs == 1)} you", "attention"),
        (not (snapshot.needs or unread or silent), "nothing needs you", "muted"),
        (snoozed, f"{snoozed} snoozed", "muted"),
        (working, f"{working} working", "working"),
        (due, f"{counted(due, 'reply', 'replies')} due", ""),
        (unread, f"{unread} unreadable", "danger"),
        (silent, "tmux does not answer", "danger"),
        (mode != "present", mode, "attention"),
    ]
    return [(text, role) for holds, text, role in facts if holds]


def _beacon(snapshot: Snapshot, now: float) -> list[Piece]:
    watcher = snapshot.watcher
    if watcher.down or not watcher.needed:
        return []
    beat = "waits for the turn" if watcher.long_turn else wording.age(watcher.beat, now)
    return [("   ● ", "success"), (f"watcher {beat}", "muted")]


class _Table:
    def __init__(self, ink: Ink, name_cells: int, now: float) -> None:
        self.ink, self._name_cells, self._now = ink, name_cells, now

    def title(self, title: str, count: int) -> None:
        if count:
            self.ink.row()
            self.ink.row((title, "strong"), (f" {count}", "muted"))

    def row(
        self,
        mark: wording.Mark,
        name: str,
        since: float | None,
        text: str,
        remark: str = "",
        *,
        cut: bool = True,
    ) -> None:
        self.ink.row(
            (f" {mark.glyph} ", mark.role),
            (f"{name:{self._name_cells}}  ", "strong"),
            (f"{mark.word:{_WORD_CELLS}}", mark.role),
            (f"{wording.age(since, self._now):>4}  ", "muted"),
            (one_line(text), ""),
            (remark, "muted"),
            cut=cut,
        )


def _print_fleet(table: _Table, snapshot: Snapshot) -> None:
    first_mate = snapshot.first_mate
    table.title("Fleet", len(snapshot.tasks) + 1)
    endpoint = first_mate.endpoint
    where = f"{endpoint.harness or 'running'} in {first_mate.target}"
    mark = wording.CONDITIONS[first_mate_condition(first_mate).word]
    table.row(mark, FIRST_MATE, None, "", endpoint.why_no_view or where)
    for task in snapshot.tasks.values():
        note, mark = wording.latest_note(task), wording.CONDITIONS[condition_of(task).word]
        link = "" if task.pr_url in note else wording.pr_label(task.pr_url)
        remark = " ".join(filter(None, (link, task.endpoint.why_no_view)))
        table.row(mark, task.id, task.changed, note, f"  {remark}" if note else remark)
    if not snapshot.tasks:
        table.ink.row(("   No task is in flight. Ask the first mate to start one.", "muted"))
