"""This package makes the plots and tables that both the window and the report show."""
