"""These are the small parts that several panels share."""

from gui.overrides import guard_overrides

guard_overrides()
