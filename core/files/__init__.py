"""This package saves and opens projects, and writes the exports."""
