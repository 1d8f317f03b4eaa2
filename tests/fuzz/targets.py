"""What must hold of each parser, whatever bytes it is given. Files go in the working directory."""

import json
from pathlib import Path
from types import SimpleNamespace

from backend.core import harnesses, settings
from backend.core.screen import composer, dialog, footer, ghost, operational, question
from backend.core.text import plain
from backend.extras.mail.message import parse_mail
from backend.extras.relay.thread import split_thread
from backend.fleet.patch import parse_patch
from backend.home import backlog, fields, meta, projects, secondmates
from backend.home.capabilities import Rules
from backend.home.status import StatusReader
from backend.send import marker
from backend.tmux import keystrokes
from backend.tmux.panes import list_panes
from backend.trace.schema import load_trace
from cockpit.keymap import Keymap
from cockpit.terminal.tokens import Pasted, Tokenizer
from themes import load_theme

ROOT = Path(__file__).parents[2]
LATER = Rules(*[True] * len(Rules._fields))


def text_of(data):
    return data.decode(errors="replace")


def status(data):
    path, cut = Path("a.status"), sum(data) % (len(data) + 1)
    for rules in (Rules(), LATER):
        path.write_bytes(data[:cut])
        reader = StatusReader(path, rules)
        reader.read()
        with path.open("ab") as file:
            file.write(data[cut:])
        assert reader.read() == StatusReader(path, rules).read()


def backlog_rows(data):
    text = "## Queued\n" + text_of(data)
    for row in backlog.as_of(backlog.parse_backlog(text), 1.8e9, LATER):
        assert text.split("\n")[row.line] == row.raw


def registries(data):
    text = text_of(data)
    assert all(project.mode in projects.MODES for project in projects.parse_projects(text).values())
    assert all(mate.home for mate in secondmates.parse_secondmates(text).values())
    assert meta.parse_meta(text).backend
    assert list(fields.parse_fields(fields.format_fields({"only": text}))) == ["only"]
    fields.parse_epoch(text)


def marks(data):
    text = marker.with_newlines(data.decode(errors="surrogateescape"))
    if not marker.why_not_text(text):
        once, request = marker.mark_steer(text, "codex"), marker.mark_request(text, "a" * 16)
        assert marker.mark_steer(once, "codex") == once and once.endswith(text)
        assert marker.corr_in(request) == "a" * 16 and b"\x1b" not in request.encode()


def screens(data):
    rows = text_of(data).split("\n")
    harness = ("claude", "codex", "pi", "opencode", "cursor")[len(data) % 5]
    y = next((n for n, row in enumerate(rows) if "❯" in row), sum(data) % (len(rows) + 2) - 1)
    found = composer.read_composer(rows, y, harness)
    assert all(0 <= row < len(rows) for row in found.rows)
    asked = dialog.read_dialog(rows, y, harness)
    words = asked + dialog.dialog_subject(rows, asked)
    words += question.read_question(rows, found.rows.start or len(rows))
    assert plain(words) == words
    footer.shows_busy(rows, harnesses.harness_table().values())
    runs = operational.operational_runs([*map(ghost.without_styles, rows)], y, harness, 40)
    assert not any(y in run for run in runs)


def keys(data):
    tokenizer, cut = Tokenizer(), sum(data) % (len(data) + 1)
    tokens = tokenizer.feed(data[:cut]) + tokenizer.feed(data[cut:] + b"x") + tokenizer.flush()
    if not any(isinstance(token, Pasted) for token in tokens):
        assert "".join(tokens).encode(errors="surrogateescape") == data + b"x"
    for token in tokens:
        if isinstance(token, str):
            str(keystrokes.decode_key(token))
            keystrokes.decode_mouse(token)
            keystrokes.key_for_pane(token)


def panes(data):
    session, window, command = [*text_of(data).split("\0"), "", ""][:3]

    def run(script):
        end = script[-16:-1]
        mark = end.replace("/", "")
        row = ["%1", "2", "3", "4", session, window, "@1", "/dev/tty", command, "1", "0", "5"]
        return (mark.join(row) + f"{end}\n") * 2

    listed = list_panes(SimpleNamespace(run=run))
    assert [(p.session, p.window, p.command) for p in listed] == [(session, window, command)] * 2


