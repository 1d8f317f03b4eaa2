"""Knowing a credential when we see one, so that it stays out of what is written or handed on."""

import re

SECRET_NAME = re.compile(
    r"TOKEN|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|KEYS?(_|$)|(^|_)PASS(_|$)", re.IGNORECASE
)
"""Of an environment variable, or of a member of a login file."""

FIRST_MATES_ONLY = ("FM_MAIL_PASS", "FMX_PAIRING_TOKEN")
"""With these an agent could speak in the captain's name."""


def without_login(text: str) -> str:
    """Drop any password or token from a URL."""
    return re.sub(r"(?<=://)[^/\s]+@", "", text)
