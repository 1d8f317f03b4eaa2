"""Every action, once. Keys, footer, help, palette and the docs' key list all come from here."""

from collections.abc import Callable
from typing import NamedTuple

from backend.fleet.condition import ending_of
from backend.fleet.snapshot import Request
from cockpit import availability as needs
from cockpit.panels.sent import Sent
from cockpit.situation import Situation


class Action(NamedTuple):
    id: str
    keys: str
    """Separated by spaces. The first is the one that is shown."""
    label: str
    help: str
    flow: str
    """``module.function`` under ``cockpit.flows``, called with the deck."""
    check: needs.Check = needs.fleet
    writes: bool = False
    """It changes the home or reaches an agent, so ``--read-only`` turns it off."""
    footer: int = 0
    """Its place in the footer while it is available; 0 for none."""
    apt: Callable[[Situation], object] = bool
    """Whether it is worth that place just now."""
    takes_text: bool = False
    """Words follow its key. They must not be taken for commands if it is unavailable."""

    def unavailable(self, situation: Situation) -> str:
        """Return why it cannot be taken now, or nothing."""
        if self.writes and situation.read_only:
            return "The cockpit is read-only."
        return self.check(situation)


def _is_ready(situation: Situation) -> object:
    return situation.need("pr_ready")


def _has_landed(situation: Situation) -> object:
    return situation.task and ending_of(situation.task) == "landed"


def _is_troubled(situation: Situation) -> bool:
    return isinstance(situation.value, Sent) and situation.value.troubled


def _has_report(situation: Situation) -> object:
    if isinstance(situation.value, Request):
        return situation.value.answer
    task = situation.task
    return task and task.meta.kind == "scout" and task.log.declared.verb == "done"


