"""Measures the installed cockpit beside its baselines, and prints Markdown tables."""

import argparse
import compileall
import os
import platform
import subprocess
import sys
import sysconfig

import backend
import cockpit
import themes
from tests.benchmark import endurance, features, live

PARTS = {
    "streaming": live.streaming,
    "idle": live.idle,
    "flood": live.flood,
    "link": live.link,
    "large": live.large,
    "features": features.features,
    "stalls": endurance.stalls,
    "soak": endurance.soak,
}
COMMANDS = ("status", "sending", "waking", "tracing", "lamp")
"""Modules that print their own figures. Set FIRSTMATE_DIR to compare with firstmate's scripts."""


def main():
    names = [*COMMANDS, *PARTS]
    parser = argparse.ArgumentParser(prog="python -m tests.benchmark", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(names))
    parser.add_argument("--samples", type=int, default=100, help="for each latency")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(names):
        parser.error(f"no such part: {', '.join(unknown)}")
    # An editable install, or one made by uv, may have no bytecode yet.
    ours = [package.__path__[0] for package in (backend, cockpit, themes)]
    for folder in (*ours, sysconfig.get_path("purelib")):
        compileall.compile_dir(folder, quiet=2)
    tmux = subprocess.check_output(["tmux", "-V"], text=True).strip()
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"{machine}, Python {platform.python_version()}, {tmux}")
    for name in args.parts or names:
        print(f"\n## {name}\n", flush=True)
        if name in COMMANDS:
            subprocess.run([sys.executable, "-m", f"tests.benchmark.{name}"], check=True)
        else:
            print(f"{PARTS[name].__doc__}\n\n{PARTS[name](args.samples)}", flush=True)


main()
