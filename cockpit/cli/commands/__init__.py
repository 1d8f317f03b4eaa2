"""One module per command, loaded only when that command runs.

Each has a docstring whose first line is its help, ``add_arguments(parser)``, and
``run(args)``, which returns the exit code or raises ``CockpitError``.
"""
