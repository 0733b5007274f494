"""The twins of objective.py: the same numbers, worked out quickly and with every digit for many rows."""
