"""A race shows several runs side by side. This chooses what to race, and what to call each run."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Literal

from core.analysis.rate_guide import rate_guide
from core.formatting import number
from core.model.settings import (
    MODEL_SETTINGS,
    OPTIMIZER_LABELS,
    SETTINGS,
    Method,
    Spec,
    differing,
    spec_for,
)
from core.table import Floats
from core.training.descend import descend
from core.training.planning import can_fit
from core.training.problem import Problem, prepare
from core.training.run import Run, start_run
from core.words import later, tr, trn

RACING_METHODS = tuple(name for name in OPTIMIZER_LABELS if name not in ("auto", "exact"))
MAX_KEPT = len(RACING_METHODS)
# A race is about how runs set off, so none goes on for longer than this.
RACE_STEPS = 5_000
RACE_WORK = 500_000_000

# These are the raced learning rates, as shares of the largest that is stable.
RACED_RATES = (0.005, 0.05, 0.3, 0.9, 1.08)
Race = Literal["rates", "methods", "scaling"]
RACES: dict[Race, str] = {
    "rates": later("Race five rates"),
    "methods": later("Race all the methods"),
    "scaling": later("Race with and without scaling"),
}


def comparable(one: Spec, other: Spec) -> bool:
    """Says whether two models answer the same question from the same rows."""
    return all(setting.keeps_question for setting in differing(one, other))


def _route_traits(run: Run) -> list[str]:
    first, rates = run.plans[0], " → ".join(number(plan.rate) for plan in run.plans)
    return [
        " → ".join(dict.fromkeys(tr(OPTIMIZER_LABELS[plan.optimizer]) for plan in run.plans)),
        tr("falling rate {rate}", rate=rates) if first.halves_after else tr("rate {rate}", rate=rates),
        tr("batches of {size}", size=first.batch_size) if first.optimizer == "minibatch" else "",
        tr("your starting values") if first.method.start else SETTINGS["init"].phrase(first.method.init),
    ]


def _model_traits(problem: Problem) -> list[str]:
    spec = replace(problem.spec, huber_delta=problem.huber_delta)
    features = spec.features or ()
    counted = trn("{count} feature", "{count} features", len(features))
    return [
        problem.target.label,
        ", ".join(features) if len(features) <= 2 else counted,
        *(setting.phrase(getattr(spec, setting.id)) for setting in MODEL_SETTINGS),
        trn("{count} row", "{count} rows", len(problem.train)),
    ]


def labels(runs: Sequence[Run]) -> list[str]:
    """Names each run by what sets it apart from the others, which is its model or else its method."""
    routes, models = [_route_traits(run) for run in runs], [_model_traits(run.problem) for run in runs]
    by_route, by_model = _distinct_columns(routes), _distinct_columns(models)
    usual = [[route[0] for route in routes], [route[1] for route in routes]]
    for columns in (by_model, by_route[:1], by_route + by_model or usual):
        names = [", ".join(filter(None, traits)) for traits in zip(*columns, strict=True)]
        if columns and all(names) and len(set(names)) == len(names):
            break
    return [
        name
        if name and names.count(name) == 1
        else tr("{label} (run {number})", label=name, number=i).strip()
        for i, name in enumerate(names, 1)
    ]


def _distinct_columns(traits: list[list[str]]) -> list[list[str]]:
    return [list(column) for column in zip(*traits, strict=True) if len(set(column) - {""}) > 1]


def thetas_in(problem: Problem, other: Problem, thetas: Floats) -> Floats | None:
    """Returns rows of another problem's parameters in this one's scaling, or None if its terms differ."""
    if (other.recipe.terms, other.target) != (problem.recipe.terms, problem.target):
        return None
    if other.scaler is problem.scaler:
        return thetas
    coefficients = other.scaler.unscale(thetas.reshape(len(thetas), *problem.twin.shape))
    return problem.scaler.rescale(coefficients).reshape(len(thetas), -1)


def race(kind: Race, run: Run) -> list[Run]:
    """Returns finished runs that differ in one thing and all set off from this run's start."""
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
        most = RACE_STEPS if entrant.plan.batch_size else max(50, min(RACE_STEPS, RACE_WORK // own.twin.work))
        entrant.plans = (replace(entrant.plan, limit=min(entrant.plan.limit, most)),)
        descend(entrant)
    return runs


def _entries(kind: Race, run: Run) -> Iterator[tuple[Spec, Method]]:
    problem, spec, first = run.problem, run.problem.spec, run.plans[0].method
    base = replace(
        run.plan.method, optimizer="batch", rate=None, falling_rate=False, init=first.init, start=first.start
    )
    if kind == "methods":
        able = (name for name in RACING_METHODS if can_fit(problem, name))
        yield from ((spec, replace(base, optimizer=name)) for name in able)
    elif kind == "rates":
        limit = rate_guide(problem, replace(run.plan, method=base), run.steps[0].theta).limit
        yield from ((spec, replace(base, rate=float(f"{limit * share:.2g}"))) for share in RACED_RATES)
    else:
        yield from ((replace(spec, scaling=scaling), base) for scaling in ("standard", "none"))
