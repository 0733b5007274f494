"""A text file as a grid of cells: its encoding, its delimiter and its lines."""
