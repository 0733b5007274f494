"""Shows a teacher what students have handed in."""
