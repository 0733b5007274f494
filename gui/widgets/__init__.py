"""These are the small parts that several panels share."""
