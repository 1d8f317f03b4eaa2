import pytest
from hypothesis import given
from hypothesis import strategies as st

from backend.core.text import plain
from backend.extras.mail.message import parse_mail

HTML = (
    "<html><head><title>t</title><style>p{color:red}</style></head><body><!-- hidden -->"
    "<p>Your <b>build</b>\n pass<i>ed</i> &amp; caf&eacute;</p>Next<br>line<script>x()</script>"
    "<table><tr><td>a</td><td>b</td></tr></table>"
)
PARTS = (
    "Content-Type: multipart/alternative; boundary=b\n\n--b\n\n{}\n--b\n{}\n\n<p>rich</p>\n--b--"
)


@pytest.mark.parametrize(
    ("header", "shown"),
    [
        (b"=?ISO-8859-1?Q?Andr=E9?=", "André"),
        (b"=?utf-8?B?5pel5pys?=\r\n =?utf-8?B?6Kqe?=", "日本語"),
        (b"=?iso-2022-jp?B?GyRCRnxLXBsoQg==?=", "日本"),
        ("raw Grüße".encode(), "raw Grüße"),
        (b"=?no-such-charset?Q?plain?=", "plain"),
        (b'"unclosed <a@', '"unclosed <a@'),
    ],
)
def test_headers_are_decoded(header, shown):
    mail = parse_mail(1, b"From: %s\r\nSUBJECT: %s\r\n\r\n" % (header, header))
    assert (mail.sender, mail.subject) == (shown, shown)


@pytest.mark.parametrize(
    ("message", "body"),
    [
        (f"Content-Type: text/html\n\n{HTML}", "Your build passed & café\nNext\nline\na b"),
        (PARTS.format("plain", "Content-Type: text/html"), "plain"),
        (PARTS.format(" ", "Content-Type: text/html"), "rich"),
        (
            "Content-Type: text/plain; charset=cp1252\n"
            "Content-Transfer-Encoding: quoted-printable\n\n=80 5",
            "€ 5",
        ),
        ("Content-Type: text/plain; charset=nonsense\n\nstill here", "still here"),
        ("Content-Type: text/html\n\n", ""),
        ("Content-Type: text/html\n\n" + "<font>" * 300 + "deep", "deep"),
        ("Content-Type: image/png\n\nxxxx", ""),
    ],
)
def test_bodies_read_as_text(message, body):
    assert parse_mail(1, message.encode()).body == body


FRAGMENTS = [
    b"Subject: ",
    b"From: ",
    b"Content-Type: ",
    b"text/html",
    b"; charset=",
    b"\r\n",
    b"\n\n",
]
FRAGMENTS += [b"=?utf-8?q?", b"=?utf-7?q?+2AA-", b"=1B[2J", b"?=", b"<", b'"', b"&#27;", b"*="]


@given(st.lists(st.sampled_from(FRAGMENTS) | st.binary(max_size=4)).map(b"".join))
def test_any_bytes_give_printable_text(raw):
    mail = parse_mail(1, raw)
    assert "\n" not in mail.sender + mail.subject
    assert all(text == plain(text) for text in (mail.sender, mail.subject, mail.body))
