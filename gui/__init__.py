"""This package is the window. It shows what core works out."""
