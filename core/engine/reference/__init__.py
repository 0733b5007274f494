"""The exact optimum that every run is compared with."""
