"""The plots that explore a table before any model is fitted to it."""
