"""The twin gives the same cost and gradient as the lecture's objective, quickly and with every digit.

It takes the steps on large tables, and the search for the exact optimum always uses it. For least squares it
works on a reduced system of a few rows. For any other loss it sums over blocks of rows, on several cores.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import chain, starmap
from typing import NamedTuple, Self

import numpy as np

from core.lanes import Result, in_lanes
from core.lecture.losses import MAX_EXPONENT, Logistic, Loss, Softmax, Squared, sigmoid
from core.lecture.objective import Objective
from core.lecture.penalties import PENALTIES
from core.model.factor import Factor, factorise, invert_upper, solve_upper
from core.model.model import Scaler
from core.model.rows import CACHED_ROWS, MAX_BLOCK_ROWS, WIDEST_IN_LANES, Rows, in_pieces
from core.progress import checkpoint
from core.table import Floats, Indices

# Each penalty's λ, by its name. One that is absent is 0.
Lambdas = Mapping[str, float]

# Mini-batches are fetched from the table this many cells at a time.
FETCHED_CELLS = 100_000


class Step(NamedTuple):
    """This is one moment of a descent."""

    number: int
    theta: Floats
    cost: float
    # The lasso has no gradient, so it is not part of this.
    gradient: Floats
    # These are the arrays that the optimizer remembers, such as momentum's velocity.
    memory: tuple[Floats, ...] = ()
    test_cost: float | None = None


def make_twin(
    rows: Rows, scaler: Scaler, loss: Loss, lambdas: Lambdas, factor: Factor | None = None, redundant: int = 0
) -> "Twin":
    """Returns the twin that suits this cost. `redundant` counts the terms that the others determine."""
    is_least_squares = isinstance(loss, Squared) and has_only_ridge_and_lasso(lambdas)
    return (LeastSquares if is_least_squares else RowSums)(rows, scaler, loss, lambdas, factor, redundant)


def has_only_ridge_and_lasso(lambdas: Lambdas) -> bool:
    """These two penalties have exact formulas and shortcuts. Any other is left to Newton's method."""
    return lambdas.keys() <= {"l2", "l1"}


