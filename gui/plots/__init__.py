"""The plots draw charts, and never see a workspace."""

from gui.overrides import guard_overrides

guard_overrides()
