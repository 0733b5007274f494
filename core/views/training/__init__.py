"""The plots of a descent: the fit, the cost and the landscape."""
