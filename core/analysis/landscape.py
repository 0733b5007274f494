"""The landscape is the cost over two parameters, and a profile is the cost over one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.lecture.objective import Objective
from core.model.factor import qr_triangle
from core.progress import checkpoint
from core.solvers.twin import LeastSquares, Step
from core.table import Floats
from core.training.problem import Problem
from core.training.run import MAX_COST, Run
from core.words import tr, trn

# Any cost but least squares reads every row at every grid point, so it gets a sample and a coarser grid.
SAMPLE_SCORES = 2_000
FINE_GRID, COARSE_GRID = 121, 41
# Up to so many rows of numbers, the creases of single rows can be seen, and the fine grid is quick.
FEW_ROWS = 200
CONTOURS = 11
# Plots make room for so many swings of a rising cost, until it is this many times the first.
SWINGS, MAX_RISE = 4, 50


def parameter_name(problem: Problem, index: int) -> str:
    recipe, (output, place) = problem.recipe, divmod(index, len(problem.recipe.terms) + 1)
    name = "w" if place else "b"
    if place and len(recipe.terms) > 1:
        # Translators: w is the symbol of a weight.
        name = tr("w for {term}", term=recipe.shown(recipe.terms[place - 1]))
    return name if problem.target.outputs == 1 else f"{name} ({problem.target.shown_classes[output]})"


def parameter_names(problem: Problem) -> list[str]:
    return [parameter_name(problem, index) for index in range(problem.parameter_count)]


def default_axes(problem: Problem) -> tuple[int, int]:
    """Returns the intercept and slope or, with more terms, the two weights that have furthest to go.

    The pieces of curves come last, because their names are hard to read.
    """
    if len(problem.recipe.terms) == 1:
        return 0, 1
    way = np.abs(problem.best_model.coefficients[0, 1:]) * problem.factor.deviations[:-1]
    is_indicator = [term.is_indicator for term in problem.recipe.terms]
    pieces = [len(term.parts) if term.is_of_a_curve else 0 for term in problem.recipe.terms]
    across, up = sorted(np.lexsort(np.array([-way, is_indicator, pieces]))[:2].tolist())
    return across + 1, up + 1


def opening(run: Run) -> list[Step]:
    """Returns the steps that plots keep in view: the start, and the first swings if the cost rises."""
    start, *swings = run.steps[: SWINGS + 1]
    if not any(step.cost > 1.001 * start.cost for step in swings):
        return [start]
    return [start, *(step for step in swings if step.cost <= MAX_RISE * start.cost)]


def opening_thetas(run: Run) -> Floats:
    return np.array([step.theta for step in opening(run)])


@dataclass(frozen=True, eq=False)
class Landscape:
    problem: Problem
    objective: Objective  # the problem's own, or the same on a sample of its rows
    axes: tuple[int, int]
    xs: Floats
    ys: Floats
    costs: Floats  # ys × xs
    # A profile goes this far each way from the optimum. The contours may go further, to fill their plot.
    reaches: Floats

    @property
    def labels(self) -> tuple[str, str]:
        """These are short names for the axes. The notes say the rest."""
        across, up = map(self._label, self.axes)
        if self.problem.spec.scaling == "none" or self.problem.parameter_count > 2:
            return across, up
        return tr("{parameter} (scaled)", parameter=across), tr("{parameter} (scaled)", parameter=up)

    def _label(self, axis: int) -> str:
        recipe, place = self.problem.recipe, axis % self.problem.twin.shape[1]
        if self._output is None or self.problem.parameter_count == 2:
            return parameter_name(self.problem, axis)
        return f"w: {recipe.shown(recipe.terms[place - 1])}" if place else "b"

    @property
    def _output(self) -> int | None:
        """This is the class that both parameters belong to, if there is one."""
        one, other = (axis // self.problem.twin.shape[1] for axis in self.axes)
        return one if one == other else None

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.problem.parameter_count > 2:
            if self.problem.optimum.separated:
                notes.append(tr("other parameters keep their values from the last step"))
            else:
                notes.append(tr("other parameters fixed at the best fit"))
        if not self.problem.is_least_squares and (rows := len(self.objective.y)) < len(self.problem.train):
            notes.append(trn("from a sample of {count} row", "from a sample of {count} rows", rows))
        if self.problem.twin.shape[0] > 1 and self._output is not None:
            notes.append(tr("for the class “{label}”", label=self.problem.target.shown_classes[self._output]))
        if self.problem.parameter_count > 2 and self.problem.spec.scaling != "none":
            notes.append(tr("scaled parameters"))
        return notes

    def filled_by(self, thetas: Floats, as_profile: bool = False) -> float:
        """Returns how far the furthest of these is from the middle, where the edge is at 1."""
        half = self.reaches if as_profile else np.ptp([self.xs, self.ys], axis=1) / 2
        return float((np.abs(thetas - self.problem.optimum.theta)[..., list(self.axes)] / half).max())

    def on_surface(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """Returns the points' places from −1 to 1, kept within the edges, and their costs from 0 to 1."""
        cells = len(self.xs) - 1
        i = np.interp(points[:, 0], self.xs, np.arange(cells + 1))
        j = np.interp(points[:, 1], self.ys, np.arange(cells + 1))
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

    def cost_at(self, x: float, y: float) -> float:
        best = self.problem.optimum.theta
        return float(costs_along(self.objective, best, self.axes, np.array([x]), np.array([y]))[0, 0])

    @cached_property
    def heights(self) -> Floats:
        """These are the costs from 0 to 1, on a square-root scale that spaces a bowl's contours evenly."""
        above = self.costs - self.costs.min()
        # With a log link the cost grows so fast that its corners would flatten the rest.
        if self.problem.loss.link == "log":
            above = np.log1p(above / (np.quantile(above, 0.05) or 1))
        return np.sqrt(above / (above.max() or 1))

    @cached_property
    def contours(self) -> list[Floats]:
        """These are lines of equal cost, each an array of (x, y)."""
        from contourpy import contour_generator

        # Lines are found on the costs, which are smooth where the heights have a crease.
        generator = contour_generator(self.xs, self.ys, self.heights**2)
        levels = (np.arange(0.5, CONTOURS) / CONTOURS) ** 2.6
        return [np.asarray(line) for level in levels for line in generator.lines(level)]

    def profile(self, theta: Floats, axis: int) -> tuple[Floats, Floats]:
        """Returns the cost as one of the two parameters (0 or 1) varies and all the others stay at θ."""
        varied, other = self.axes[axis], self.axes[1 - axis]
        values = self.problem.optimum.theta[varied] + self.reaches[axis] * np.linspace(-1, 1, len(self.xs))
        with np.errstate(over="ignore", invalid="ignore"):
            return values, costs_along(self.objective, theta, (varied, other), values, theta[[other]])[0]


