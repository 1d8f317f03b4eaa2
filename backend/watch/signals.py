"""Turning new status lines into wakes."""

from backend.core.files import write_atomically
from backend.core.text import one_line
from backend.home import ledger
from backend.home.capabilities import LATEST
from backend.home.paths import Home
from backend.home.status import read_status
from backend.home.status_line import Event, parse_event
from backend.watch.queue import queue_wake, seen_path

_MAX_WAKES_AT_ONCE = 20


def signal_new_lines(home: Home, task_id: str) -> None:
    """The wake is queued before the offset moves, so a kill can repeat a wake but not lose it."""
    cursor = seen_path(home, task_id)
    lines, offset = ledger.new_lines(home, task_id, cursor)
    if not lines:
        return
    news = [event for line in lines if _is_news(event := parse_event(line, stamped=True))]
    log = home.task_file(task_id, "status")
    if (earlier := len(news) - _MAX_WAKES_AT_ONCE) > 0:
        queue_wake(home, "signal", log.name, f"{log}: {earlier} earlier lines; read the log")
    for event in news[-_MAX_WAKES_AT_ONCE:]:
        queue_wake(home, "signal", log.name, f"{log}: {one_line(event.raw)}")
    done = ledger.ledger_on(home) and any(event.verb == "done" for event in news)
    if done and (url := read_status(home, task_id, LATEST).pr_url):
        ledger.record(home, "pr_ready", task_id, pr=url)
    write_atomically(cursor, f"{offset}\n", durable=False)


def _is_news(event: Event) -> bool:
    """Progress is not worth a turn of the first mate, nor an answer that it gave or is told of."""
    answered = event.verb == "resolved" and event.note.startswith("answered: ")
    return "corr=" in event.raw or not (event.verb == "working" or answered)
