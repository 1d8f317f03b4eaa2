"""Register a project in an own home, or list them."""

import argparse

from backend.core.text import one_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    add = actions.add_parser("add", help="clone a repository and register it")
    add.add_argument("name", metavar="NAME")
    add.add_argument("source", metavar="SOURCE", help="a path or a git URL")
    add.add_argument(
        "--mode",
        type=lambda mode: mode.lower().replace("-pr", "-PR"),
        choices=("local-only", "direct-PR"),
        default="local-only",
        help="land by a local merge (the default), or by a pull request",
    )
    actions.add_parser("list", help="list the projects")


def run(args: argparse.Namespace) -> int:
    from backend.crew.own import own_home, refuse_workers
    from backend.crew.projects import add_project, base_branch, registered
    from backend.watch.queue import told

    home = own_home(args.home, "ask the first mate to add the project")
    if args.action == "list":
        for project in registered(home).values():
            print(one_line(f"{project.name} [{project.mode}] {project.about}"))
        return 0
    refuse_workers(home, "add a project")
    project = add_project(home, args.name, args.source, args.mode)
    base = base_branch(home.projects / project.name)
    print(
        one_line(told(home, f"registered {project.name} as {project.mode}; work lands on {base}"))
    )
    return 0
