"""What was written and what its receipts said, held against what really arrived."""

import re
from collections import Counter, defaultdict

from backend.fleet.snapshot import FIRST_MATE
from backend.home.inbox import read_notes, wake_key
from backend.home.steering import all_steers, read_steer
from backend.home.wakes import parse_wakes, queue_path
from backend.send.marker import MARK, unmarked
from backend.send.report import REQUEST_PREFIX

NOTES = "the inbox"
FAULTS = (
    *("misdelivered", "mangled", "doubled", "falsely delivered", "falsely not sent"),
    *("note without one wake", "first mate not told once"),
)

_TEXT = re.compile(r"letter \d+; the end")


class Tally:
    def __init__(self):
        self.recipients, self.counts = {}, Counter()
        self.receipts, self.resent = {}, set()

    def write(self, number, recipient, by):
        self.recipients[text := f"letter {number}; the end"] = recipient
        self.counts[f"written by: {by}"] += 1
        return text

    def receipt(self, text, state):
        self.receipts.setdefault(text, set()).add(state)

    def exited(self, text, code):
        self.receipt(text, {0: "delivered", 1: "not sent", 3: "unconfirmed", -9: "killed"}[code])

    def judge(self, home, agents):
        notes = read_notes(home)
        reports = [note.body for note in notes if note.request_id.startswith(REQUEST_PREFIX)]
        told = Counter(_TEXT.findall("\n".join(reports)))
        notes = [note for note in notes if not note.request_id.startswith(REQUEST_PREFIX)]
        wakes = Counter(wake.key for wake in parse_wakes(queue_path(home).read_text()))
        woken = {note.body: wakes[wake_key(note.id)] for note in notes}
        found = [(NOTES, note.body) for note in notes]
        for name, lives in agents.items():
            found += [(name, turn) for agent in lives for turn in agent.turns]
            found += [(name, read_steer(path)) for path in all_steers(home, name)]
        arrivals = defaultdict(list)
        # The watcher reminds a silent secondmate once, and quotes the request in doing so.
        reminders = [whole for _, whole in found if "REPOST REQUIRED" in whole]
        reminded = Counter(_TEXT.findall("\n".join(reminders)))
        for name, whole in (pair for pair in found if pair[1] not in reminders):
            for text in _TEXT.findall(whole):
                arrivals[text].append((name, whole))

        counts, faults = self.counts.copy(), []
        for text, recipient in self.recipients.items():
            states, arrived = self.receipts.get(text, set()), arrivals[text]
            delivered, marked = "delivered" in states, recipient not in (NOTES, FIRST_MATE)
            refused = "not sent" in states and text not in self.resent
            best = next(
                (s for s in ("delivered", "unconfirmed", "not sent") if s in states), "none"
            )
            counts.update([f"receipt: {best}", *["arrived"] * bool(arrived)])
            counts["reminded by the watcher"] += reminded[text]
            counts["sent again"] += text in self.resent
            wrong = (
                any(name != recipient for name, _ in arrived),
                any(unmarked(w) != text or w.startswith(MARK) != marked for _, w in arrived),
                len(arrived) > 1 or reminded[text] > 1,
                delivered and not arrived,
                refused and bool(arrived),
                woken.get(text, 1) != 1,
                marked and bool(arrived) and told[text] != 1,
            )
            for fault in (fault for fault, holds in zip(FAULTS, wrong, strict=True) if holds):
                counts[fault] += 1
                faults.append(f"{fault}: {text!r} to {recipient}, {states}, arrived {arrived}")
        return counts, faults
