"""The child that the app runs to discard work, once the captain has confirmed what is lost."""

import json
import sys

from backend.core.errors import CockpitError
from backend.crew.own import own_home
from cockpit.cli.commands.task import INSTEAD, clean_up

if __name__ == "__main__":
    request = json.load(sys.stdin)
    try:
        print(clean_up(own_home(None, INSTEAD), request["task"], request["confirmed"]))
    except (CockpitError, OSError) as error:
        sys.exit(str(error))
