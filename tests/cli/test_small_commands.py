import os
import shutil
import subprocess

import pytest

from backend.core.settings import config_path
from cockpit.cli.main import main
from tests.support.composer_agent import start_task
from tests.support.waiting import until


@pytest.fixture
def run(capsys):
    def run(*arguments):
        code = main(list(map(str, arguments)))
        return code, " ".join("".join(capsys.readouterr()).split())

    return run


def test_calm(home, run):
    assert run("calm") == (0, "off")
    assert run("calm", "ON") == (0, "on")
    assert run("--read-only", "calm", "off")[0] == 2
    assert (home.config / "calm").read_text() == "on\n"


def test_log(fleet, run, tmp_path):
    start_task(fleet, "api", lines=["working: one", "working: two", "failed: broke"])
    assert run("send", "api", "try again")[0] == 0
    calm = run("log", "fm-api", "--calm")[1]
    assert "▸ 2 operational rows" in calm
    assert "api failed: broke" in calm
    assert calm.endswith("message to api: try again")
    assert run("log", "--output", tmp_path / "all")[0] == 0
    assert len((tmp_path / "all").read_text().splitlines()) == 4
    assert run("log", "apo") == (1, "cockpit: no task is named apo; did you mean api?")


def test_log_reads_back_as_far_as_it_is_asked_to(fleet, run):
    fleet.log("api", *(f"working: {n} {'x' * 500}" for n in range(2000)))
    assert run("log", "-n", 1500)[1].startswith("api working: 500 x")


def test_peek(fleet, run):
    agent = fleet.first_mate(shows="".join(f"line{n}\r\n" for n in range(100)))
    until(lambda: "line99" in agent.screen())
    assert run("peek", "first-mate", "-n", 2) == (0, "line98 line99")
    assert len(run("peek", "first-mate", "--all")[1].split()) == 100
    fleet.record("far", remote_host="box", remote_target="s:fm-far")
    assert run("peek", "../home/state/far")[0] == 1
    assert "box" in run("peek", "far")[1]


def test_doctor_on_a_sound_fleet(fleet, run):
    fleet.first_mate()
    fleet.task("api")
    code, text = run("doctor")
    assert (code, text[-18:]) == (0, "Nothing is broken.")
    assert "first mate claude in firstmate:bridge" in text


def test_doctor_names_each_fault_and_its_fix(fleet, run):
    fleet.record("api")
    (fleet.home.root / "AGENTS.md").write_text("word " * 9001)
    config_path().parent.mkdir(parents=True)
    config_path().write_text('theme = "drak"\n')
    code, text = run("doctor")
    assert code == 1
    for expected in ("did you mean dark?", "COCKPIT_TMUX_SOCKET", "WATCHER DOWN", "9,001 words"):
        assert expected in text


def test_doctor_with_nothing(run, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    config_path().parent.mkdir(parents=True)
    config_path().write_text("not toml")
    code, text = run("doctor", "--home", tmp_path / "absent")
    assert code == 1
    for expected in ("apt install tmux", "apt install git", "not valid TOML", "cockpit init"):
        assert expected in text


BASH = """eval "$(cockpit completion bash)"; COMP_LINE=$1; COMP_POINT=${#1}
$(complete -p cockpit | sed 's/.*-F //; s/ .*//') cockpit; printf '%s\\n' "${COMPREPLY[@]}" """


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("cockpit doc", ["doctor"]),
        ("cockpit peek ", ["api", "first-mate", "web"]),
        ("cockpit --task w", ["web"]),
        ("cockpit task land a", ["api"]),
    ],
)
def test_bash_completes(fleet, line, expected):
    fleet.record("api")
    fleet.record("web")
    done = subprocess.run(["bash", "-c", BASH, "bash", line], capture_output=True, text=True)
    assert sorted(set(done.stdout.split()) - {"-h", "--help", "--home"}) == expected


@pytest.mark.skipif(not shutil.which("fish"), reason="fish is not installed")
def test_fish_completes(fleet, tmp_path):
    fleet.record("api")
    script = "cockpit completion fish | source; complete -C 'cockpit send a'"
    environment = {**os.environ, "HOME": str(tmp_path)}
    done = subprocess.run(["fish", "-Nc", script], capture_output=True, text=True, env=environment)
    assert done.stdout.split()[0] == "api"


@pytest.mark.skipif(not shutil.which("zsh"), reason="zsh is not installed")
def test_zsh_completes(fleet):
    fleet.record("api-task")
    pane = fleet.window(
        "zsh", f"exec env PATH='{os.environ['PATH']}' FM_HOME={fleet.home.root} zsh -f"
    )
    setup = 'autoload compinit; compinit -uD; eval "$(cockpit completion zsh)"; echo set-$((1+1))'
    for keys, shown in ((f"{setup}\n", "set-2"), ("cockpit log a\t", "cockpit log api-task")):
        fleet.server.run("send-keys", "-t", pane, "-l", keys)
        until(lambda shown=shown: shown in fleet.server.run("capture-pane", "-p", "-t", pane))
