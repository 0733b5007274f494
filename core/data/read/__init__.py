"""Finds the rows and columns in a file. Start at `reader.py`."""
