"""This package says what a plot is made of, where each part goes, and how it is written as SVG."""
