"""This package reads, writes, plays and marks lessons, without a window."""
