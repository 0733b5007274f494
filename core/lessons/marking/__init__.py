"""Marks a class's hand-ins, and gives the marks back."""
