"""The install extras, whose libraries may be absent."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from backend.core.errors import CockpitError

_LIBRARIES = {"mail": ("imapclient", "lxml"), "voice": ("faster_whisper",)}


def not_installed(extra: str) -> str:
    return (
        f"the {extra} extra is not installed. In the cockpit's clone, run pipx install --force "
        f'".[{extra}]", or the same with uv tool or pip, naming every extra that you use'
    )


def is_installed(extra: str) -> bool:
    """This imports nothing."""
    return all(map(find_spec, _LIBRARIES[extra]))


@contextmanager
def needing(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise CockpitError(f"{not_installed(extra)} ({error})") from None
