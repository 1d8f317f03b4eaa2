"""How the terminal's cells are shared out."""

NARROW_COLUMNS = 100
"""Below this, typing takes the sidebar's room: agents draw badly in fifty columns."""
SHORT_ROWS = 30
"""Below this the pane needs every row, so the log waits to be asked for."""


def sidebar_columns(columns: int) -> int:
    return max(30, min(48, columns * 3 // 10)) if columns >= 60 else columns // 2


def log_rows(rows: int) -> int:
    return max(5, min(12, rows // 6))


def pane_size(columns: int, rows: int) -> tuple[int, int]:
    """Return the cells inside the pane's frame, on a screen with no banner."""
    return columns - sidebar_columns(columns) - 2, rows - 4 - log_rows(rows) * (rows >= SHORT_ROWS)
