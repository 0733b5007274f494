"""What the factor adds to an objective: lengths that no choice of units changes, and a quick H⁻¹g."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from core.engine.fast.factor import Factor, factorise
from core.engine.fast.matrices import invert_upper
from core.engine.losses import Loss
from core.engine.objective import Objective
from core.engine.recipe.scaler import Scaler
from core.engine.rows import Rows
from core.table import Floats


class FastObjective(Objective, ABC):
    def __init__(
        self,
        rows: Rows,
        scaler: Scaler,
        loss: Loss,
        l2: float = 0.0,
        l1: float = 0.0,
        factor: Factor | None = None,
        redundant: int = 0,
    ) -> None:
        """`redundant` is the number of terms that the others determine."""
        super().__init__(rows, scaler, loss, l2, l1)
        self._known_factor, self._redundant = factor, redundant

    @property
    @abstractmethod
    def work(self) -> int:
        """Roughly how many nanoseconds `evaluate` takes. Plans are made from this, never from a clock."""

    @abstractmethod
    def divide_by_hessian(self, theta: Floats, gradient: Floats) -> Floats:
        """H⁻¹g, given the gradient at θ."""

    @abstractmethod
    def inverse_curvature_root(self, theta: Floats) -> Floats:
        """A matrix S with SSᵀ = H⁻¹."""

    @abstractmethod
    def loss_as_squares(self, theta: Floats) -> tuple[Floats, Floats]:
        """A few rows X and their errors, for which XᵀX is the loss's Hessian and Xᵀerrors its gradient."""

    def with_penalties(self, l2: float, l1: float) -> "FastObjective":
        return type(self)(self.rows, self.scaler, self.loss, l2, l1, self.factor, self._redundant)

    @cached_property
    def factor(self) -> Factor:
        return self._known_factor or factorise(self.rows)

    @cached_property
    def flat(self) -> Floats:
        """Orthonormal rows: the changes of the weights that collinear terms leave the cost blind to."""
        if self.l2 or not self._redundant:
            return np.zeros((0, self.shape[1] - 1))
        spreads = self.factor.deviations[:-1]
        null_space = np.linalg.svd(self.factor.triangle[:-1, :-1] / spreads)[2][-self._redundant :]
        return np.asarray(np.linalg.qr((null_space * self.scaler.scale / spreads).T)[0].T)

    @cached_property
    def flat_pulls(self) -> Floats:
        """No gradient points along `flat`, so curvature there changes no step and gives H an inverse."""
        spreads = self.factor.deviations[:-1] / self.scaler.scale
        return self.flat * (np.abs(self.flat) @ spreads)[:, None]

    @property
    def ridge_pulls(self) -> Floats:
        """The L2 penalty as rows, each of which asks one weight to be 0."""
        return np.diag(np.sqrt(self.l2.shares[1 : self.shape[1]]))

    def without_flat(self, theta: Floats) -> Floats:
        """The θ with the smallest weights that gives every row the same scores."""
        weights = theta.reshape(self.shape).copy()
        idle = weights[:, 1:] @ self.flat.T @ self.flat
        weights[:, 1:] -= idle
        weights[:, 0] += idle @ ((self.factor.means[:-1] - self.scaler.centre) / self.scaler.scale)
        return weights.ravel()

    @cached_property
    def invertible_factor(self) -> Factor:
        pulls = self.ridge_pulls if self.l2 else self.flat_pulls
        return self.factor.with_pulls(pulls * self.scaler.scale)

    @cached_property
    def root(self) -> Floats:
        """Upper triangular, with rootᵀroot = XᵀX / m + the curvature of the L2 penalty or of `flat_pulls`."""
        return self.invertible_factor.in_terms_of(self.scaler.centre, self.scaler.scale)[:-1, :-1].copy()

    @cached_property
    def inverse_root(self) -> Floats:
        return invert_upper(self.root)

    @cached_property
    def term_sizes(self) -> Floats:
        """The root mean square of each parameter's column of X, with the L2 penalty's curvature."""
        sizes = np.hypot(self.factor.deviations[:-1], self.factor.means[:-1] - self.scaler.centre)
        return np.hypot(
            np.tile(np.append(1, sizes / self.scaler.scale), self.shape[0]), np.sqrt(self.l2.shares)
        )

    @property
    def inflation(self) -> float:
        """The greatest variance inflation factor: how nearly collinear the terms are, `flat` apart."""
        return float((np.square(self.inverse_root).sum(axis=1) * self.term_sizes[: self.shape[1]] ** 2).max())

    def length(self, theta: Floats) -> float:
        """The typical score that these parameters give a row."""
        return float(np.linalg.norm(theta.reshape(self.shape) @ self.root.T))

    def rounding(self, theta: Floats) -> float:
        """How much of such a score is rounding."""
        return 1e-15 * float(np.linalg.norm(np.abs(theta.reshape(self.shape)) @ self._root_sizes))

    @cached_property
    def _root_sizes(self) -> Floats:
        return np.abs(self.root.T)
