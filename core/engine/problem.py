"""A table and a spec, made ready for descent: the cost, its scaling and its optimum."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from core.engine.design.design import MAX_KEPT_CELLS, Design, make_design
from core.engine.design.rank import target_is_constant
from core.engine.design.scaling import learn_scaler
from core.engine.design.split import Split
from core.engine.fast.factor import Factor
from core.engine.fast.least_squares import LeastSquares
from core.engine.fast.objective import FastObjective
from core.engine.fast.row_sums import RowSums
from core.engine.losses import Loss, class_loss, number_loss
from core.engine.losses.absolute import Absolute
from core.engine.losses.base import NumberLoss
from core.engine.losses.squared import Squared
from core.engine.model import Model
from core.engine.objective import Objective
from core.engine.recipe.scaler import Scaler
from core.engine.recipe.target import Target
from core.engine.recipe.terms import Recipe, Term
from core.engine.reference.curvature import Bowl, measure_bowl
from core.engine.reference.interior_point import straight_loss_optimum
from core.engine.reference.optimum import Optimum, find_optimum
from core.engine.rows import Rows
from core.engine.settings import Method, Spec, loss_is_not_for_classes, spec_for
from core.errors import UserError
from core.table import Floats, Indices, Table
from core.words import tr, trn

# A run has converged when every coefficient is this close to the optimum's, as a share of itself.
CLOSE_ENOUGH = 2e-8
# And when a typical score is this close, as a share of the target's spread.
CLOSE_SCORES = 1e-5


@dataclass(frozen=True, eq=False)
class Problem:
    table: Table
    design: Design
    objective: FastObjective
    optimum: Optimum

    @property
    def spec(self) -> Spec:
        return self.design.spec

    @property
    def target(self) -> Target:
        return self.design.target

    @property
    def train(self) -> Rows:
        return self.design.train

    @property
    def test(self) -> Rows | None:
        return self.design.test

    @property
    def factor(self) -> Factor:
        return self.design.factor

    @property
    def all_terms(self) -> tuple[Term, ...]:
        return self.design.all_terms

    @property
    def perfect(self) -> bool:
        return self.design.perfect

    @property
    def extents(self) -> tuple[tuple[float, float, float], ...]:
        return self.design.extents

    @property
    def recipe(self) -> Recipe:
        return self.train.recipe

    @property
    def scaler(self) -> Scaler:
        return self.objective.scaler

    @property
    def loss(self) -> Loss:
        return self.objective.loss

    @property
    def is_linear(self) -> bool:
        """Whether the target is a number."""
        return not self.target.classes

    @property
    def is_least_squares(self) -> bool:
        return isinstance(self.loss, Squared)

    @property
    def huber_delta(self) -> float | None:
        return (self.loss.delta or None) if isinstance(self.loss, NumberLoss) else None

    @property
    def rows_used(self) -> int:
        return len(self.train) + len(self.test or ())

    def suits(self, method: Method) -> bool:
        """Whether this method would be given the same terms."""
        is_optional = any(self.design.dependencies.values()) and not (self.spec.l2 or self.spec.l1)
        return spec_for(self.spec, method) == self.spec or not is_optional

    def model(self, theta: Floats) -> Model:
        return Model(self.recipe, self.target, self.scaler, self.objective.centred(theta))

    def start_at(self, theta: Floats) -> tuple[float, ...]:
        """Scaled parameters as a `Method.start`, which is in the file's units."""
        return tuple(self.scaler.unscale(theta.reshape(self.objective.shape)).ravel().tolist())

    def theta_of(self, start: Sequence[float]) -> Floats:
        """The inverse of `start_at`."""
        if len(start) != self.objective.size:
            names = tuple(term.name for term in self.recipe.terms)
            order = tr("Give the intercept first, and then a number for each term: {terms}.", terms=names)
            raise UserError(
                trn(
                    "The start has {count} number, but this model needs {needed}.",
                    "The start has {count} numbers, but this model needs {needed}.",
                    len(start),
                    needed=self.objective.size,
                ),
                order if self.target.outputs == 1 else f"{order} {tr('Do that for each class in turn.')}",
            )
        with np.errstate(over="ignore", invalid="ignore"):  # a start that is too far out is refused later
            return self.scaler.rescale(np.reshape(np.array(start, float), self.objective.shape)).ravel()

    def objective_on(
        self, rows: Rows, factor: Factor | None = None, scaler: Scaler | None = None
    ) -> FastObjective:
        """The same loss on other rows, without any penalty."""
        return type(self.objective)(rows, scaler or self.scaler, self.loss, factor=factor)

    @cached_property
    def test_loss(self) -> FastObjective | None:
        return None if self.test is None else self.objective_on(self.test)

    @cached_property
    def bowl(self) -> Bowl:
        return measure_bowl(self.objective, self.optimum)

    @cached_property
    def row_sizes(self) -> tuple[float, float]:
        """The greatest squared length of a row of X, and the mean one of a row's gradient at the optimum."""
        weights, longest, noise = self.objective.weights(self.optimum.theta), 0.0, 0.0
        for part in self.train.slices():
            X = self.scaler.apply(self.recipe, self.train.inputs(part)).T
            squares, errors = (
                np.einsum("ij,ij->i", X, X),
                self.loss.derivative(X @ weights, self.train.y(part)),
            )
            longest = max(longest, float(squares.max()))
            with np.errstate(over="ignore"):
                noise += float((np.square(errors.T) * squares).sum())
        return longest, min(noise / len(self.train), 1e300)

    @cached_property
    def class_counts(self) -> Indices:
        """Over the training rows."""
        return np.bincount(self.train.y().astype(np.intp))

    def is_at_optimum(self, theta: Floats) -> bool:
        """Judged by distance. A cost that has stopped falling proves nothing: a tiny rate looks the same."""
        objective, best = self.objective, self.optimum.theta
        if self.optimum.separated or not self.optimum.is_certain:
            return False
        gap = (objective.without_flat(theta - best) if len(objective.flat) else theta - best).reshape(
            objective.shape
        )
        if len(gap) > 1:
            gap = gap - gap.mean(axis=0)
        if abs(gap[-1, -1]) > self._tolerance[-1, -1] * self.scaler.scale[-1]:
            return False  # one coefficient is much quicker to check, and usually settles it
        if objective.l1:  # a weight that the penalty removes has to be exactly 0
            is_tiny = (np.abs(self.scaler.unscale(theta.reshape(objective.shape))) <= self._tolerance).ravel()
            if theta[is_tiny & (best == 0) & (objective.l1.shares > 0)].any():
                return False
        # Digits of a coefficient say too little where large ones cancel, or the target is far from 0.
        allowed = CLOSE_SCORES * self._spread + self.optimum.doubt + 1_000 * objective.rounding(best)
        is_close = (np.abs(self.scaler.unscale(gap)) <= self._tolerance).all()
        return bool(is_close and objective.length(gap) <= allowed)

    @cached_property
    def _spread(self) -> float:
        """What a score's error is measured against."""
        if not self.is_linear:
            return 1.0
        return abs(self.factor.means[-1]) if target_is_constant(self.factor) else self.factor.deviations[-1]

    @cached_property
    def _tolerance(self) -> Floats:
        """How far each coefficient may be from the optimum's."""
        objective, spread = self.objective, self._spread
        best = self.scaler.unscale(self.optimum.theta.reshape(objective.shape))
        # A coefficient of 0 has no digits to agree with, so each may also be off by too little to matter.
        leverage = np.linalg.norm(self.scaler.unscale(objective.inverse_root.T), axis=0)
        return CLOSE_ENOUGH * np.abs(best) + (1e-11 * spread + self.optimum.doubt) * leverage


