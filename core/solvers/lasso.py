"""An active-set method finds the exact minimum of a quadratic plus the lasso penalty."""

import numpy as np

from core.model.factor import solve_upper
from core.progress import checkpoint
from core.table import Floats

# This keeps each system solvable where terms are collinear. Later rounds take its effect out again.
DAMPING = 1e-12
# This does the same for rows, which are not squared.
ROW_DAMPING = 1e-15


def lasso_on_sums(gram: Floats, moments: Floats, l1: Floats | float, start: Floats | None = None) -> Floats:
    """Returns the w that minimises ½·wᵀ·gram·w − moments·w + Σ l1·|w|, by an active set.

    While no weight changes its sign the penalty is linear, so each round solves one linear system for the
    weights that are not 0. Those that reach 0 on the way leave, and those whose gradient beats l1 join.
    """
    w = np.zeros(len(moments)) if start is None else start.copy()
    l1, sizes = np.broadcast_to(l1, w.shape), np.abs(gram)
    is_free, damped = l1 == 0, gram + np.diag(DAMPING * np.diag(gram) + 1e-200)

    def cost_change(move: Floats) -> float:
        return float(move @ (gram @ move / 2 + gradient) + l1 @ (np.abs(w + move) - np.abs(w)))

    for _ in range(100 + 5 * len(w)):
        checkpoint()
        gradient = gram @ w - moments
        noise = 1e-14 * (sizes @ np.abs(w) + np.abs(moments) + l1)
        signs = np.where(w == 0, -np.sign(gradient), np.sign(w))
        subgradient, active = gradient + l1 * signs, is_free | (w != 0)
        if (np.abs(subgradient) <= noise)[active].all():
            joining = ~active & (np.abs(gradient) > l1 + noise)
            if not joining.any():
                break
            active |= joining
        while True:
            move = np.zeros(len(w))
            move[active] = -np.linalg.solve(damped[np.ix_(active, active)], subgradient[active])
            backwards = active & ~is_free & (w == 0) & (move * signs <= 0)
            if not backwards.any():
                break
            active &= ~backwards
        crossing = np.flatnonzero(~is_free & ((w + move) * signs < 0))
        if len(crossing):
            shares = -w[crossing] / move[crossing]
            first = crossing[shares.argmin()]
            to_the_first = shares.min() * move
            to_the_first[first], move[crossing] = -w[first], -w[crossing]
            move = min(to_the_first, move, key=cost_change)
        w += move
    return w


def lasso_on_rows(X: Floats, errors: Floats, l1: Floats, start: Floats) -> Floats:
    """Returns the w that minimises ½·|X·(w − start) + errors|² + Σ l1·|w|.

    Sums of products lose half of the digits, and with them what tells nearly collinear terms apart. This
    keeps them by QR, but weights join and leave one at a time, so it needs a good start.
    """
    sizes = np.linalg.norm(X, axis=0) + 1e-300
    X, l1, w = X / sizes, l1 / sizes, start * sizes
    signs, may_join = np.sign(w) * (l1 > 0), l1 > 0
    for _ in range(100 + 50 * len(w)):
        checkpoint()
        active, move = (l1 == 0) | (signs != 0), np.zeros(len(w))
        Q, R = np.linalg.qr(np.vstack([X[:, active], ROW_DAMPING * np.eye(active.sum())]))
        change = Q[: len(X)].T @ errors + np.linalg.solve(R.T, (l1 * signs)[active])
        move[active] = -solve_upper(R, change)
        crossing = np.flatnonzero((w + move) * signs < 0)
        shares = -w[crossing] / move[crossing]
        share = shares.min(initial=1)
        w, errors = w + share * move, errors - share * Q[: len(X)] @ change
        if len(crossing):
            first = crossing[shares.argmin()]
            w[first] = signs[first] = 0
            may_join[first] = share > 0  # one that leaves at once had joined through rounding
            continue
        gradient = X.T @ errors
        excess = (np.abs(gradient) - l1) * (may_join & ~active)
        if excess.max() <= 0:
            break
        signs[excess.argmax()] = -np.sign(gradient[excess.argmax()])
    return w / sizes
