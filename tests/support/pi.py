"""The real Pi agent, offline: a model on loopback that records what it is asked, and a launcher.

with MockModel(["OK", ToolCall("bash", {"command": "ls"}), STALL]) as model:
    pane = start_pi(fleet, "fm-t1", model)
"""

import json
import os
import shlex
import shutil
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import pytest

from tests.support.waiting import until

PI = os.environ.get("PI_BIN") or shutil.which("pi")
PI_OPTIONS = ("--offline", "--provider", "mock", "--model", "m", "--no-session")
STALL = object()
"""An answer that does not come until ``MockModel.release()``, and is then "OK"."""

needs_pi = pytest.mark.skipif(not PI, reason="set PI_BIN, or put pi on PATH")


class ToolCall(NamedTuple):
    name: str
    arguments: dict


def text_of(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)


class MockModel:
    """Serves OpenAI-style chat completions.

    ``script`` is a list of answers, used in order and followed by "OK" for ever, or a function
    from the request's JSON to an answer. An answer is text, a ``ToolCall``, a list of them or
    ``STALL``.
    """

    def __init__(self, script=()):
        self.requests = []
        answers = None if callable(script) else iter(script)
        self._answer = script if callable(script) else lambda _: next(answers, "OK")
        self._released = threading.Event()
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                model.requests.append(request)
                events = model._events(request)
                with suppress(OSError):  # Pi hangs up when it is interrupted.
                    self.send_response(200)
                    self.send_header("Content-Type", "text/event-stream")
                    self.end_headers()
                    self.wfile.write("".join(f"data: {event}\n\n" for event in events).encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.release()
        self._server.shutdown()
        self._server.server_close()

    def release(self):
        self._released.set()

    @property
    def prompts(self):
        """The text of each request that ended in a user's turn."""
        last = [request["messages"][-1] for request in self.requests]
        return [text_of(message) for message in last if message["role"] == "user"]

    def _events(self, request):
        answer = self._answer(request)
        if answer is STALL:
            self._released.wait()
            answer = "OK"
        if isinstance(answer, str):
            delta, finish = {"content": answer}, "stop"
        else:
            calls = [
                {
                    "index": index,
                    "id": f"call-{len(self.requests)}-{index}",
                    "type": "function",
                    "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
                }
                for index, call in enumerate([answer] if isinstance(answer, ToolCall) else answer)
            ]
            delta, finish = {"tool_calls": calls}, "tool_calls"
        choices = [{"delta": delta, "finish_reason": None}, {"delta": {}, "finish_reason": finish}]
        return [*(json.dumps({"choices": [{"index": 0, **c}]}) for c in choices), "[DONE]"]


def pi_command(folder, model, *arguments):
    """Return the argv of a Pi that knows only ``model`` and keeps its files in ``folder``."""
    folder.mkdir(parents=True, exist_ok=True)
    provider = {"baseUrl": model.url, "api": "openai-completions", "apiKey": "x"}
    models = {"providers": {"mock": {**provider, "models": [{"id": "m"}]}}}
    (folder / "models.json").write_text(json.dumps(models))
    settings = [f"HOME={folder}", f"PI_CODING_AGENT_DIR={folder}", "NO_PROXY=127.0.0.1"]
    return ["env", *settings, "LANG=C.UTF-8", PI, *PI_OPTIONS, *arguments]


def start_pi(fleet, window, model, *arguments):
    """Open a window with Pi in it, wait for its composer, and return the pane's id."""
    folder = fleet.scratch / f"pi-{window}"
    command = shlex.join(pi_command(folder, model, *(arguments or ["--no-tools"])))
    pane = fleet.window(window, f"cd {shlex.quote(str(folder))} && exec {command}")

    def screen():
        return fleet.server.run("capture-pane", "-p", "-t", pane)

    until(lambda: screen().count("─" * 20 + "\n") >= 2 and "%/" in screen(), screen, limit=60)
    return pane
