"""Making a lesson from what the window shows, and saving it as a file."""
