"""The entry point: finds the command, runs it, and turns errors into a line and an exit code."""

import argparse
import atexit
import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import Any

from backend.core.errors import CockpitError, UsageError
from backend.core.files import explained
from backend.core.text import plain

_CRASHED = 70
"""Not 1, which from ``send`` would promise that nothing was typed."""
_COMMANDS = os.path.join(os.path.dirname(__file__), "commands")


class Parser(argparse.ArgumentParser):
    """Takes ``--home`` at every level, so that it may stand anywhere on the line."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**{"allow_abbrev": False, **options})
        self.add_argument(
            "--home", metavar="DIR", default=argparse.SUPPRESS, help="the fleet's home folder"
        )


def command_names() -> list[str]:
    files = os.listdir(_COMMANDS)
    return sorted(name[:-3] for name in files if name.endswith(".py") and name[0] != "_")


def command(name: str) -> ModuleType:
    return importlib.import_module(f"cockpit.cli.commands.{name}")


def build_parser(names: Sequence[str]) -> Parser:
    """Return the parser with only these commands loaded."""
    parser = Parser(prog="cockpit", description="The captain's screen for a firstmate fleet.")
    parser.add_argument("--task", metavar="ID", help="open with this task selected")
    parser.add_argument("--read-only", action="store_true", help="turn off every write")
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name in names:
        about = command(name).__doc__ or ""
        summary = about.partition("\n")[0]
        command(name).add_arguments(commands.add_parser(name, help=summary, description=about))
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if "_ARGCOMPLETE" in os.environ:
        from cockpit.cli.completing import complete

        complete(build_parser(command_names()))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A locale may lack an agent's characters.
    words = list(sys.argv[1:] if argv is None else argv)
    wanted = _commands_wanted(words)
    if argv is None and wanted in (["status"], ["send"]):
        # They are over in hundredths of a second, a tenth of which would go on collecting nothing.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
    # Set here and not as a default, which a subcommand's parser would write over.
    args = build_parser(wanted).parse_args(words, argparse.Namespace(home=None))
    try:
        code = _run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (CockpitError, OSError) as error:
        print(f"cockpit: {plain(explained(error))}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        from backend.core.crash import report_crash

        print(f"cockpit: {report_crash(error)}", file=sys.stderr)
        return _CRASHED
    return code


def _run(args: argparse.Namespace) -> int:
    if args.version:
        from importlib.metadata import version

        print(f"cockpit {version('firstmate-cockpit')}")
        return 0
    if args.command is None:
        from cockpit.launch import open_app

        return open_app(args.home, task=args.task, read_only=args.read_only)
    module = command(args.command)
    if args.read_only and not getattr(module, "READS_ONLY", False):
        raise UsageError(f"--read-only turns off every write, and {args.command} can write")
    return int(module.run(args))


def _commands_wanted(words: Sequence[str]) -> list[str]:
    """Return the command that the line names; all of them for help or for a mistake."""
    rest = iter(words)
    for word in rest:
        if word in ("--home", "--task"):
            next(rest, None)
        elif word in ("-h", "--help") or not word.startswith("-"):
            names = command_names()
            return [word] if word in names else names
    return []
