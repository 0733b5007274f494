"""Runs side by side: what to race, and what to call each."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Literal

from core.analysis.rate_guide import rate_guide
from core.engine.descent import descend
from core.engine.optimizers import optimizer
from core.engine.problem import Problem, prepare
from core.engine.run import Run, start_run
from core.engine.settings import LOSS_LABELS, OPTIMIZER_LABELS, Method, Spec, spec_for
from core.formatting import number
from core.table import Floats
from core.words import later, tr, trn

RACING_METHODS = tuple(name for name in OPTIMIZER_LABELS if name not in ("auto", "exact"))
MOST_KEPT = len(RACING_METHODS)
# A race is about how runs set off, so none goes on for longer than this.
RACE_STEPS = 5_000
RACE_WORK = 500_000_000

Race = Literal["rates", "methods", "scaling"]
RACES: dict[Race, str] = {
    "rates": later("Race five rates"),
    "methods": later("Race all the methods"),
    "scaling": later("Race scaled against raw features"),
}
_SCALING_LABELS = {
    "standard": later("scaled"),
    "minmax": later("min-max scaled"),
    "none": later("raw features"),
}


def comparable(one: Spec, other: Spec) -> bool:
    """Whether two models answer the same question from the same rows."""
    free = ("degree", "l2", "l1", "scaling", "loss", "huber_delta", "folds", "keep_redundant")
    return one == replace(other, **{name: getattr(one, name) for name in free})


def _traits(run: Run) -> tuple[str, ...]:
    problem, spec, first = run.problem, run.problem.spec, run.plans[0]
    start = tr("random start") if first.method.init == "random" else tr("zero start")
    rates = " → ".join(number(plan.rate) for plan in run.plans)
    size, features = first.batch_size, spec.features or ()
    return (
        " → ".join(dict.fromkeys(tr(OPTIMIZER_LABELS[plan.optimizer]) for plan in run.plans)),
        tr("falling rate {rate}", rate=rates) if first.halves_after else tr("rate {rate}", rate=rates),
        tr("batches of {size}", size=size) if first.optimizer == "minibatch" else "",
        tr("a chosen start") if first.method.start else start,
        problem.target.label,
        ", ".join(features)
        if len(features) <= 2
        else trn("{count} feature", "{count} features", len(features)),
        tr("with {terms}", terms=spec.terms) if spec.terms else tr("no added terms"),
        tr("log of {columns}", columns=spec.log_features) if spec.log_features else tr("no logs"),
        tr(LOSS_LABELS[spec.loss]),
        f"δ = {number(problem.huber_delta)}" if problem.huber_delta else "",
        tr(_SCALING_LABELS[spec.scaling]),
        tr("degree {degree}", degree=spec.degree),
        tr("L2 penalty {penalty}", penalty=spec.l2),
        tr("L1 penalty {penalty}", penalty=spec.l1),
        trn("{count} row", "{count} rows", len(problem.train)),
    )


def labels(runs: Sequence[Run]) -> list[str]:
    """Each run by what sets it apart from the others: its model if that does, else its method."""
    traits = [_traits(run) for run in runs]
    differing = [i for i, values in enumerate(zip(*traits, strict=True)) if len(set(values) - {""}) > 1]
    for chosen in ([i for i in differing if i > 3], differing[:1], differing or [0, 1]):
        names = [", ".join(filter(None, (own[i] for i in chosen))) for own in traits]
        if chosen and len(set(names)) == len(names):
            break
    return [
        name if names.count(name) == 1 else tr("{label} (run {number})", label=name, number=i)
        for i, name in enumerate(names, 1)
    ]


def thetas_in(problem: Problem, other: Problem, thetas: Floats) -> Floats | None:
    """Another problem's parameters (one set in each row) in this one's scaling; None if its terms differ."""
    if (other.recipe.terms, other.target) != (problem.recipe.terms, problem.target):
        return None
    if other.scaler is problem.scaler:
        return thetas
    coefficients = other.scaler.unscale(thetas.reshape(len(thetas), *problem.objective.shape))
    return problem.scaler.rescale(coefficients).reshape(len(thetas), -1)


def race(kind: Race, run: Run) -> list[Run]:
    """Finished runs that differ in one thing and all set off from this run's start."""
    problem, theta = run.problem, run.steps[0].theta
    prepared = cache(lambda spec: prepare(problem.table, spec))
    runs = []
    for spec, method in _entries(kind, run):
        is_same = spec == problem.spec and problem.suits(method)
        own = problem if is_same else prepared(spec_for(spec, method))
        if own.recipe.terms != problem.recipe.terms:
            method = replace(method, start=None)
        elif own is not problem and theta.any():
            method = replace(method, start=problem.start_at(theta))
        runs.append(entrant := start_run(own, method))
        # On a big logistic table every step reads every row, so the race is shorter.
        most = (
            RACE_STEPS
            if entrant.plan.batch_size
            else max(50, min(RACE_STEPS, RACE_WORK // own.objective.work))
        )
        entrant.plans = (replace(entrant.plan, limit=min(entrant.plan.limit, most)),)
        descend(entrant)
    return runs


def _entries(kind: Race, run: Run) -> Iterator[tuple[Spec, Method]]:
    problem, spec, first = run.problem, run.problem.spec, run.plans[0].method
    base = replace(
        run.plan.method, optimizer="batch", rate=None, falling_rate=False, init=first.init, start=first.start
    )
    if kind == "methods":
        able = (name for name in RACING_METHODS if optimizer(name).can_fit(problem))
        yield from ((spec, replace(base, optimizer=name)) for name in able)
    elif kind == "rates":
        limit = rate_guide(problem, replace(run.plan, method=base), run.steps[0].theta).limit
        yield from (
            (spec, replace(base, rate=float(f"{limit * share:.2g}")))
            for share in (0.005, 0.05, 0.3, 0.9, 1.08)
        )
    else:
        yield from ((replace(spec, scaling=scaling), base) for scaling in ("standard", "none"))
