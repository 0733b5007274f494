"""A file, a sample or pasted cells into a Table."""
