import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backend.extras.relay.privacy import leaks_in
from backend.extras.relay.thread import split_thread

PIECES = st.sampled_from(
    [" ", "\n", "\n\n", "\r\n", "\n```\n", "\n```py\n", "word ", "😀", "é" * 70]
)
TEXTS = st.lists(PIECES | st.text(max_size=30), max_size=120).map("".join)


@settings(max_examples=200)
@given(TEXTS, st.integers(50, 300), st.integers(1, 120))
def test_a_thread_fits_is_numbered_and_keeps_every_character_in_order(text, limit, cap):
    messages, cut = split_thread(text, limit, cap)
    assert len(messages) <= cap
    assert all(message.strip() and len(message) <= limit for message in messages)
    if len(text.replace("\r\n", "\n").strip()) > limit:
        marks = [re.fullmatch(r"(?s)(.*)[ \n]\((\d+)/(\d+)\)", message) for message in messages]
        assert [(int(m[2]), int(m[3])) for m in marks] == [
            (n + 1, len(marks)) for n in range(len(marks))
        ]
        messages = [mark[1] for mark in marks]
    kept, whole = "".join("".join(messages).split()), "".join(text.split())
    if cut:
        assert len(messages) == cap and kept.endswith("…") and whole.startswith(kept[:-1])
    else:
        assert kept == whole


def test_text_within_the_limit_goes_out_untouched():
    assert split_thread(" a\n  b " + "c" * 274, 280, 25).messages == ("a\n  b " + "c" * 274,)


def test_a_long_word_is_cut_at_the_documented_length():
    assert split_thread("x" * 281, 280, 25).messages == ("x" * 271 + " (1/2)", "x" * 10 + " (2/2)")


def test_a_code_block_stays_whole_and_its_number_stays_off_the_fence():
    block = "```\n  indented\n\nmore\n```"
    messages = split_thread(f"one\ntwo\n{block}\n{'word ' * 7}", 50, 25).messages
    assert messages == (f"one two\n\n{block}\n(1/2)", "word " * 7 + "(2/2)")


@pytest.fixture
def private(own, monkeypatch):
    own.task_file("login-fix", "meta").write_text("kind=ship\n")
    (own.data / "backlog.md").write_text("## Done\n- [x] cart-k3 - Cart\n- [x] search - Search\n")
    (own.root / ".env").write_text("DB_PASSWORD=correct horse\n")
    monkeypatch.setenv("FMX_PAIRING_TOKEN", "plainwords")
    return own


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Started Login-Fix.", "task id login-fix"),
        ("done: login\u200b-fix", "task id login-fix"),
        ("(cart-k3) is in", "task id cart-k3"),
        ("see /home/ann/app", "local path /home/ann/app"),
        ("log:/data/logs/a", "local path /data/logs/a"),
        ("in `~/code`", "local path ~/code"),
        (r"at C:\Users\ann", "local path C:"),
        ("I changed lib/auth/session.py", "local path lib/auth/session.py"),
        ("file:///x", "local path"),
        ("try http://10.1.2.3:8080/x", "private address 10.1.2.3"),
        ("on build.corp.internal.", "private address build.corp.internal"),
        ("A Crewmate is on it", "internal term 'Crewmate'"),
        ("I sent a scout", "internal term 'a scout'"),
        ("PR #7 is merged", "internal term 'PR #7'"),
        ("it is plainwords", "value of FMX_PAIRING_TOKEN"),
        ("correct horse", "value of DB_PASSWORD"),
        ("ghp_" + "a" * 36, "secret"),
        ("postgres://ann:pw@db.example.org/x", "secret"),
        ("the password is hunter22", "secret"),
        ("0a1b" * 10, "secret"),
    ],
)
def test_a_leak_is_named_and_a_secret_is_not_repeated(private, text, reason):
    (leak,) = leaks_in(private, text)
    assert reason in leak
    assert not re.search("plainwords|horse|ghp_|hunter|0a1b", leak)


@pytest.mark.parametrize(
    "text",
    [
        "Aye, on it: the login fix should ship today. A brief update follows.",
        "Search is faster, and/or cheaper, 24/7, since 01/02/2027: 3/4 done, at 20 MB/s.",
        "Docs: https://example.org/home/guide/start.html and example.org/docs/a.html",
        "It runs on Node.js and React/Next.js. Try /help, or ask in r/python.",
        "Version 1.2.3 fixes password reset; the token is refreshed as it should be.",
    ],
)
def test_everyday_words_pass(private, text):
    assert leaks_in(private, text) == ()
