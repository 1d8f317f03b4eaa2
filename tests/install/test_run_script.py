"""``./run``, on a machine whose every program is chosen here. Nothing is really installed."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

PYTHON = """
case "$*" in
*"-m venv"*) mkdir -p "$5/bin"; cp "$0" "$5/bin/python"; cp "$0" "$5/bin/cockpit" ;;
esac"""


class Machine:
    def __init__(self, folder):
        self.bin, self.checkout, self._log = folder / "bin", folder / "a clone", folder / "log"
        self.bin.mkdir()
        self.checkout.mkdir()
        shutil.copy(Path(__file__).parents[2] / "run", self.checkout)
        (self.checkout / "pyproject.toml").touch()
        for name in ("cat", "cksum", "cp", "dirname", "env", "mkdir", "sed", "sh", "tr"):
            (self.bin / name).symlink_to(shutil.which(name))
        self.add("python3", PYTHON)
        self.add("id", "echo 1000")
        self.add("sudo", '"$@"')

    def add(self, name, body=""):
        (self.bin / name).write_text(f'#!/bin/sh\necho "${{0##*/}} $*" >> "{self._log}"\n{body}\n')
        (self.bin / name).chmod(0o755)

    def run(self, *words, typed=None):
        """Return how it ended, and the commands that it ran."""
        self._log.write_text("")
        leader, terminal = os.openpty()
        with open(leader, "wb", buffering=0) as keys, open(terminal, "rb"):
            keys.write(f"{typed}\n".encode())
            done = subprocess.run(
                [self.checkout / "run", *words],
                stdin=subprocess.DEVNULL if typed is None else terminal,
                env={"PATH": str(self.bin)},
                capture_output=True,
                text=True,
            )
        return done, self._log.read_text()


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.mark.parametrize(
    ("manager", "command"),
    [
        ("apt-get", "apt-get install -qqy tmux procps"),
        ("dnf", "sudo dnf install -y tmux procps-ng"),
        ("pacman", "sudo pacman -S --needed --noconfirm tmux procps-ng"),
        ("apk", "sudo apk add tmux procps"),
        ("brew", "\nbrew install tmux"),
    ],
)
def test_it_installs_only_after_a_yes(machine, manager, command):
    machine.add(manager)
    for typed in (None, "", "n"):
        done, ran = machine.run("demo", typed=typed)
        assert done.returncode == 1 and command.strip() in done.stderr and manager not in ran
    done, ran = machine.run("demo", typed="y")
    assert done.returncode == 0 and command in ran and ran.endswith("cockpit demo\n")


def test_root_is_not_asked(machine):
    machine.add("id", "echo 0")
    machine.add("apk")
    done, ran = machine.run("demo")
    assert done.returncode == 0 and "apk add tmux" in ran and "sudo" not in ran


def test_it_says_what_to_do_when_it_cannot(machine):
    assert "Install tmux procps, then" in machine.run("demo")[0].stderr
    machine.add("python3", "exit 1")
    assert "Python 3.14 or later is needed" in machine.run("demo")[0].stderr


def test_the_set_up_is_repeated_only_when_it_is_out_of_date(machine):
    machine.add("tmux")
    machine.add("ps")
    assert "[dev,voice]" in machine.run("setup", "dev,voice")[1]
    assert "pip" not in machine.run("demo")[1]
    ran = machine.run("test", "-k", "landing")[1]
    assert "pip" not in ran and "pytest" in ran and ran.endswith(" -k landing\n")
    (machine.checkout / "pyproject.toml").write_text("changed")
    assert "pip install" in machine.run("demo")[1]
    machine.checkout = machine.checkout.rename(machine.checkout.with_name("moved"))
    assert "-m venv" in machine.run("demo")[1]
