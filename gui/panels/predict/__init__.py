"""Type a size, get a price, and see why."""
