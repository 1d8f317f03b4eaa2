"""The captain's terminal: exact input, paced output, the clipboard and alerts."""
