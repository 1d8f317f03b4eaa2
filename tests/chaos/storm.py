"""The senders, and the hand that kills them."""

import random
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil

from backend.core.errors import CockpitError
from backend.crew.founding import init_home
from backend.fleet.snapshot import FIRST_MATE
from backend.send import orders
from backend.send.clerk import has_work
from backend.send.outbox import Outbox, can_send_again
from backend.send.typed import pane_turn
from backend.tmux.panes import list_panes
from tests.chaos.tally import NOTES, Tally
from tests.support.captain import APP, ENTER, Captain
from tests.support.composer_agent import start_agent
from tests.support.waiting import until

# Each name is one that another could be taken for.
KINDS = {"api": "ship", "api-v2": "ship", "fm-api": "scout", "ap": "secondmate"}
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


class Storm:
    def __init__(self, fleet, own, seed, seconds_between_kills=0.25):
        self.fleet, self.home, self.own = fleet, fleet.home, own
        self.outbox, self.tally = Outbox(fleet.home, fleet.tmux), Tally()
        self.random, self.pause = random.Random(seed), seconds_between_kills
        self.agents = {name: [] for name in (FIRST_MATE, *KINDS)}
        self.running = {"sender": set(), "app": set(), "watcher": set()}
        self.kills, self.over = Counter(), threading.Event()

    def run(self, count):
        """Return the counts, and a line for each fault."""
        if self.own:
            init_home(self.home.root)
        self.home.state.mkdir(parents=True, exist_ok=True)
        for name in self.agents:
            self.open_pane(name)
        self.numbers = iter(range(count))
        with ThreadPoolExecutor(8) as pool:
            duties = [self.kill, self.read_receipts, *[self.watch] * self.own]
            background = [pool.submit(self.repeat, duty) for duty in duties]
            try:
                for lane in [*map(pool.submit, (*[self.command] * 3, self.courier, self.app))]:
                    lane.result()
            finally:
                self.over.set()
                background[0].result()
                while not all(duty.done() for duty in background):
                    for watcher in list(self.running["watcher"]):
                        watcher.kill()
                    time.sleep(0.01)
        for duty in background:
            duty.result()
        until(lambda: self.outbox.flush() or not (has_work(self.home) or self.errands()), limit=90)
        self.read_receipts()
        counts, faults = self.tally.judge(self.home, self.agents)
        return counts + self.kills, faults

    def repeat(self, duty):
        while not self.over.is_set():
            duty()

    def open_pane(self, name):
        agent = start_agent(self.fleet, "bridge" if name == FIRST_MATE else f"fm-{name}")
        self.agents[name].append(agent)
        if name == FIRST_MATE:
            pid = self.fleet.server.run("display-message", "-p", "-t", agent.pane, "#{pane_pid}")
            (self.home.state / ".lock").write_text(f"{pid}\n")
        else:
            self.fleet.record(name, "working: on it", kind=KINDS[name])

    def letters(self, by, recipients=(FIRST_MATE, NOTES, *KINDS)):
        for number in self.numbers:
            recipient = self.random.choice(recipients)
            yield recipient, self.tally.write(number, recipient, by)

    def command(self):
        for recipient, text in self.letters("command"):
            words = ["inbox", "note"] if recipient == NOTES else ["send", recipient]
            self.tally.exited(text, self.wait_for("sender", [*APP, *words, text]))

    def watch(self):
        self.wait_for("watcher", [*APP, "watch"])

    def wait_for(self, kind, argv):
        self.running[kind].add(process := subprocess.Popen(argv, **QUIET))
        process.wait()
        self.running[kind].remove(process)
        return process.returncode

    def courier(self):
        for recipient, text in self.letters("courier"):
            order = orders.note(text) if recipient == NOTES else orders.message(recipient, text)
            sent = [*self.outbox.submit(order)]
            for kept in filter(can_send_again, self.outbox.orders()[-3:]):
                self.tally.resent.add(kept.text)
                with suppress(CockpitError):
                    sent.append(self.outbox.send_again(kept.id))
            while any(
                o.receipt.state == "sending"
                for o in self.outbox.orders()
                if o.id in (s.id for s in sent)
            ):
                time.sleep(0.05)

    def app(self):
        """Each life of the app has one task selected, and leaves no draft to the next."""
        while True:
            task = self.random.choice([*KINDS])
            for draft in self.home.private.glob("drafts/*"):
                draft.unlink()
            captain = Captain([*APP, "--task", task])
            self.running["app"].add(captain.term.process)
            try:
                captain.sees(f"{task} · claude")
                for recipient, text in self.letters("app", (task, task, NOTES)):
                    captain.press("n" if recipient == NOTES else "m", text, ENTER)
                    captain.until(lambda text=text: text in self.tally.receipts)
                return
            except EOFError, OSError:
                assert captain.term.process.wait() == -9, captain.text
            finally:
                self.running["app"].remove(captain.term.process)
                captain.term.close()

    def read_receipts(self):
        for order in self.outbox.orders():
            self.tally.receipt(order.text, order.receipt.state)
        time.sleep(0.05)

    def errands(self, kind=None):
        """Return the couriers and clerks that our senders started: they name our scratch home."""
        start = ["-m", "backend.send.errands"]
        return [
            process
            for process in psutil.process_iter(["cmdline"])
            if (line := process.info["cmdline"] or [])[2:4] == start
            and line[5] == str(self.home.root)
            and kind in (None, line[4])
        ]

    def kill(self):
        self.over.wait(self.random.expovariate(1 / self.pause))
        weights = {"sender": 8, "carry": 8, "clerk": 3, "pane": 3, "watcher": 1, "app": 1}
        (kind,) = self.random.choices([*weights], weights.values())
        name = self.random.choice([*self.agents])
        if kind == "pane":
            self.fleet.server.run("kill-pane", "-t", self.agents[name][-1].pane)
            self.kills["killed: pane"] += 1
            self.open_pane(name)
        elif victims := [*self.running[kind]] if kind in self.running else self.errands(kind):
            with suppress(psutil.NoSuchProcess):
                self.random.choice(victims).kill()
                self.kills[f"killed: {kind.replace('carry', 'courier')}"] += 1
        # As a captain would, clear what a killed sender left half-typed.
        agent = self.agents[name][-1]
        with pane_turn(next(p.ref for p in list_panes(self.fleet.tmux) if p.ref.id == agent.pane)):
            agent.type("\x15")
            until(lambda: agent.received.endswith(b"\x15"))
