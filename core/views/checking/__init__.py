"""These plots and tables say whether a model is any good, and which is best."""
