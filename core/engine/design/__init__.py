"""From a table to the rows and terms that a model is fitted to."""
