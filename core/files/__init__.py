"""Projects and exports."""
