"""Sending one plain-text message."""

import re
import smtplib
from contextlib import closing, suppress
from email.header import Header
from email.mime.text import MIMEText
from email.utils import formataddr, formatdate, getaddresses, make_msgid

from backend.core.errors import CockpitError, UsageError
from backend.core.text import counted, one_line
from backend.extras.activity import note_activity, noting_errors
from backend.extras.mail.account import Account, read_account
from backend.extras.mail.connection import talking_to
from backend.home.paths import Home
from backend.send.marker import MAX_MESSAGE_BYTES

MAX_HEADER_CHARS = 900

_ADDRESS = r"[A-Za-z0-9.!#$%&'*+/=?^_`{|}~-]+@[A-Za-z0-9.-]+"
_RECIPIENT = rf'\s*(?:{_ADDRESS}|(?:"[^"\\]*"\s*|[^"<>@,;:()\\]*)<{_ADDRESS}>)\s*'
_RECIPIENTS = re.compile(rf"(?>{_RECIPIENT})(?:,(?>{_RECIPIENT}))*")
_BREAK_OR_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def send_mail(home: Home, to: str, subject: str, body: str) -> None:
    account = read_account(home)
    _check(to, subject, body)
    if not re.fullmatch(_ADDRESS, account.user):
        raise CockpitError("not sent: FM_MAIL_USER is the sender, so it must be a whole address")
    recipients = getaddresses([to])
    message = MIMEText(body, "plain", "utf-8")
    message["From"] = account.user
    message["To"] = ", ".join(map(formataddr, recipients))
    # Text that looks like an encoded word is encoded in turn, so that no reader decodes it.
    literal = subject.isascii() and "=?" not in subject
    message["Subject"] = Header(
        subject, "ascii" if literal else "utf-8", header_name="Subject"
    ).encode()
    message["Date"] = formatdate()
    message["Message-ID"] = make_msgid(domain=account.user.partition("@")[2])
    with noting_errors(home, "mail"):
        if refused := _submit(account, [address for _, address in recipients], message):
            raise CockpitError(f"sent, except to {', '.join(refused)}, which the server refused")
    note_activity(home, "mail", f"sent a message to {counted(len(recipients), 'recipient')}")


def _check(to: str, subject: str, body: str) -> None:
    for name, value in (("address", to), ("subject", subject)):
        if _BREAK_OR_CONTROL.search(value):
            raise UsageError(f"not sent: the {name} holds a line break or a control character")
        if len(value) > MAX_HEADER_CHARS:
            raise UsageError(f"not sent: the {name} is over {MAX_HEADER_CHARS} characters")
    if "=?" in to or not _RECIPIENTS.fullmatch(to):
        raise UsageError(f"not sent: {one_line(to)!r} is not a@b or Name <a@b>, or a list of them")
    if re.search("[\ud800-\udfff]", to + subject + body):
        raise UsageError("not sent: the text is not UTF-8")
    if len(body.encode()) > MAX_MESSAGE_BYTES:
        raise UsageError(f"not sent: the body is over {MAX_MESSAGE_BYTES >> 10} KB")


def _submit(account: Account, recipients: list[str], message: MIMEText) -> list[str]:
    """Return the recipients that were refused, where others were taken."""
    host, port = account.smtp_host, account.smtp_port
    with (
        talking_to(account, host, port) as tls,
        closing(
            smtplib.SMTP_SSL(host, port, "localhost", timeout=account.timeout, context=tls)
        ) as server,
    ):
        server.login(account.user, account.password)
        try:
            refused = server.send_message(message, account.user, recipients)
        except smtplib.SMTPServerDisconnected:
            raise CockpitError(
                f"{host} stopped answering; the message may have been sent"
            ) from None
        with suppress(OSError):  # It is sent, however the goodbye goes.
            server.quit()
    return list(refused)
