"""The shape of the cost round its optimum, from the eigenvalues of the Hessian."""

from dataclasses import dataclass

import numpy as np

from core.engine.fast.least_squares import LeastSquares
from core.engine.fast.objective import FastObjective
from core.engine.reference.optimum import Optimum
from core.table import Floats


@dataclass(frozen=True, eq=False)
class Bowl:
    lipschitz: float  # the greatest curvature anywhere
    sharpest: float  # and at the optimum
    row_curvature: float  # the most that one row's loss curves
    # At the optimum, in the directions that descent must cross: eigenvectors in columns, and eigenvalues.
    axes: Floats
    curvatures: Floats

    @property
    def flattest(self) -> float:
        return float(self.curvatures[0])

    @property
    def total(self) -> float:
        return float(self.curvatures.sum())


def measure_bowl(objective: FastObjective, optimum: Optimum) -> Bowl:
    (outputs, width), theta = objective.shape, optimum.theta
    X = objective.factor.in_terms_of(objective.scaler.centre, objective.scaler.scale)[:, :-1]
    row_curvature = objective.loss.most_curvature
    if not objective.loss.is_smooth:
        # Seen from a little way off, the rows' kinks add up to a bowl, which small errors make sharp.
        row_curvature = 1 / (max(optimum.cost, objective.length(theta) / 100) or 1)
    bound = row_curvature * X.T @ X + np.diag(objective.l2.shares[:width])
    is_even = isinstance(objective, LeastSquares) or not objective.loss.is_smooth
    hessian = bound if is_even else objective.hessian(theta)
    # Weights that the L1 penalty holds at 0 have nowhere to go.
    moving = (theta != 0) | (objective.l1.shares == 0)
    eigenvalues, eigenvectors = np.linalg.eigh(hessian[np.ix_(moving, moving)])
    sharpest = float((eigenvalues if moving.all() else np.linalg.eigvalsh(hessian))[-1])
    lipschitz = sharpest if is_even else float(np.linalg.eigvalsh(bound)[-1])

    # Nor need descent cross the directions in which the loss is flat.
    flat = len(objective.flat)
    shifts = 0 if outputs == 1 else 1 if objective.l2 else width - flat
    idle = int((eigenvalues < 1e-13 * sharpest)[:-1].sum()) if objective.l1 else outputs * flat + shifts
    axes = np.zeros((objective.size, len(eigenvalues) - idle))
    axes[moving] = eigenvectors[:, idle:]
    return Bowl(lipschitz, sharpest, row_curvature, axes, np.maximum(eigenvalues[idle:], 1e-17 * lipschitz))
