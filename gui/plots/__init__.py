"""Plots. They take arrays and never see a workspace."""
