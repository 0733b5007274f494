"""Many stochastic updates in a row, with all that does not depend on θ worked out beforehand."""

import numpy as np

from core.engine.objective import Objective
from core.table import Floats, Indices


def after_updates(
    objective: Objective, theta: Floats, batches: Indices, sizes: Indices, rates: Floats
) -> Floats:
    """`batches` is updates × rows. Only the first `sizes` rows of each count."""
    rows, loss, l2, l1 = objective.rows, objective.loss, objective.l2, objective.l1
    terms = objective.scaler.apply(rows.recipe, rows.inputs(batches.ravel()))
    Xs = np.ascontiguousarray(terms.T).reshape(*batches.shape, -1)
    ys = rows.y(batches.ravel()).reshape(batches.shape)
    # α·X / n, so that an update is errors · share.
    shares = Xs * (rates / sizes)[:, None, None]
    shares[sizes < batches.shape[1], sizes.min() :] = 0
    theta, is_penalised = theta.copy(), bool(l2 or l1)
    weights = objective.weights(theta)

    def move_by_one_row(x: Floats, y: float, share: Floats) -> Floats:
        return loss.derivative_of_one(float(x.dot(weights)), y) * share

    def move_by_rows(X: Floats, y: Floats, share: Floats) -> Floats:
        return share.T.dot(loss.derivative(X.dot(weights), y))

    if batches.shape[1] == loss.outputs == 1:
        moves = map(move_by_one_row, Xs[:, 0], ys[:, 0].tolist(), shares[:, 0])
    else:
        moves = map(move_by_rows, Xs, ys, shares)
    for move, rate in zip(moves, rates.tolist(), strict=True):
        if is_penalised:
            theta -= rate * l2.gradient(theta)
        weights -= move
        if is_penalised and l1:
            theta[:] = l1.shrink(theta, rate)
    return theta
