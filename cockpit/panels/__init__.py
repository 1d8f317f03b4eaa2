"""What surrounds the pane. Pure functions turn a snapshot into lines."""
