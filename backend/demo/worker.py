"""The scripted worker: it reads its brief, commits a real change, and reports."""

import difflib
import re
import shlex
from pathlib import Path

from backend.core.files import append_line, read_text
from backend.core.text import counted, one_line
from backend.crew.briefs import saved_request
from backend.crew.changes import PROMOTION
from backend.crew.throwaway import AUTHOR
from backend.demo.agent import Agent, Step, is_marked, operation, story, unmarked
from backend.demo.console import Console
from backend.home.backlog_edit import title_of
from backend.home.paths import Home
from backend.send.doorbell import DOORBELL

UNSIGNED = ("-c", "commit.gpgsign=false")

_FILE = re.compile(r"(?<![\w./-])((?:\w[\w-]*/)*\w[\w-]*\.(?:sh|py|js|ts|css|html|md|txt))\b")
_QUOTED = re.compile(r"\"([^\"]+)\"|“([^”]+)”|`([^`]+)`|(?<!\w)'([^']+)'(?!\w)")
_NUMBERS = {"one": 1, "two": 2, "three": 3, "five": 5, "ten": 10, "twenty": 20, "thirty": 30}
_SOAK = re.compile(rf"\b(\d{{1,4}}|{'|'.join(_NUMBERS)})[ -](second|minute)", re.IGNORECASE)
_YES = re.compile(r"(y|yes|yep|aye|ok|okay|sure|go on|go ahead|do it|please)\b", re.IGNORECASE)
_SHOWN_DIFF_LINES = 10


