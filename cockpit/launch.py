"""Opening the app. Everything that can be wrong is checked before the screen is taken over."""

import gc
import os
import sys

from backend.core.errors import CockpitError, NoHome
from backend.core.harnesses import harness_table
from backend.core.settings import config_path, load_settings, typed_table
from backend.home.meta import task_ids
from backend.home.paths import Home, find_home, remember_home
from backend.tmux.runner import default_tmux
from cockpit.cli.arguments import task_named
from cockpit.keymap import Keymap
from cockpit.options import Notify, Options, Voyage
from cockpit.source import FleetSource
from themes import load_theme


def load_options(*, read_only: bool = False) -> Options:
    settings = load_settings()
    harness_table()
    keymap, theme = Keymap(settings.keys), load_theme(settings.theme)
    notify = typed_table(Notify(), settings.notify, config_path(), "notify")
    return Options(default_tmux(), settings, keymap, theme, read_only, notify=notify)


def open_app(
    home: str | None,
    *,
    task: str | None = None,
    read_only: bool = False,
    voyage: Voyage | None = None,
) -> int:
    gc.disable()  # The app turns it on after its first frame.
    options, found = load_options(read_only=read_only)._replace(voyage=voyage), _home(home)
    if found and task:
        task = task_named(task, task_ids(found))
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise CockpitError("the app needs a terminal; in a script, use cockpit status --json")
    source = found and FleetSource(found, options.tmux)
    if found and not read_only:
        remember_home(found)

    # Read when Textual is imported. At its default of 60, each echo would wait for a frame.
    os.environ["TEXTUAL_FPS"] = "1000"
    from cockpit.app import CockpitApp

    del os.environ["TEXTUAL_FPS"]
    sys.setswitchinterval(0.001)  # A thread that reads a big home must not delay a key.
    app = CockpitApp(options, source, task)
    try:
        app.run()
    finally:
        gc.enable()
        if source:
            source.follower.stop()
    if app.crash:
        raise app.crash
    return app.return_code or 0


def _home(named: str | None) -> Home | None:
    try:
        return find_home(named)
    except NoHome:
        if named or os.environ.get("FM_HOME"):
            raise
        return None
