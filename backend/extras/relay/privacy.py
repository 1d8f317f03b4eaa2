"""What may not be said in public. A net for slips: it cannot know an unreleased plan."""

import ipaddress
import re
import unicodedata
from collections.abc import Iterator

from backend.core.files import read_text
from backend.extras.environment import secrets_of
from backend.home.backlog import parse_backlog
from backend.home.meta import task_ids
from backend.home.paths import Home

_URL = re.compile(r"\b(?:https?://|www\.)(?:[^\s/@]*@)?(\[[^\]\s]*\]|[^\s/:?#]*)\S*", re.I)
_HOST = re.compile(
    r"(?<![\w.-])(?:localhost\b|\d{1,3}(?:\.\d{1,3}){3}\b"
    r"|(?:[\w-]{1,63}\.){1,8}(?:local|internal|lan|corp|ts\.net)(?![\w-]|\.\w))",
    re.I,
)
_PATH = re.compile(
    r"""(?<![\w/.~-]) (?:
        file://\S+
      | (?:~[\w-]*|\$HOME|\$\{HOME\}|\.{1,2}) / [\w.]\S*
      | /(?:home|Users|root|tmp|var|etc|opt|srv|usr|mnt|private|Volumes)\b\S*
      | /(?!r/|u/)[A-Za-z_.][\w.-]*/[\w.]\S*
      | [A-Za-z]:[\\/][\w.]\S* | \\\\[\w.-]+\\\S+
      | (?:state|data|config|projects|src|fm)/[\w.]*[._/-]\w\S*
      | (?![\w.-]*\.[a-z]{2,}/) (?:[\w.-]+/)+ (?![A-Z][a-z]+\.js\b) [\w-]*\.[A-Za-z]{1,5}\b
      | \.env\b
    )""",
    re.VERBOSE,
)
# Words with an everyday meaning (ship, scout, brief, watcher) count only in the fleet's phrases.
_VOCABULARY = re.compile(
    r"\b(?:crew-?mates?|second-?mates?|work-?trees?|teardown|heartbeats?|no-mistakes|yolo|tmux"
    r"|direct-PR|local-only|needs-decision|FIRSTMATE_OP|fm-[a-z][\w.-]*|wake[ -]queue|status log"
    r"|(?:a|an|the|my|our|its|two|three) (?:scouts?|watchers?|harness(?:es)?)"
    r"|(?:ship|scout) tasks?|task briefs?|(?-i:claude)|claude code|codex|opencode"
    r"|(?:PR|pull request|issue) ?#\d+|PR \d+)\b|(?<=\w)/pull/\d+",
    re.I,
)
_SECRET = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY"
    r"|\b(?:gh[pousr]_|github_pat_|glpat-|xox[a-z]-|[sr]k_(?:live|test)_|sk-|hf_|npm_|pypi-|AIza)"
    r"[\w-]{16,}|\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|\beyJ[\w-]{8,}\.[\w-]{8,}\."
    r"|://[^\s/:@]*:[^\s/@]+@|(?i:\bbearer\s+(?=[\w.~+/=-]*\d)[\w.~+/=-]{12,})"
    r"|(?i:(?:passw(?:or)?d|secret|token|api[ _-]?key)[\"']?\s*"
    r"(?:=|(?::|is\s)(?=\s*\S{0,80}\d))\s*\S{6,})"
    r"|(?i:hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/)"
)
_LONG_WORD = re.compile(r"[A-Za-z0-9+_]{32,}")


def leaks_in(home: Home, text: str) -> tuple[str, ...]:
    """Return why ``text`` may not be posted. No reason quotes a secret."""
    visible = "".join(char for char in text if unicodedata.category(char) != "Cf")
    shown = unicodedata.normalize("NFKC", visible)
    if secrets := tuple(_secrets(home, shown, text)):
        return secrets  # Alone, because another reason might quote part of one.
    return tuple(dict.fromkeys(_internals(home, shown)))


def _secrets(home: Home, shown: str, text: str) -> Iterator[str]:
    for value, name in secrets_of(home).items():
        if value in shown or value in text:
            yield f"the value of {name}"
    words = _LONG_WORD.findall(_URL.sub(" ", shown))
    random = (w for w in words if re.search(r"\d", w) and re.search("[A-Za-z]", w))
    if _SECRET.search(shown) or any(random):
        yield "what looks like a secret (a key, token or password)"


def _internals(home: Home, text: str) -> Iterator[str]:
    folded = text.casefold()
    for task_id in _private_ids(home):
        word = task_id.casefold()
        if word in folded and re.search(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", folded):
            yield f"the task id {task_id}"
    if str(home.root) in text:
        yield f"the local path {home.root}"
    for path in _PATH.findall(_URL.sub(" ", text)):
        yield f"the local path {path[:80]}"
    for host in filter(_is_private, _HOST.findall(text)):
        yield f"the private address {host}"
    for word in _VOCABULARY.findall(text):
        yield f"the internal term {word!r}"


def _private_ids(home: Home) -> list[str]:
    """An id that is a plain word is refused only while its task runs, and not for ever after."""
    rows = parse_backlog(read_text(home.data / "backlog.md") or "")
    return sorted({*task_ids(home), *(row.id for row in rows if row.id and not row.id.isalpha())})


def _is_private(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return not host.replace(".", "").isdigit()
