"""This is Descent Lab without its window. It reads tables, fits models and writes results."""

__version__ = "2.0.0"
