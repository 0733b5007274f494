"""The plots draw charts, and never see a workspace."""
