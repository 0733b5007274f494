"""This is Descent Lab without its window. It reads tables, fits models and writes results."""

__version__ = "3.0.0"
