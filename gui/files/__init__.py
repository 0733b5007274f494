"""These modules open, save and export files for the window."""
