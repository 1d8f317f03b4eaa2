"""Everything but the screen: records, tmux, the fleet snapshot and the send pipeline."""
