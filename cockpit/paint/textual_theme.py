"""Our theme in Textual's terms, for its one stock widget: the composer's text box."""

from textual.theme import BUILTIN_THEMES
from textual.theme import Theme as TextualTheme

from themes import ANSI_NAMES, Theme


def textual_theme(theme: Theme) -> TextualTheme:
    def css(role: str) -> str:
        colour = theme.colours[role]
        if isinstance(colour, tuple):
            return f"#{bytes(colour).hex()}"
        return "ansi_default" if colour is None else f"ansi_{ANSI_NAMES[colour]}"

    own_palette = not all(isinstance(colour, tuple) for colour in theme.colours.values())
    return TextualTheme(
        name=f"cockpit-{theme.name}",
        primary=css("accent"),
        secondary=css("marked"),
        accent=css("accent"),
        warning=css("attention"),
        error=css("danger"),
        success=css("success"),
        foreground=css("text"),
        background=css("background"),
        surface=css("background"),
        panel=css("surface"),
        dark=theme.dark,
        ansi=own_palette,
        variables=BUILTIN_THEMES["ansi-dark"].variables if own_palette else {},
    )
