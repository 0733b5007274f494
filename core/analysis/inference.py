"""Inference gives the best fit's standard errors, confidence intervals and p-values."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.analysis import distributions
from core.analysis.dependence import dependence
from core.analysis.influence import inverse_hessian_root, residual_sd
from core.model.model import Model, row_scores
from core.model.settings import USUAL_LEVEL
from core.model.terms import Inputs
from core.table import Floats
from core.training.problem import Problem
from core.words import Message, Wording

# Up to this, standard errors are too small by under a quarter.
MAX_DISPERSION = 1.5

NO_BEST_FIT = Wording("inference.no_best_fit", "There are no standard errors, because there is no best fit.")
PENALISED = Wording(
    "inference.penalised",
    "There are no standard errors: the penalty pulls the coefficients towards 0 on purpose.",
)
OTHER_LOSS = Wording(
    "inference.other_loss", "There are no standard errors: their formula is not valid for this loss function."
)
REDUNDANT = Wording(
    "inference.redundant",
    "There are no standard errors: some terms can be calculated from others, so many models fit equally "
    "well.",
)
NO_SPARE_ROWS = Wording(
    "inference.no_spare_rows",
    "There are no standard errors: the model has as many parameters as rows, so the size of its errors "
    "cannot be estimated.",
)
TIME_SERIES = Wording(
    "inference.time_series",
    "There are no standard errors or p-values: rows that are close in time have similar errors, and the "
    "formulas need independent rows.",
)
GROUPED = Wording(
    "inference.grouped",
    "There are no standard errors or p-values: rows with the same “{name}” have similar errors, and the "
    "formulas need independent rows.",
)
NOT_THERE = Wording(
    "inference.not_there", "There are no standard errors, because training has not reached the best fit."
)


@dataclass(frozen=True, eq=False)
class Inference:
    problem: Problem
    # These are outputs × coefficients, in the file's units.
    std_errors: Floats
    # This is the residual standard error of least squares, and 1 for any other model.
    sigma: float
    # This is S, where SSᵀ is the covariance of the scaled parameters.
    covariance_root: Floats
    level: float = USUAL_LEVEL

    @property
    def df(self) -> float:
        """These are the t distribution's degrees of freedom. Infinity stands for the normal."""
        return residual_df(self.problem) if self.problem.is_least_squares else math.inf

    @property
    def critical_value(self) -> float:
        """This is how many standard errors an interval spans on each side."""
        return distributions.critical_value(1 - self.level, self.df)

    def t_values(self, coefficients: Floats) -> Floats:
        """Returns each coefficient over its standard error. Where `df` is infinite, this is called z."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return coefficients / self.std_errors

    def p_values(self, coefficients: Floats) -> Floats:
        statistics = self.t_values(coefficients)
        chances = [distributions.two_sided(t, self.df) for t in statistics.ravel().tolist()]
        return np.reshape(chances, statistics.shape)

    @property
    def has_prediction_interval(self) -> bool:
        """Only least squares has a formula for where new rows will fall."""
        return self.problem.is_least_squares

    @cached_property
    def is_overdispersed(self) -> bool:
        return overdispersion(self.problem) is not None

    def prediction_interval(self, model: Model, inputs: Inputs) -> tuple[Floats, Floats]:
        """Returns the ends between which the share `level` of new rows like these would fall."""
        return self._interval(model, inputs, self.sigma)

    def mean_interval(self, model: Model, inputs: Inputs) -> tuple[Floats, Floats]:
        """Returns the confidence interval of the prediction or, with two classes, of the positive chance."""
        return self._interval(model, inputs, 0.0)

    def _interval(self, model: Model, inputs: Inputs, sigma: float) -> tuple[Floats, Floats]:
        problem = self.problem
        with np.errstate(over="ignore", invalid="ignore"):
            whitened = self.covariance_root.T @ problem.scaler.apply(problem.recipe, inputs)
            half = self.critical_value * np.sqrt(np.einsum("ij,ij->j", whitened, whitened) + sigma**2)
            middle = model.scores(inputs)
            low, high = middle - half, middle + half
        if not problem.target.classes:
            return model.values_from(low[0]), model.values_from(high[0])
        return model.chances_from(low)[1], model.chances_from(high)[1]


def residual_df(problem: Problem) -> int:
    """Returns the residual degrees of freedom of a linear model."""
    return len(problem.train) - problem.parameter_count


def overdispersion(problem: Problem) -> float | None:
    """Returns how many times the rows' variance is that of true counts, if it is far more.

    A likelihood with a log link fixes the variance of a row, where least squares measures it. This is
    Pearson's χ² over its degrees of freedom.
    """
    loss, train, df = problem.loss, problem.train, residual_df(problem)
    if loss.link != "log" or withheld(problem, problem.optimum.theta) or df <= 0:
        return None
    scores, y = row_scores(problem.best_model, train)[0], train.y()
    ratio = float(np.sum(loss.derivative(scores, y) ** 2 / loss.second_derivative(scores, y))) / df
    # χ² / df has the standard deviation √(2 / df).
    return ratio if ratio > max(MAX_DISPERSION, 1 + 4 * math.sqrt(2 / df)) else None


def withheld(problem: Problem, theta: Floats) -> Message | None:
    """Returns the reason why standard errors, and the tests that rest on them, would mislead here."""
    spec = problem.spec
    if problem.optimum.separated:
        return NO_BEST_FIT()
    if spec.is_penalised:
        return PENALISED()
    if not problem.loss.is_likelihood:
        return OTHER_LOSS()
    if problem.design.determined:
        return REDUNDANT()
    if problem.is_least_squares and residual_df(problem) <= 0:
        return NO_SPARE_ROWS()
    if not problem.is_at_optimum(theta):
        return NOT_THERE()
    if found := dependence(problem):
        return TIME_SERIES() if found.kind == "time_series" else GROUPED(name=found.column)
    return None


def infer(problem: Problem, theta: Floats, level: float = USUAL_LEVEL) -> Inference | None:
    return None if withheld(problem, theta) else _by_formula(problem, level)


def infer_as_if_independent(problem: Problem, theta: Floats) -> Inference | None:
    """Gives what the textbook's formulas give, even for rows that are not independent."""
    reason = withheld(problem, theta)
    if reason and reason.id not in (TIME_SERIES.id, GROUPED.id):
        return None
    return _by_formula(problem, USUAL_LEVEL)


def _by_formula(problem: Problem, level: float) -> Inference:
    twin, sigma = problem.twin, 1.0
    if problem.is_least_squares:
        sigma = 0.0 if problem.design.perfect else residual_sd(problem)[0]
    root = inverse_hessian_root(problem) * sigma
    directions = root.T.reshape(-1, *twin.shape)
    if twin.shape[0] > 1:
        directions = directions - directions.mean(axis=1, keepdims=True)
    return Inference(problem, np.linalg.norm(problem.scaler.unscale(directions), axis=0), sigma, root, level)
