"""The work on show, and the jobs that bring it up to date."""
