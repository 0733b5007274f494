"""Models, costs and gradient descent, in NumPy alone. Start reading at objective.py."""
