"""A side question, answered by a model that has no tools and is told nothing of the fleet."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress

from backend.core.errors import CockpitError, SettingsError, UsageError
from backend.core.files import why
from backend.core.settings import config_path, suggestion
from backend.core.text import one_line, plain
from backend.extras.activity import note_activity, noting_errors
from backend.extras.environment import Off
from backend.extras.tables import AskSettings, ask_settings, how_to_enable_ask
from backend.home.paths import Home

MAX_QUESTION_CHARS = 100_000

_ONE_SHOT = {
    # Without --strict-mcp-config, the user's MCP servers would still be tools.
    "claude": (
        *("claude", "--print", "--tools", "", "--strict-mcp-config", "--no-session-persistence"),
        *("--settings", '{"disableAllHooks": true}'),
    ),
    "pi": (
        *("pi", "--print", "--no-tools", "--no-session", "--no-extensions", "--no-skills"),
        *("--no-context-files", "--no-prompt-templates"),
    ),
}
_FLEET_VARIABLES = ("FM_", "FMX_", "COCKPIT_", "TMUX", "CLAUDECODE", "PWD", "OLDPWD")


def ask(home: Home, question: str) -> str:
    """Return the answer, safe to print. It blocks for up to ``[ask] timeout`` seconds."""
    if not (settings := ask_settings()).on:
        raise Off("ask", how_to_enable_ask())
    if not (question := plain(question).strip()):
        raise UsageError("the question is empty")
    if len(question) > MAX_QUESTION_CHARS:
        raise UsageError(f"a question may have {MAX_QUESTION_CHARS:,} characters at most")
    with noting_errors(home, "ask"):
        if sum(map(bool, (settings.agent, settings.command, settings.url))) > 1:
            raise SettingsError(config_path(), "ask", "give only one of agent, command and url")
        if not 0 < settings.timeout <= 3600:
            raise SettingsError(config_path(), "ask.timeout", "must be above 0 and at most 3600")
        answer = (_from_endpoint if settings.url else _from_program)(settings, question)
        if not (answer := plain(answer).strip()):
            raise CockpitError("the model gave an empty answer")
    note_activity(home, "ask", "answered a question")
    return answer


def _from_endpoint(settings: AskSettings, question: str) -> str:
    from backend.extras.web import request

    if not settings.model:
        raise SettingsError(config_path(), "ask.model", "name the model that the url serves")
    key = os.environ.get(settings.key_variable, "").strip()
    if settings.key_variable and not key:
        # The value is left out, in case it is the key itself.
        fix = "must name an environment variable that holds the key, and that one is not set"
        raise SettingsError(config_path(), "ask.key_variable", fix)
    url = settings.url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
    body = {"model": settings.model, "messages": [{"role": "user", "content": question}]}
    response = request(url, key, settings.timeout, body)
    with suppress(LookupError, TypeError):
        if response.ok and isinstance(
            text := response.body["choices"][0]["message"]["content"], str
        ):
            return text
    raise CockpitError(f"the endpoint gave no answer: {response}")


def _from_program(settings: AskSettings, question: str) -> str:
    argv = settings.command or _one_shot(settings)
    environment = {k: v for k, v in os.environ.items() if not k.startswith(_FLEET_VARIABLES)}
    # In the home, an agent would load the charter and take itself for the first mate.
    with tempfile.TemporaryDirectory(prefix="cockpit-ask-") as empty:
        try:
            child = subprocess.Popen(
                argv,
                cwd=empty,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                start_new_session=True,
            )
        except OSError as error:
            raise CockpitError(f"cannot run {argv[0]}: {why(error)}") from None
        with child:
            try:
                answer, complaint = child.communicate(question, settings.timeout)
            except subprocess.TimeoutExpired:
                raise CockpitError(f"{argv[0]} gave no answer in {settings.timeout:g} s") from None
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(child.pid, signal.SIGKILL)
    if child.returncode:
        raise CockpitError(f"{argv[0]} failed: {one_line(complaint or answer)[-300:]}")
    return answer


def _one_shot(settings: AskSettings) -> Sequence[str]:
    if (argv := _ONE_SHOT.get(settings.agent.lower())) is None:
        fix = f"{suggestion(settings.agent, _ONE_SHOT)}; for another agent, give its command"
        raise SettingsError(config_path(), "ask.agent", fix)
    return (*argv, "--model", settings.model) if settings.model else argv
