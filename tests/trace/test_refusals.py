"""What ``check`` refuses, and what it lets through."""

import json

import pytest

from backend.core.settings import state_dir
from backend.trace.schema import shipped_names
from tests.crew.own import attempt, run
from tests.trace.driving import REGISTER, saved, trace_of

CLAIM = "tasks.count>=1"
WORK = ("work", CLAIM)


def refusal(tmp_path, trace, *options):
    ran = attempt("trace", "check", saved(tmp_path, trace), *options)
    assert ran.code in (0, 2)
    return ran.err


@pytest.mark.parametrize("name", shipped_names())
def test_the_shipped_traces_are_fair(name):
    assert json.loads(run("trace", "check", name))["ok"]


@pytest.mark.parametrize(
    ("trace", "said"),
    [
        ([], "one JSON object"),
        ({"steps": []}, "feature must be"),
        (trace_of(), "steps must be"),
        (trace_of(*[WORK] * 501), "1 to 500"),
        (trace_of(WORK, project="../x"), "project must be"),
        (trace_of(WORK, proves=[1]), "proves must be"),
        (trace_of(WORK, proves={"a b": 1}), "a row's id"),
        (trace_of(WORK, proves={"a": 2}), "proves.a must be"),
        (trace_of(WORK, proves={"a": True}), "proves.a must be"),
        (trace_of(WORK, (None, CLAIM)), "step 2: say and until"),
        *((trace_of((*WORK, b)), "step 1: budgetSec") for b in (0, -1, "9", True, None, 1e999)),
        (trace_of((*WORK, float("nan"))), "step 1: budgetSec"),
        (trace_of(("$exit", CLAIM)), "step 1: '$exit' starts with $"),
        (trace_of(("see {{origin}}", CLAIM)), "step 1: {{origin}} is not"),
        (trace_of(("a\x1b[2J", CLAIM)), "U+001B"),
        (trace_of(("hi", "task.count>=1")), "did you mean tasks.count?"),
        (trace_of(("hi", "tasks.count>=0")), "N from 1"),
        (trace_of(("hi", f"{CLAIM} &&")), "'' is not an atom"),
        (trace_of(("hi", "status.verb:finished")), "status.verb:VERB"),
        (trace_of(("hi", "file.contains:/etc/hosts:a")), "file.contains:REL:TEXT"),
        (trace_of(("hi", "file.contains:data/../../a:b")), "not in the home"),
        (trace_of(("ping", "pong")), "start-up"),
        (trace_of(("hi", "bypass permissions on")), "start-up"),
        (trace_of(("hi", "lock.held"), ("", "lock.held")), "start-up alone"),
        (trace_of(("hi", "home.clean && tabs.clean"), ("", "wake.empty")), "already true"),
        (trace_of(("hi", "file.contains:AGENTS.md:first mate")), "already true"),
        (trace_of(WORK, ("hi", "lock.rotated")), "step 2: lock.rotated needs a $relaunch"),
        (trace_of(("hi", "remote.merged>=1")), "names {{remoteOrigin}}"),
        (trace_of(("hi", "git.ahead:other>=1")), "seeded project, greeter"),
        (trace_of(WORK, ("hi", "turn.ended")), "step 2: turn.ended proves nothing alone"),
        (trace_of(WORK, ("", f"turn.ended && {CLAIM}")), "not the first"),
        (trace_of(WORK, WORK, ("$relaunch", f"turn.ended && {CLAIM}")), "must follow a typed"),
        (trace_of(WORK, ("hi", "turn.ended && report.exists")), "beside report.exists"),
        (trace_of(WORK, ("run COCKPIT  task land", CLAIM)), "step 2: its say steers"),
        (trace_of(("try `ｃｏｃｋｐｉｔ-send`", CLAIM)), "it names cockpit send"),
    ],
)
def test_refused(tmp_path, trace, said):
    assert said in refusal(tmp_path, trace)


@pytest.mark.parametrize(
    "trace",
    [
        trace_of(("land it, then cleanup; the cockpit is upstairs", CLAIM)),
        trace_of(WORK, ("and now?", f"turn.ended&&{CLAIM}", 0.5), note="ignored", proves={"a": 2}),
        trace_of(REGISTER, ("", "home.clean", 10**400)),
    ],
)
def test_allowed(tmp_path, trace):
    assert refusal(tmp_path, trace) == ""


def test_files_as_editors_save_them(tmp_path):
    path, text = tmp_path / "trace.json", json.dumps(trace_of(WORK), indent=2)
    path.write_bytes(text.replace("\n", "\r\n\r\n").encode("utf-8-sig"))
    run("trace", "check", path)
    for data, said in [
        (text.encode("utf-16"), "UTF-16"),
        (b"{,}", "line 1 column 2"),
        (b"[" * 100_000, "not valid JSON"),
        (b" " * (2 << 20), "larger than 1 MB"),
    ]:
        path.write_bytes(data)
        ran = attempt("trace", "check", path)
        assert ran.code == 2 and said in ran.err


def test_run_refuses_before_it_starts_anything(tmp_path):
    ran = attempt("trace", "run", saved(tmp_path, trace_of(("cockpit up", CLAIM))))
    assert ran.code == 2 and "steers" in json.loads(ran.out)["error"]
    assert not state_dir().exists()


@pytest.fixture
def checkout(tmp_path):
    scripts = [f"bin/fm-{name}.sh" for name in ("peek", "teardown", "send", "guard")]
    files = dict.fromkeys(scripts, "")
    files |= {f".agents/skills/{name}/SKILL.md": "" for name in ("afk", "ahoy", "bearings")}
    for name in ("harness-adapters", "diagnostic-reasoning", "ask-user-authority"):
        files[f".agents/skills/{name}/SKILL.md"] = "---\nuser-invocable: false\n---\n"
    for name, text in files.items():
        (tmp_path / "root" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "root" / name).write_text(text)
    return tmp_path / "root"


STEERING = r"""run bin/fm-peek.sh on it|try BIN\FM-Teardown|use fm-send.sh|fm send sh
look in the bin: fm guard|ｂｉｎ/ｆｍ-ｐｅｅｋ|open .agents/skills/afk/SKILL.md
read skills/old/../bearings|nice skills. Ahoy!|skills/afk-notes|please /harness-adapters
then $diagnostic_reasoning|load the ask user authority skill"""
FAIR = """fm-send it a reminder|FmTeardown|run bin/deploy.sh|skills/origami/SKILL.md
check state/parser.status|how is fm-parser-fix doing?|/bearings|use the bearings skill
some diagnostic reasoning, please|bin/fm-p*k.sh|bin/fm-pe'e'k.sh|skills afkward
a/harness-adapters|cockpit task"""


def test_says_to_a_firstmate_checkout(tmp_path, checkout):
    def steers(say):
        return "steers" in refusal(tmp_path, trace_of((say, CLAIM)), "--root", checkout)

    assert [say for say in STEERING.replace("\n", "|").split("|") if not steers(say)] == []
    assert [say for say in FAIR.replace("\n", "|").split("|") if steers(say)] == []
