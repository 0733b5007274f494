"""The window and its menus."""
