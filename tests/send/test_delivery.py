"""The delivery scenarios, S1 to S6 and S11, and the limits of a typed message."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from backend.home.replies import reply_ids
from backend.send import orders
from backend.send.marker import MARK, MAX_MESSAGE_BYTES
from cockpit.cli.main import main
from tests.support.composer_agent import start_agent, start_task
from tests.support.fleet import cockpit
from tests.support.waiting import until

pytestmark = pytest.mark.usefixtures("no_clerk")


@pytest.fixture
def send(outbox):
    return lambda *words: outbox.deliver(orders.message(*words)).receipt


def test_s1_a_closed_window_is_not_replaced_by_one_with_a_longer_name(fleet, send):
    closed, other = start_task(fleet, "api"), start_task(fleet, "api-v2")
    fleet.server.run("kill-pane", "-t", closed.pane)
    assert send("api", "hello") == ("not sent", "its window, firstmate:fm-api, is closed")
    assert send("firstmate:fm-api", "hello").state == "not sent"
    assert other.received == b""


def test_s2_a_dialog_gets_no_key_and_the_text_is_kept(fleet, home, outbox, send):
    agent = start_task(fleet, "t1", "--dialog", kind="secondmate")
    receipt = send("t1", "hello")
    assert receipt.state == "not sent" and "Do you want to proceed?" in receipt.reason
    assert (agent.received, reply_ids(home)) == (b"", [])
    assert [(order.text, order.receipt) for order in outbox.orders()] == [("hello", receipt)]


def test_a_dialog_that_opens_after_the_typing_gets_no_enter(fleet, send):
    agent = start_task(fleet, "t1", "--dialog-on-text")
    assert send("t1", "hello").state == "unconfirmed"
    assert b"\r" not in agent.received


@pytest.mark.parametrize("left", ["exec env PS1='❯ ' sh", "exec sleep 60"])
def test_s3_nothing_is_typed_into_a_shell(fleet, send, left):
    pane = fleet.window("fm-t1", left)
    fleet.record("t1")
    until(lambda: fleet.snapshot().tasks["t1"].endpoint.agent in ("dead", "ambiguous"))
    receipt = send("t1", "touch oops")
    assert receipt.state == "not sent"
    assert "the agent is gone" in receipt.reason or "not an agent" in receipt.reason
    assert "oops" not in fleet.server.run("capture-pane", "-p", "-t", pane)


def test_s4_a_deaf_agent_and_a_slow_one_each_get_it_once(fleet, send):
    agents = {
        "deaf": start_task(fleet, "deaf", "--ignore-enters=1"),
        "slow": start_task(fleet, "slow", "--clear-after=2"),
    }
    with ThreadPoolExecutor() as pool:
        assert [r.state for r in pool.map(send, agents, ["hello"] * 2)] == ["delivered"] * 2
    assert [agent.turns for agent in agents.values()] == [[f"{MARK}hello"]] * 2


def test_s5_long_messages_arrive_whole_as_one_turn(fleet, send):
    agent = start_task(fleet, "t1")
    lines = "\n".join(f"line {n}" for n in range(20))
    texts = [lines, "a\n" * 60 + "tall", "é words\n" * 14_000, "x" * MAX_MESSAGE_BYTES]
    assert [send("t1", text).state for text in texts] == ["delivered"] * 4
    assert agent.turns == [MARK + text for text in texts]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("x" * MAX_MESSAGE_BYTES + "x", "over 1 MB"),
        ("x\n" * 100_001, "over 100,000 lines"),
        (" \n", "empty"),
        ("a\x1b[201~\rb", "U+001B"),
        ("caf\udce9", "not valid UTF-8"),
    ],
    ids=["large", "tall", "blank", "escape", "latin-1"],
)
def test_what_is_not_text_is_refused_before_typing(fleet, capsys, text, why):
    agent = start_task(fleet, "t1")
    assert main(["send", "t1", text]) == 1
    assert why in capsys.readouterr().err
    assert agent.received == b""


def test_s6_a_half_typed_line_is_neither_joined_nor_erased(fleet, send):
    agent = start_task(fleet, "t1")
    agent.type("half a thou")
    until(lambda: "half a thou" in agent.screen())
    receipt = send("t1", "hello")
    assert receipt.state == "not sent" and "half a thou" in receipt.reason
    assert agent.received == b"half a thou"


def test_s11_words_that_tmux_would_obey_arrive_as_written(fleet):
    agent = start_task(fleet, "t1")
    texts = [";", "ls;", "--help", "Enter", "C-c", "#{pane_id} ~", "1. yes\n2. no"]
    for text in texts:
        assert main(["send", "firstmate:fm-t1", "--", text]) == 0
    assert agent.turns == texts


def test_copy_mode_is_left_first(fleet, send):
    agent = start_task(fleet, "t1")
    fleet.server.run("copy-mode", "-t", agent.pane)
    assert send("t1", "hello").state == "delivered"
    assert agent.turns == [f"{MARK}hello"]


def test_an_unreadable_composer_gets_its_message_unconfirmed(fleet, send, impatient):
    agent = fleet.task("t1", harness="gemini")
    assert send("t1", "hello").state == "unconfirmed"
    agent.wait_to_receive(f"{MARK}hello\r".encode())


def test_busy_words_in_a_stuck_message_confirm_nothing(fleet, send, impatient):
    start_task(fleet, "t1", "--ignore-enters=9")
    assert send("t1", "it says esc to interrupt").state == "unconfirmed"


def test_the_first_mate_gets_the_captains_words_unmarked(fleet, home):
    mate = start_agent(fleet, "bridge")
    pid = fleet.server.run("display-message", "-p", "-t", mate.pane, "#{pane_pid}")
    (home.state / ".lock").write_text(pid)
    assert main(["send", "first-mate", "how", "goes", "it?"]) == 0
    assert mate.turns == ["how goes it?"]


def test_sends_from_several_processes_never_interleave(fleet):
    agent = start_task(fleet, "t1")
    # Two names for one pane, so that only the pane's own lock keeps them apart.
    names = ["t1", "firstmate:fm-t1"] * 2
    texts = [f"{MARK}{letter * 5000}" for letter in "abcd"]
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda *words: cockpit("send", *words), names, texts))
    assert [run.returncode for run in runs] == [0] * 4
    assert sorted(agent.turns) == texts


def test_standard_input_as_windows_saves_it_and_a_down_watcher(fleet):
    agent = start_task(fleet, "t1")
    run = cockpit("send", "t1", "-", input="\ufeffone\r\ntwo\r\n")
    assert (run.returncode, run.stdout) == (0, "delivered to t1\n")
    assert "the watcher is down" in run.stderr
    assert agent.turns == [f"{MARK}one\ntwo"]


@pytest.mark.parametrize(
    "words",
    [[], ["hi", "--key", "Enter"], ["--key", "S-Enter"], ["--key=Enter", "--resolve-key=a"]],
)
def test_usage_errors(fleet, words):
    fleet.record("t1")
    assert main(["send", "t1", *words]) == 2
