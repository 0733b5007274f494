"""Turns a file, a sample or pasted cells into a Table, and edits it."""
