"""How sure the fit is, seen by fitting again to rows drawn at random from the training rows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from core.analysis.checks.refit import Penalty, refit
from core.engine.model import Model
from core.engine.problem import Problem
from core.errors import UserError
from core.table import Floats
from core.words import tr

# Of the draws, at least one in so many must have a best fit.
DRAWS_FOR_EACH_REFIT = 5


@dataclass(frozen=True, eq=False)
class Bootstrap:
    models: tuple[Model, ...]
    # The spread of each coefficient over those models, laid out as the problem's own. NaN if too few have it.
    std_errors: Floats | None


def bootstrap(problem: Problem, refits: int = 200) -> Iterator[Bootstrap]:
    """Each has one more model than the last. A draw that has no best fit is passed over."""
    train, spec = problem.train, problem.spec
    random, models, coefficients = np.random.default_rng(spec.seed), list[Model](), list[Floats]()
    place = {term: j for j, term in enumerate(problem.recipe.terms, 1)}
    for _ in range(DRAWS_FOR_EACH_REFIT * refits):
        drawn = train.subset(np.sort(random.integers(len(train), size=len(train))))
        if len(problem.target.classes) > len(np.unique(drawn.y()) if problem.target.classes else ()):
            continue
        fits = refit(problem, drawn, [Penalty(spec.l2, spec.l1)])
        can_separate = not (problem.is_linear or spec.is_penalised)
        if not fits.recipe.terms or (can_separate and fits.training[0] * len(drawn) < math.log(2)):
            continue
        models.append(fits.model(0))
        coefficients.append(np.full(problem.objective.shape, np.nan))
        coefficients[-1][:, [0, *(place[term] for term in fits.recipe.terms)]] = models[-1].coefficients
        yield Bootstrap(tuple(models), _spread(np.array(coefficients)) if len(models) > 1 else None)
        if len(models) == refits:
            return
    if not models:
        raise UserError(
            tr("No random draw of the rows has a best fit."), tr("Add more rows, or add a penalty.")
        )


def _spread(coefficients: Floats) -> Floats:
    return np.ma.masked_invalid(coefficients).std(axis=0, ddof=1).filled(np.nan)
