"""The coach says what a run is doing, whether its model can be trusted, and what would help."""
