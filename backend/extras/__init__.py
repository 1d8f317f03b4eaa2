"""Opt-in ways to reach the fleet from outside the screen. Each loads nothing while off."""
