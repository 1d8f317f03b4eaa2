"""The scripted first mate: it turns plain requests and wakes into the real commands."""

import json
import re
import time

from backend.core.files import append_line, read_text
from backend.core.text import counted, one_line
from backend.crew.projects import registered
from backend.demo.agent import Agent, operation, story
from backend.demo.wishes import Wish, task_name, wishes_in
from backend.home.backlog_edit import find_row
from backend.home.capabilities import LATEST
from backend.home.inbox import read_notes
from backend.home.meta import read_meta, task_ids
from backend.home.status import open_decisions, read_status
from backend.home.status_line import Event, parse_event

_HELP = (
    "I am a script, so I know only a few requests. Try: “how are we doing?”, “write a script "
    'that prints "ahoy"”, “look into the slow search”, “tell TASK to add a test”, “land TASK and '
    "clean up”, or “add my project from PATH as a local-only project called NAME”."
)
_NEWS = {
    "needs-decision": "{task} needs your decision: {note}",
    "blocked": "{task} is blocked: {note}",
    "failed": "{task} failed: {note}",
    "done": "{task} is done: {note}",
}


class FirstMate(Agent):
    def hear(self, text: str) -> None:
        kind = operation(text)
        if kind == "session-start":
            self._start_session()
        elif kind:
            self._handle_wakes()
        else:
            self._grant(text)

    def do_cockpit(self, words: list[str]) -> None:
        self.run("cockpit", *words)

    def _start_session(self) -> None:
        opening = story().get("first_mate") if self.name == "first-mate" else None
        if opening and not read_meta(self.home, "docs-mate"):
            self.steps.extend(opening)
            return
        flying = counted(len(task_ids(self.home)), "task")
        self.do_say(f"Ahoy, captain. {flying} in flight. Ready for orders.")
        self._keep_promises()

    def _grant(self, text: str) -> None:
        wishes, subjects = wishes_in(text), list[str]()
        if not wishes:
            self.do_say(_HELP)
        for wish in wishes:
            if wish.kind == "project":
                # The demo must never push a branch to one of the user's own repositories.
                mode = "local-only" if story() else wish.mode
                if self.run("cockpit", "project", "add", wish.name, wish.source, "--mode", mode).ok:
                    self.do_say(f"{wish.name} is aboard, as a {mode} project.")
            elif wish.kind in ("ship", "scout"):
                subjects = self._dispatch(wish, text)
            elif wish.kind == "status":
                self._sum_up()
            elif subjects := self._subjects(wish, subjects):
                for task_id in subjects:
                    self._act_on(task_id, wish)
        self._keep_promises()

    def _dispatch(self, wish: Wish, whole: str) -> list[str]:
        projects = list(registered(self.home))
        if not projects:
            self.do_say("There is no project yet. Say: add my project from PATH called NAME.")
            return []
        project = next(iter(_named(projects, whole)), projects[-1])
        stem = task_name(wish.text.replace(project, ""))
        names = (stem if n == 1 else f"{stem}-{n}" for n in range(1, 10_000))
        task_id = next(name for name in names if not find_row(self.home, name))
        words = [task_id, "--project", project, *["--scout"] * (wish.kind == "scout")]
        if not self.run("cockpit", "task", "start", *words, wish.text.lstrip("-")).ok:
            return []
        self.do_say(f"{task_id} is under way in {project}. I will tell you when it reports.")
        return [task_id]

    def _subjects(self, wish: Wish, earlier: list[str]) -> list[str]:
        """Return the tasks that a wish is about: those it names, else the obvious one."""
        everyone = task_ids(self.home)
        tasks = [id_ for id_ in everyone if self._kind(id_) != "secondmate"]
        fitting = {
            "promote": [id_ for id_ in tasks if self._kind(id_) == "scout"],
            "steer": [id_ for id_ in tasks if self._questions(id_)],
        }.get(wish.kind, [id_ for id_ in tasks if self._last(id_).verb == "done"])
        if named := _named(everyone, wish.text) or earlier:
            return named[:1] if wish.kind == "steer" else named
        if re.search(r"(?i)\b(all|both|everything|every)\b", wish.text) and wish.kind != "steer":
            return tasks
        if len(tasks) == 1 or len(fitting) == 1:
            return fitting or tasks
        self.do_say(f"Which task: {', '.join(tasks)}?" if tasks else "Nothing is in flight.")
        return []

    def _act_on(self, task_id: str, wish: Wish) -> None:
        if wish.kind == "steer":
            opening = rf"(?i)^.*?({re.escape(task_id)}|\bworker|\bit|\bthem)\b[:,]?\s+(to |that )?"
            text = re.sub(opening, "", wish.text, count=1).lstrip("-/")
            keys = [f"--resolve-key={event.key}" for event in self._questions(task_id)[-1:]]
            if self.run("cockpit", "send", task_id, *keys, text).ok:
                self.do_say(f"Passed on to {task_id}.")
        elif wish.kind == "promote":
            if self.run("cockpit", "task", "promote", task_id, wish.text.lstrip("-")).ok:
                self.do_say(f"{task_id} is a ship now, and is making the change.")
        elif wish.kind == "land":
            # On disk, so that a restarted first mate keeps the captain's word.
            (self.home.data / task_id / "approved").touch()
            if not self._finished(task_id):
                self.do_say(f"Aye. I will land {task_id} as soon as it is done.")
        elif not self._promised(task_id):  # Else it is cleaned up once it has landed.
            self._clean_up(task_id)

    def _keep_promises(self) -> None:
        for task_id in task_ids(self.home):
            if self._promised(task_id) and self._finished(task_id):
                landed = self.run("cockpit", "task", "land", task_id)
                (self.home.data / task_id / "approved").unlink()
                self.do_say(f"{task_id} has landed." if landed.ok else f"{task_id} did not land.")
                if landed.ok:
                    self._clean_up(task_id)

    def _clean_up(self, task_id: str) -> None:
        if self.run("cockpit", "task", "cleanup", task_id).ok:
            self.do_say(f"{task_id} is cleaned up.")
        else:
            self.do_say(f"I have left {task_id} as it is. Land it first, or discard it yourself.")

    def _handle_wakes(self) -> None:
        drained = self.run("cockpit", "wake", "drain", shown=False).output
        for kind, detail in re.findall(r"(?m)^\d+ (\w+): (.*)$", drained):
            if kind == "signal":
                task_id, _, line = detail.removeprefix("state/").partition(".status: ")
                self._pass_on(task_id, parse_event(line, stamped=True))
            elif kind == "stale" and "quiet for" not in detail:
                self.do_say(f"{detail} That one is yours to look at, captain.")
            elif event := re.fullmatch(r"procevent \S+ (\S+) (\d+)", detail):
                self.run("cockpit", "event", "handled", *event.groups())
            elif kind == "check" and not detail.startswith("captain inbox note"):
                self.do_say(f"Noted: {detail}")
        for note in read_notes(self.home):
            if not note.handled:
                self.do_say(f"Your note: {one_line(note.body)[:200]}")
                self.run("cockpit", "inbox", "reply", note.id, "Aye, captain. Noted.", shown=False)
        self._keep_promises()
        if through := re.search(r"cockpit wake ack (\d+)$", drained):
            self.run("cockpit", "wake", "ack", through[1], shown=False)

    def _pass_on(self, task_id: str, event: Event) -> None:
        reply = re.sub(r"corr=\w+\s*", "", event.note) if "corr=" in event.raw else ""
        if reply:
            self.do_say(f"{task_id} answers: {reply}")
        elif event.verb in _NEWS:
            self.do_say(_NEWS[event.verb].format(task=task_id, note=event.note))
        if outcome := story().get("outcomes", {}).get(task_id, {}).get(event.verb):
            store = self.home.state / "branch-outcomes.jsonl"
            row = {"seq": (read_text(store) or "").count("\n") + 1, "epoch": int(time.time())}
            told = {"task": task_id, "wake": f"signal: {task_id}.status", **outcome}
            append_line(store, json.dumps({**row, **told, "silent": False}))

    def _sum_up(self) -> None:
        lines = [
            f"{id_}: {self._last(id_).note or 'nothing to report'}" for id_ in task_ids(self.home)
        ]
        self.do_say("\n".join(lines) or "Nothing is in flight.")

    def _promised(self, task_id: str) -> bool:
        return (self.home.data / task_id / "approved").exists()

    def _finished(self, task_id: str) -> bool:
        """A promoted scout may yet say that its report is ready, which is not the change."""
        last = self._last(task_id)
        late = self._kind(task_id) == "ship" and last.note.startswith("report ready")
        return last.verb == "done" and not late

    def _kind(self, task_id: str) -> str:
        meta = read_meta(self.home, task_id)
        return meta.kind if meta else ""

    def _last(self, task_id: str) -> Event:
        return read_status(self.home, task_id, LATEST).declared

    def _questions(self, task_id: str) -> tuple[Event, ...]:
        return open_decisions(read_status(self.home, task_id, LATEST), self._kind(task_id), LATEST)


def _named(names: list[str], text: str) -> list[str]:
    return [n for n in names if re.search(rf"(?i)(?<![\w-]){re.escape(n)}(?![\w-])", text)]
