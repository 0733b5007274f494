"""From a file's bytes to rows and columns."""