# fmt: off
GROUPS = {
    "Move": (
        Action("down", "down j", "down", "Select the next row; the pane follows", "moving.down"),
        Action("up", "up k", "up", "Select the row above", "moving.up"),
        Action("next_panel", "tab", "next panel", "Go to the next panel", "moving.next_panel"),
        Action("previous_panel", "shift+tab", "previous panel", "Go to the panel before",
               "moving.previous_panel"),
        Action("next_need", "space", "next", "Go to the next thing that needs you",
               "moving.next_need", needs.needs, footer=30),
        Action("first_mate", "f", "first mate", "Go back to the first mate", "moving.first_mate"),
        Action("secondmate", ">", "its fleet", "Open a secondmate's own fleet",
               "nesting.open_fleet", needs.secondmate, footer=26),
        Action("back", "escape", "back", "Leave history, zoom, a choice or a secondmate's fleet",
               "moving.back", footer=1, apt=lambda situation: situation.lead or situation.chosen),
    ),
    "Speak": (
        Action("type", "enter", "type", "Type directly into the pane, unmarked", "typing.start",
               needs.pane_or_pick, writes=True, footer=10, takes_text=True),
        Action("stop_typing", "ctrl+]", "stop typing",
               "Stop typing directly; every other key goes to the pane", "typing.stop",
               needs.always),
        Action("message", "m", "message", "Write a message; a worker gets it marked",
               "speaking.message", needs.listener, writes=True, footer=20, takes_text=True),
        Action("choose", "x", "choose", "Choose several workers for one message",
               "speaking.choose", needs.task, writes=True),
        Action("note", "n", "note", "Leave a note in the first mate's inbox", "speaking.note",
               writes=True, footer=35),
        Action("send_again", ".", "send again", "Send a message that could not go",
               "speaking.send_again", needs.unsent, writes=True, footer=2, apt=_is_troubled),
        Action("discard", "delete backspace", "discard", "Take a message off the Sent list",
               "speaking.discard", needs.kept, writes=True, footer=3, apt=_is_troubled),
        Action("tmux", "o", "tmux", "Hand over to real tmux, and come back", "handover.open_tmux",
               needs.pane, writes=True, footer=70),
        Action("voice", "v", "voice", "Ask aloud how things stand, or speak a note", "extras.voice",
               writes=True),
        Action("ask", "A", "ask", "Ask a side question, away from the first mate", "extras.ask",
               takes_text=True),
    ),
    "Decide": (
        Action("answer", "a", "answer", "Answer the selected question, or the selected task's",
               "answering.answer", needs.question, writes=True, footer=4, takes_text=True),
        Action("release", "U", "release", "Release a hold, so that the work may go on",
               "answering.release", needs.hold, writes=True, footer=5, takes_text=True),
        Action("put_off", "P", "put off", "Put a hold off until a date", "answering.put_off",
               needs.hold, writes=True, footer=6, takes_text=True),
        Action("merge", "M", "merge", "Ask the first mate to merge, at the commit shown",
               "ordering.merge", needs.ready, writes=True, footer=8, apt=_is_ready),
        Action("snooze", "s", "snooze", "Hide an item until it changes", "attending.snooze",
               needs.need, writes=True, footer=32),
        Action("unsnooze", "", "wake snoozed items", "Bring back everything that is snoozed",
               "attending.unsnooze", writes=True),
        Action("interrupt", "i", "interrupt", "Interrupt a worker", "ordering.interrupt",
               needs.order("interrupt"), writes=True),
        Action("relaunch", "R", "relaunch", "Start a worker's agent anew", "ordering.relaunch",
               needs.order("relaunch"), writes=True, footer=9,
               apt=lambda situation: situation.need("dead", "failed")),
        Action("away", "", "away", "Enter away mode, by typing /afk", "ordering.away",
               needs.order("away", needs.main_fleet), writes=True),
        Action("quiet", "", "quiet", "Enter quiet mode, by typing /quiet", "ordering.quiet",
               needs.order("quiet", needs.main_fleet), writes=True),
    ),
    "Look": (
        Action("diff", "d", "diff", "Show a task's diff against its base", "reading.diff",
               needs.task, footer=7, apt=_is_ready),
        Action("report", "r", "report", "Read a task's report, or a reply's document",
               "reading.report", needs.report, footer=7, apt=_has_report),
        Action("brief", "b", "brief", "Read a task's brief", "reading.brief", needs.task),
        Action("pull_request", "p", "PR", "Open a task's pull request, and copy its link",
               "reading.pull_request", needs.pull_request, footer=25),
        Action("find", "/", "find", "Find tasks, and text in logs, reports and panes",
               "finding.find", footer=45),
        Action("log", "l", "log", "Read, search and export the log", "logging.open_log", footer=50),
        Action("log_panel", "L", "log panel", "Show or hide the log under the pane",
               "logging.toggle_panel"),
        Action("wall", "W", "wall", "Tile several live panes", "viewing.wall", footer=65),
        Action("backlog", "B", "backlog", "Show the backlog", "backlog.show", footer=80),
        Action("sent", "N", "notes and messages", "Show every note and message, with its receipt",
               "listing.sent"),
        Action("catch_up", "S", "since you left", "Show what happened while you were away",
               "attending.catch_up"),
        Action("checks", "C", "checks and events", "Show custom checks and process events",
               "listing.checks"),
        Action("extras", "E", "extras", "Show voice, ask, mail, Relay and the lamp", "extras.show"),
    ),
    "Pane": (
        Action("zoom", "z", "zoom", "Give the pane the whole screen, or undo that", "viewing.zoom",
               footer=60),
        Action("page_up", "pageup ctrl+u", "page up", "Scroll back a screenful", "viewing.page_up",
               needs.pane),
        Action("page_down", "pagedown ctrl+d", "page down", "Scroll forward a screenful",
               "viewing.page_down", needs.pane),
        Action("row_up", "shift+up K", "row up", "Scroll back a row", "viewing.row_up", needs.pane),
        Action("row_down", "shift+down J", "row down", "Scroll forward a row", "viewing.row_down",
               needs.pane),
        Action("oldest", "home g", "oldest", "Scroll to the start of the history",
               "viewing.oldest", needs.pane),
        Action("follow", "end G", "live", "Go back to the live screen", "viewing.follow",
               needs.pane),
        Action("pan_right", "right", "pan right", "Pan a wide pane to the right",
               "viewing.pan_right", needs.pane),
        Action("pan_left", "left", "pan left", "Pan a wide pane to the left", "viewing.pan_left",
               needs.pane),
        Action("wrap", "w", "wrap", "Wrap wide rows, or pan them", "viewing.wrap", needs.pane),
        Action("unfold", "u", "unfold", "Open the rows that calm folds, or fold them again",
               "viewing.unfold"),
        Action("copy", "y", "copy", "Copy the rows in view; dragging copies a selection",
               "viewing.copy", needs.pane),
        Action("export", "e", "export", "Save the pane's whole history to a file",
               "viewing.export", needs.pane, writes=True, takes_text=True),
    ),
    "Run an own home": (
        Action("start_task", "t", "start a task", "Start a ship on a project", "crewing.start_ship",
               needs.own_home, writes=True, footer=28,
               apt=lambda situation: situation.snapshot and not situation.snapshot.tasks),
        Action("start_scout", "", "start a scout", "Start a scout, which writes a report",
               "crewing.start_scout", needs.own_home, writes=True),
        Action("queue_task", "", "queue a task", "Add work to the backlog, for later",
               "crewing.queue", needs.own_home, writes=True),
        Action("start_queued", "", "start queued work", "Start a task from the backlog",
               "crewing.start_queued", needs.own_home, writes=True),
        Action("hold", "", "hold a task", "Hold a task until you release it", "crewing.hold",
               needs.own_task, writes=True),
        Action("promote", "", "promote", "Turn a scout into a ship", "crewing.promote",
               needs.own_task, writes=True),
        Action("land", "", "land", "Merge a task's work yourself", "crewing.land", needs.own_task,
               writes=True),
        Action("cleanup", "X", "clean up", "Remove a task's window, worktree and branch",
               "crewing.cleanup", needs.own_task, writes=True, footer=8, apt=_has_landed),
        Action("add_project", "", "add a project", "Clone and register a project",
               "crewing.add_project", needs.own_home, writes=True),
    ),
    "Cockpit": (
        Action("calm", "c", "calm", "Fold routine rows, or show them", "appearance.calm",
               writes=True, footer=40),
        Action("theme", "T", "theme", "Switch the theme", "appearance.choose_theme", needs.always),
        Action("pick_first_mate", "", "pick the first mate's pane",
               "Say which pane is the first mate, if its session lock does not", "picking.pick",
               needs.tmux, writes=True),
        Action("palette", "ctrl+p :", "palette", "Search every action", "helping.palette",
               needs.always, footer=85),
        Action("help", "? f1", "help", "Show the keys", "helping.show_help", needs.always,
               footer=100),
        Action("quit", "q ctrl+q ctrl+c", "quit", "Quit; the agents run on", "moving.quit_app",
               needs.always, footer=90),
    ),
}
# fmt: on

ACTIONS = {action.id: action for group in GROUPS.values() for action in group}
IN_FOOTER = sorted((action for action in ACTIONS.values() if action.footer), key=lambda a: a.footer)
