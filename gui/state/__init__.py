"""These modules hold the work on show, and run the jobs that bring it up to date."""
