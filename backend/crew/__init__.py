"""An own home: its first mate, projects and tasks."""
