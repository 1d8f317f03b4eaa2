"""What an unexpected error leaves behind."""

import platform
import time
import traceback

from backend.core.files import why
from backend.core.settings import state_dir, write_private
from backend.core.text import one_line


def report_crash(error: BaseException) -> str:
    """Log where an error came from, and return what to tell the captain.

    The log has no values, not even the error's own message: any of them could be a secret.
    """
    path = state_dir() / "crash.log"
    lines = [f"{time.strftime('%Y-%m-%d %H:%M:%S')}, Python {platform.python_version()}\n"]
    cause: BaseException | None = error
    while cause and len(lines) < 500:
        lines += [f"{type(cause).__name__}\n", *traceback.format_tb(cause.__traceback__)]
        cause = cause.__cause__ or cause.__context__
    try:
        write_private(path, "".join(lines), durable=False)
        where = f"Please report it with {path}"
    except OSError as failure:
        where = f"It could not be logged: {why(failure)}"
    what = one_line(f"{type(error).__name__}: {error}"[:200])
    return f"an unexpected error ({what}). The agents run on, and drafts are kept. {where}"
