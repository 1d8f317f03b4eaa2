"""The live pane."""
