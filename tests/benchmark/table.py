"""Figures as a Markdown table, ready for docs/performance.md."""

import math

from tests.support.probe import Latency


class Table:
    def __init__(self, columns):
        self.columns, self.rows = list(columns), {}

    def add(self, row, column, value):
        name = f"{row}, ms p50/p95" if isinstance(value, Latency) else row
        self.rows.setdefault(name, {})[column] = value

    def __str__(self):
        compared = "polling" in self.columns
        lines = [["", *self.columns, *["polling ÷ cockpit"] * compared]]
        lines.append(["---"] * len(lines[0]))
        for name, row in self.rows.items():
            cells = [_shown(*_numbers(row.get(column))) for column in self.columns]
            pairs = zip(_numbers(row.get("polling")), _numbers(row.get("cockpit")), strict=False)
            ratios = _shown(*(theirs / ours for theirs, ours in pairs if ours))
            lines.append([name, *cells, *[ratios] * compared])
        return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _numbers(value):
    return (
        () if value is None else (value.p50, value.p95) if isinstance(value, Latency) else (value,)
    )


def _shown(*numbers):
    return "/".join(
        "lost" if n == math.inf else f"{n:,.{int(n < 100 and isinstance(n, float))}f}"
        for n in numbers
    )
