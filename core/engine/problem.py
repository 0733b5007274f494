"""A table and a spec, made ready for descent: the cost, its scaling and its optimum."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from core.engine.design.design import Design, make_design
from core.engine.design.rank import target_is_constant
from core.engine.design.scaling import learn_scaler
from core.engine.design.split import Split
from core.engine.fast.factor import Factor
from core.engine.fast.least_squares import LeastSquares
from core.engine.fast.objective import FastObjective
from core.engine.fast.row_sums import RowSums
from core.engine.loss_choice import choose_loss
from core.engine.losses import Loss
from core.engine.losses.base import NumberLoss
from core.engine.losses.squared import Squared
from core.engine.model import Model
from core.engine.recipe.scaler import Scaler
from core.engine.recipe.target import Target
from core.engine.recipe.terms import Recipe, Term
from core.engine.reference.convergence import Convergence
from core.engine.reference.curvature import Bowl, measure_bowl
from core.engine.reference.optimum import Optimum, find_optimum, uncentred
from core.engine.rows import Rows
from core.engine.settings import Method, Spec, spec_for
from core.errors import UserError
from core.table import Floats, Indices, Table
from core.words import tr, trn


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
        is_optional = any(self.design.dependencies.values()) and not self.spec.is_penalised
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
        return self._convergence.holds_at(theta)

    @cached_property
    def _convergence(self) -> Convergence:
        spread = 1.0
        if self.is_linear:
            factor = self.factor
            spread = abs(factor.means[-1]) if target_is_constant(factor) else factor.deviations[-1]
        return Convergence(self.objective, self.optimum, spread)


def prepare(table: Table, spec: Spec, scaler: Scaler | None = None, rows: Split | None = None) -> Problem:
    """A saved `scaler` makes saved parameters mean exactly what they meant."""
    design = make_design(table, spec, rows)
    spec, train, factor = design.spec, design.train, design.factor
    if scaler is None or len(scaler.scale) != len(train.recipe.terms):
        scaler = learn_scaler(spec.scaling, train, factor)
    loss = choose_loss(design)
    kind = LeastSquares if isinstance(loss, Squared) else RowSums
    scaled_by = partial(
        kind, train, loss=loss, l2=spec.l2, l1=spec.l1, factor=factor, redundant=len(design.determined)
    )
    objective = scaled_by(scaler)
    if spec.scaling == "none" and (kind is RowSums or spec.l1):
        centred = scaled_by(Scaler(factor.means[:-1], scaler.scale))
        return Problem(table, design, objective, uncentred(find_optimum(centred), centred))
    return Problem(table, design, objective, find_optimum(objective))
