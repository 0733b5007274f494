"""A table and a spec, made ready for descent: the cost, its scaling and its optimum."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.engine.design.design import Design, make_design
from core.engine.design.rank import target_is_constant
from core.engine.design.scaling import Scaler, learn_scaler
from core.engine.design.split import Split
from core.engine.design.target import Target
from core.engine.design.terms import Recipe, Term
from core.engine.fast.factor import Factor, factorise
from core.engine.fast.least_squares import LeastSquares
from core.engine.fast.log_loss import LogLoss
from core.engine.model import Model
from core.engine.reference.optimum import Optimum, find_optimum
from core.engine.rows import Rows
from core.engine.settings import Method, Spec, spec_for
from core.table import Floats, Indices, Table

# A run has converged when every coefficient is this close to the optimum's, as a share of itself.
CLOSE_ENOUGH = 2e-8


@dataclass(frozen=True, eq=False)
class Bowl:
    """How sharply the cost curves."""

    steepest: float  # anywhere
    sharpest: float  # at the optimum
    flattest: float  # at the optimum
    total: float  # over all directions, at the optimum
    # At the optimum: the bowl's own axes, one in each column, and its curvature along each.
    axes: Floats
    curvatures: Floats


@dataclass(frozen=True, eq=False)
class Problem:
    table: Table
    spec: Spec  # complete: nothing in it is None that could be worked out
    target: Target
    train: Rows
    test: Rows | None
    factor: Factor
    scaler: Scaler
    objective: LeastSquares | LogLoss
    optimum: Optimum
    # Every term that the spec asks for. Those not in the recipe were determined by the others.
    all_terms: tuple[Term, ...]
    perfect: bool
    warnings: tuple[str, ...]
    # How far each coefficient may be from the optimum's in a run that has converged.
    tolerance: Floats
    design: Design

    @property
    def recipe(self) -> Recipe:
        return self.train.recipe

    @property
    def is_linear(self) -> bool:
        return not self.target.classes

    @property
    def rows_used(self) -> int:
        return len(self.train) + len(self.test or ())

    def model(self, theta: Floats) -> Model:
        return Model(self.recipe, self.target, self.scaler, self.objective.centred(theta))

    def start_at(self, theta: Floats) -> tuple[float, ...]:
        """Scaled parameters as a `Method.start`, which is in the file's units."""
        return tuple(self.scaler.unscale(theta.reshape(self.objective.shape)).ravel().tolist())

    def theta_of(self, start: Sequence[float]) -> Floats:
        """The inverse of `start_at`."""
        return self.scaler.rescale(np.reshape(np.array(start, float), self.objective.shape)).ravel()

    def suits(self, method: Method) -> bool:
        """Whether this method would be given the same terms."""
        return spec_for(self.spec, method) == self.spec or not self.has_redundant_terms

    @property
    def has_redundant_terms(self) -> bool:
        """Whether the others determine some term, be it kept or left out."""
        return any(self.design.dependencies.values())

    def loss_on(self, rows: Rows, l2: float = 0.0) -> LeastSquares | LogLoss:
        """The same cost on other rows, without the penalty unless one is given."""
        if self.is_linear:
            return LeastSquares(rows, self.factor if rows is self.train else factorise(rows), self.scaler, l2)
        return LogLoss(rows, self.scaler, self.target.outputs, l2)

    @cached_property
    def test_loss(self) -> LeastSquares | LogLoss | None:
        return None if self.test is None else self.loss_on(self.test)

    @property
    def extents(self) -> tuple[tuple[float, float, float], ...]:
        return self.design.extents

    @cached_property
    def bowl(self) -> Bowl:
        objective = self.objective
        at_optimum, axes = np.linalg.eigh(objective.curvature(self.optimum.theta))
        steepest = sharpest = float(at_optimum[-1])
        if not self.is_linear:
            bound = objective.row_curvature * objective.root.T @ objective.root + np.diag(objective.penalty)
            steepest = float(np.linalg.eigvalsh(bound)[-1])
        curvatures = np.maximum(at_optimum, 1e-17 * steepest)
        return Bowl(steepest, sharpest, float(curvatures[0]), float(curvatures.sum()), axes, curvatures)

    @property
    def longest_row(self) -> float:
        """The greatest squared length of a scaled training row."""
        return self._row_sizes[0]

    @property
    def gradient_noise(self) -> float:
        """The mean squared length of one row's gradient at the optimum, where they all cancel."""
        return self._row_sizes[1]

    @cached_property
    def _row_sizes(self) -> tuple[float, float]:
        weights = self.optimum.theta.reshape(self.objective.shape)
        longest = noise = 0.0
        for part in self.train.slices():
            rows = self.scaler.apply(self.recipe, self.train.inputs(part))
            squares = np.einsum("ij,ij->j", rows, rows)
            errors = self.objective.link.errors(weights @ rows, self.train.y(part))
            longest = max(longest, float(squares.max()))
            with np.errstate(over="ignore"):
                noise += float((np.square(errors) * squares).sum())
        return longest, min(noise / len(self.train), 1e300)

    @cached_property
    def class_counts(self) -> Indices:
        """Over the training rows."""
        return np.bincount(self.train.y().astype(np.intp))

    def is_at_optimum(self, theta: Floats) -> bool:
        """Judged by distance. A cost that has stopped falling proves nothing: a tiny rate looks the same."""
        if self.optimum.separated:
            return False
        gap = self.objective.centred(theta - self.optimum.theta)
        if abs(gap[-1]) > self.tolerance[-1, -1] * self.scaler.scale[-1]:
            return False  # one coefficient is much quicker to check, and usually settles it
        return bool((np.abs(self.scaler.unscale(gap.reshape(self.objective.shape))) <= self.tolerance).all())


