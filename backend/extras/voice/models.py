"""Finding the speech models: in a folder that the user names, or on the hub, fetched once."""

import io
import os
import re
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from huggingface_hub import hf_hub_download
from tqdm import tqdm

from backend.core.errors import CockpitError, SettingsError
from backend.core.settings import config_dir, config_path
from backend.core.text import one_line

Progress = Callable[[str], object]

PIPER_VOICES = "rhasspy/piper-voices"

_CONVERTED = "model.bin"
_HUB_NAME = re.compile(r"\w[\w.-]*/[\w.-]+")
_PIPER_NAME = re.compile(r"(([a-z]+)_[A-Z]+)-(\w+)-(\w+)")


def whisper_folder(name: str, progress: Progress) -> Path:
    """Return a folder in CTranslate2's format. With the model at hand it needs no network."""
    from backend.extras.voice.convert import NEEDED, WEIGHTS

    if (source := _on_disk(name)) is None:
        if not _HUB_NAME.fullmatch(name):
            raise SettingsError(config_path(), "voice.whisper", f"there is no folder at {name}")
        source = [_fetched(name, file, progress) for file in NEEDED][-1].parent
    if (source / _CONVERTED).exists() and (source / "tokenizer.json").exists():
        return source
    if missing := [file for file in NEEDED if not (source / file).exists()]:
        raise SettingsError(config_path(), "voice.whisper", f"{source} lacks {', '.join(missing)}")
    weights = (source / WEIGHTS).stat()
    label = re.sub(r"[^\w.-]", "_", name)[-60:]
    target = _cache_dir() / f"{label}-{weights.st_size}-{weights.st_mtime_ns}"
    if not target.exists():
        progress(f"preparing {name}")
        _convert(source, target)
    return target


def piper_file(name: str, progress: Progress) -> Path:
    if path := _on_disk(name):
        voices = sorted(path.glob("*.onnx")) if path.is_dir() else [path]
        if len(voices) == 1 and os.path.exists(f"{voices[0]}.json"):
            return voices[0]
    elif parts := _PIPER_NAME.fullmatch(name):
        file = f"{parts[2]}/{parts[1]}/{parts[3]}/{parts[4]}/{name}.onnx"
        _fetched(PIPER_VOICES, f"{file}.json", progress)
        return _fetched(PIPER_VOICES, file, progress)
    fix = "name a voice such as en_US-ljspeech-medium, or one .onnx file with its .onnx.json"
    raise SettingsError(config_path(), "voice.piper", fix)


def _on_disk(name: str) -> Path | None:
    path = config_dir() / os.path.expanduser(name)
    return path if name and os.path.exists(path) else None


def _cache_dir() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "cockpit" / "whisper"


def _convert(source: Path, target: Path) -> None:
    from backend.extras.voice.convert import convert_whisper

    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        (draft := Path(scratch) / "model").mkdir()
        try:
            convert_whisper(source, draft)
        except Exception as error:  # The readers' native errors share no base class.
            raise CockpitError(
                f"{source} is not a Whisper model that can be used: {error}"
            ) from None
        with suppress(OSError):  # Another process finished first.
            draft.rename(target)


def _fetched(repository: str, file: str, progress: Progress) -> Path:
    with suppress(FileNotFoundError):
        return Path(hf_hub_download(repository, file, local_files_only=True))

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, **options: object) -> None:
            sizes = {name: options[name] for name in ("total", "initial") if name in options}
            super().__init__(file=io.StringIO(), mininterval=0.5, **sizes)

        def display(self, *_: object, **__: object) -> None:
            if (self.total or 0) > 5e6:
                progress(
                    f"downloading {repository}: {self.n / 1e6:.0f} of {self.total / 1e6:.0f} MB"
                )

    try:
        return Path(hf_hub_download(repository, file, tqdm_class=Bar))
    except Exception as error:  # Its HTTP library's errors come through as they are.
        reason = one_line(str(error.__cause__ or error))[:200]
        raise CockpitError(f"cannot download {file} from {repository}: {reason}") from None
