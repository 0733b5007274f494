"""Lessons, their editor, marking and help, beside the live window."""
