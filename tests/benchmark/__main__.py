"""Measures the installed cockpit beside its baselines, and prints Markdown tables."""

import argparse
import compileall
import os
import platform
import subprocess

import backend
import cockpit
import themes
from tests.benchmark import live

PARTS = {
    "streaming": live.streaming,
    "idle": live.idle,
    "flood": live.flood,
    "link": live.link,
    "large": live.large,
}


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmark", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--samples", type=int, default=100, help="for each latency")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    for package in (backend, cockpit, themes):  # An editable install may have no bytecode yet.
        compileall.compile_dir(package.__path__[0], quiet=2)
    tmux = subprocess.check_output(["tmux", "-V"], text=True).strip()
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"{machine}, Python {platform.python_version()}, {tmux}")
    for name in args.parts or PARTS:
        print(f"\n## {name}\n\n{PARTS[name].__doc__}\n", flush=True)
        print(PARTS[name](args.samples), flush=True)


main()
