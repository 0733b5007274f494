"""Lessons as data: reading, writing, playing and marking them."""
