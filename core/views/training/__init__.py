"""These plots show a descent: the fit, the cost and the landscape."""
