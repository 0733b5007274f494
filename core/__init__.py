"""Descent Lab without its window: reading tables, fitting models and writing results."""

__version__ = "2.0.0"
