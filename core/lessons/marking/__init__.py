"""Shows a folder of hand-ins as one table, and question by question."""
