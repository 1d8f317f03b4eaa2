"""Dovecot and aiosmtpd on loopback, behind TLS from a throwaway authority."""

import grp
import os
import pwd
import shutil
import socket
import ssl
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.extras.support import free_port
from tests.support.waiting import until

DOVECOT = shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin")
PASSWORD = "pa#ss${HOME}"

# Dovecot 2.3's names.
_CONFIG = """
base_dir = {folder}/run
state_dir = {folder}/run
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
first_valid_uid = 1
ssl_cert = <{folder}/server.pem
ssl_key = <{folder}/server.pem
auth_failure_delay = 0
mail_fsync = never
mail_location = maildir:{folder}/%n
passdb {{
  driver = static
  args = "password={password}"
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/%n
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  service_count = 0
  inet_listener imap {{
    port = 0
  }}
  inet_listener imaps {{
    port = {port}
  }}
}}
"""


@contextmanager
def dovecot(certificate):
    """Yield its port and its folder. Any user name logs in, to a mailbox of its own."""
    user = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")
    with tempfile.TemporaryDirectory(prefix="imap-") as name:
        folder, port = Path(name), free_port()
        os.chown(folder, user.pw_uid, user.pw_gid)
        certificate.private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
        names = {"user": user.pw_name, "group": grp.getgrgid(user.pw_gid).gr_name}
        text = _CONFIG.format(folder=folder, port=port, password=PASSWORD, **names)
        (folder / "dovecot.conf").write_text(text)
        as_user = {} if os.getuid() else {"user": user.pw_uid, "group": user.pw_gid}
        argv = [DOVECOT, "-F", "-c", folder / "dovecot.conf"]
        with subprocess.Popen(argv, cwd=folder, **as_user) as server:
            try:
                until(lambda: _accepts(port) or server.poll() is not None)
                assert server.poll() is None
                yield port, folder
            finally:
                server.terminate()


@contextmanager
def smtp_server(certificate):
    """Yield its port and the envelopes that it takes."""
    envelopes = []

    class Handler:
        async def handle_RCPT(self, server, session, envelope, address, options):
            if address.startswith("nobody@"):
                return "550 no such user"
            envelope.rcpt_tos.append(address)
            return "250 OK"

        async def handle_DATA(self, server, session, envelope):
            envelopes.append(envelope)
            return "250 OK"

    def check(server, session, envelope, mechanism, login):
        return AuthResult(success=login.password.decode() == PASSWORD, handled=False)

    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    certificate.configure_cert(tls)
    options = {"authenticator": check, "auth_require_tls": False, "server_hostname": "localhost"}
    controller = Controller(Handler(), "127.0.0.1", free_port(), ssl_context=tls, **options)
    controller.start()
    try:
        yield controller.port, envelopes
    finally:
        controller.stop()


def _accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
