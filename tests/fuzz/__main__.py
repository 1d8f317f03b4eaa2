"""Fuzz one of our parsers: ``python -m tests.fuzz TARGET [SECONDS]``. It needs ``atheris``.

It prints the shortest input for each distinct failure, and runs on. A refusal is no failure.
"""

import ast
import json
import os
import sys
import tempfile
import time
import traceback
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["backend", "cockpit", "themes"]):
    from backend.core.errors import CockpitError
    from tests.fuzz.targets import TARGETS

SLOW_SECONDS = 0.5


def dictionary(sources):
    """The parsers' own string constants, as coverage cannot see inside a regular expression."""
    words = set()
    for source in sources:
        for node in ast.walk(ast.parse(source.read_text())):
            if isinstance(node, ast.Constant) and isinstance(word := node.value, str | bytes):
                words.add(word if isinstance(word, bytes) else word.encode(errors="replace"))
    escaped = ("".join(f"\\x{byte:02x}" for byte in word) for word in words if 0 < len(word) < 40)
    return "".join(f'"{word}"\n' for word in escaped)


def fuzz(name, seconds, scratch):
    check, sources, seeds = TARGETS[name]
    corpus = scratch / "corpus"
    corpus.mkdir()
    for number, seed in enumerate(seeds):
        (corpus / str(number)).write_bytes(seed[:4096])
    (scratch / "words").write_text(dictionary(sources))
    os.environ["XDG_CONFIG_HOME"] = str(scratch)
    os.chdir(scratch)
    shortest = {}

    def found(kind, data):
        if kind not in shortest or len(data) < shortest[kind] / 2:
            shortest[kind] = len(data)
            print(json.dumps({"target": name, "finding": kind, "input": repr(data)}), flush=True)

    def run(data):
        started = time.process_time()
        try:
            check(data)
        except CockpitError:
            pass
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            found(f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}", data)
        if time.process_time() - started > SLOW_SECONDS:
            found("slow", data)

    flags = [f"-max_total_time={seconds}", "-max_len=4096", "-dict=words", "-print_final_stats=1"]
    atheris.Setup([sys.argv[0], *flags, "-verbosity=0", str(corpus)], run)
    atheris.Fuzz()


if __name__ == "__main__":
    if sys.argv[1:2] not in ([name] for name in TARGETS):
        sys.exit(f"name one of: {' '.join(TARGETS)}")
    fuzz(sys.argv[1], int([*sys.argv, 600][2]), Path(tempfile.mkdtemp(prefix="cockpit-fuzz-")))
