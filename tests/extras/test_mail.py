import email
import email.policy
import os
import shutil
import ssl
from types import SimpleNamespace

import pytest
import trustme
from imapclient import IMAPClient

from backend.extras.mail.mailbox import Mailbox
from backend.extras.mail.poll import poll_mail
from backend.extras.overview import extra_named
from backend.home.wakes import queue_path
from tests.extras.mail_servers import DOVECOT, PASSWORD, dovecot, smtp_server
from tests.extras.support import killed_at_write, run, running
from tests.support.waiting import until

pytestmark = pytest.mark.skipif(not DOVECOT, reason="install dovecot-imapd")


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    authority, trusted = trustme.CA(), tmp_path_factory.mktemp("tls") / "authority.pem"
    authority.cert_pem.write_to_path(trusted)
    certificate = authority.issue_cert("127.0.0.1")
    with dovecot(certificate) as (imap, folder), smtp_server(certificate) as (smtp, sent):
        yield SimpleNamespace(imap=imap, folder=folder, smtp=smtp, sent=sent, trusted=trusted)


@pytest.fixture
def mail(servers, own, monkeypatch):
    name = f"captain{os.urandom(4).hex()}"
    monkeypatch.setenv("SSL_CERT_FILE", str(servers.trusted))
    lines = [
        f"export FM_MAIL_USER={name}@example.org",
        f"FM_MAIL_PASS={PASSWORD}",
        "",
        'fm_imap_host="127.0.0.1"  # Saved on Windows, with a BOM.',
        "FM_SMTP_HOST='127.0.0.1'",
        f"FM_IMAP_PORT={servers.imap}",
        f"FM_SMTP_PORT={servers.smtp}",
    ]
    (own.root / ".env").write_text("\r\n".join(lines), encoding="utf-8-sig")
    servers.sent.clear()

    def connect():
        client = IMAPClient("127.0.0.1", servers.imap, ssl_context=ssl.create_default_context())
        client.login(f"{name}@example.org", PASSWORD)
        return client

    def deliver(*subjects, raw=None, flags=()):
        plain = [f"From: Ann <ann@example.org>\r\nSubject: {s}\r\n\r\nHello\r\n" for s in subjects]
        with connect() as client:
            for message in [raw] if raw else plain:
                client.append("INBOX", message, flags)

    def unseen():
        with connect() as client:
            client.select_folder("INBOX", readonly=True)
            return client.search("UNSEEN")

    return SimpleNamespace(deliver=deliver, unseen=unseen, folder=servers.folder / name)


def test_each_unseen_message_wakes_once_and_stays_unread(mail, wakes):
    mail.deliver("already read", flags=[rb"\Seen"])
    mail.deliver("=?utf-8?q?Gr=C3=BC=C3=9Fe=0A=09=1B[2J_Kapit=C3=A4n?=", "")
    assert run("mail", "poll").out == "woke for 2\nwoke for 3\n"
    assert run("mail", "poll").out == "no new mail\n"
    assert [wake.payload for wake in wakes()] == [
        "check: mail 2 - mail from Ann <ann@example.org> - Grüße Kapitän",
        "check: mail 3 - mail from Ann <ann@example.org> - no subject",
    ]
    assert "Subj: Grüße Kapitän\n> Hello\n" in run("mail", "read").out
    assert run("mail", "read", 2).out.endswith("> Hello\n")
    assert "no message 9" in run("mail", "read", 9).err
    assert mail.unseen() == [2, 3]
    assert "2 messages announced, 2 waiting" in run("mail", "status").out


def test_a_backlog_of_unread_mail_does_not_hold_back_the_newest(mail, own, monkeypatch):
    monkeypatch.setenv("FM_MAIL_POLL_MAX_WAKES", "2")
    mail.deliver(*"abcde")
    assert [poll_mail(own) for _ in range(4)] == [(4, 5), (2, 3), (1,), ()]


def test_a_reused_uid_wakes_after_uidvalidity_changes(mail, own, wakes):
    mail.deliver("before")
    poll_mail(own)
    for index in mail.folder.glob("dovecot*index*"):
        index.unlink()
    for message in [*mail.folder.glob("cur/*"), *mail.folder.glob("new/*")]:
        message.unlink()
    (mail.folder / "dovecot-uidlist").write_text("3 V77 N1\n")
    mail.deliver("after")
    assert poll_mail(own) == (1,)
    first, second = wakes()
    assert first.key != second.key == "mail:77/1" and second.payload.endswith("after")


