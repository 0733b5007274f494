"""How the weights shrink as a penalty grows."""

from dataclasses import dataclass

from core.analysis.checks.refit import Penalty, refit
from core.analysis.validation.grids import PenaltyAxis, penalties, spec_at
from core.engine.design.encoding import encode_rows
from core.engine.design.split import Split
from core.engine.problem import Problem
from core.table import Floats
from core.words import tr


@dataclass(frozen=True, eq=False)
class CoefficientPath:
    values: Floats  # of the penalty, as on its error curve
    terms: tuple[str, ...]  # as they are shown
    weights: Floats  # values × terms, on the scaled terms


def coefficient_path(problem: Problem, axis: PenaltyAxis) -> CoefficientPath:
    """On all the training rows."""
    values = penalties(problem, axis)
    specs = [spec_at(problem.spec, axis, value) for value in values[::-1]]
    train, _ = encode_rows(problem.table, specs[0], problem.target, Split(problem.train.index))
    fits = refit(problem, train, [Penalty(spec.l2, spec.l1) for spec in specs])
    names, weights = [fits.recipe.shown(term) for term in fits.recipe.terms], fits.weights[::-1, :, 1:]
    if problem.target.outputs > 1:
        classes = problem.target.shown_classes
        names = [tr("{term} (for {label})", term=name, label=label) for label in classes for name in names]
    return CoefficientPath(values, tuple(names), weights.reshape(len(values), -1))