class Worker(Agent):
    def __init__(self, console: Console, home: Home, name: str) -> None:
        super().__init__(console, home, name)
        self._brief = self._file = self._answer = self._overheard = ""
        self._asked_aloud = False

    @property
    def _scout(self) -> bool:
        return "a scout task" in self._brief.partition("\n")[0]

    def hear(self, text: str) -> None:
        overheard, self._overheard = self._overheard, ""
        if operation(text) == "launch-brief":
            self._begin("steps")
        elif text.startswith(DOORBELL):
            for instruction in self.instructions(self.home):
                self._obey(instruction)
        elif is_marked(text):
            self._obey(unmarked(text))
        elif text.startswith("/"):
            self.do_say(f"{text.split()[0]} is a harness command, and a script has only /exit.")
        elif self._asked_aloud:
            self._obey(text)
        elif overheard and _YES.match(text):
            self._obey(overheard)
        elif overheard and re.match(r"(?i)no?\b", text):
            self.do_say("Understood. I will leave that, and keep to my task.")
        else:
            self._overheard = text
            self.do_say(
                f"That came with no marker, so a person typed it. I am the worker on {self.name}, "
                "not the first mate: merges, other tasks and supervision are the first mate's. "
                "Shall I go on with it here? (yes or no)"
            )

    def do_report(self, verb: str, note: str, key: str = "") -> None:
        keyed = ("--key", key) if key else ()
        self.run("cockpit", "task", "report", verb, *keyed, self._filled(note))
        self.waiting = verb == "needs-decision"

    def do_say(self, text: str) -> None:
        super().do_say(self._filled(text))

    def do_ask(self, question: str) -> None:
        """Leave a question in the pane and not in the log, as real workers sometimes do."""
        self.do_say(question)
        self.waiting = self._asked_aloud = True

    def do_read(self, name: str) -> None:
        lines = (read_text(Path(name)) or "").count("\n")
        self.console.add("tool", f"Read({name})", f"Read {counted(lines, 'line')}")

    def do_edit(self, name: str, new: str, old: str = "") -> None:
        """Replace ``old`` in a file; with none, add to the file's end."""
        path, new = Path(name), self._filled(new)
        before = read_text(path) or ""
        after = before.replace(old, new, 1) if old else before + new
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(after, encoding="utf-8")
        diff = difflib.unified_diff(before.splitlines(), after.splitlines(), n=1, lineterm="")
        lines = [f"{line[0]} {line[1:]}" for line in list(diff)[2:] if line[0] != "@"]
        shown = "\n".join(lines[:_SHOWN_DIFF_LINES])
        self.console.add("diff", f"{'Update' if before else 'Write'}({name})", shown)

    def do_commit(self, message: str) -> None:
        self.run("git", "add", "--all", shown=False)
        if self.run("git", "status", "--porcelain", shown=False).output:
            made = self.run("git", *AUTHOR, *UNSIGNED, "commit", "-m", message, shown=False)
            if made.ok:
                self.console.add("tool", f'Bash(git commit -m "{message}")', made.output)

    def do_permit(self, command: str) -> None:
        if self.console.ask_permission(command):
            self.run(*shlex.split(command))
            return
        self.steps.clear()
        self.do_report("blocked", f"permission to run {command} was refused", "permission")

    def do_findings(self, text: str) -> None:
        append_line(self.home.report(self.name), text.strip("\n") + "\n")
        self.console.add("tool", f"Write(data/{self.name}/report.md)", text.strip().split("\n")[0])

    def do_deliver(self, summary: str) -> None:
        """Finish as the brief says: with a report, a branch or a pull request."""
        branch = f"fm/{self.name}"
        if self._scout:
            self.do_report("done", f"report ready: {summary}")
        elif "gh pr create" not in self._brief.rpartition("# When you are done")[2]:
            self.do_report("done", f"ready in branch {branch}: {summary}")
        else:
            ran = self.run("git", "push", "-q", "-u", "origin", branch)
            if ran.ok:
                ran = self.run("gh", "pr", "create", "--title", summary, "--body", "Scripted.")
            url = re.search(r"https?://\S+/pull/\d+", ran.output)  # Also in "already exists".
            self.do_report(*(("done", f"PR {url[0]}") if url else ("failed", one_line(ran.output))))

    def _begin(self, part: str) -> None:
        self._brief = read_text(self.home.brief(self.name)) or ""
        request = saved_request(self.home, self.name)
        self.console.add("tool", f"Read(data/{self.name}/brief.md)", title_of(request))
        named = _FILE.search(request)
        self._file = named[1] if named else f"{self.name}.{'sh' if 'script' in request else 'md'}"
        self.steps.clear()
        self.waiting = False
        if play := story().get("tasks", {}).get(self.name, {}).get(part):
            self.steps.extend(play)
            return
        title = title_of(request)
        self.steps.append({"report": "working", "note": f"started: {title}", "pause": 1})
        self.steps.append({"run": "git ls-files", "pause": 2})
        self.steps.extend(self._change(request.partition("\n\nFirst asked: ")[0]))
        if soak := _SOAK.search(request):  # A time that the request names is real time.
            count = _NUMBERS.get(soak[1].lower()) or int(soak[1])
            seconds = count * (60 if soak[2].lower() == "minute" else 1)
            self.steps.append({"think": "Soaking", "seconds": seconds})
        self.steps.append({"deliver": title})

    def _obey(self, instruction: str) -> None:
        if instruction.startswith(PROMOTION):
            self._begin("promoted")
            return
        answered, self.waiting, self._asked_aloud = self.waiting, False, False
        if answered:
            self._answer = one_line(instruction).rstrip(".")[:80]
            return
        title = title_of(instruction)
        self.do_report("working", f"steered: {title}")
        if not self.steps:
            self.steps.append({"deliver": title})
        self.steps.extendleft(reversed(self._change(instruction)))

    def _change(self, request: str) -> list[Step]:
        """A script cannot code, so its change is to put the request's own words in a file."""
        title = title_of(request)
        if self._scout:
            files = self.run("git", "ls-files", shown=False).output.split("\n")
            listed = "".join(f"- `{name}`\n" for name in files[:20])
            return [{"findings": f"# {title}\n\n{request}\n\nA script looked at:\n\n{listed}"}]
        phrases = ["".join(groups) for groups in _QUOTED.findall(request)] or [one_line(request)]
        text = "".join(f"{_line_for(self._file, phrase)}\n" for phrase in phrases)
        return [{"edit": self._file, "new": text, "pause": 2}, {"commit": title, "pause": 1}]

    def _filled(self, text: str) -> str:
        return text.replace("{answer}", self._answer)


def _line_for(file: str, phrase: str) -> str:
    forms = {".sh": f"echo {shlex.quote(phrase)}", ".py": f"print({phrase!r})"}
    return forms.get(Path(file).suffix, phrase)
