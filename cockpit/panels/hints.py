"""What the footer says: the keys that apply, or where typing goes."""

from backend.fleet.snapshot import FIRST_MATE
from cockpit.actions import IN_FOOTER
from cockpit.keymap import Keymap
from cockpit.paint.lines import BOLD, Line, quoted, span
from cockpit.pane.route import Route
from cockpit.panels.footer import Hint
from cockpit.situation import Situation


def hints_for(situation: Situation, keymap: Keymap) -> list[Hint]:
    usable = (a for a in IN_FOOTER if a.apt(situation) and not a.unavailable(situation))
    several = situation.addressees == situation.chosen
    labels = {"message": f"message {len(situation.chosen)} chosen"} if several else {}
    return [
        Hint(key, labels.get(a.id, a.label), a.id) for a in usable if (key := keymap.shown(a.id))
    ]


def route_bar(route: Route, situation: Situation, keymap: Keymap) -> tuple[Line, Line, str]:
    if route.mode == "lost":
        leave = (span("esc", flags=BOLD), span(" back "))
        return (
            (span(" "), quoted(f"Nothing is typed. {route.label}", flags=BOLD)),
            leave,
            route.role,
        )
    if route.recipient == FIRST_MATE:
        away = situation.snapshot and situation.snapshot.posture.mode == "away"
        words = "Typing to the first mate" + ": what you send ends away mode" * bool(away)
    else:
        words = f"NOT the first mate: typing to {route.recipient}"
    stop = (span(keymap.shown("stop_typing"), flags=BOLD), span(" stop typing "))
    return (span(" "), quoted(words, flags=BOLD)), stop, route.role
