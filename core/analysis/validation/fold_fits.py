"""Each fold's best fits, from sums over the folds where the table is large.

The other folds' sums are the total less this one's, so one pass over the rows serves every fold.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from core.analysis.checks.refit import SLIGHTEST_L2, Penalty, Refits, refit
from core.analysis.validation.folds import Folds
from core.engine.design.encoding import encode_rows
from core.engine.design.scaling import learn_scaler
from core.engine.design.split import Split
from core.engine.fast.factor import Factor, factorise, qr_triangle
from core.engine.problem import Problem
from core.engine.reference.directions import proximal_direction
from core.engine.rows import Rows
from core.engine.settings import Spec
from core.progress import checkpoint
from core.table import Floats

# Sums pay from this many rows, if a fold has this many for each parameter.
MANY_ROWS, ROWS_FOR_EACH_PARAMETER = 10_000, 20
# One Newton step is off by about a tenth of its square, so it is taken only if no score moves further.
SHORT_STEP = 0.25
# The Hessian is worked out again when a typical score has moved this far.
STALE = 0.1


def sums_pay(problem: Problem, folds: Folds) -> bool:
    rows = len(folds.rows)
    return rows >= max(MANY_ROWS, ROWS_FOR_EACH_PARAMETER * folds.count * problem.objective.size)


def fold_fits(
    problem: Problem, spec: Spec, folds: Folds, penalties: Sequence[Penalty], which: Iterable[int]
) -> Iterator[tuple[Refits, Rows]]:
    """For each of these folds, the fits without it and its own rows. `spec` says what the terms are."""
    sums = _Sums(problem, spec, folds, penalties) if sums_pay(problem, folds) else None
    for fold in which:
        train, held_out = encode_rows(problem.table, spec, problem.target, folds.split(fold))
        assert held_out is not None
        # Where a fold learns other levels or fills, its terms are not those that were summed.
        if sums is None or train.recipe != sums.rows.recipe:
            yield refit(problem, train, penalties), held_out
        else:
            factor = sums.factor_without(fold)
            stepped = None if problem.is_linear else sums.step_without(fold, train, factor)
            yield stepped or refit(problem, train, penalties, factor), held_out


class _Sums:
    def __init__(self, problem: Problem, spec: Spec, folds: Folds, penalties: Sequence[Penalty]) -> None:
        self._problem, self._penalties = problem, penalties
        self.rows, _ = encode_rows(problem.table, spec, problem.target, Split(folds.rows))
        self._parts = [self.rows.subset(np.flatnonzero(folds.fold_of_row == k)) for k in range(folds.count)]

    @cached_property
    def _factors(self) -> list[Factor]:
        return [factorise(part) for part in self._parts]

    def factor_without(self, fold: int | None) -> Factor:
        """Each fold's triangle stands in for its rows, with one more row for how far its means are out."""
        factors = [factor for k, factor in enumerate(self._factors) if k != fold]
        counts, origin = np.array([factor.count for factor in factors]), factors[0].means
        shares, offsets = counts / counts.sum(), np.array([factor.means - origin for factor in factors])
        between = np.sqrt(shares)[:, None] * (offsets - shares @ offsets)
        within = (np.sqrt(share) * factor.triangle for share, factor in zip(shares, factors, strict=True))
        is_plain = all(factor.well_conditioned for factor in factors)
        return Factor(
            int(counts.sum()), origin + shares @ offsets, qr_triangle(np.vstack([*within, between])), is_plain
        )

    @cached_property
    def _whole(self) -> Refits:
        return refit(self._problem, self.rows, self._penalties, self.factor_without(None))

    @cached_property
    def _thetas(self) -> Floats:
        return self._whole.weights.reshape(len(self._penalties), -1)

    @cached_property
    def _losses_and_gradients(self) -> Floats:
        """Folds × penalties × (1 + parameters): the summed loss and gradient, at the fits to all rows."""
        objectives = (self._problem.objective_on(part, None, self._whole.scaler) for part in self._parts)
        return np.array(
            [
                [len(each.rows) * np.append(*each.mean_loss(theta)) for theta in self._thetas]
                for each in objectives
            ]
        )

    @cached_property
    def _hessians(self) -> list[Floats]:
        objective = self._problem.objective_on(self.rows, self.factor_without(None), self._whole.scaler)
        curved_at = self._thetas[0]
        hessians, hessian = [], objective.loss_hessian(curved_at)
        for theta in self._thetas:
            if objective.length(theta - curved_at) > STALE:
                curved_at, hessian = theta, objective.loss_hessian(theta)
            hessians.append(hessian)
        return hessians

    def step_without(self, fold: int, train: Rows, factor: Factor) -> Refits | None:
        """The log loss's fits, by a Newton step on the other folds' loss. None if one step is not enough."""
        whole, held_out = self._whole, self._parts[fold]
        if whole.recipe != train.recipe or not factor.well_conditioned:
            return None
        # The fold's own scaling decides how much each weight is charged.
        scales = learn_scaler(self._problem.spec.scaling, train, factor).scale / whole.scaler.scale
        charged = np.tile(np.append(0, scales), whole.weights.shape[1])
        sums = self._losses_and_gradients
        steps, training = [], []
        for theta, (l2, l1), hessian, others in zip(
            self._thetas,
            self._penalties,
            self._hessians,
            (sums.sum(axis=0) - sums[fold]) / len(train),
            strict=True,
        ):
            checkpoint()
            loss, gradient, ridge = others[0], others[1:], (l2 or SLIGHTEST_L2) * charged**2 / len(train)
            step = proximal_direction(
                theta, gradient + ridge * theta, hessian + np.diag(ridge), l1 * charged / len(train)
            )
            steps.append(step.reshape(whole.weights.shape[1:]))
            training.append(loss - step @ (gradient - hessian @ step / 2))
        moves = np.concatenate(steps) @ whole.scaler.apply(whole.recipe, held_out.inputs())
        if not max(moves.max(), -moves.min()) < SHORT_STEP:
            return None
        return replace(whole, weights=whole.weights - steps, known_training=np.array(training))
