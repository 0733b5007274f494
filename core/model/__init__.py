"""A table and its settings become a design matrix here, and a set of parameters becomes a model."""
