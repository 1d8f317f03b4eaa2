"""What IMAP and SMTP share: verified TLS, and errors that never hold the password."""

import imaplib
import smtplib
import ssl
from collections.abc import Iterator
from contextlib import contextmanager

from backend.core.errors import CockpitError
from backend.core.text import one_line
from backend.extras.mail.account import Account

REFUSED_LOGIN = "it refused the login; check FM_MAIL_USER and FM_MAIL_PASS"


@contextmanager
def talking_to(account: Account, host: str, port: int) -> Iterator[ssl.SSLContext]:
    try:
        yield ssl.create_default_context()
    except (OSError, imaplib.IMAP4.error, UnicodeError) as error:
        reason = one_line(_reason(error).replace(account.password, "***"))[:300]
        raise CockpitError(f"mail server {host}:{port}: {reason}") from None


def _reason(error: Exception) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted: {error.verify_message}"
    if isinstance(error, ssl.SSLError):
        return f"it does not speak TLS from the start, and STARTTLS is not used ({error.reason})"
    if isinstance(error, UnicodeError):  # Its text would quote part of the password.
        return "the host, user or password holds a character that cannot be sent"
    if isinstance(error, smtplib.SMTPAuthenticationError):
        return REFUSED_LOGIN
    if isinstance(error, TimeoutError):
        return "no answer in time (FM_MAIL_TIMEOUT)"
    return str(error)
