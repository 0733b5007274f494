"""A problem is a table and a spec made ready for descent: the cost, its scaling and its optimum."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from weakref import WeakKeyDictionary

import numpy as np

from core.errors import UserError
from core.lanes import Result
from core.lecture.losses import NUMBER_LOSSES, Absolute, Huber, Logistic, Loss, Softmax, Squared
from core.lecture.objective import Objective
from core.model.design import MAX_KEPT_CELLS, Design, make_design
from core.model.factor import Factor
from core.model.model import Model, Scaler, learn_scaler, standard_scaler
from core.model.redundancy import target_is_constant
from core.model.rows import Rows
from core.model.settings import Method, Spec, loss_is_not_for_classes, spec_for
from core.model.split import Split
from core.model.target import Target
from core.model.terms import Recipe
from core.solvers.convergence import Convergence
from core.solvers.curvature import Curvature, measure_curvature
from core.solvers.interior_point import straight_loss_optimum
from core.solvers.optimum import Optimum, find_optimum, uncentred
from core.solvers.twin import LeastSquares, Twin, make_twin
from core.table import Floats, Indices, Table
from core.words import join_sentences, tr, trn

# Up to this many rows × parameters, the lecture's own objective takes the steps. Beyond, its twin is quicker.
CLASSROOM_CELLS = 20_000
# The twin also takes over where a column is this many standard deviations from 0, which would cost digits.
MAX_OFFSET = 1e4
# With δ at this many standard deviations, Huber's loss fits normal errors 95% as well as least squares does.
USUAL_HUBER_DELTA = 1.345


@dataclass(frozen=True, eq=False)
class Problem:
    table: Table
    design: Design
    twin: Twin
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
    def recipe(self) -> Recipe:
        return self.train.recipe

    @property
    def scaler(self) -> Scaler:
        return self.twin.scaler

    @property
    def loss(self) -> Loss:
        return self.twin.loss

    @property
    def parameter_count(self) -> int:
        return self.twin.size

    @property
    def rows_used(self) -> int:
        return len(self.train) + len(self.test or ())

    @property
    def is_least_squares(self) -> bool:
        return isinstance(self.twin, LeastSquares)

    @property
    def huber_delta(self) -> float | None:
        return self.loss.delta if isinstance(self.loss, Huber) else None

    @cached_property
    def objective(self) -> Objective:
        """This is what a gradient method takes its steps on."""
        is_small = len(self.train) * self.parameter_count <= CLASSROOM_CELLS
        has_digits = np.all(np.abs(self.factor.means) < MAX_OFFSET * self.factor.deviations)
        return self.twin.plain(self.train) if is_small and has_digits else self.twin

    @cached_property
    def test_objective(self) -> Objective | None:
        """This is the same loss on the test rows, without any penalty."""
        return None if self.test is None else make_twin(self.test, self.scaler, self.loss, {})

    def model(self, theta: Floats) -> Model:
        return Model(self.recipe, self.target, self.loss, self.scaler, self.twin.centred(theta))

    @cached_property
    def best_model(self) -> Model:
        return self.model(self.optimum.theta)

    @property
    def best_loss(self) -> float:
        """This is the best fit's mean loss, without any penalty."""
        return self.twin.mean_loss(self.optimum.theta)[0] if self.twin.penalties else self.optimum.cost

    def is_at_optimum(self, theta: Floats) -> bool:
        return self._convergence.holds_at(theta)

    @cached_property
    def _convergence(self) -> Convergence:
        factor, score_sd = self.factor, 1.0
        if self.loss.link == "identity":
            score_sd = abs(factor.means[-1]) if target_is_constant(factor) else factor.deviations[-1]
        return Convergence(self.twin, self.optimum, score_sd)

    @cached_property
    def curvature(self) -> Curvature:
        return measure_curvature(self.twin, self.optimum)

    @cached_property
    def class_counts(self) -> Indices:
        """This holds the number of training rows of each class."""
        return np.bincount(self.train.y().astype(np.intp))

    def suits(self, method: Method) -> bool:
        """Says whether this method would be given the same terms."""
        has_optional_terms = any(self.design.dependencies.values()) and not self.spec.is_penalised
        return spec_for(self.spec, method) == self.spec or not has_optional_terms

    def start_at(self, theta: Floats) -> tuple[float, ...]:
        """Returns scaled parameters as a `Method.start`, which is in the file's units."""
        return tuple(self.scaler.unscale(theta.reshape(self.twin.shape)).ravel().tolist())

    def theta_of(self, start: Sequence[float]) -> Floats:
        """Returns a `Method.start` as scaled parameters."""
        if len(start) != self.parameter_count:
            names = tuple(term.name for term in self.recipe.terms)
            advice = tr("Give the intercept first, and then a number for each term: {terms}.", terms=names)
            if self.target.outputs > 1:
                advice = join_sentences(
                    [
                        advice,
                        tr("Give these numbers for the first class, then for the second class, and so on."),
                    ]
                )
            raise UserError(
                trn(
                    "You gave {count} starting value, but this model needs {needed}.",
                    "You gave {count} starting values, but this model needs {needed}.",
                    len(start),
                    needed=self.parameter_count,
                ),
                advice,
            )
        with np.errstate(over="ignore", invalid="ignore"):  # a start that is too far out is refused later
            return self.scaler.rescale(np.reshape(np.array(start, float), self.twin.shape)).ravel()


