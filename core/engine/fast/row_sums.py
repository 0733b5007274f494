"""Any loss, summed over the rows a block at a time and on several cores."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain, starmap
from typing import NamedTuple

import numpy as np

from core.engine.fast.matrices import invert_upper
from core.engine.fast.objective import FastObjective
from core.engine.rows import CACHED_ROWS, MOST_BLOCK_ROWS, WIDEST_IN_LANES, in_pieces
from core.lanes import Result, in_lanes
from core.progress import checkpoint
from core.table import Floats


class _Blend(NamedTuple):
    """The blocks hold a well-behaved blend of the terms, so that Newton's method keeps its digits in any
    units. `weights · basis` acts on them as the weights do on the scaled terms.
    """

    blocks: list[tuple[Floats, Floats]]  # terms × rows, and y
    basis: Floats


class RowSums(FastObjective):
    @property
    def work(self) -> int:
        return 20_000 + len(self.rows) * (self.size // 3 + 6 * self.shape[0])

    @cached_property
    def _blend(self) -> _Blend:
        rows, outputs = self.rows if self.rows.keep else replace(self.rows, keep=True), self.shape[0]
        shift = rows.shift[:-1]
        basis = self.scaler.unscale(np.eye(self.shape[1]), about=shift)
        # The classes multiply what is worked out for a block, which has to stay in the cache.
        at_once = MOST_BLOCK_ROWS if outputs == 1 else CACHED_ROWS * max(4, 96 // outputs)
        terms = in_pieces((block[:-1] for lane in rows.over_blocks(list) for block in lane), at_once)
        if self._known_factor is not None and not self.factor.well_conditioned:
            root = self.invertible_factor.in_terms_of(shift, np.ones(len(shift)))[:-1, :-1]
            decorrelating = invert_upper(root).T
            terms, basis = (decorrelating @ block for block in terms), basis @ root.T
        ys = in_pieces(map(rows.y, rows.slices()), at_once)
        return _Blend(list(zip(terms, ys, strict=True)), basis)

    def for_each_block(self, theta: Floats, work: Callable[[Floats, Floats, Floats], Result]) -> list[Result]:
        """What `work` makes of each block's X (blended), scores and y."""
        blocks, basis = self._blend
        blended = self.weights(theta).T.dot(basis)

        def one(terms: Floats, y: Floats) -> Result:
            return work(terms.T, blended.dot(terms).T, y)

        if len(blocks) == 1:  # a small table, where the lanes would cost more than the work
            checkpoint()
            return [one(*blocks[0])]
        return [*chain(*in_lanes(lambda own: [*starmap(one, own)], blocks, shared=self.rows.is_narrow))]

    def mean_loss(self, theta: Floats) -> tuple[float, Floats]:
        def sums(X: Floats, scores: Floats, y: Floats) -> tuple[float, Floats]:
            total, errors = self.loss.total_and_derivative(scores, y)
            return total, errors.T.dot(X)

        (total, gradient), *others = self.for_each_block(theta, sums)
        for block_total, block_gradient in others:
            total, gradient = total + block_total, gradient + block_gradient
        m = len(self.rows)
        return total / m, gradient.dot(self._blend.basis.T).ravel() / m

    def _blended_loss_hessian(self, theta: Floats) -> Floats:
        blocks, basis = self._blend
        blended, at_once = self.weights(theta).T.dot(basis), CACHED_ROWS * max(1, 2_000 // self.size)

        def summed(own: Iterator[tuple[Floats, Floats]]) -> Floats:
            total = np.zeros((self.size, self.size))
            for block, ys in own:
                for terms, y in zip(in_pieces([block], at_once), in_pieces([ys], at_once), strict=True):
                    checkpoint()
                    total += self.loss.hessian(terms.T, blended.dot(terms).T, y)
            return total

        return np.sum(in_lanes(summed, blocks, shared=self.size <= WIDEST_IN_LANES), axis=0) / len(self.rows)

    def _for_every_output(self, matrix: Floats) -> Floats:
        return matrix if self.shape[0] == 1 else np.asarray(np.kron(np.eye(self.shape[0]), matrix))

    def loss_hessian(self, theta: Floats) -> Floats:
        basis = self._for_every_output(self._blend.basis)
        return basis @ self._blended_loss_hessian(theta) @ basis.T

    def loss_as_squares(self, theta: Floats) -> tuple[Floats, Floats]:
        basis = self._for_every_output(self._blend.basis)
        eigenvalues, eigenvectors = np.linalg.eigh(self._blended_loss_hessian(theta))
        is_curved = eigenvalues > 1e-14 * eigenvalues[-1]
        axes, roots = eigenvectors.T[is_curved], np.sqrt(eigenvalues[is_curved])
        gradient = np.linalg.solve(basis, self.mean_loss(theta)[1])
        return roots[:, None] * axes @ basis.T, axes @ gradient / roots

    def _invertible_hessian(self, theta: Floats) -> tuple[Floats, Floats]:
        """Blended, and with ones on its diagonal. Second comes what each row and column was divided by."""
        hessian, (outputs, width) = self._blended_loss_hessian(theta), self.shape
        if self.l2 or len(self.flat):
            pulls = self.ridge_pulls if self.l2 else self.flat_pulls * hessian[0, 0] ** 0.5
            blended = pulls @ np.linalg.inv(self._blend.basis).T[1:]
            hessian += self._for_every_output(blended.T @ blended)
        if outputs > 1:  # raising every class's score alike is flat too, and gets an average curvature
            average = np.einsum("kikj->ij", hessian.reshape(outputs, width, outputs, width)) / outputs
            hessian += np.kron(np.full((outputs, outputs), 1 / outputs), average)
        scale = np.sqrt(np.maximum(np.diag(hessian), 1e-200))
        # The trace of ridge is for directions that separation has flattened.
        return hessian / scale / scale[:, None] + 1e-14 * np.eye(self.size), scale

    def divide_by_hessian(self, theta: Floats, gradient: Floats) -> Floats:
        (hessian, scale), basis = self._invertible_hessian(theta), self._blend.basis
        blended = np.linalg.solve(basis, gradient.reshape(self.shape).T).T.ravel()
        direction = np.linalg.solve(hessian, blended / scale) / scale
        return np.linalg.solve(basis.T, direction.reshape(self.shape).T).T.ravel().astype(float)

    def inverse_curvature_root(self, theta: Floats) -> Floats:
        hessian, scale = self._invertible_hessian(theta)
        eigenvalues, eigenvectors = np.linalg.eigh(hessian)
        blended = eigenvectors / np.sqrt(np.maximum(eigenvalues, 1e-14)) / scale[:, None]
        return np.linalg.solve(self._for_every_output(self._blend.basis).T, blended).astype(float)
