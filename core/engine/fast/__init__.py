"""The textbook cost, worked out quickly for many rows."""
