"""Carrying a request to a secondmate through recovery and escalation to its resolution."""

import os
import time
from collections.abc import Mapping

from backend.core.files import first_line, list_names
from backend.home.capabilities import LATEST
from backend.home.fields import parse_epoch
from backend.home.paths import TASK_ID, Home
from backend.home.replies import (
    CORR,
    PendingReply,
    confirm_delivery,
    delivery_file,
    read_reply,
    replies_dir,
    resolved_via,
    update_reply,
)
from backend.home.status import StatusLog, StatusReader, append_status
from backend.home.status_line import REPLY_KEY_PREFIX
from backend.send.marker import mark_request
from backend.send.receipt import NOT_SENT
from backend.send.typed import type_message
from backend.tmux.runner import Tmux
from backend.watch.sighting import Sighting

_FAILURES = {
    "recovery_failed": "recovery-delivery-failed",
    "recovery_unknown": "recovery-delivery-unknown",
    "delivery_unknown": "delivery-unknown",
}


class ReplyChaser:
    def __init__(self, home: Home, tmux: Tmux) -> None:
        self._home, self._tmux = home, tmux
        self._settled: set[str] = set()
        self._logs: dict[str, StatusReader] = {}

    def advance(self, sightings: Mapping[str, Sighting]) -> None:
        """Move each open record on by one phase, if it is due."""
        home = self._home
        for corr in set(filter(CORR.fullmatch, list_names(replies_dir(home)))) - self._settled:
            record = read_reply(home, corr)
            if record is None or not TASK_ID.fullmatch(task_id := record.task_id):
                continue
            if record.phase == "resolved":
                self._settled.add(corr)
                continue
            reader = StatusReader(home.task_file(task_id, "status"), LATEST)
            log = self._logs.setdefault(task_id, reader).read()
            if corr in log.replies:
                self._resolve(corr, record, log)
            elif task_id in sightings:
                self._chase(corr, record, log, sightings[task_id])

    def _chase(self, corr: str, record: PendingReply, log: StatusLog, seen: Sighting) -> None:
        if record.phase in _FAILURES:
            self._escalate(corr, record, log, _FAILURES[record.phase])
        elif record.phase == "recovery_sending":  # A watcher died while it typed.
            self._set(corr, phase="recovery_unknown", recovery_delivery_outcome="unknown")
        elif record.phase == "recovery_sent":
            if self._turn_ended(corr, record, seen, "recovery_sent", "recovery_turn"):
                self._escalate(corr, record, log, "missed")
        elif record.phase == "awaiting_report" and record.epoch("delivered") is None:
            outcome, _, at = first_line(delivery_file(self._home, corr)).partition("=")
            if outcome == "confirmed":
                confirm_delivery(self._home, corr)
            elif time.time() - (parse_epoch(at) or record.epoch("created") or 0) >= record.grace:
                self._set(corr, phase="delivery_unknown")
        elif record.phase == "awaiting_report":
            ended = self._turn_ended(corr, record, seen, "delivered", "request_turn")
            if ended and time.time() - (record.epoch("delivered") or 0) >= record.grace:
                self._ask_again(corr, record, seen)

    def _turn_ended(
        self, corr: str, record: PendingReply, seen: Sighting, began: str, turn: str
    ) -> bool:
        """A turn too short to be seen has ended once the mate is at rest after the grace."""
        flag = f"{turn.removeprefix('request_')}_seen_busy"
        was_busy = record.fields.get(flag) == "1"
        if seen.busy:
            if not was_busy:
                self._set(corr, **{flag: 1})
            return False
        ended = was_busy or time.time() - (record.epoch(began) or 0) >= record.grace
        if ended and record.epoch(f"{turn}_completed") is None:
            self._set(corr, **{f"{turn}_completed_epoch": int(time.time())})
        return ended

    def _ask_again(self, corr: str, record: PendingReply, seen: Sighting) -> None:
        now = int(time.time())
        attempt = {"recovery_attempted_epoch": now, "recovery_sender_pid": os.getpid()}
        self._set(corr, phase="recovery_sending", **attempt)
        text = (
            f"REPOST REQUIRED: your status log in the home above has no line with corr={corr}. "
            f"Report the answer there. The request was: {record.summary}"
        )
        outcome = "failed"
        if pane := seen.endpoint.pane:
            receipt = type_message(self._tmux, pane, seen.meta.harness, mark_request(text, corr))
            if receipt.state != NOT_SENT:
                outcome = "sent" if receipt.delivered else "unknown"
        sent = {"recovery_sent_epoch": now} if outcome == "sent" else {}
        self._set(corr, phase=f"recovery_{outcome}", recovery_delivery_outcome=outcome, **sent)

    def _escalate(self, corr: str, record: PendingReply, log: StatusLog, why: str) -> None:
        if REPLY_KEY_PREFIX + corr not in log.opened:
            self._log(corr, record, "blocked", why, f"request={record.summary}")
        self._set(corr, phase="escalated", escalated_epoch=int(time.time()))

    def _resolve(self, corr: str, record: PendingReply, log: StatusLog) -> None:
        via = resolved_via(log.replies[corr].raw)
        if REPLY_KEY_PREFIX + corr in log.opened:
            self._log(corr, record, "resolved", "resolved", f"via={via}")
        self._set(corr, phase="resolved", resolved_epoch=int(time.time()), resolved_via=via)

    def _log(self, corr: str, record: PendingReply, verb: str, what: str, rest: str) -> None:
        note = f"{REPLY_KEY_PREFIX}{what}: task={record.task_id} pending-reply-id={corr} {rest}"
        key = REPLY_KEY_PREFIX + corr
        append_status(self._home, record.task_id, verb, note, key=key, at=int(time.time()))

    def _set(self, corr: str, **changes: object) -> None:
        update_reply(self._home, corr, **changes)
