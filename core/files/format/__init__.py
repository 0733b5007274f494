"""A project file is a zip of versioned JSON and plain arrays."""
