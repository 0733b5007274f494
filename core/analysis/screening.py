"""Screening guesses quickly which terms and which penalty are worth a trial. The judge has the last word.

It works on a sample of the rows, and on the weighted least squares problem that stands in for the model near
its best fit, as in one step of Newton's method. There, leave-one-out errors have a formula.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from core.model.features import Feature
from core.model.model import by_row, row_scores
from core.model.rows import Rows, encode_rows
from core.model.settings import Spec
from core.model.split import Split
from core.model.terms import IS_BLANK, Inputs, Part, Recipe, Term, parts_of
from core.progress import checkpoint
from core.table import Floats
from core.training.problem import Problem

Key = TypeVar("Key", bound=Hashable)

SAMPLE_ROWS = 12_000
# The candidates' terms may fill this many cells. After the first round only the likeliest are kept.
MAX_CELLS, SHORTLIST = 30_000_000, 30
PENALTIES = np.array([digit * 10.0**power for power in range(0, 6) for digit in (1, 3)])
# A row whose chance is nearly 0 or 1 still has this share of the average weight.
LEAST_WEIGHT = 0.01
# No row's leverage counts as more than this.
MAX_LEVERAGE = 1 - 1e-9


class _Candidate(NamedTuple, Generic[Key]):
    is_clear: bool
    gain: float
    key: Key
    block: Floats


class Screen:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.rows = problem, problem.train.sample(SAMPLE_ROWS)
        loss, y = problem.loss, self.rows.y()
        scores = by_row(row_scores(problem.best_model, self.rows))
        derivatives = loss.derivative(scores, y)
        if loss.is_likelihood:
            # With several classes, one weight stands for all of a row's scores.
            weights = loss.second_derivative(scores, y).reshape(len(y), -1).mean(axis=1)
        else:
            weights = np.full(len(y), np.abs(derivatives).mean() / (np.abs(scores - y).mean() or 1) or 1)
        self._mean_weight = float(weights.mean())
        self._roots = np.sqrt(np.maximum(weights, LEAST_WEIGHT * self._mean_weight))[:, None]
        self._intercept = self._roots / np.linalg.norm(self._roots)
        self._scores = scores.reshape(len(y), -1) * self._roots
        self._residuals = -derivatives.reshape(len(y), -1) / self._roots
        self._ridge = max(problem.spec.l2 * (problem.spec.scaling == "standard"), 1e-3 * self._mean_weight)

    def encoded(self, spec: Spec) -> Rows:
        """Returns the sample, with the terms of another spec."""
        problem = self.problem
        target = replace(problem.target, log=spec.log_target)
        return encode_rows(problem.table, spec, target, Split(self.rows.table_rows()))[0]

    def _weighted(self, terms: Floats) -> Floats:
        """Returns the terms, standardised and weighted, as rows × terms."""
        terms -= terms @ self._roots**2 / np.square(self._roots).sum()
        deviations = terms.std(axis=1, keepdims=True)
        terms /= np.where(deviations > 0, deviations, 1)
        terms *= self._roots.T
        return terms.T

    def columns(
        self, features: Sequence[Feature], inputs: Inputs, terms: Iterable[tuple[Part, ...]]
    ) -> Floats:
        recipe = Recipe(tuple(features), tuple(Term("", parts) for parts in terms))
        return self._weighted(recipe.expand(inputs))

    def block(self, feature: Feature, values: Floats, with_blanks: bool = False) -> Floats:
        """Returns the columns of one feature's own terms."""
        parts = [*parts_of([feature], 0, [0]), *([Part(0, IS_BLANK)] if with_blanks else [])]
        return self.columns([feature], [values], ((part,) for part in parts))

    def _matrix(self, rows: Rows) -> Floats:
        return self._weighted(rows.recipe.expand(rows.inputs()))

    def _centred(self, response: Floats) -> Floats:
        return response - self._intercept @ (self._intercept.T @ response)

    def t_values(self, more: Floats | None = None) -> Floats:
        """Returns the t of each of the model's terms, with these further columns in the model."""
        X = self._own_matrix if more is None else np.hstack([self._own_matrix, more])
        response = self._centred(self._scores + self._residuals)[:, 0]
        inverse = np.linalg.inv(X.T @ X + self._ridge * np.eye(X.shape[1]))
        weights = inverse @ (response @ X)
        variance = np.square(response - X @ weights).sum() / max(1, len(X) - X.shape[1] - 1)
        return (weights / np.sqrt(variance * np.diag(inverse)))[: self._own_matrix.shape[1]]

    def best_ridge(self, spec: Spec) -> float:
        """Returns the ridge penalty with the least leave-one-out error, for the terms of this spec."""
        rows = self.encoded(spec)
        X, response = self._matrix(rows), self._scores + self._residuals
        if spec.log_target != self.problem.spec.log_target:
            response = rows.y()[:, None] * self._roots
        response = self._centred(response)
        checkpoint()
        eigenvalues, axes = np.linalg.eigh(X.T @ X)
        penalties = np.array([float(f"{value:.1g}") for value in PENALTIES * self._mean_weight])
        rotated, shrinking = X @ axes, 1 / (np.abs(eigenvalues)[:, None] + penalties)
        kept = 1 - np.minimum(self._intercept**2 + rotated**2 @ shrinking, MAX_LEVERAGE)
        errors = np.zeros(len(penalties))
        for column in response.T:
            fitted = rotated @ ((column @ rotated)[:, None] * shrinking)
            errors += np.square((column[:, None] - fitted) / kept).sum(axis=0)
        return float(penalties[np.argmin(errors)])

    def _basis(self, X: Floats) -> Floats:
        """Returns Q, where QQᵀ is the hat matrix of ridge regression on X."""
        root = np.linalg.cholesky(X.T @ X + self._ridge * np.eye(X.shape[1]))
        return X @ np.linalg.inv(root).T

    @cached_property
    def _own_matrix(self) -> Floats:
        return self._matrix(self.rows)

    @cached_property
    def _own_basis(self) -> Floats:
        return np.hstack([self._intercept, self._basis(self._own_matrix)])

    def select(self, candidates: Iterable[tuple[Key, Floats]], limit: int, min_z: float) -> Iterator[Key]:
        """Yields in turn the candidates whose columns lower the leave-one-out error most (forward selection).

        It stops when no gain is `min_z` standard errors. The likeliest candidates should be given first.
        """
        basis, residuals, leverage = self._own_basis, self._residuals, np.zeros((len(self.rows), 1))
        for _ in range(limit):
            leverage = leverage + np.square(basis).sum(axis=1, keepdims=True)
            before, cells, shortlist = _left_out(residuals, leverage), 0, list[_Candidate[Key]]()
            for key, block in candidates:
                checkpoint()
                if (cells := cells + block.size) > MAX_CELLS:
                    break
                block -= basis @ (basis.T @ block)
                own = self._basis(block)
                own_leverage = np.einsum("ij,ij->i", own, own)[:, None]
                gains = before - _left_out(residuals - own @ (own.T @ residuals), leverage + own_leverage)
                is_clear = bool(gains.mean() * len(gains) ** 0.5 > min_z * gains.std())
                shortlist.append(_Candidate(is_clear, float(gains.sum()), key, block))
                shortlist.sort(key=lambda one: (one.is_clear, one.gain), reverse=True)
                del shortlist[SHORTLIST:]
            if not (shortlist and shortlist[0].is_clear):
                return
            best, *others = shortlist
            yield best.key
            basis, candidates = self._basis(best.block), [(one.key, one.block) for one in others]
            residuals = residuals - basis @ (basis.T @ residuals)


def _left_out(residuals: Floats, leverage: Floats) -> Floats:
    return np.square(residuals / (1 - np.minimum(leverage, MAX_LEVERAGE))).sum(axis=1)
