"""Diagnostics and tests of a fitted model, on the rows that trained it."""
