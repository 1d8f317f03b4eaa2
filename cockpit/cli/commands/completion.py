"""Print the shell code that completes commands, options and task ids.

In ~/.bashrc or ~/.zshrc: eval "$(cockpit completion bash)", or zsh.
In config.fish: cockpit completion fish | source
"""

import argparse

READS_ONLY = True


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish"))


def run(args: argparse.Namespace) -> int:
    from argcomplete.shell_integration import shellcode

    print(shellcode(["cockpit"], use_defaults=False, shell=args.shell))
    return 0
