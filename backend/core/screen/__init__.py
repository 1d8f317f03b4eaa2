"""Pure readers of a captured pane."""