def prepare(table: Table, spec: Spec, scaler: Scaler | None = None, rows: Split | None = None) -> Problem:
    """A saved `scaler` makes saved parameters mean exactly what they meant."""
    design = make_design(table, spec, rows)
    spec, train, factor = design.spec, design.train, design.factor
    if scaler is None or len(scaler.scale) != len(train.recipe.terms):
        scaler = learn_scaler(spec.scaling, train, factor)
    loss = _loss(design)
    kind = LeastSquares if isinstance(loss, Squared) else RowSums
    scaled_by = partial(
        kind, train, loss=loss, l2=spec.l2, l1=spec.l1, factor=factor, redundant=len(design.determined)
    )
    objective = scaled_by(scaler)
    if spec.scaling == "none" and (kind is RowSums or spec.l1):
        centred = scaled_by(Scaler(factor.means[:-1], scaler.scale))
        return Problem(table, design, objective, _uncentred(find_optimum(centred), centred))
    return Problem(table, design, objective, find_optimum(objective))


def _loss(design: Design) -> Loss:
    spec, train = design.spec, design.train
    if design.target.classes:
        if spec.loss != Spec.loss:
            raise loss_is_not_for_classes(spec.loss)
        return class_loss(design.target.outputs)
    kind, width = number_loss(spec.loss), len(train.recipe.terms) + 1
    if kind is not Squared and width * len(train) > MAX_KEPT_CELLS / 3:
        raise UserError(
            tr(
                "This loss can take up to {limit} rows × terms, and the model has {size}.",
                limit=MAX_KEPT_CELLS // 3,
                size=width * len(train),
            ),
            tr("Use the squared error, fewer features or a lower degree."),
        )
    return kind.chosen(spec, partial(_typical_error, design))


def _typical_error(design: Design) -> float:
    """The median size of the errors of an absolute fit, as the standard deviation of normal ones."""
    factor, sample = design.factor, design.train.sample(max(2_000, 5 * len(design.factor.means)))
    objective = Objective(sample, Scaler(factor.means[:-1], factor.deviations[:-1]), Absolute())
    errors = np.sort(np.abs(objective.X @ straight_loss_optimum(objective, 0) - objective.y))
    # Such a fit goes right through as many rows as it has parameters.
    typical = float(np.median(errors[min(objective.size, len(errors) - 1) :])) / 0.6745
    # Where most rows are on the line, the target's own spread has to stand in.
    spread = np.median(np.abs(objective.y - np.median(objective.y))) or factor.deviations[-1]
    return max(typical, float(spread) / 100) or 1.0


def _uncentred(optimum: Optimum, centred: FastObjective) -> Optimum:
    """Far from 0, the intercept's rounding would drown the weights. Centring changes only that intercept."""
    path, means = [], np.append(0, centred.scaler.centre)
    for step in optimum.path:
        theta, gradient = step.theta.reshape(centred.shape), step.gradient.reshape(centred.shape)
        gradient = gradient + gradient[:, :1] * means
        path.append(step._replace(theta=centred.scaler.unscale(theta).ravel(), gradient=gradient.ravel()))
    return replace(optimum, path=tuple(path))
