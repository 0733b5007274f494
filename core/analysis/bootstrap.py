"""The bootstrap measures a fit's uncertainty by fitting again to rows drawn with replacement."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from core.analysis.coefficients import INTERCEPT, class_of_each_output
from core.analysis.held_out import Tally
from core.analysis.refit import refit
from core.errors import UserError
from core.lecture.losses import NumberLoss
from core.model.model import Model
from core.progress import checkpoint
from core.table import Floats
from core.training.problem import Problem
from core.words import tr

REFITS = 200
# Of the draws, at least one in so many must have a best fit.
DRAWS_FOR_EACH_REFIT = 5


@dataclass(frozen=True, eq=False)
class Bootstrap:
    models: tuple[Model, ...]
    # This is each coefficient's spread over those models. It is NaN for one that too few of them have.
    std_errors: Floats | None


def bootstrap(problem: Problem, refits: int = REFITS) -> Iterator[Bootstrap]:
    """Yields the bootstrap as it grows, one model at a time. A draw with no best fit is passed over."""
    train, spec, classes = problem.train, problem.spec, len(problem.target.classes)
    random, models, coefficients = np.random.default_rng(spec.seed), list[Model](), list[Floats]()
    place = {term: j for j, term in enumerate(problem.recipe.terms, 1)}
    for _ in range(DRAWS_FOR_EACH_REFIT * refits):
        drawn = train.subset(np.sort(random.integers(len(train), size=len(train))))
        if classes and len(np.unique(drawn.y())) < classes:
            continue
        if isinstance(problem.loss, NumberLoss) and not problem.loss.accepts(drawn.y()):
            continue
        fits = refit(problem, drawn, [spec.lambdas])
        if not fits.recipe.terms:
            continue
        # A row that is put in the wrong class adds at least log 2 to the total loss.
        can_separate = classes and not spec.is_penalised
        if can_separate and Tally(problem).add_rows(fits, drawn).error[0] * len(drawn) < math.log(2):
            continue
        models.append(fits.model(0))
        coefficients.append(np.full(problem.twin.shape, np.nan))
        coefficients[-1][:, [0, *(place[term] for term in fits.recipe.terms)]] = models[-1].coefficients
        yield Bootstrap(tuple(models), _spread(np.array(coefficients)) if len(models) > 1 else None)
        if len(models) == refits:
            return
    if not models:
        raise UserError(
            tr("None of the bootstrap samples has a best fit."), tr("Add more rows, or add a penalty.")
        )


def bootstrap_errors(problem: Problem) -> dict[tuple[str | None, str], float]:
    """Returns the bootstrap's standard error of every coefficient, by its class and its term's name."""
    found = None
    for found in bootstrap(problem):
        checkpoint(len(found.models) / REFITS)
    if found is None or found.std_errors is None:
        return {}
    names = [INTERCEPT, *(term.name for term in problem.recipe.terms)]
    keys = product(class_of_each_output(problem.best_model), names)
    return dict(zip(keys, found.std_errors.ravel().tolist(), strict=True))


def _spread(coefficients: Floats) -> Floats:
    return np.ma.masked_invalid(coefficients).std(axis=0, ddof=1).filled(np.nan)
