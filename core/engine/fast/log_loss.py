"""The logistic cost: the mean log loss, summed over the rows a block at a time."""

import math
from collections.abc import Callable, Iterator
from functools import reduce
from itertools import chain, starmap
from operator import add

import numpy as np

from core.engine.design.scaling import Scaler
from core.engine.fast.factor import Factor
from core.engine.fast.matrices import CACHED_ROWS, WIDEST_IN_STRIPS, in_pieces, invert_upper
from core.engine.losses import loss_for
from core.engine.objective import Objective
from core.engine.rows import MOST_BLOCK_ROWS, Rows
from core.lanes import Result, in_lanes
from core.progress import checkpoint
from core.table import Floats

# The least that a sample needs, in all and for each parameter.
SAMPLE_ROWS, SAMPLE_ROWS_PER_PARAMETER = 8_000, 150
SAMPLE_RUN = 16


class LogLoss(Objective):
    """The blocks are not the scaled terms but a well-behaved blend of them: weights · `_basis` acts on the
    blocks as the weights do on the scaled terms. So Newton's method keeps its digits in any units.

    Without a `factor` this gives the cost, its gradient and nothing that needs `root`.
    """

    def __init__(
        self, rows: Rows, scaler: Scaler, outputs: int, l2: float = 0.0, factor: Factor | None = None
    ) -> None:
        super().__init__(rows, scaler, l2, outputs)
        self.loss = loss_for(outputs)
        self.row_curvature, self.link = self.loss.row_curvature, self.loss.link
        self.work = 20_000 + len(rows) * (self.size // 3 + 6 * outputs)
        shift = rows.shift[:-1]
        self._basis = scaler.unscale(np.eye(self.shape[1]), about=shift)
        # The classes multiply what is worked out for a block, which has to stay in the cache.
        at_once = MOST_BLOCK_ROWS if outputs == 1 else CACHED_ROWS * max(4, 96 // outputs)
        terms = (block[:-1] for lane in rows.over_blocks(list) for block in lane)
        truths = (self.loss.truth(rows.y(part)) for part in rows.slices())
        self._blocks = list(zip(in_pieces(terms, at_once), in_pieces(truths, at_once), strict=True))
        self._factor, self._has_penalty = factor, l2 > 0
        if factor is not None:
            penalised = factor.penalised(l2, scaler.scale)
            self.root = penalised.in_terms_of(scaler.centre, scaler.scale)[:-1, :-1]
            if not factor.well_conditioned:
                self._decorrelate(penalised.in_terms_of(shift, np.ones(len(shift)))[:-1, :-1])

    @property
    def sample_size(self) -> int:
        """How many rows show the shape of the cost well enough, or 0 if that would be no saving."""
        wanted = max(SAMPLE_ROWS, SAMPLE_ROWS_PER_PARAMETER * self.size, len(self.rows) // 16)
        return wanted if len(self.rows) >= 8 * wanted else 0

    def on_a_sample(self) -> "LogLoss":
        # Short runs of rows are quick to fetch, and evenly spread they suit a sorted table too.
        starts = np.linspace(0, len(self.rows) - SAMPLE_RUN, self.sample_size // SAMPLE_RUN, dtype=np.intp)
        rows = self.rows.subset((starts[:, None] + np.arange(SAMPLE_RUN)).ravel())
        return LogLoss(rows, self.scaler, self.shape[0], self.penalty[-1] * len(rows), self._factor)

    def _decorrelate(self, root: Floats) -> None:
        blend = invert_upper(root).T
        self._blocks = self._for_each(lambda terms, truth: (blend @ terms, truth))
        self._basis = self._basis @ root.T

    def _for_each(self, work: Callable[[Floats, Floats], Result]) -> list[Result]:
        """What `work` makes of each block's terms and truth."""
        if len(self._blocks) == 1:  # a small table, where the lanes would cost more than the work
            checkpoint()
            return [work(*self._blocks[0])]
        lanes = in_lanes(lambda blocks: [*starmap(work, blocks)], self._blocks, shared=self.rows.is_narrow)
        return [*chain(*lanes)]

    def _on_blocks(self, theta: Floats) -> Floats:
        return theta.reshape(self.shape).dot(self._basis)

    def evaluate(self, theta: Floats) -> tuple[float, Floats]:
        blended = self._on_blocks(theta)

        def sums(terms: Floats, truth: Floats) -> tuple[float, Floats]:
            losses, errors = self.loss.losses(blended.dot(terms), truth)
            return losses.sum(), errors.dot(terms.T)

        (total, slope), *others = self._for_each(sums)
        for block_total, block_slope in others:
            total, slope = total + block_total, slope + block_slope
        cost, gradient = float(total) / len(self.rows), slope.dot(self._basis.T).ravel() / len(self.rows)
        if not self._has_penalty:
            return cost, gradient
        pull = (self.penalty * theta.reshape(self.shape)).ravel()
        return cost + float(pull.dot(theta)) / 2, gradient + pull

    def at_zero(self) -> tuple[float, Floats]:
        """With two classes every chance is ½ there, so the factor has the gradient without a pass."""
        if self._factor is None or self.shape[0] > 1:
            return self.evaluate(np.zeros(self.size))
        reduced = self._factor.in_terms_of(self.scaler.centre, self.scaler.scale)
        return math.log(2), (reduced[:, 0] / 2 - reduced[:, -1]) @ reduced[:, :-1]

    def leads(self, theta: Floats) -> Iterator[Floats]:
        blended = self._on_blocks(theta)
        for terms, truth in self._blocks:
            checkpoint()
            yield self.loss.leads(blended @ terms, truth)

    def widest_score(self, theta: Floats) -> float:
        """No class is further ahead of another than this, in any row."""
        blended = self._on_blocks(theta)
        widest = max(self._for_each(lambda terms, _: float(np.abs(blended.dot(terms)).max())))
        return widest if self.shape[0] == 1 else 2 * widest

    def _blended_curvature(self, theta: Floats) -> Floats:
        outputs, width = self.shape
        blended = self._on_blocks(theta)
        at_once = CACHED_ROWS * max(1, 2_000 // self.size)

        def summed(blocks: Iterator[tuple[Floats, Floats]]) -> Floats:
            total = np.zeros((self.size, self.size))
            for terms in in_pieces((terms for terms, _ in blocks), at_once):
                checkpoint()
                total += self.loss.curvature(blended @ terms, terms)
            return total

        hessian = reduce(add, in_lanes(summed, self._blocks, shared=self.size <= WIDEST_IN_STRIPS))
        hessian /= len(self.rows)
        if self._has_penalty:
            inverse = np.linalg.inv(self._basis)
            hessian += np.kron(np.eye(outputs), (inverse * self.penalty) @ inverse.T)
        if outputs > 1:
            # Raising every class's score alike leaves the cost flat. No gradient points that way, so giving
            # that direction an average curvature changes no step and makes the matrix invertible.
            average = np.einsum("kikj->ij", hessian.reshape(outputs, width, outputs, width)) / outputs
            hessian += np.kron(np.full((outputs, outputs), 1 / outputs), average)
        return hessian

    def _full_basis(self) -> Floats:
        return np.asarray(np.kron(np.eye(self.shape[0]), self._basis))

    def curvature(self, theta: Floats) -> Floats:
        basis = self._full_basis()
        return basis @ self._blended_curvature(theta) @ basis.T

    def _balanced_curvature(self, theta: Floats) -> tuple[Floats, Floats]:
        """With ones on its diagonal, and a trace of ridge for directions that separation has flattened."""
        hessian = self._blended_curvature(theta)
        scale = np.sqrt(np.maximum(np.diag(hessian), 1e-200))
        return hessian / scale / scale[:, None] + 1e-14 * np.eye(self.size), scale

    def newton_direction(self, theta: Floats, gradient: Floats) -> Floats:
        hessian, scale = self._balanced_curvature(theta)
        slope = np.linalg.solve(self._basis, gradient.reshape(self.shape).T).T.ravel()
        step = np.linalg.solve(hessian, slope / scale) / scale
        return np.linalg.solve(self._basis.T, step.reshape(self.shape).T).T.ravel().astype(float)

    def inverse_curvature_root(self, theta: Floats) -> Floats:
        hessian, scale = self._balanced_curvature(theta)
        values, vectors = np.linalg.eigh(hessian)
        blended = vectors / np.sqrt(np.maximum(values, 1e-14)) / scale[:, None]
        return np.linalg.solve(self._full_basis().T, blended).astype(float)

    def costs_along(self, theta: Floats, axes: tuple[int, int], xs: Floats, ys: Floats) -> Floats:
        rest, across, up = theta.copy(), np.zeros(self.size), np.zeros(self.size)
        rest[list(axes)] = 0
        across[axes[0]] = up[axes[1]] = 1
        costs = np.zeros((len(ys), len(xs)))
        for terms, truth in self._blocks:
            base, per_x, per_y = (self._on_blocks(part) @ terms for part in (rest, across, up))
            line = (base[:, None] + xs[:, None] * per_x[:, None]).reshape(len(base), -1)
            per_y, truth = np.tile(per_y, len(xs)), np.tile(truth, len(xs))
            for row, value in zip(costs, ys, strict=True):
                checkpoint()
                row += self.loss.losses(line + value * per_y, truth)[0].reshape(len(xs), -1).sum(axis=1)
        penalty = np.tile(self.penalty, self.shape[0])
        squares = penalty @ rest**2 + penalty[axes[0]] * xs**2 + penalty[axes[1]] * ys[:, None] ** 2
        return costs / len(self.rows) + squares / 2
