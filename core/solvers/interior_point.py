"""An interior point method finds the optimum of the absolute and Huber losses, where Newton's may not.

Either loss of an error r is the greatest u·r − softness·u²/2 for a dual variable u between two bounds, and so
is each weight's lasso penalty. The primal-dual method moves θ and the dual variables together (Boyd and
Vandenberghe, Convex Optimization, section 11.7).
"""

import numpy as np

from core.model.factor import qr_triangle
from core.progress import checkpoint
from core.solvers.twin import Twin
from core.table import Floats

MAX_ROUNDS = 200
# Each round aims at this share of the duality gap.
CENTRING = 0.1


def straight_loss_optimum(twin: Twin, delta: float) -> Floats:
    """Returns the best θ. `delta` is Huber's, or 0 for the absolute loss."""
    plain = twin.plain(twin.rows)
    X, y, m = plain.X, plain.y, len(plain.y)
    l1, ridge = m * twin.lasso_strengths, m * twin.ridge_strengths
    penalised = np.flatnonzero(l1)
    # Each penalised weight is one more row, with a target of 0. Then every dual variable has the same bound.
    bound = delta or 1.0
    A = np.vstack([X, np.diag(l1 / bound)[penalised]])
    softness = np.append(np.full(m, float(delta > 0)), np.zeros(len(penalised)))
    middle = float(np.median(y))
    b = np.append(y - middle, np.zeros(len(penalised)))

    # It is solved in coordinates in which the columns are orthonormal, and without the null space.
    root = qr_triangle(np.vstack([qr_triangle(A), np.diag(np.sqrt(ridge))]))
    sizes = np.linalg.norm(root, axis=0) + 1e-300
    _, singular_values, axes = np.linalg.svd(root / sizes)
    kept = singular_values > 1e-14
    basis = axes[kept].T / singular_values[kept] / sizes[:, None]
    theta, duals = _solve(A @ basis, b, bound, softness, (basis.T * ridge) @ basis)
    theta = basis @ theta
    theta[0] += middle
    # Only a weight of 0 has a dual variable inside its bound, unless its penalty is lost in the rounding.
    is_idle = np.abs(theta * sizes)[penalised] <= 1e-7 * np.linalg.norm(b)
    theta[penalised[is_idle & (np.abs(duals[m:]) < bound * (1 - 1e-6))]] = 0
    return theta


def _solve(A: Floats, b: Floats, bound: float, softness: Floats, ridge: Floats) -> tuple[Floats, Floats]:
    theta = np.zeros(A.shape[1])
    spread = float(np.abs(b).mean())
    # Each dual variable has some slack above and below, and each error has a part above and below 0.
    slack, parts = np.full((2, len(b)), bound), np.maximum([-b, b], 0) + spread
    for _ in range(MAX_ROUNDS):
        checkpoint()
        duals, gap = (slack[1] - slack[0]) / 2, float((slack * parts).mean())
        if gap <= 1e-14 * spread * min(bound, spread if softness[0] else bound):
            break
        aims, stiffness = CENTRING * gap / slack, parts / slack
        weights = 1 / (softness + stiffness.sum(axis=0))
        misfit = A @ theta - b - softness * duals - aims[0] + aims[1]
        weighted = A.T * np.sqrt(weights)
        system, right = weighted @ weighted.T + ridge, A.T @ (duals + weights * misfit) + ridge @ theta
        move = -np.linalg.solve(system + np.diag(1e-15 * np.diag(system)), right)
        slack_moves = np.outer([-1, 1], weights * (A @ move + misfit))
        part_moves = aims - parts - stiffness * slack_moves
        share = 0.99 / max(0.99, float((-slack_moves / slack).max()), float((-part_moves / parts).max()))
        theta, slack, parts = theta + share * move, slack + share * slack_moves, parts + share * part_moves
    return theta, (slack[1] - slack[0]) / 2
