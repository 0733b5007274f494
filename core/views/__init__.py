"""What both the window and the report show: plots, ticks and tables."""
