"""Looking into INBOX. It is opened read-only and only peeked at, so nothing is marked read."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from backend.core.errors import CockpitError
from backend.extras.activity import noting_errors
from backend.extras.installed import needing
from backend.extras.mail.account import Account, read_account
from backend.extras.mail.connection import REFUSED_LOGIN, talking_to
from backend.extras.mail.message import Mail, parse_mail
from backend.home.paths import Home

with needing("mail"):
    from imapclient import IMAPClient
    from imapclient.exceptions import LoginError

LISTED = 20
MAX_HEADER_BYTES = 128 << 10
MAX_LISTED_BYTES = 128 << 10
MAX_MESSAGE_BYTES = 1 << 20


class Mailbox:
    def __init__(self, client: IMAPClient) -> None:
        self._client = client
        self.validity = str(client.select_folder("INBOX", readonly=True).get(b"UIDVALIDITY", ""))

    def unseen(self) -> list[int]:
        return sorted(self._client.search("UNSEEN"))

    def headers(self, uids: Sequence[int]) -> dict[int, Mail]:
        """Return those that can be had. One that the server fails on does not hide the rest."""
        try:
            return self.peek(uids, "HEADER", MAX_HEADER_BYTES)
        except IMAPClient.AbortError:
            raise
        except IMAPClient.Error:
            singles = [self.headers([uid]) for uid in uids] if len(uids) > 1 else []
            return {uid: mail for single in singles for uid, mail in single.items()}

    def peek(self, uids: Sequence[int], section: str, most: int) -> dict[int, Mail]:
        fetched = self._client.fetch(list(uids), [f"BODY.PEEK[{section}]<0.{most}>"])
        return {
            uid: parse_mail(uid, raw)._replace(cut=len(raw) >= most)
            for uid in uids
            for name, raw in fetched.get(uid, {}).items()
            if name.startswith(b"BODY[") and isinstance(raw, bytes)
        }


@contextmanager
def open_mailbox(account: Account) -> Iterator[Mailbox]:
    host, port = account.imap_host, account.imap_port
    with (
        talking_to(account, host, port) as tls,
        IMAPClient(host, port, ssl_context=tls, timeout=account.timeout) as client,
    ):
        try:
            login = (
                client.login if (account.user + account.password).isascii() else client.plain_login
            )
            login(account.user, account.password)
        except LoginError:
            raise LoginError(REFUSED_LOGIN) from None
        yield Mailbox(client)


def read_unseen(home: Home) -> tuple[tuple[Mail, ...], int]:
    """Return the latest unseen messages, oldest first, and how many are unseen in all."""
    with noting_errors(home, "mail"), open_mailbox(read_account(home)) as mailbox:
        unseen = mailbox.unseen()
        found = mailbox.peek(unseen[-LISTED:], "", MAX_LISTED_BYTES)
        return tuple(found.get(uid, Mail(uid)) for uid in unseen[-LISTED:]), len(unseen)


def read_one(home: Home, uid: int) -> Mail:
    with noting_errors(home, "mail"), open_mailbox(read_account(home)) as mailbox:
        found = mailbox.peek([uid], "", MAX_MESSAGE_BYTES) if 0 < uid < 1 << 32 else {}
    if uid not in found:
        raise CockpitError(f"INBOX has no message {uid}; cockpit mail read lists the unseen")
    return found[uid]