class Twin(Objective, ABC):
    def __init__(
        self,
        rows: Rows,
        scaler: Scaler,
        loss: Loss,
        lambdas: Lambdas,
        factor: Factor | None = None,
        redundant: int = 0,
    ) -> None:
        self.rows, self.scaler, self.loss = rows, scaler, loss
        self._known_factor, self._redundant = factor, redundant
        self.shape = (loss.outputs, len(scaler.scale) + 1)
        self.size = self.shape[0] * self.shape[1]
        self.lambdas = {name: value for name, value in lambdas.items() if value}
        self.penalties = [PENALTIES[name](self.strengths(value)) for name, value in self.lambdas.items()]
        self.l2, self.l1 = lambdas.get("l2", 0.0), lambdas.get("l1", 0.0)
        self.ridge_strengths, self.lasso_strengths = self.strengths(self.l2), self.strengths(self.l1)
        self._last: tuple[bytes, float, Floats] = b"", 0.0, np.empty(0)

    def strengths(self, value: float) -> Floats:
        """Returns λ / m for each weight, and 0 for each intercept."""
        strengths = np.full(self.shape, value / len(self.rows))
        strengths[:, 0] = 0
        return strengths.ravel()

    def with_lambdas(self, lambdas: Lambdas) -> Self:
        return type(self)(self.rows, self.scaler, self.loss, lambdas, self.factor, self._redundant)

    def plain(self, rows: Rows) -> Objective:
        """Returns the lecture's objective on some of the rows, with penalties of the same weight."""
        return Objective(self.scaler.apply(rows.recipe, rows.inputs()).T, rows.y(), self.loss, self.penalties)

    def batches(self, order: Indices, size: int) -> Iterator[Objective]:
        at_once = size * max(1, FETCHED_CELLS // (size * self.shape[1]))
        for start in range(0, len(order), at_once):
            fetched = self.plain(self.rows.subset(order[start : start + at_once]))
            yield from fetched.batches(np.arange(len(fetched.y)), size)

    @property
    @abstractmethod
    def work(self) -> int:
        """This is roughly how many nanoseconds `evaluate` takes."""

    @abstractmethod
    def mean_loss(self, theta: Floats) -> tuple[float, Floats]:
        """Returns the cost and its gradient, without any penalty."""

    @abstractmethod
    def loss_hessian(self, theta: Floats) -> Floats:
        """Returns the Hessian without any penalty."""

    @abstractmethod
    def loss_as_squares(self, theta: Floats) -> tuple[Floats, Floats]:
        """Returns a few rows X and errors, such that XᵀX is the loss's Hessian and Xᵀerrors its gradient."""

    @abstractmethod
    def divide_by_hessian(self, theta: Floats, gradient: Floats) -> Floats:
        """Returns H⁻¹g, given the gradient at θ."""

    @abstractmethod
    def inverse_hessian_root(self, theta: Floats) -> Floats:
        """Returns a matrix S with SSᵀ = H⁻¹."""

    def evaluate(self, theta: Floats) -> tuple[float, Floats]:
        """Returns the cost and the gradient from one pass. The last is kept, since a step asks twice."""
        place, cost, gradient = self._last
        if place != theta.tobytes():
            cost, gradient = self.mean_loss(theta)
            for penalty in self.penalties:
                cost, gradient = cost + float(penalty.value(theta)), gradient + penalty.gradient(theta)
            self._last = theta.tobytes(), cost, gradient
        return cost, gradient

    def cost(self, theta: Floats) -> float:
        return self.evaluate(theta)[0]

    def gradient(self, theta: Floats) -> Floats:
        return self.evaluate(theta)[1]

    def step_at(self, number: int, theta: Floats) -> Step:
        return Step(number, theta, *self.evaluate(theta))

    def penalty_curvature(self, theta: Floats) -> Floats:
        return sum((penalty.curvature(theta) for penalty in self.penalties), np.zeros(self.size))

    def hessian(self, theta: Floats) -> Floats:
        return self.loss_hessian(theta) + np.diag(self.penalty_curvature(theta))

    def centred(self, theta: Floats) -> Floats:
        """Makes the classes' parameters sum to 0, since adding the same to every score changes no chance.

        The lasso does feel such a shift, and has its own best one for the weights.
        """
        if self.shape[0] == 1:
            return theta
        weights = theta.reshape(self.shape)
        shift = weights.mean(axis=0)
        if self.l1 or not has_only_ridge_and_lasso(self.lambdas):
            shift[1:] = 0
        return (weights - shift).ravel()

    @cached_property
    def factor(self) -> Factor:
        return self._known_factor or factorise(self.rows)

    @cached_property
    def null_space(self) -> Floats:
        """Its orthonormal rows are the changes of the weights that redundant terms hide from the cost."""
        if not self._redundant or self.lambdas.keys() - {"l1"}:
            return np.zeros((0, self.shape[1] - 1))
        deviations = self.factor.deviations[:-1]
        directions = np.linalg.svd(self.factor.triangle[:-1, :-1] / deviations)[2][-self._redundant :]
        return np.asarray(np.linalg.qr((directions * self.scaler.scale / deviations).T)[0].T)

    @cached_property
    def null_space_rows(self) -> Floats:
        """These penalty rows give H an inverse. They change no step, as no gradient points along them."""
        deviations = self.factor.deviations[:-1] / self.scaler.scale
        return self.null_space * (np.abs(self.null_space) @ deviations)[:, None]

    def without_null_space(self, theta: Floats) -> Floats:
        """Returns the θ with the smallest weights that gives every row the same scores."""
        weights = theta.reshape(self.shape).copy()
        idle = weights[:, 1:] @ self.null_space.T @ self.null_space
        weights[:, 1:] -= idle
        weights[:, 0] += idle @ ((self.factor.means[:-1] - self.scaler.centre) / self.scaler.scale)
        return weights.ravel()

    @cached_property
    def _curvature_at_zero(self) -> Floats:
        return self.penalty_curvature(np.zeros(self.size))

    @cached_property
    def invertible_factor(self) -> Factor:
        """This is the factor with penalty rows added, so that its triangle has an inverse."""
        curvature = self._curvature_at_zero[1 : self.shape[1]]
        rows = np.diag(np.sqrt(curvature)) if curvature.any() else self.null_space_rows
        return self.factor.with_penalty_rows(rows * self.scaler.scale)

    @cached_property
    def root(self) -> Floats:
        """This is upper triangular, and rootᵀroot is XᵀX / m plus the curvature of the penalty rows."""
        return self.invertible_factor.in_terms_of(self.scaler.centre, self.scaler.scale)[:-1, :-1].copy()

    @cached_property
    def inverse_root(self) -> Floats:
        return invert_upper(self.root)

    @cached_property
    def term_sizes(self) -> Floats:
        """These are the root mean squares of the columns of X, with the penalties' curvature added."""
        sizes = np.hypot(self.factor.deviations[:-1], self.factor.means[:-1] - self.scaler.centre)
        scaled = np.tile(np.append(1, sizes / self.scaler.scale), self.shape[0])
        return np.hypot(scaled, np.sqrt(self._curvature_at_zero))

    @property
    def max_variance_inflation(self) -> float:
        """This tells how nearly collinear the terms are, apart from those that are exactly so."""
        return float((np.square(self.inverse_root).sum(axis=1) * self.term_sizes[: self.shape[1]] ** 2).max())

    def rms_score(self, theta: Floats) -> float:
        """Returns the root mean square of the rows' scores. It is a length of θ that no units can change."""
        return float(np.linalg.norm(theta.reshape(self.shape) @ self.root.T))

    def score_rounding(self, theta: Floats) -> float:
        """Returns how much of `rms_score` could be rounding."""
        return 1e-15 * float(np.linalg.norm(np.abs(theta.reshape(self.shape)) @ np.abs(self.root.T)))


class LeastSquares(Twin):
    """A few rows have the same sums of squares as the table, so a step costs the same for any table."""

    @property
    def work(self) -> int:
        return 4_000 + self.size**2 // 3

    @cached_property
    def reduced_system(self) -> tuple[Floats, Floats]:
        """This is an X and a y whose sums of products are the means over the real rows."""
        reduced = self.factor.in_terms_of(self.scaler.centre, self.scaler.scale)
        return reduced[:, :-1].copy(), reduced[:, -1].copy()

    def mean_loss(self, theta: Floats) -> tuple[float, Floats]:
        X, y = self.reduced_system
        errors = X.dot(theta) - y
        return float(errors.dot(errors)) / 2, errors.dot(X)

    def loss_hessian(self, theta: Floats) -> Floats:
        X, _ = self.reduced_system
        return X.T @ X

    def loss_as_squares(self, theta: Floats) -> tuple[Floats, Floats]:
        X, y = self.reduced_system
        return X, X @ theta - y

    def divide_by_hessian(self, theta: Floats, gradient: Floats) -> Floats:
        # With H = RᵀR and g = Rᵀ(Rθ − y) the first Rᵀ cancels, which keeps twice the digits.
        return solve_upper(self.root, self.root @ theta - self._y_beside_root)

    @cached_property
    def _y_beside_root(self) -> Floats:
        return self.invertible_factor.in_terms_of(self.scaler.centre, self.scaler.scale)[:-1, -1].copy()

    def inverse_hessian_root(self, theta: Floats) -> Floats:
        return self.inverse_root


class _Preconditioned(NamedTuple):
    """Newton's method keeps its digits on terms that are centred and, if need be, decorrelated."""

    # Each block holds terms × rows, and y.
    blocks: list[tuple[Floats, Floats]]
    # `weights · basis` acts on the blocks as the weights do on the scaled terms.
    basis: Floats


class RowSums(Twin):
    """Any loss can be summed over the rows, a block at a time."""

    @property
    def work(self) -> int:
        return 20_000 + len(self.rows) * (self.size // 3 + 6 * self.shape[0])

    @cached_property
    def _preconditioned(self) -> _Preconditioned:
        rows, outputs = self.rows if self.rows.keep else replace(self.rows, keep=True), self.shape[0]
        shift = rows.shift[:-1]
        basis = self.scaler.unscale(np.eye(self.shape[1]), about=shift)
        # The classes multiply what is worked out for a block, which has to stay in the cache.
        at_once = MAX_BLOCK_ROWS if outputs == 1 else CACHED_ROWS * max(4, 96 // outputs)
        terms = in_pieces((block[:-1] for lane in rows.over_blocks(list) for block in lane), at_once)
        if self._known_factor is not None and not self.factor.well_conditioned:
            root = self.invertible_factor.in_terms_of(shift, np.ones(len(shift)))[:-1, :-1]
            decorrelating = invert_upper(root).T
            terms, basis = (decorrelating @ block for block in terms), basis @ root.T
        ys = in_pieces(map(rows.y, rows.slices()), at_once)
        return _Preconditioned(list(zip(terms, ys, strict=True)), basis)

    @property
    def basis(self) -> Floats:
        """This turns sums over the preconditioned terms into sums over the scaled ones."""
        return self._preconditioned.basis

    def for_each_block(self, theta: Floats, work: Callable[[Floats, Floats, Floats], Result]) -> list[Result]:
        """Returns what `work` makes of each block's preconditioned X, scores and y."""
        blocks, basis = self._preconditioned
        weights = self.weights(theta).T.dot(basis)

        def one(terms: Floats, y: Floats) -> Result:
            return work(terms.T, weights.dot(terms).T, y)

        if len(blocks) == 1:  # a small table, where the lanes would cost more than the work
            checkpoint()
            return [one(*blocks[0])]
        return [*chain(*in_lanes(lambda own: [*starmap(one, own)], blocks, shared=self.rows.is_narrow))]

    def mean_loss(self, theta: Floats) -> tuple[float, Floats]:
        if isinstance(self.loss, Logistic) and self._known_factor and not theta.any():
            # Every chance is ½, so the errors are those of the line ŷ = ½, which the factor gives at once.
            line = LeastSquares(self.rows, self.scaler, self.loss, {}, self._known_factor)
            return math.log(2), line.mean_loss(np.append(0.5, theta[1:]))[1]

        def sums(X: Floats, scores: Floats, y: Floats) -> tuple[float, Floats]:
            total, errors = _total_and_derivative(self.loss, scores, y)
            return total, errors.T.dot(X)

        (total, gradient), *others = self.for_each_block(theta, sums)
        for block_total, block_gradient in others:
            total, gradient = total + block_total, gradient + block_gradient
        m = len(self.rows)
        return total / m, gradient.dot(self.basis.T).ravel() / m

    def _preconditioned_hessian(self, theta: Floats) -> Floats:
        blocks, basis = self._preconditioned
        weights, at_once = self.weights(theta).T.dot(basis), CACHED_ROWS * max(1, 2_000 // self.size)
        all_terms, all_ys = zip(*blocks, strict=True)
        pieces = list(zip(in_pieces(all_terms, at_once), in_pieces(all_ys, at_once), strict=True))

        def summed(own: Iterator[tuple[Floats, Floats]]) -> Floats:
            total = np.zeros((self.size, self.size))
            for terms, y in own:
                total += self.loss.hessian(terms.T, weights.dot(terms).T, y)
            return total

        return np.sum(in_lanes(summed, pieces, shared=self.size <= WIDEST_IN_LANES), axis=0) / len(self.rows)

    def _for_each_output(self, matrix: Floats, columns: Floats) -> Floats:
        """Multiplies each output's part of the columns by the same matrix."""
        return (matrix @ columns.reshape(*self.shape, -1)).reshape(self.size, -1)

    def loss_hessian(self, theta: Floats) -> Floats:
        basis = self.basis
        on_one_side = self._for_each_output(basis, self._preconditioned_hessian(theta))
        return self._for_each_output(basis, on_one_side.T)

    def loss_as_squares(self, theta: Floats) -> tuple[Floats, Floats]:
        basis = self.basis
        eigenvalues, eigenvectors = np.linalg.eigh(self._preconditioned_hessian(theta))
        is_curved = eigenvalues > 1e-14 * eigenvalues[-1]
        axes, roots = eigenvectors[:, is_curved], np.sqrt(eigenvalues[is_curved])
        gradient = np.linalg.solve(basis, self.mean_loss(theta)[1].reshape(self.shape).T).T.ravel()
        return self._for_each_output(basis, axes * roots).T, gradient @ axes / roots

    def _invertible_hessian(self, theta: Floats) -> tuple[Floats, Floats]:
        """Returns the preconditioned Hessian with a diagonal of ones, and the divisors of its rows."""
        hessian, (outputs, width) = self._preconditioned_hessian(theta), self.shape
        by_output = hessian.reshape(outputs, width, outputs, width)
        if self.penalties or len(self.null_space):
            to_weights, scale = np.linalg.inv(self.basis).T[1:], hessian[0, 0] ** 0.5
            for k, curvature in enumerate(self.penalty_curvature(theta).reshape(self.shape)):
                rows = np.vstack([np.diag(np.sqrt(curvature[1:])), self.null_space_rows * scale]) @ to_weights
                by_output[k, :, k] += rows.T @ rows
        if outputs > 1:  # raising every class's score alike is flat too, so it is given an average curvature
            by_output += np.einsum("kikj->ij", by_output)[None, :, None] / outputs**2
        scale = np.sqrt(np.maximum(np.diag(hessian), 1e-200))
        hessian /= np.outer(scale, scale)
        # This trace of ridge is for directions that separation has flattened.
        hessian[np.diag_indices(self.size)] += 1e-14
        return hessian, scale

    def divide_by_hessian(self, theta: Floats, gradient: Floats) -> Floats:
        (hessian, scale), basis = self._invertible_hessian(theta), self.basis
        preconditioned = np.linalg.solve(basis, gradient.reshape(self.shape).T).T.ravel()
        direction = np.linalg.solve(hessian, preconditioned / scale) / scale
        return np.linalg.solve(basis.T, direction.reshape(self.shape).T).T.ravel().astype(float)

    def inverse_hessian_root(self, theta: Floats) -> Floats:
        hessian, scale = self._invertible_hessian(theta)
        try:
            root = invert_upper(np.asarray(np.linalg.cholesky(hessian, upper=True)))
        except np.linalg.LinAlgError:  # rounding has left a flat direction a little below 0
            eigenvalues, eigenvectors = np.linalg.eigh(hessian)
            root = eigenvectors / np.sqrt(np.maximum(eigenvalues, 1e-14))
        to_weights = np.asarray(np.linalg.inv(self.basis)).T
        return self._for_each_output(to_weights, root / scale[:, None])


def _total_and_derivative(loss: Loss, scores: Floats, y: Floats) -> tuple[float, Floats]:
    """Returns the rows' summed loss and their derivatives. It may write over the scores.

    For classes, p − 1 is worked out from the chances of the wrong ones. That keeps the digits which show
    separation, and lets the loss and its derivative share one exponential.
    """
    if isinstance(loss, Logistic):
        sign = y * -2.0
        sign += 1
        scores *= sign
        if scores.max(initial=0) > MAX_EXPONENT:
            return float(np.logaddexp(0, scores).sum()), sign * sigmoid(scores)
        odds_of_wrong = np.exp(scores, out=scores)
        total = float(np.log1p(odds_of_wrong).sum())
        sign *= odds_of_wrong
        odds_of_wrong += 1
        return total, np.divide(sign, odds_of_wrong, out=sign)
    if isinstance(loss, Softmax):
        own = y.astype(np.intp), np.arange(len(y))
        behind = np.subtract(scores.T, scores.T.max(axis=0), out=scores.T)
        total = -float(behind[own].sum())
        errors = np.exp(behind, out=behind)
        sums = errors.sum(axis=0)
        errors /= sums
        errors[own] = 0
        errors[own] = -errors.sum(axis=0)
        return total + float(np.log(sums).sum()), errors.T
    return float(loss.value(scores, y).sum()), loss.derivative(scores, y)
