"""The plots that say whether a model is any good, and which is best."""
