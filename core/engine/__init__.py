"""Models, costs and gradient descent, in NumPy alone."""
