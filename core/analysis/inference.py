"""How sure the best fit is: standard errors, intervals and p-values."""

import math
from dataclasses import dataclass

import numpy as np

from core.analysis import distributions
from core.engine.model import Model
from core.engine.problem import Problem
from core.engine.recipe.terms import Inputs
from core.table import Floats
from core.words import Message, Wording

LEVEL = 0.95

SEPARATED = Wording(
    "inference.separated", "There are no standard errors: the classes are separated, so there is no best fit."
)
PENALISED = Wording(
    "inference.penalised",
    "There are no standard errors: the penalty pulls the coefficients towards 0 on purpose.",
)
OTHER_LOSS = Wording(
    "inference.other_loss", "There are no standard errors: their formula holds only for the squared loss."
)
REDUNDANT = Wording(
    "inference.redundant",
    "There are no standard errors: some terms can be worked out from others, so many models fit equally "
    "well.",
)
NO_SPARE_ROWS = Wording(
    "inference.no_spare_rows",
    "There are no standard errors: no rows are left over to measure the scatter with.",
)
NOT_THERE = Wording("inference.not_there", "There are no standard errors: this step is not at the optimum.")


@dataclass(frozen=True, eq=False)
class Inference:
    problem: Problem
    # Outputs × coefficients, in the file's units.
    std_errors: Floats
    # The residual standard error of a linear model, and 1 for a logistic one.
    sigma: float
    # S, where SSᵀ is the covariance of the scaled parameters.
    covariance_root: Floats

    @property
    def freedom(self) -> float:
        """Of the t distribution. A logistic model uses the normal, which is its limit."""
        return spare_rows(self.problem) if self.problem.is_linear else math.inf

    @property
    def critical_value(self) -> float:
        """How many standard errors a 95% interval spans on each side."""
        return distributions.critical_value(1 - LEVEL, self.freedom)

    @property
    def reach(self) -> float:
        return self.critical_value

    def p_values(self, coefficients: Floats) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            statistics = coefficients / self.std_errors
        chances = [distributions.two_sided(t, self.freedom) for t in statistics.ravel().tolist()]
        return np.reshape(chances, statistics.shape)

    def prediction_interval(self, model: Model, inputs: Inputs) -> tuple[Floats, Floats]:
        """Where 95% of new rows like these would fall, for a linear model."""
        return self._interval(model, inputs, self.sigma)

    def mean_interval(self, model: Model, inputs: Inputs) -> tuple[Floats, Floats]:
        """The confidence interval of the prediction itself. With two classes, of the positive chance."""
        return self._interval(model, inputs, 0.0)

    def _interval(self, model: Model, inputs: Inputs, scatter: float) -> tuple[Floats, Floats]:
        problem = self.problem
        with np.errstate(over="ignore", invalid="ignore"):
            doubt = self.covariance_root.T @ problem.scaler.apply(problem.recipe, inputs)
            half = self.critical_value * np.sqrt(np.einsum("ij,ij->j", doubt, doubt) + scatter**2)
            middle = model.scores(inputs)
            low, high = middle - half, middle + half
        if problem.is_linear:
            return model.in_target_units(low[0]), model.in_target_units(high[0])
        return model.chances_from(low)[1], model.chances_from(high)[1]


def spare_rows(problem: Problem) -> int:
    """The residual degrees of freedom of a linear model."""
    return len(problem.train) - problem.objective.size


def withheld(problem: Problem, theta: Floats) -> Message | None:
    """Why standard errors, and the tests that rest on them, would mislead here."""
    spec = problem.spec
    if problem.optimum.separated:
        return SEPARATED()
    if spec.is_penalised:
        return PENALISED()
    if problem.is_linear and spec.loss != "squared":
        return OTHER_LOSS()
    if problem.design.determined:
        return REDUNDANT()
    if problem.is_linear and spare_rows(problem) <= 0:
        return NO_SPARE_ROWS()
    if not problem.is_at_optimum(theta):
        return NOT_THERE()
    return None


def infer(problem: Problem, theta: Floats) -> Inference | None:
    if withheld(problem, theta):
        return None
    objective, rows = problem.objective, len(problem.train)
    sigma = 1.0
    if problem.is_linear:
        sigma = 0.0 if problem.perfect else math.sqrt(2 * rows * problem.optimum.cost / spare_rows(problem))
    root = objective.inverse_curvature_root(problem.optimum.theta) * (sigma / math.sqrt(rows))
    directions = root.T.reshape(-1, *objective.shape)
    if objective.shape[0] > 1:
        directions = directions - directions.mean(axis=1, keepdims=True)
    return Inference(problem, np.linalg.norm(problem.scaler.unscale(directions), axis=0), sigma, root)
