"""The editor in which a teacher writes a lesson."""
