"""Runs side by side: what to race, and what to call each."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from core.analysis.rate_guide import rate_guide
from core.engine.descent import descend
from core.engine.problem import Problem, prepare
from core.engine.run import Run, start_run
from core.engine.settings import OPTIMIZER_LABELS, Method, OptimizerName, Spec
from core.formatting import number
from core.table import Floats

MOST_KEPT = 6
# A race is about how runs set off, so none goes on for longer than this.
RACE_STEPS = 5_000
RACE_WORK = 500_000_000

Race = Literal["rates", "methods", "scaling"]
RACES: dict[Race, str] = {
    "rates": "Race five rates",
    "methods": "Race all the methods",
    "scaling": "Race scaled against raw features",
}
_RACING_METHODS: tuple[OptimizerName, ...] = ("batch", "sgd", "minibatch", "momentum", "adam", "newton")
_SCALING_LABELS = {"standard": "scaled", "minmax": "min-max scaled", "none": "raw features"}


def comparable(one: Spec, other: Spec) -> bool:
    """Whether two models answer the same question from the same rows."""
    return one == replace(other, degree=one.degree, l2=one.l2, scaling=one.scaling)


def _traits(run: Run) -> tuple[str, ...]:
    spec, plans = run.problem.spec, run.plans
    first = plans[0]
    start = "a chosen start" if first.method.start else f"{first.method.init.removesuffix('s')} start"
    rates = " then ".join(number(plan.rate) for plan in plans)
    return (
        " then ".join(dict.fromkeys(OPTIMIZER_LABELS[plan.optimizer] for plan in plans)),
        _SCALING_LABELS[spec.scaling],
        f"degree {spec.degree}",
        f"penalty {number(spec.l2)}",
        f"rate {rates}" + (", falling" if first.halves_after else ""),
        f"batches of {first.batch_size}" if first.optimizer == "minibatch" else "",
        start,
    )


def labels(runs: Sequence[Run]) -> list[str]:
    """Each run by what sets it apart from the others."""
    traits = [_traits(run) for run in runs]
    differing = [i for i, values in enumerate(zip(*traits, strict=True)) if len(set(values) - {""}) > 1]
    names = [", ".join(filter(None, (own[i] for i in differing or (0, 4)))) for own in traits]
    return [name if names.count(name) == 1 else f"{name} (run {i})" for i, name in enumerate(names, 1)]


def thetas_in(problem: Problem, other: Problem, thetas: Floats) -> Floats | None:
    """Another problem's parameters (one set in each row) in this one's scaling; None if its terms differ."""
    if other.recipe.terms != problem.recipe.terms:
        return None
    if other.scaler is problem.scaler:
        return thetas
    coefficients = other.scaler.unscale(thetas.reshape(len(thetas), *problem.objective.shape))
    return problem.scaler.rescale(coefficients).reshape(len(thetas), -1)


def race(kind: Race, run: Run) -> list[Run]:
    """Finished runs that differ in one thing and all set off from this run's start."""
    problem, start = run.problem, run.steps[0].theta
    base = replace(run.plan.method, optimizer="batch", rate=None, falling_rate=False)
    entries: list[tuple[Problem, Method]]
    if kind == "methods":
        entries = [(problem, replace(base, optimizer=name)) for name in _RACING_METHODS]
    elif kind == "rates":
        limit = rate_guide(problem, start_run(problem, base).plan, start).limit
        entries = [
            (problem, replace(base, rate=float(f"{limit * share:.2g}")))
            for share in (0.005, 0.05, 0.3, 0.9, 1.08)
        ]
    else:
        entries = []
        for scaling in ("standard", "none"):
            other = prepare(problem.table, replace(problem.spec, scaling=scaling))
            entries.append((other, replace(base, start=problem.start_at(start) if np.any(start) else None)))
    runs = [start_run(*entry) for entry in entries]
    for entrant in runs:
        # On a big logistic table every step reads every row, so the race is shorter.
        most = max(50, min(RACE_STEPS, RACE_WORK // entrant.problem.objective.work))
        most = RACE_STEPS if entrant.plan.batch_size else most
        entrant.plans = (replace(entrant.plan, limit=min(entrant.plan.limit, most)),)
        descend(entrant)
    return runs