def patch(data):
    for file in parse_patch(b"diff --git " + data):
        shown = "".join([file.path, file.old_path, file.note, *file.lines])
        assert plain(shown) == shown and "\n" not in shown


def trace(data):
    Path("trace.json").write_bytes(data)
    assert load_trace("trace.json").steps


def thread(data):
    text, limit = text_of(data), 50 + len(data) % 60
    messages, cut = split_thread(text, limit, 25)
    assert len(messages) <= 25 and all(0 < len(message) <= limit for message in messages)
    assert cut or len("".join(messages)) >= len("".join(text.split()))


def mail(data):
    shown = "".join(parse_mail(1, data)[1:5])
    assert plain(shown) == shown


def config(data):
    (settings.config_dir() / "themes").mkdir(parents=True, exist_ok=True)
    settings._load.cache_clear()
    harnesses._table.cache_clear()
    if b"[colors]" in data:
        (settings.config_dir() / "themes/mine.toml").write_bytes(data)
        assert load_theme("mine").colours
    else:
        settings.config_path().write_bytes(data)
        harnesses.harness_running("node /bin/agent.js")
        Keymap(settings.load_settings().keys)


def target(check, sources, *seeds):
    """A seed is bytes, or a pattern for files."""
    files = (path for seed in seeds if isinstance(seed, str) for path in ROOT.glob(seed))
    given = [seed for seed in seeds if isinstance(seed, bytes)]
    return check, list(ROOT.glob(sources)), given + [path.read_bytes() for path in files]


HOMES = "tests/recordings/homes/*"
SCREENS = (
    "● Shall I go on?\n\n────────\n❯ \x1b[2mtry\x1b[0m\n────────\n",
    "╭────╮\n│ > a│\n╰────╯\nDo you want to proceed?\n❯ 1. Yes\n  2. No\nEsc to cancel",
    "> \u2063FIRSTMATE_OP: v1 watcher: x\n  y\n\n● ok\n┃\n┃ Build · a\n╹\x1b[38;2;1;2;3mz",
)
MAIL = (
    b"From: =?utf-8?q?a?= <a@b>\nSubject: =?utf-8?b?YQ==?=\n"
    b"Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/html; charset*=utf-8''a"
    b"\nContent-Transfer-Encoding: quoted-printable\n\n<p>a&#27;<script>b</script>\n--b--\n"
)
CONFIG = b'theme="light"\n[keys]\nquit=["Q","ctrl+x"]\n[harness.a]\nbusy="a{2}(b)"\nlaunch=["a"]\n'
PATCH = b'"a\\303" "a\\303"\nold mode 100644\nnew mode 100755\nrename to b\n@@ -1 +1 @@\n-a\n+b\n'
KEYS = b"\x1b[97:65;6:1;97u\x1b[27;5;13~\x1bOA\x1b[<0;1;2M\x1b[200~a\x1b[201~"
TRACE = {"feature": "a", "steps": [{"say": "a", "until": "tasks.count>=1", "budgetSec": 1}]}
TARGETS = {
    "status": target(status, "backend/home/status*.py", f"{HOMES}/state/*.status"),
    "screens": target(screens, "backend/core/screen/*.py", *(s.encode() for s in SCREENS)),
    "backlog": target(backlog_rows, "backend/home/backlog*.py", f"{HOMES}/data/backlog.md"),
    "config": target(config, "backend/core/[hs]*.py", CONFIG, "themes/*.toml"),
    "keys": target(keys, "backend/tmux/keystrokes.py", KEYS),
    "mail": target(mail, "backend/extras/mail/message.py", MAIL),
    "trace": target(
        trace, "backend/trace/[acs]*.py", json.dumps(TRACE).encode(), "backend/trace/traces/*"
    ),
    "patch": target(patch, "backend/fleet/patch.py", PATCH),
    "registries": target(
        registries, "backend/home/[mps]e*.py", f"{HOMES}/data/[ps]*.md", f"{HOMES}/state/*.meta"
    ),
    "marker": target(marks, "backend/send/marker.py", f"{marker.MARK}corr={'0' * 16} a".encode()),
    "thread": target(thread, "backend/extras/relay/thread.py", b"a b\n\n```\nc\n```\n" * 9),
    "panes": target(panes, "backend/tmux/panes.py", b"a\0b\0c"),
}
