"""How sure the best fit is: standard errors, intervals and p-values."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.engine.design.terms import Inputs
from core.engine.model import Model
from core.engine.problem import Problem
from core.table import Floats

LEVEL = 0.95


@dataclass(frozen=True, eq=False)
class Inference:
    problem: Problem
    # Outputs × coefficients, in the file's units.
    std_errors: Floats
    # The residual standard deviation of a linear model.
    sigma: float

    @property
    def spare_rows(self) -> int:
        return len(self.problem.train) - self.problem.objective.size

    @cached_property
    def reach(self) -> float:
        """How many standard errors a 95% interval spans on each side."""
        from scipy.special import ndtri, stdtrit

        upper = (1 + LEVEL) / 2
        return float(stdtrit(self.spare_rows, upper) if self.problem.is_linear else ndtri(upper))

    def p_values(self, coefficients: Floats) -> Floats:
        from scipy.special import ndtr, stdtr

        distance = -np.abs(coefficients / self.std_errors)
        return 2 * (stdtr(self.spare_rows, distance) if self.problem.is_linear else ndtr(distance))

    def prediction_interval(self, model: Model, inputs: Inputs) -> tuple[Floats, Floats]:
        """Where 95% of new rows like these would fall, for a linear model."""
        problem = self.problem
        with np.errstate(over="ignore", invalid="ignore"):
            blended = problem.objective.inverse_root.T @ problem.scaler.apply(problem.recipe, inputs)
            leverage = np.einsum("ij,ij->j", blended, blended) / len(problem.train)
            half, middle = self.reach * self.sigma * np.sqrt(1 + leverage), model.scores(inputs)[0]
            return model.in_target_units(middle - half), model.in_target_units(middle + half)


def why_withheld(problem: Problem, theta: Floats) -> str:
    """Why standard errors would mislead here, to follow "because"; empty if they would not."""
    if problem.optimum.separated:
        return "the classes are separated, so there is no best fit"
    if problem.spec.l2:
        return "the penalty pulls the coefficients towards 0 on purpose"
    if problem.is_linear and len(problem.train) <= problem.objective.size:
        return "no rows are left over to measure the scatter with"
    if not problem.is_at_optimum(theta):
        return "this step is not at the optimum"
    return ""


def infer(problem: Problem, theta: Floats) -> Inference | None:
    if why_withheld(problem, theta):
        return None
    objective, rows = problem.objective, len(problem.train)
    sigma = 1.0
    if problem.is_linear:
        sigma = (
            0.0 if problem.perfect else math.sqrt(2 * rows * problem.optimum.cost / (rows - objective.size))
        )
    directions = objective.inverse_curvature_root(problem.optimum.theta).T.reshape(-1, *objective.shape)
    if objective.shape[0] > 1:
        directions = directions - directions.mean(axis=1, keepdims=True)
    spread = np.linalg.norm(problem.scaler.unscale(directions), axis=0)
    return Inference(problem, spread * sigma / math.sqrt(rows), sigma)
