"""What is installed is whole, and no project's own ``backend/`` stands in for ours."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from backend.crew.founding import init_home
from backend.crew.hooks import launch_folder
from backend.crew.launch import write_hooks

ROOT = Path(__file__).parents[2]
PACKAGES = ("backend", "cockpit", "themes")


@pytest.fixture
def project(tmp_path):
    """Somebody's project, with packages of the same names as ours."""
    for name in ("backend", "themes"):
        (tmp_path / "project" / name).mkdir(parents=True)
        (tmp_path / "project" / name / "__init__.py").write_text("raise SystemExit('shadowed')")
    return tmp_path / "project"


def test_the_wheel_is_whole_and_lands_a_commit_outside_the_checkout(tmp_path, project):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site")
    tracked = subprocess.check_output(["git", "ls-files", *PACKAGES], cwd=ROOT, text=True).split()
    assert [name for name in tracked if (ROOT / name).exists() != (site / name).exists()] == []
    argv = [sys.executable, "-P", "-m", "cockpit", "trace", "run", "ship-local"]
    environment = {**os.environ, "PYTHONPATH": str(site)}
    result = json.loads(subprocess.check_output(argv, cwd=project, env=environment))
    assert result["pass"] and result["code"]["sha"] is None


def test_an_agents_cockpit_works_when_its_project_is_on_pythonpath(tmp_path, project):
    write_hooks(home := init_home(tmp_path / "fleet"))
    argv = [launch_folder(home) / "bin" / "cockpit", "--home", home.root, "wake", "drain"]
    said = subprocess.check_output(argv, cwd=project, env={**os.environ, "PYTHONPATH": "."})
    assert said == b"no wakes\n"
