"""The eigenvalues of the Hessian give the shape of the cost around its optimum, and so the safe rates."""

import math
from dataclasses import dataclass

import numpy as np

from core.solvers.optimum import Optimum
from core.solvers.twin import LeastSquares, RowSums, Twin
from core.table import Floats


@dataclass(frozen=True, eq=False)
class Curvature:
    # The Lipschitz constant of the gradient is the greatest curvature anywhere. For a loss whose curvature
    # has no bound, it is the greater of that at zero and that at the optimum.
    lipschitz: float
    # This is the same bound for the loss of one row, against its score.
    of_one_row: float
    largest_eigenvalue: float
    # These are of the Hessian at the optimum, smallest first, in the directions that descent has to cross.
    eigenvalues: Floats
    eigenvectors: Floats

    @property
    def smallest_eigenvalue(self) -> float:
        return float(self.eigenvalues[0])

    @property
    def condition_number(self) -> float:
        """This is how many times more the valley curves across than along."""
        return self.largest_eigenvalue / self.smallest_eigenvalue

    @property
    def trace(self) -> float:
        return float(self.eigenvalues.sum())


def measure_curvature(twin: Twin, optimum: Optimum) -> Curvature:
    (outputs, width), theta, loss = twin.shape, optimum.theta, twin.loss
    X = twin.factor.in_terms_of(twin.scaler.centre, twin.scaler.scale)[:, :-1]
    of_one_row = loss.max_curvature
    if not loss.is_smooth:
        # Seen from a little way off, the rows' corners add up to a bowl, which small errors make sharp.
        of_one_row = 1 / (max(optimum.cost, twin.rms_score(theta) / 100) or 1)
    is_constant = isinstance(twin, LeastSquares) or not loss.is_smooth
    if math.isinf(of_one_row):
        assert isinstance(twin, RowSums)
        ends = np.zeros(twin.size), theta
        lipschitz = max(_largest_eigenvalue(twin.hessian(end)) for end in ends)
        of_one_row = max(_largest_second_derivative(twin, end) for end in ends)
        hessian = twin.hessian(theta)
    else:
        bound = of_one_row * X.T @ X + np.diag(twin.penalty_curvature(np.zeros(twin.size))[:width])
        lipschitz, hessian = None, bound if is_constant else twin.hessian(theta)

    # Weights that the lasso holds at 0 have nowhere to go.
    moving = (theta != 0) | (twin.lasso_strengths == 0)
    eigenvalues, eigenvectors = np.linalg.eigh(hessian[np.ix_(moving, moving)])
    largest = float(eigenvalues[-1]) if moving.all() else _largest_eigenvalue(hessian)
    lipschitz = lipschitz or (largest if is_constant else _largest_eigenvalue(bound))

    # Nor need descent cross the directions in which the cost is flat.
    redundant = len(twin.null_space)
    class_shifts = 0 if outputs == 1 else 1 if twin.penalties else width - redundant
    flat = int((eigenvalues < 1e-13 * largest)[:-1].sum()) if twin.l1 else outputs * redundant + class_shifts
    crossed = np.zeros((twin.size, len(eigenvalues) - flat))
    crossed[moving] = eigenvectors[:, flat:]
    eigenvalues = np.maximum(eigenvalues[flat:], 1e-17 * lipschitz)
    return Curvature(lipschitz, of_one_row, largest, eigenvalues, crossed)


def _largest_eigenvalue(matrix: Floats) -> float:
    return float(np.linalg.eigvalsh(matrix)[-1])


def _largest_second_derivative(twin: RowSums, theta: Floats) -> float:
    return max(twin.for_each_block(theta, lambda _, s, y: float(twin.loss.second_derivative(s, y).max())))
