"""The solvers find the exact optimum that every run is compared with, and serve large tables."""