def once_per_problem(work: Callable[[Problem], Result]) -> Callable[[Problem], Result]:
    """Keeps a function's result for as long as its problem lives. The result must not hold the problem."""
    results: WeakKeyDictionary[Problem, Result] = WeakKeyDictionary()

    @wraps(work)
    def kept(problem: Problem) -> Result:
        if problem not in results:
            results[problem] = work(problem)
        return results[problem]

    return kept


def prepare(table: Table, spec: Spec, scaler: Scaler | None = None, rows: Split | None = None) -> Problem:
    """Builds the design matrix and finds the optimum. A saved `scaler` keeps saved parameters' meaning."""
    design = make_design(table, spec, rows)
    spec, train, factor = design.spec, design.train, design.factor
    if scaler is None or len(scaler.scale) != len(train.recipe.terms):
        scaler = learn_scaler(spec.scaling, train, factor)
    loss, redundant = _make_loss(design), len(design.determined)
    twin = make_twin(train, scaler, loss, spec.lambdas, factor, redundant)
    if spec.scaling == "none" and (spec.l1 or not isinstance(twin, LeastSquares)):
        # Far from 0, the rounding of the intercept would drown the weights in a search that takes steps.
        centring = replace(scaler, centre=factor.means[:-1])
        centred = make_twin(train, centring, loss, spec.lambdas, factor, redundant)
        return Problem(table, design, twin, uncentred(find_optimum(centred), centred))
    return Problem(table, design, twin, find_optimum(twin))


def _make_loss(design: Design) -> Loss:
    spec, target, train = design.spec, design.target, design.train
    if target.classes:
        if spec.loss != Spec.loss:
            raise loss_is_not_for_classes(spec.loss)
        return Logistic() if target.outputs == 1 else Softmax(target.outputs)
    kind, cells = NUMBER_LOSSES[spec.loss], (len(train.recipe.terms) + 1) * len(train)
    if kind is not Squared and cells > MAX_KEPT_CELLS / 3:
        raise UserError(
            tr(
                "With this loss, the number of rows times the number of terms can be at most {limit}. In "
                "this model it is {size}.",
                limit=MAX_KEPT_CELLS // 3,
                size=cells,
            ),
            tr("Use the squared error, fewer features or a lower degree."),
        )
    if kind is Huber:
        return Huber(spec.huber_delta or float(f"{USUAL_HUBER_DELTA * _robust_residual_sd(design):.2g}"))
    loss = kind()
    if loss.link == "log" and target.log:
        raise UserError(
            tr("This loss already uses the log of the prediction."),
            tr("Either turn off “Use the log of the target”, or choose another loss."),
        )
    if loss.requirement and not loss.accepts(np.append(train.y(), design.test.y() if design.test else [])):
        raise UserError(tr(loss.requirement), tr("Choose another loss, or another target."))
    return loss


def _robust_residual_sd(design: Design) -> float:
    """Returns the median size of an absolute fit's errors, scaled to be the SD of errors that are normal."""
    factor, sample = design.factor, design.train.sample(max(2_000, 5 * len(design.factor.means)))
    twin = make_twin(sample, standard_scaler(factor), Absolute(), {})
    plain = twin.plain(sample)
    errors = np.sort(np.abs(plain.X @ straight_loss_optimum(twin, 0) - plain.y))
    # Such a fit goes right through as many rows as it has parameters, so those are left out.
    residual_sd = float(np.median(errors[min(twin.size, len(errors) - 1) :])) / 0.6745
    # Where most rows are on the line, the target's own spread has to stand in.
    spread = np.median(np.abs(plain.y - np.median(plain.y))) or factor.deviations[-1]
    return max(residual_sd, float(spread) / 100) or 1.0
