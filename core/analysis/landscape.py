"""The cost over two parameters, and over one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.engine.objective import Objective
from core.engine.problem import Problem
from core.table import Floats

# A logistic cost reads every row at every grid point, so it gets a sample and a coarser grid.
SAMPLE_SCORES = 2_000
LINEAR_GRID, LOGISTIC_GRID = 121, 41
CONTOURS = 11


def parameter_names(problem: Problem) -> list[str]:
    terms = problem.recipe.terms
    names = ["b", *(["w"] if len(terms) == 1 else [f"w for {term.name}" for term in terms])]
    if problem.target.outputs == 1:
        return names
    return [f"{name} ({label})" for label in problem.target.classes for name in names]


def default_axes(problem: Problem) -> tuple[int, int]:
    """Intercept and slope or, with more terms, the two weights that have furthest to go."""
    if len(problem.recipe.terms) == 1:
        return 0, 1
    way = np.abs(problem.model(problem.optimum.theta).coefficients[0, 1:]) * problem.factor.deviations[:-1]
    across, up = sorted(np.argsort(-way)[:2].tolist())
    return across + 1, up + 1


@dataclass(frozen=True, eq=False)
class Landscape:
    problem: Problem
    objective: Objective  # the problem's own, or the same on a sample of its rows
    axes: tuple[int, int]
    xs: Floats
    ys: Floats
    costs: Floats  # ys × xs

    @property
    def labels(self) -> tuple[str, str]:
        names, scaled = (
            parameter_names(self.problem),
            "" if self.problem.spec.scaling == "none" else " (scaled)",
        )
        return names[self.axes[0]] + scaled, names[self.axes[1]] + scaled

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.objective.size > 2:
            notes.append(
                "a slice through the " + ("last step" if self.problem.optimum.separated else "optimum")
            )
        if self.objective is not self.problem.objective:
            notes.append(f"from a sample of {len(self.objective.rows):,} rows")
        return notes

    def holds(self, theta: Floats) -> bool:
        x, y = theta[list(self.axes)]
        return bool(self.xs[0] <= x <= self.xs[-1] and self.ys[0] <= y <= self.ys[-1])

    def on_surface(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """For points × 2: places from −1 to 1, kept within the edges, and costs from 0 to 1."""
        cells = len(self.xs) - 1
        i, j = (
            np.interp(p, axis, np.arange(cells + 1))
            for p, axis in zip(points.T, (self.xs, self.ys), strict=True)
        )
        left, low = np.minimum(i.astype(int), cells - 1), np.minimum(j.astype(int), cells - 1)
        costs = self.heights**2
        below, above = (
            costs[row, left] * (left + 1 - i) + costs[row, left + 1] * (i - left) for row in (low, low + 1)
        )
        return 2 * i / cells - 1, 2 * j / cells - 1, below * (low + 1 - j) + above * (j - low)

    def theta_at(self, x: float, y: float) -> Floats:
        theta = self.problem.optimum.theta.copy()
        theta[list(self.axes)] = x, y
        return theta

    @cached_property
    def heights(self) -> Floats:
        """The costs from 0 to 1, on a square-root scale that spaces a bowl's contours evenly."""
        above = self.costs - self.costs.min()
        return np.sqrt(above / (above.max() or 1))

    @cached_property
    def contours(self) -> list[Floats]:
        """Lines of equal cost, each an array of (x, y)."""
        from contourpy import contour_generator

        # Lines are found on the costs, which are smooth where the heights have a crease.
        generator = contour_generator(self.xs, self.ys, self.heights**2)
        levels = (np.arange(0.5, CONTOURS) / CONTOURS) ** 2.6
        return [np.asarray(line) for level in levels for line in generator.lines(level)]

    def profile(self, theta: Floats, axis: int) -> tuple[Floats, Floats]:
        """The cost as one of the two parameters (0 or 1) varies and all the others stay at θ."""
        values, varied, other = (self.xs, self.ys)[axis], self.axes[axis], self.axes[1 - axis]
        with np.errstate(over="ignore", invalid="ignore"):
            return values, self.objective.costs_along(theta, (varied, other), values, theta[[other]])[0]


def make_landscape(problem: Problem, axes: tuple[int, int], start: Floats, aspect: float = 1.6) -> Landscape:
    """Round the optimum, wide enough to hold zero, the start and an overshoot. `aspect` is width / height."""
    objective: Objective = problem.objective
    best, chosen = problem.optimum.theta, list(axes)
    reach = max(objective.length(best), objective.length(best - start), 1e-100 if problem.is_linear else 1.0)
    natural = reach / np.tile(np.linalg.norm(objective.root, axis=0), objective.shape[0])[chosen]
    half = 1.25 * np.maximum(np.abs(best), np.abs(best - start))[chosen]
    if problem.spec.scaling == "none":
        half = np.maximum(half, 0.8 * natural)
    else:
        # One scale on both axes, so that a round bowl looks round.
        shape = np.array([aspect, 1])
        half = max((half / shape).max(), 0.25 * natural.min()) * shape
    points = LINEAR_GRID if problem.is_linear else LOGISTIC_GRID
    xs, ys = (
        np.linspace(middle - way, middle + way, points)
        for middle, way in zip(best[chosen], half, strict=True)
    )
    most = SAMPLE_SCORES // objective.shape[0]
    if not problem.is_linear and len(problem.train) > most:
        objective = problem.loss_on(problem.train.sample(most), problem.spec.l2 * most / len(problem.train))
    return Landscape(problem, objective, axes, xs, ys, objective.costs_along(best, axes, xs, ys))
