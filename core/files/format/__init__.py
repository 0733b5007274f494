"""The project file: a zip of versioned JSON and plain arrays."""
