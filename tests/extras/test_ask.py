import json
import os
import sys

import pytest

from backend.core.errors import CockpitError
from backend.extras.ask import ask
from backend.extras.overview import extra_named
from tests.extras.support import json_server, run
from tests.support.pi import PI, MockModel, needs_pi, pi_command


def files_of(home):
    return {path: path.stat().st_mtime_ns for path in home.root.rglob("*")}


def test_an_endpoint_gets_the_question_alone_and_the_home_is_untouched(own, configure, monkeypatch):
    asked, before = [], files_of(own)

    def answer(*request):
        asked.append(request)
        return 200, {"choices": [{"message": {"content": "A \x1b[31mmonoid."}}]}

    monkeypatch.setenv("MY_KEY", "key-123")
    with json_server(answer) as url:
        configure(f'[ask]\nurl = "{url}/v1/"\nmodel = "m"\nkey_variable = "MY_KEY"')
        assert run("inbox", "ask", "what is", "a monad?").out == "A monoid.\n"
    body = {"model": "m", "messages": [{"role": "user", "content": "what is a monad?"}]}
    assert asked == [("/v1/chat/completions", "key-123", body)]
    assert files_of(own) == before and extra_named(own, "ask").activity


def test_an_endpoints_error_is_shown_without_the_key(own, configure, monkeypatch):
    monkeypatch.setenv("MY_KEY", "key-123")
    with json_server(lambda _, key, __: (401, {"error": f"bad key {key}"})) as url:
        configure(f'[ask]\nurl = "{url}"\nmodel = "m"\nkey_variable = "MY_KEY"')
        assert 'HTTP 401 {"error": "bad key ***"}' in run("inbox", "ask", "why?").err
    assert "key-123" not in extra_named(own, "ask").error


@needs_pi
def test_pi_answers_with_no_tools_and_no_charter(own, configure, monkeypatch, tmp_path):
    monkeypatch.chdir(own.root)
    monkeypatch.setenv("PATH", f"{os.path.dirname(PI)}{os.pathsep}{os.environ['PATH']}")
    with MockModel(["Forty-two."]) as model:
        pi_command(tmp_path / "pi", model)
        monkeypatch.setenv("PI_CODING_AGENT_DIR", str(tmp_path / "pi"))
        monkeypatch.setenv("PI_OFFLINE", "1")
        configure('[ask]\nagent = "Pi"\nmodel = "mock/m"')
        assert ask(own, "--help @AGENTS.md") == "Forty-two."
    (request,) = model.requests
    assert model.prompts == ["--help @AGENTS.md"] and not request.get("tools")
    assert "first mate" not in json.dumps(request)


def test_a_command_runs_in_an_empty_folder_and_knows_no_home(own, configure):
    script = "import os; print(input(), os.listdir(), os.environ.get('FM_HOME'))"
    configure(f"[ask]\ncommand = {json.dumps([sys.executable, '-c', script])}")
    assert ask(own, "$(id)") == "$(id) [] None"


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        ('agent = "cluade"', "did you mean claude"),
        ('agent = "pi"\ncommand = ["cat"]', "only one of"),
        ('command = ["sleep", "60"]\ntimeout = 0.05', "no answer in 0.05 s"),
        ('command = ["sh", "-c", "echo logged out >&2; exit 1"]', "sh failed: logged out"),
        ('command = ["no-such-agent"]', "cannot run no-such-agent"),
        ('url = "models"\nmodel = "m"', "must start with https://"),
    ],
)
def test_a_failure_names_its_cause(own, configure, table, reason):
    configure(f"[ask]\n{table}")
    with pytest.raises(CockpitError, match=reason):
        ask(own, "why?")
