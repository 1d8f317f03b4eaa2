"""The tmux runner, discovery, captures and input."""
