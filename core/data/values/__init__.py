"""Reads a cell's text as a number, a time, a date or a label."""
