"""An own home's watcher, with its wakes, checks and events."""