def make_landscape(problem: Problem, axes: tuple[int, int], start: Floats, aspect: float = 1.6) -> Landscape:
    """Frames the optimum, the start and an overshoot. `aspect` is the width over the height.

    `start` may also be several steps × parameters, such as `opening_thetas` gives.
    """
    objective = problem.twin
    best, chosen = problem.optimum.theta, list(axes)
    # The other parameters stay where they are, so how far they have to go does not count.
    ways = np.atleast_2d(best - start) * np.isin(np.arange(objective.size), chosen)
    least = max(1e-3 * objective.rms_score(best), 1e-100 if problem.loss.link == "identity" else 1.0)
    natural = max(least, *map(objective.rms_score, ways)) / objective.term_sizes[chosen]
    reaches = np.maximum(1.25 * np.abs(ways).max(axis=0)[chosen], 0.25 * natural)
    if problem.spec.scaling == "none":
        half = reaches = np.maximum(reaches, 0.8 * natural)
    else:
        # One scale on both axes, so that a round bowl looks round.
        shape = np.array([aspect, 1])
        half = (reaches / shape).max() * shape
    is_quick = problem.is_least_squares or (not problem.target.classes and len(problem.train) <= FEW_ROWS)
    points = FINE_GRID if is_quick else COARSE_GRID
    xs, ys = np.linspace(best[chosen] - half, best[chosen] + half, points, axis=1)
    drawn: Objective = objective
    if not problem.is_least_squares:
        drawn = objective.plain(problem.train.sample(SAMPLE_SCORES // objective.shape[0]))
    return Landscape(problem, drawn, axes, xs, ys, costs_along(drawn, best, axes, xs, ys), reaches)


def costs_along(objective: Objective, theta: Floats, axes: tuple[int, int], xs: Floats, ys: Floats) -> Floats:
    """Returns the cost at θ with two parameters replaced, for each of `ys` (rows) and `xs` (columns)."""
    rest, across, up = theta.copy(), *(np.eye(1, len(theta), axis)[0] for axis in axes)
    rest[list(axes)] = 0
    penalties = np.zeros((len(ys), len(xs)))
    for penalty in objective.penalties:  # each is a sum over the parameters, so the two axes do not interact
        penalties += penalty.value(rest + np.outer(xs, across)) + penalty.value(np.outer(ys, up))[:, None]

    if isinstance(objective, LeastSquares):
        X, y = objective.reduced_system
        # Three columns have a 3 × 3 factor of their own, however many terms there are.
        a, b, c = qr_triangle(np.column_stack([X @ across, X @ up, X @ theta - y])).T
        errors = (xs - theta[axes[0]])[:, None] * a + (ys - theta[axes[1]])[:, None, None] * b + c
        return np.square(errors).sum(axis=-1) / 2 + penalties

    base, per_x, per_y = (objective.weights(part).T @ objective.X.T for part in (rest, across, up))
    line = np.concatenate([base + x * per_x for x in xs], axis=-1)
    per_y, y, losses = np.tile(per_y, len(xs)), np.tile(objective.y, len(xs)), []
    with np.errstate(over="ignore"):
        for value in ys:
            checkpoint()
            losses.append(objective.loss.value((line + value * per_y).T, y).reshape(len(xs), -1).mean(axis=1))
    return np.minimum(losses + penalties, MAX_COST)
