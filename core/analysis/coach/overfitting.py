"""Whether a model has learned its training rows' noise, and what would stop it."""

from dataclasses import replace
from weakref import WeakKeyDictionary

from core.engine.problem import Problem, prepare
from core.engine.run import with_test_cost
from core.engine.settings import Spec
from core.engine.step import Step

# Remedies are tried out on problems with at most this many rows × parameters, where that takes a moment.
MOST_TRIAL_CELLS = 10_000


def is_overfit(problem: Problem, step: Step) -> bool:
    terms = len(problem.recipe.terms)
    # With few terms for its rows, a gap is the luck of the split.
    if step.test_cost is None or terms < 3 or 30 * terms < len(problem.train) or len(problem.test or ()) < 3:
        return False
    margin = 0.05 * problem.factor.deviations[-1] ** 2 if problem.is_linear else 0.1
    return bool(step.test_cost >= 2 * step.cost + margin)


_remedies: WeakKeyDictionary[Problem, tuple[str, Spec]] = WeakKeyDictionary()


def remedy_for_overfitting(problem: Problem) -> tuple[str, Spec]:
    if problem not in _remedies:
        candidates = _candidates(problem)
        can_try = problem.table.rows * problem.objective.size <= MOST_TRIAL_CELLS
        cures = (candidate for candidate in candidates if can_try and _cures(problem, candidate[1]))
        _remedies[problem] = next(cures, candidates[0])
    return _remedies[problem]


def _candidates(problem: Problem) -> list[tuple[str, Spec]]:
    """The mildest first."""
    spec = problem.spec
    lower = [("Lower the degree to 2", replace(spec, degree=2))] if spec.degree > 2 else []
    # A penalty treats the features alike only once they are scaled.
    label = "Add a penalty" if spec.scaling == "standard" else "Scale the features and add a penalty"
    least = max(10 * spec.l2, float(len(problem.recipe.terms)))
    penalties = (min(least * times, 1e30) for times in (1, 3, 10))
    return lower + [(label, replace(spec, l2=l2, scaling="standard")) for l2 in penalties]


def _cures(problem: Problem, spec: Spec) -> bool:
    tried = prepare(problem.table, spec)
    return not is_overfit(tried, with_test_cost(tried, tried.optimum.path[-1]))
