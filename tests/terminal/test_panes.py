"""Commands reach the pane that was found or none, and cost the server nothing lasting."""

import psutil
import pytest

from backend.core.errors import PaneGone, TmuxError
from backend.tmux.capture import capture, capture_many
from backend.tmux.input import paste, send_keys
from backend.tmux.panes import list_panes


def refs(tmux):
    return [pane.ref for pane in list_panes(tmux)]


def test_a_pane_that_is_closed_respawned_or_on_another_server_gets_nothing(fleet, tmux):
    agents = [fleet.agent(name, shows=name) for name in ("closed", "other", "kept")]
    closed, other, kept = refs(tmux)
    fleet.server.run("kill-pane", "-t", closed.id)
    wrong = [closed, other._replace(pid=other.pid + 1), other._replace(server="1.1")]
    for ref in wrong:
        with pytest.raises(PaneGone):
            send_keys(tmux, ref, [b"x" * 500])
        with pytest.raises(PaneGone):
            paste(tmux, ref, b"x")
    send_keys(tmux, other, [b"only this"])
    agents[1].wait_to_receive(b"only this")
    frames = capture_many(tmux, [*wrong, kept])
    assert list(frames) == [kept] and frames[kept].rows[0].strip() == "kept"
    assert not fleet.server.run("list-buffers")


def test_a_panes_own_options_do_not_show_in_its_picture(fleet, tmux):
    agent = fleet.agent("api", shows="hello")
    fleet.server.run("set-option", "-p", "-t", agent.pane, "remain-on-exit", "on")
    assert capture(tmux, refs(tmux)[0]).rows[0].strip() == "hello"


def test_keys_leave_copy_mode_and_are_never_copied_to_other_panes(fleet, tmux):
    agent = fleet.agent("api")
    (ref,) = refs(tmux)
    fleet.server.run(
        "copy-mode", "-t", ref.id, ";", "set", "-wt", ref.id, "synchronize-panes", "on"
    )
    send_keys(tmux, ref, [b"a"])
    agent.wait_to_receive(b"a")
    fleet.server.run("split-window", "-t", ref.id, "cat")
    with pytest.raises(TmuxError, match="synchronize-panes"):
        send_keys(tmux, ref, [b"b"])


def test_s27_watching_does_not_make_the_server_grow(fleet, tmux):
    fleet.agent("api")
    (ref,), server = refs(tmux), psutil.Process(fleet.server.pid)

    def memory_after(captures):
        for _ in range(captures // 100):
            assert capture_many(tmux, [ref] * 100)
        return server.memory_info().rss

    warm = memory_after(1500)
    assert memory_after(3000) - warm < 1_000_000  # With if-shell, it is 4.5 MB.


def test_a_server_with_no_session_has_no_panes(fleet, tmux):
    fleet.agent("only")
    fleet.server.run("set-option", "-s", "exit-empty", "off", ";", "kill-session")
    assert list_panes(tmux) == []
