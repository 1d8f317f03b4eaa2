"""The composer: every text that the captain writes, and what would become of it."""
