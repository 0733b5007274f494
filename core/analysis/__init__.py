"""These modules say what a fit means: its scores, inference, landscape, worked step and verdict."""
