"""One wake for each unseen message. The wake comes before its record, so a kill loses none."""

from functools import partial

from backend.core.text import counted
from backend.extras.activity import note_activity, noting_errors
from backend.extras.mail.account import read_account
from backend.extras.mail.mailbox import open_mailbox
from backend.extras.mail.message import Mail
from backend.extras.mail.records import mark_woken, read_cursor, save_retries, start_cursor
from backend.extras.wakes import wake_once
from backend.home.locks import locked
from backend.home.paths import Home


def poll_mail(home: Home) -> tuple[int, ...]:
    """Return the UIDs that got a wake."""
    with noting_errors(home, "mail"):
        account = read_account(home)
        with locked(home.state / ".mail-seen.lock", 3 * account.timeout):
            cursor = read_cursor(home)
            with open_mailbox(account) as mailbox:
                changed = cursor.validity != mailbox.validity
                unseen = mailbox.unseen()
                # The newest, so that years of unread mail do not hold back today's.
                fresh = [uid for uid in unseen if changed or uid not in cursor.woken]
                fresh = fresh[-account.max_wakes :]
                again = set(() if changed else cursor.retry).intersection(unseen).difference(fresh)
                headers = mailbox.headers([*sorted(again)[-account.max_wakes :], *fresh])
            if changed:
                cursor = start_cursor(home, mailbox.validity)
            if unreadable := set(fresh).difference(headers):
                save_retries(home, again | unreadable)
            woken = [*sorted(again.intersection(headers)), *fresh]
            for uid in woken:
                _wake(home, cursor.validity, headers.get(uid, Mail(uid)))
            if cursor.retry:
                save_retries(home, (again | unreadable).difference(headers))
    news = f"woke for {counted(len(woken), 'message')}" if woken else "no new mail"
    note_activity(home, "mail", f"polled: {news}")
    return tuple(woken)


def _wake(home: Home, validity: str, mail: Mail) -> None:
    key = f"mail:{validity}/{mail.uid}" if validity else f"mail:{mail.uid}"
    detail = f"mail {mail.uid} - mail from {mail.sender} - {mail.subject}"
    wake_once(home, key, detail, partial(mark_woken, home, mail.uid))
