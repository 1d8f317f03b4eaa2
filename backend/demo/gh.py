"""A stand-in for ``gh pr``, whose pull requests live in a bare repository on this machine."""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from backend.core.errors import CockpitError
from backend.core.files import read_text, write_atomically
from backend.core.git import GitError, commit_of, inspect_git, run_git
from backend.home.locks import locked

_MERGER = ("-c", "user.name=Stand-in", "-c", "user.email=gh@example.com")


def main() -> None:
    parser = argparse.ArgumentParser(prog="gh", description=__doc__)
    parser.add_argument("group", choices=("pr",))
    parser.add_argument("action", choices=("create", "view", "list", "merge"))
    parser.add_argument("selector", nargs="?", default="")
    for option in ("title", "body", "base", "json", "repo", "match-head-commit"):
        parser.add_argument(f"--{option}", default="")
    parser.add_argument("--state", default="open")
    args = parser.parse_known_args()[0]
    origin = Path(args.repo or inspect_git(".", "config", "remote.origin.url").strip())
    if not (origin / "HEAD").is_file():
        raise CockpitError("this stand-in for gh works only on a local bare repository")
    store = origin / "pull-requests.json"
    with locked(origin / "pull-requests.lock", 60):
        requests = json.loads(read_text(store) or "[]")
        for request in requests:
            if request["state"] == "OPEN":
                request["headRefOid"] = commit_of(origin, request["headRefName"])
        print(_act(origin, requests, args))
        write_atomically(store, json.dumps(requests))


def _act(origin: Path, requests: list[dict[str, Any]], args: argparse.Namespace) -> str:
    if args.action == "list":
        return json.dumps([r for r in requests if args.state.upper() in ("ALL", r["state"])])
    wanted = args.selector or inspect_git(".", "branch", "--show-current").strip()
    found = next((r for r in reversed(requests) if wanted in (r["url"], r["headRefName"])), None)
    if args.action == "create":
        if found and found["state"] == "OPEN":
            raise CockpitError(f"a pull request for {wanted} already exists: {found['url']}")
        number = len(requests) + 1
        url = f"https://example.com/{origin.stem}/pull/{number}"
        fields = {"title": args.title, "headRefName": wanted, "state": "OPEN", "mergeCommit": None}
        base = args.base or inspect_git(origin, "symbolic-ref", "--short", "HEAD").strip()
        requests.append({"number": number, "url": url, "baseRefName": base, **fields})
        return url
    if found is None:
        raise CockpitError(f"no pull requests found for branch {wanted}")
    if args.action == "view":
        return json.dumps(found)
    if found["state"] != "OPEN" or args.match_head_commit not in ("", found["headRefOid"]):
        raise CockpitError(f"{found['url']} is not open at that commit")
    found |= {"mergeCommit": {"oid": _squash(origin, found)}, "state": "MERGED"}
    return f"merged {found['url']}"


def _squash(origin: Path, request: dict[str, Any]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        run_git(folder, "clone", "--quiet", "--", str(origin), ".")
        try:
            run_git(folder, *_MERGER, "merge", "--squash", request["headRefOid"])
        except GitError:
            raise CockpitError(f"{request['url']} is not mergeable: it has conflicts") from None
        subject = f"{request['title']} (#{request['number']})"
        run_git(folder, *_MERGER, "commit", "--no-gpg-sign", "-m", subject)
        run_git(folder, "push", "--quiet", "origin", "HEAD")
        return commit_of(folder, "HEAD")


if __name__ == "__main__":
    try:
        main()
    except CockpitError as error:
        sys.exit(str(error))
