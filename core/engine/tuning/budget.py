"""How many steps a run may take. Work is in the units of `FastObjective.work`."""

from dataclasses import replace

from core.engine.plan import Plan
from core.engine.problem import Problem

# The distance to the optimum has to shrink by about e^20.
E_FOLDS = 20
PATIENT_WORK, PATIENT_STEPS = 20_000_000_000, 200_000
# What is spent on a run that may never converge.
UNSURE_WORK = 2_000_000_000
# A run that has no end in sight goes on for only this share of that: enough to show why.
GLIMPSE = 0.05
# How far above the optimum's cost, as a share of it, a run that cannot settle is set to hover.
HOVER = 0.001


def most_steps(problem: Problem) -> int:
    return min(PATIENT_STEPS, max(1_000, PATIENT_WORK // problem.objective.work))


def most_unsure_steps(problem: Problem) -> int:
    return min(50_000, max(1_000, UNSURE_WORK // problem.objective.work))


def glimpse(problem: Problem) -> int:
    return max(200, int(GLIMPSE * most_steps(problem)))


def within_reach(problem: Problem, plan: Plan, pace: float) -> Plan:
    """`pace` is the share of the way along the flattest direction that one update covers."""
    if problem.optimum.separated or pace * plan.limit > E_FOLDS / 2:
        return plan
    return replace(plan, limit=min(plan.limit, glimpse(problem)), out_of_reach=True)
