"""Lessons and help, beside the live window."""
