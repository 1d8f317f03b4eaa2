"""The ``scripted`` harness: a stand-in for a coding agent that needs no model and no account."""

import sys
import threading

from backend.crew.own import FIRST_MATE_AGENT
from backend.demo.agent import Agent, operation
from backend.demo.console import Console
from backend.demo.keyboard import read_keys
from backend.home.paths import find_home
from backend.send.speaker import speaking_agent


def main(prompt: str = "") -> None:
    home, name = find_home(), speaking_agent() or FIRST_MATE_AGENT
    cast: type[Agent]
    if operation(prompt) == "launch-brief":
        from backend.demo.worker import Worker

        cast, role = Worker, f"worker on {name}"
    elif name == FIRST_MATE_AGENT:
        from backend.demo.first_mate import FirstMate

        cast, role = FirstMate, "first mate"
    else:
        from backend.demo.secondmate import Secondmate

        cast, role = Secondmate, f"secondmate {name}"
    console = Console(f"scripted {role}")
    console.add("banner", f"Scripted {role}", "A stand-in for a coding agent. Type to it.")
    if prompt:
        console.add("heard", prompt.replace(f"{home.root}/", ""))
        console.heard.put(prompt)
    threading.Thread(target=cast(console, home, name).live, daemon=True).start()
    read_keys(console)


if __name__ == "__main__":
    main(*sys.argv[1:2])
