import os
import shutil

import pytest

from backend.core.errors import CockpitError
from backend.core.git import run_git
from backend.fleet import diff
from backend.fleet.diff import task_diff
from backend.home.meta import Meta


def commit(folder, files):
    for name, text in files.items():
        (folder / name).write_text(text)
    run_git(folder, "add", "--all")
    run_git(folder, "-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-qm", "x")


@pytest.fixture
def worktree(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    run_git(tmp_path, "init", "-q", "--template=", "-b", "main", "clone")
    files = {"a.py": "one\ntwo\n", "old name": "kept\n" * 9, "gone": "x\n", "same": "s\n"}
    commit(tmp_path / "clone", {**files, ".gitignore": "*.log\n"})
    run_git(tmp_path / "clone", "worktree", "add", "-q", "-b", "fm/a", "../work")
    return tmp_path / "work"


def diff_of(folder):
    return task_diff(Meta({"worktree": str(folder)}))


def every_file(folder):
    return {p: (p.stat().st_mtime_ns, p.stat().st_size) for p in folder.rglob("*")}


def test_committed_staged_edited_and_untracked_work(worktree):
    (worktree / "old name").rename(worktree / 'né "w"')
    (worktree / "gone").unlink()
    commit(worktree, {"a.py": "one\n2\n"})
    commit(worktree.with_name("clone"), {"later": "the base moved on\n"})
    (worktree / "staged").write_text("diff --git x x\n")
    run_git(worktree, "add", "staged")
    (worktree / "a.py").write_text("one\n2\n\x1b[2J\u202ethree\n")
    (worktree / "new\nfile").write_text("fresh\r\n")
    (worktree / "image").write_bytes(b"\x89PNG\0")
    (worktree / "noise.log").write_text("ignored\n")
    (worktree / "link").symlink_to(worktree / "same")
    os.utime(worktree / "same", (1, 1))
    found = diff_of(worktree)
    assert (found.base, found.branch, found.commits) == ("main", "fm/a", 1)
    assert [(f.path, f.change, f.added, f.removed) for f in found.files] == [
        ("a.py", "modified", 2, 1),
        ("gone", "deleted", 0, 1),
        ("image", "untracked", 0, 0),
        ("link", "untracked", 0, 0),
        ("new␊file", "untracked", 1, 0),
        ('né "w"', "renamed", 0, 0),
        ("staged", "added", 1, 0),
    ]
    assert found.files[0].lines[1:] == (" one", "-two", "+2", "+␛[2J<U+202E>three")
    assert found.files[5].old_path == "old name"


def test_no_helper_runs_and_nothing_is_written(worktree, tmp_path):
    helper = tmp_path / "helper"
    helper.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\ncat\n")
    helper.chmod(0o755)
    (tmp_path / "hooks").mkdir()
    shutil.copy(helper, tmp_path / "hooks" / "post-index-change")
    run_git(worktree, "config", "core.hooksPath", str(tmp_path / "hooks"))
    for key in (
        *("diff.external", "diff.x.command", "diff.x.textconv", "core.fsmonitor", "core.pager"),
        *("filter.x.clean", "filter.x.smudge", "filter.y.process"),
    ):
        run_git(worktree, "config", key, str(helper))
    (worktree / ".gitattributes").write_text("* diff=x filter=x\nsame filter=y\n")
    (worktree / "a.py").write_text("one\n222\n")
    os.utime(worktree / "same", (1, 1))
    before = every_file(tmp_path)
    assert diff_of(worktree).files[1].lines[1:] == (" one", "-two", "+222")
    assert every_file(tmp_path) == before


def test_a_worktree_cannot_hide_its_changes_as_binary(worktree):
    commit(worktree, {".gitattributes": "*.py -diff\n", "a.py": "one\nhidden\n"})
    assert "+hidden" in diff_of(worktree).files[1].lines


def test_what_is_too_large_is_named(worktree, monkeypatch):
    monkeypatch.setattr(diff, "MAX_UNTRACKED_FILES", 2)
    for name in "wxyz":
        (worktree / name).write_text("1\n")
    assert diff_of(worktree).omitted == "2 untracked files"


def test_no_diff_says_why(worktree):
    (worktree / "inner").mkdir()
    for fields, why in (
        ({"worktree": str(worktree / "inner")}, "not the top of a git worktree"),
        ({"worktree": str(worktree / "absent")}, "is gone"),
        ({"worktree": str(worktree), "remote_host": "far"}, "is on far"),
    ):
        with pytest.raises(CockpitError, match=why):
            task_diff(Meta(fields))
