"""Errors, settings, the harness table and pure readers. Imports nothing else of ours."""
