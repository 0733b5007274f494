"""From a cell's text to a number, a time, a date or a label."""