def test_a_poll_killed_at_any_write_loses_and_doubles_nothing(mail, own, wakes):
    mail.deliver("one", "two")
    number = 1
    while killed_at_write(number, lambda: poll_mail(own)):
        poll_mail(own)
        assert [wake.payload[-3:] for wake in wakes()] == ["one", "two"], number
        shutil.rmtree(own.state)
        own.state.mkdir()
        number += 1
    assert number > 10


def test_a_header_that_cannot_be_fetched_wakes_now_and_again_when_it_can(mail, own, wakes):
    mail.deliver("fine", "late")
    peek = Mailbox.peek

    def failing_on_two(self, uids, *rest):
        if 2 in uids:
            raise IMAPClient.Error("FETCH failed")
        return peek(self, uids, *rest)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Mailbox, "peek", failing_on_two)
        assert [poll_mail(own), poll_mail(own)] == [(1, 2), ()]
    assert [poll_mail(own), poll_mail(own)] == [(2,), ()]
    subjects = [wake.payload.rpartition(" - ")[2] for wake in wakes()]
    assert subjects == ["fine", "unreadable header", "late"]


def test_the_watcher_polls_once_armed(mail, own, wakes, server):
    assert run("mail", "arm").code == 0
    with running("watch", env={**os.environ, "FM_CHECK_INTERVAL": "0.1"}):
        mail.deliver("while watching")
        until(lambda: any(wake.payload.endswith("while watching") for wake in wakes()))
    assert run("mail", "disarm").code == 0
    assert extra_named(own, "mail").records[0].startswith("not armed")


@pytest.mark.parametrize("command", [["poll"], ["send", "a@example.org", "s", "b"]])
@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"SSL_CERT_FILE": os.devnull}, "certificate is not trusted"),
        ({"FM_IMAP_HOST": "localhost", "FM_SMTP_HOST": "localhost"}, "Hostname mismatch"),
        ({"FM_MAIL_PASS": "wrong-password"}, "FM_MAIL_PASS"),
        ({"FM_IMAP_PORT": "imap"}, "FM_IMAP_PORT must be a whole number"),
    ],
)
def test_a_failure_names_its_cause_and_no_password(
    mail, own, servers, monkeypatch, command, settings, reason
):
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    done, extra = run("mail", *command), extra_named(own, "mail")
    assert done.code == 1 and reason in done.err and reason in extra.error and extra.failing
    assert not servers.sent and not {PASSWORD, "wrong-password"} & set(done.err.split())


@pytest.mark.parametrize(
    "subject", ["Grüße", "=?utf-8?q?a=0D=0ABcc:_e@example.org?=", "ab " * 99 + "c"]
)
def test_a_message_arrives_as_written(mail, servers, subject):
    body = "naïve\n.\nBcc: e@example.org"
    assert run("mail", "send", '"Doe, Zoë" <z@example.org>, b@example.org', subject, body).code == 0
    (envelope,) = servers.sent
    message = email.message_from_bytes(envelope.content, policy=email.policy.default)
    assert envelope.rcpt_tos == ["z@example.org", "b@example.org"]
    assert (message["Subject"], message["Bcc"], message.get_content()) == (subject, None, body)
    assert message["To"].addresses[0].display_name == "Doe, Zoë"


@pytest.mark.parametrize(
    ("to", "subject"),
    [
        ("a@example.org", "hi\nBcc: e@example.org"),
        ("a@example.org", "hi\u2028Bcc: e@example.org"),
        ("a@example.org\r\nBcc: e@example.org", "hi"),
        ("a@example.org <e@example.org>", "hi"),
        ("nobody at all", "hi"),
    ],
)
def test_no_subject_or_address_adds_a_header(mail, servers, to, subject):
    assert run("mail", "send", to, subject, "body").code == 2
    assert not servers.sent


def test_a_refused_recipient_is_named(mail):
    done = run("mail", "send", "a@example.org,nobody@example.org", "s", "b")
    assert done.code == 1 and "sent, except to nobody@example.org" in done.err


def test_a_firstmate_home_is_read_but_never_polled(mail, own):
    mail.deliver("theirs")
    (own.root / ".cockpit-home").unlink()
    assert "Subj: theirs" in run("mail", "read").out
    for action in ("poll", "arm"):
        assert "second poller" in run("mail", action).err
    assert not queue_path(own).exists() and not os.listdir(own.state)
