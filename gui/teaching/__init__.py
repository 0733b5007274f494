"""This package shows lessons, their editor, the marking and the help beside the main window."""
