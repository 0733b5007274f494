"""Cross-validation: how a model does on rows that it has not seen, and choosing by that."""
