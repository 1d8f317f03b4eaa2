"""The command line. It loads Textual only to open the app."""
