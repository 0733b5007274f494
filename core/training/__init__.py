"""Training surrounds the lecture's loop: it chooses the rate, records the steps and decides when to stop.

Read problem.py first, then run.py and descend.py. Every choice follows from the size and the curvature of the
problem, and never from a clock, so that a run can be repeated.
"""