def prepare(table: Table, spec: Spec, scaler: Scaler | None = None, rows: Split | None = None) -> Problem:
    """A saved `scaler` makes saved parameters mean exactly what they meant, and a saved search for
    the optimum (`walked`) need not be made again.
    """
    design = make_design(table, spec, rows)
    spec, target, train, test, factor = design.spec, design.target, design.train, design.test, design.factor
    if scaler is None or len(scaler.scale) != len(train.recipe.terms):
        scaler = learn_scaler(spec.scaling, train, factor)
    objective: LeastSquares | LogLoss
    if target.classes:
        objective = LogLoss(train, scaler, target.outputs, spec.l2, factor)
    else:
        objective = LeastSquares(train, factor, scaler, spec.l2)
    optimum = find_optimum(objective)
    if spec.scaling == "none" and optimum.doubt > CLOSE_ENOUGH:
        optimum = _found_from_the_middle(train, factor, target.outputs, spec.l2)
    return Problem(
        table,
        spec,
        target,
        train,
        test,
        factor,
        scaler,
        objective,
        optimum,
        design.all_terms,
        design.perfect,
        design.warnings,
        _tolerance(objective, optimum, factor),
        design,
    )


def _found_from_the_middle(train: Rows, factor: Factor, outputs: int, l2: float) -> Optimum:
    """The optimum of an unscaled log loss whose features are so far from 0 that the intercept's rounding
    would drown the slopes. Centring them changes nothing but that intercept.
    """
    means = factor.means[:-1]
    centred = LogLoss(train, Scaler(means, np.ones(len(means))), outputs, l2, factor)
    optimum, path = find_optimum(centred), []
    for step in optimum.path:
        theta, gradient = step.theta.reshape(centred.shape), step.gradient.reshape(centred.shape)
        gradient = gradient + gradient[:, :1] * np.append(0, means)
        path.append(step._replace(theta=centred.scaler.unscale(theta).ravel(), gradient=gradient.ravel()))
    return replace(optimum, path=tuple(path))


def _tolerance(objective: LeastSquares | LogLoss, optimum: Optimum, factor: Factor) -> Floats:
    spread = 1.0
    if isinstance(objective, LeastSquares):
        spread = abs(factor.means[-1]) if target_is_constant(factor) else factor.deviations[-1]
    best = objective.scaler.unscale(optimum.theta.reshape(objective.shape))
    # A coefficient of 0 has no digits to agree with, so each may also be off by too little to matter.
    leverage = np.linalg.norm(objective.scaler.unscale(objective.inverse_root.T), axis=0)
    return CLOSE_ENOUGH * np.abs(best) + (1e-11 * spread + optimum.doubt) * leverage
