"""The scripted secondmate: a first mate that also answers requests from the home above."""

import re

from backend.crew.own import parent_home
from backend.demo.agent import is_marked, story, unmarked
from backend.demo.first_mate import FirstMate
from backend.home.backlog_edit import title_of
from backend.send.doorbell import DOORBELL
from backend.send.marker import corr_in


class Secondmate(FirstMate):
    def hear(self, text: str) -> None:
        if text.startswith(DOORBELL):
            for request in self.instructions(parent_home(self.home)):
                self._take(request)
        elif is_marked(text):
            self._take(unmarked(text))
        else:
            super().hear(text)

    def do_reply(self, answer: str) -> None:
        above = str(parent_home(self.home).root)
        if self.run("cockpit", "--home", above, "task", "report", "done", answer, shown=False).ok:
            self.console.add("tool", "Report(to the first mate)", answer)

    def _take(self, request: str) -> None:
        words = re.sub(r"^corr=\w+\s*", "", request)
        known = story().get("requests", {}).get(words, {})
        answer = known.get("answer", f"looked into it, and all is well: {title_of(words)}")
        self.steps.append({"think": known.get("label", "Looking"), "pause": known.get("pause", 5)})
        self.steps.append({"reply": f"corr={corr_in(request)} {answer}"})
