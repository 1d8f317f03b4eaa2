"""Lines of styled text, and the widget that puts them on screen. No text is ever markup."""
