"""The immutable snapshot of a fleet, and its incremental refresh."""
