"""Running commands, and stand-ins on loopback for what the extras talk to."""

import json
import os
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import StringIO
from types import SimpleNamespace

from cockpit.cli.main import main

HANG_UP = object()


def run(*words):
    """Run the command line in this process, which saves a start-up for each call."""
    with redirect_stdout(StringIO()) as out, redirect_stderr(StringIO()) as err:
        code = main(list(map(str, words)))
    return SimpleNamespace(code=code, out=out.getvalue(), err=err.getvalue())


@contextmanager
def running(*words, **options):
    argv = [sys.executable, "-P", "-m", "cockpit", *map(str, words)]
    with subprocess.Popen(argv, **{"stdout": subprocess.DEVNULL, **options}) as child:
        try:
            yield child
        finally:
            child.terminate()


def killed_at_write(number, action):
    """Run ``action`` in a fork that is killed just before its nth change to a file.

    Return whether it was killed, or else ran to its end.
    """
    if pid := os.fork():
        status = os.waitpid(pid, 0)[1]
        assert os.WIFSIGNALED(status) or status == 0
        return os.WIFSIGNALED(status)
    left = [number]

    def count(event, arguments):
        appends = event == "open" and arguments[2] & os.O_APPEND
        if appends or event in ("os.rename", "os.remove"):
            left[0] -= 1
            if not left[0]:
                os.kill(os.getpid(), 9)

    try:
        sys.addaudithook(count)
        action()
        os._exit(0)
    finally:
        os._exit(1)


def free_port(kind=socket.SOCK_STREAM):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def json_server(answer):
    """Yield a URL. ``answer(path, token, body)`` gives a status and a body, or ``HANG_UP``."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            token = self.headers.get("Authorization", "").removeprefix("Bearer ")
            result = answer(self.path, token, json.loads(sent) if sent else None)
            if result is not HANG_UP:
                status, body = result
                with suppress(OSError):
                    self.send_response(status)
                    self.end_headers()
                    if body is not None:
                        self.wfile.write(body if type(body) is bytes else json.dumps(body).encode())

        do_GET = do_POST

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class RelayService:
    """The relay as its protocol is documented. ``trouble`` holds answers to give first."""

    TOKEN = "pairing-token-for-tests"

    def __init__(self):
        self.waiting, self.known, self.posts, self.trouble, self.calls = [], {}, [], {}, 0

    def mention(self, request_id, text="please fix the sign-in page", **members):
        self.known[request_id] = {"request_id": request_id, "text": text, **members}
        self.waiting.append(request_id)

    def posted(self, endpoint):
        return [body for name, body in self.posts if name == endpoint]

    def __call__(self, path, token, body):
        self.calls += 1
        endpoint = path.removeprefix("/connector/")
        trouble = self.trouble.pop(endpoint, None)
        if token != self.TOKEN:
            return 401, {"error": f"unknown token {token}", "call": self.calls}
        if trouble and trouble is not HANG_UP:
            return trouble
        if endpoint == "poll":
            return trouble or ((200, self.known[self.waiting[0]]) if self.waiting else (204, None))
        if (request_id := body["request_id"]) not in self.known:
            return 404, {"error": "unknown_request"}
        if endpoint == "request-context":
            return 200, {"platform": self.known[request_id].get("platform", "x")}
        earlier = [post for post in self.posted("followup") if post["request_id"] == request_id]
        if endpoint == "followup" and len(earlier) == 3:
            return 409, {"error": "followup_unavailable"}
        self.posts.append((endpoint, body))
        if request_id in self.waiting:
            self.waiting.remove(request_id)
        return trouble or (200, {"ok": True})


class LampStandIn:
    """Obeys the LAN API's commands, on loopback."""

    def __init__(self):
        self.socket = socket.socket(type=socket.SOCK_DGRAM)
        self.socket.bind(("127.0.0.1", 0))
        self.socket.settimeout(20)
        self.address = f"127.0.0.1:{self.socket.getsockname()[1]}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def receive(self):
        return json.loads(self.socket.recv(4096))["msg"]

    def next_light(self):
        """Return the next colour as red, green and blue, or None for off."""
        power = self.receive()
        if power == {"cmd": "turn", "data": {"value": 0}}:
            return None
        assert power == {"cmd": "turn", "data": {"value": 1}}
        colour = self.receive()
        assert colour["cmd"] == "colorwc" and colour["data"]["colorTemInKelvin"] == 0
        return tuple(colour["data"]["color"][part] for part in "rgb")
