"""These modules make the main window, its tabs and its menus."""
