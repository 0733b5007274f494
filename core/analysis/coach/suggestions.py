"""Changes that would help a poor model."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from core.engine.problem import Problem, prepare
from core.engine.settings import Spec
from core.errors import UserError
from core.formatting import number
from core.table import Table

TRIAL_ROWS = 2_000


def explained_share(problem: Problem) -> float:
    """How much of the cost of always guessing the average the best fit removes: R², or McFadden's."""
    loss = problem.optimum.cost - float(problem.objective.penalty_cost(problem.optimum.theta))
    if problem.is_linear:
        guessing = problem.factor.deviations[-1] ** 2 / 2
    else:
        shares = problem.class_counts / len(problem.train)
        guessing = -shares @ np.log(shares)
    return 1.0 if problem.perfect or not guessing else float(1 - loss / guessing)


def is_poor(problem: Problem) -> bool:
    return explained_share(problem) < (0.3 if problem.is_linear else 0.05)


def narrowness_once_scaled(problem: Problem) -> float:
    """Roughly how much more the bowl would curve across than along. Scaling cannot undo correlation."""
    spreads = problem.factor.deviations[:-1] / problem.scaler.scale
    inflation = np.square(np.linalg.norm(problem.objective.inverse_root[1:], axis=1) * spreads)
    return float(max(inflation.max() * np.sqrt(len(inflation)), problem.spec.l2 / len(problem.train)))


_remedies: WeakKeyDictionary[Problem, tuple[str, Spec] | None] = WeakKeyDictionary()


def remedy_for_poor_fit(problem: Problem) -> tuple[str, Spec] | None:
    """The first change that really lifts the fit when it is tried on some of the rows, if any does."""
    if problem not in _remedies:
        _remedies[problem] = _try_remedies(problem)
    return _remedies[problem]


def _try_remedies(problem: Problem) -> tuple[str, Spec] | None:
    spec, table = problem.spec, problem.table
    everything = tuple(c.name for c in table.columns if c.name != spec.target and not c.unfit)
    candidates = []
    if spec.l2:
        candidates.append(("Remove the penalty", replace(spec, l2=0.0)))
    if len(spec.features or ()) <= 3:
        candidates += [
            (f"Try a curve of degree {number(d)}", replace(spec, degree=d)) for d in (2, 3) if d > spec.degree
        ]
    if set(everything) > set(spec.features or ()) and len(everything) <= 50:
        candidates.append(("Use all the features", replace(spec, features=everything)))
    train = problem.train.sample(TRIAL_ROWS)
    rows = train.table_rows(np.arange(len(train)))
    trial = Table(table.name, tuple(replace(c, values=c.values[rows], strays={}) for c in table.columns))
    for label, candidate in candidates:
        try:
            tried = prepare(trial, replace(candidate, test_size=0.0))
        except UserError:
            continue
        has_rows_to_spare = len(tried.train) >= 3 * tried.objective.size
        if (
            has_rows_to_spare
            and not is_poor(tried)
            and explained_share(tried) > explained_share(problem) + 0.1
        ):
            return label, candidate
    return None
