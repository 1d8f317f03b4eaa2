"""A slow link sheds pane output, and never an echo."""

from cockpit.paint.lines import span
from cockpit.pane.rations import Rations
from cockpit.terminal.link import QUERY, Link


class Line:
    def __init__(self):
        self.now = 100.0
        self.link = Link(lambda: self.now)
        self.link.listening = True

    def write(self, size, blocks=0.0, answered_after=None):
        query = self.link.before_write(size)
        self.now += blocks
        self.link.after_write()
        if answered_after is not None:
            assert query == QUERY
            self.now += answered_after
            self.link.answered()


def test_a_link_that_is_only_far_away_or_never_answers_is_not_limited():
    far, mute = Line(), Line()
    for _ in range(20):
        far.write(20_000, answered_after=0.3)
        mute.write(20_000)
        mute.now += 1
    assert far.link.allowance() is mute.link.allowance() is None


def test_a_late_answer_or_a_blocked_write_limits_it_and_a_hiccup_passes():
    for jam in ({"answered_after": 0.2}, {"blocks": 0.2}):
        line = Line()
        line.write(20_000, answered_after=0.001)
        line.write(20_000, **jam)
        assert line.link.allowance() == 0
        line.link.forget_query()
        allowances = []
        for _ in range(12):
            line.now += 0.3
            allowances.append(line.link.allowance())
        assert 0 < allowances[1] < 5000 and allowances[-1] is None


def test_new_rows_go_at_once_and_rows_that_only_scrolled_take_turns():
    def screen(echo, first):
        return [(span(text),) for text in ("top", echo, *map(str, range(first, first + 20)))]

    rations, changed = Rations(), list(range(1, 22))
    rations.choose([], screen("a", 0), None, len, 0)
    assert rations.choose(changed, screen("b", 1), 400, lambda _: 100, 0) == [1, 2, 3, 21]
    assert rations.owed
    assert rations.choose(changed[3:-1], screen("b", 1), 200, lambda _: 100, 0) == [4, 5]
    assert rations.choose([0, *changed], screen("c", 9), 0, len, 0) == [0, *changed]


def test_rows_that_have_stopped_changing_are_all_drawn_unless_the_link_is_jammed():
    def screen(spinner):
        return [(span(text),) for text in ("top", spinner, *map(str, range(20)))]

    line, changed = Line(), list(range(1, 22))
    rations = Rations(lambda: line.now)
    assert rations.choose(changed, screen("|"), 0, lambda _: 100, 0) == []
    line.now += 0.3
    assert rations.choose(changed, screen("/"), 0, lambda _: 100, 0, jammed=True) == [1]
    assert rations.choose(changed, screen("-"), 0, lambda _: 100, 0) == changed
    assert not rations.owed


def test_rows_that_keep_moving_stay_rationed():
    line, changed = Line(), list(range(1, 21))
    rations = Rations(lambda: line.now)
    for first in range(20):
        line.now += 0.1
        lines = [(span(text),) for text in ("top", *map(str, range(first, first + 20)))]
        assert len(rations.choose(changed, lines, 0, lambda _: 100, 0)) <= 1
