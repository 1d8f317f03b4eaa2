"""Read and send mail, and have each unseen message wake the first mate."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from backend.core.text import counted
from backend.home.paths import Home, find_home

if TYPE_CHECKING:
    from backend.extras.mail.message import Mail

_FIRST_LINE_CHARS = 200
_ITS_OWN_POLLER = "a second poller would take its wakes, so have the first mate arm its mail check"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    read = actions.add_parser("read", help="list the unseen messages, or print one; marks nothing")
    read.add_argument("uid", metavar="UID", type=int, nargs="?")
    read.set_defaults(action=_read)
    send = actions.add_parser("send", help="send one plain-text message")
    send.add_argument("to", metavar="TO")
    send.add_argument("subject", metavar="SUBJECT")
    send.add_argument("body", metavar="BODY", nargs="+", help="the text, or - for standard input")
    send.set_defaults(action=_send)
    for name, action, about in (
        ("poll", _poll, "queue one wake for each new unseen message"),
        ("status", _status, "show the settings and records; no network"),
        ("arm", _arm, "poll now, and have the watcher go on polling"),
        ("disarm", _disarm, "have the watcher stop polling"),
    ):
        actions.add_parser(name, help=about).set_defaults(action=action)


def run(args: argparse.Namespace) -> int:
    args.action(find_home(args.home), args)
    return 0


def _read(home: Home, args: argparse.Namespace) -> None:
    from backend.crew.own import refuse_workers

    refuse_workers(home, "read mail")
    from backend.extras.mail.mailbox import read_one, read_unseen

    if args.uid is not None:
        mail = read_one(home, args.uid)
        # Quoted, so that no line of it can pass for the cockpit's or the captain's.
        print(_heading(mail), *(f"> {line}" for line in mail.body.splitlines()), sep="\n")
        if mail.cut:
            print("(only its first megabyte was fetched)")
        return
    listed, unseen = read_unseen(home)
    for mail in listed:
        print(f"{_heading(mail)}\n> {[*mail.body.splitlines(), ''][0][:_FIRST_LINE_CHARS]}\n")
    shown = f"; the last {len(listed)} are shown" if unseen > len(listed) else ""
    print(f"{counted(unseen, 'unseen message')}{shown}")


def _heading(mail: Mail) -> str:
    return f"UID: {mail.uid}\nFrom: {mail.sender}\nDate: {mail.date}\nSubj: {mail.subject}"


def _send(home: Home, args: argparse.Namespace) -> None:
    from backend.crew.own import refuse_workers
    from backend.extras.mail.send import send_mail
    from backend.send.speaker import given_text

    refuse_workers(home, "send mail")
    send_mail(home, args.to, args.subject, given_text(args.body))
    print("sent")


def _poll(_: Home, args: argparse.Namespace) -> None:
    from backend.extras.mail.poll import poll_mail

    print("\n".join(f"woke for {uid}" for uid in poll_mail(_own(args))) or "no new mail")


def _arm(home: Home, args: argparse.Namespace) -> None:
    from backend.extras.mail.records import armed_path

    _poll(home, args)  # A wrong password shows now, and not in the watcher's window.
    armed_path(home).touch(mode=0o600)
    print("armed: the watcher polls from now on")


def _disarm(_: Home, args: argparse.Namespace) -> None:
    from backend.extras.mail.records import armed_path

    armed_path(_own(args)).unlink(missing_ok=True)
    print("disarmed")


def _status(home: Home, _: argparse.Namespace) -> None:
    from backend.core.text import plain
    from backend.extras.mail.account import read_account
    from backend.extras.overview import extra_named

    extra = extra_named(home, "mail")
    if extra.on or not extra.records:
        account = read_account(home)
        imap, smtp = (
            f"{account.imap_host}:{account.imap_port}",
            f"{account.smtp_host}:{account.smtp_port}",
        )
        print(plain(f"{account.user}: IMAP {imap}, SMTP {smtp}"))
    print(*extra.records, *extra.history(), sep="\n")


def _own(args: argparse.Namespace) -> Home:
    from backend.crew.own import own_home, refuse_workers

    home = own_home(args.home, _ITS_OWN_POLLER)
    refuse_workers(home, "poll for mail")
    return home
