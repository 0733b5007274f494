"""Data, Train and Check: the cards of each, and how they are arranged."""
