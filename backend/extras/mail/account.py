"""The mail account, from the environment and the home's ``.env``."""

from dataclasses import dataclass, field

from backend.extras.environment import Off, env_path, read_environment, whole_number
from backend.home.paths import Home

REQUIRED = ("FM_MAIL_USER", "FM_MAIL_PASS", "FM_IMAP_HOST", "FM_SMTP_HOST")


@dataclass(frozen=True)
class Account:
    user: str
    password: str = field(repr=False)
    imap_host: str
    imap_port: int
    smtp_host: str
    smtp_port: int
    timeout: int
    max_wakes: int


def how_to_enable_mail(home: Home, missing: tuple[str, ...] = REQUIRED) -> str:
    arm = "cockpit mail arm" if home.own else "have the first mate arm its mail check"
    return f"install the mail extra, set {', '.join(missing)} in {env_path(home)}, then {arm}"


def missing_settings(home: Home) -> tuple[str, ...]:
    values = read_environment(home)
    return tuple(name for name in REQUIRED if not values.get(name, "").strip())


def read_account(home: Home) -> Account:
    if missing := missing_settings(home):
        raise Off("mail", how_to_enable_mail(home, missing))
    values = read_environment(home)
    return Account(
        user=values["FM_MAIL_USER"].strip(),
        password=values["FM_MAIL_PASS"],
        imap_host=values["FM_IMAP_HOST"].strip(),
        imap_port=whole_number(values, "FM_IMAP_PORT", 993, most=65535),
        smtp_host=values["FM_SMTP_HOST"].strip(),
        smtp_port=whole_number(values, "FM_SMTP_PORT", 465, most=65535),
        timeout=whole_number(values, "FM_MAIL_TIMEOUT", 20, most=3600),
        max_wakes=min(whole_number(values, "FM_MAIL_POLL_MAX_WAKES", 20), 200),
    )
