"""Relay: the owner's mentions on X and Discord become wakes, and get public replies."""
