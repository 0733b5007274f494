"""Other models are tried on the training rows, and judged by `held_out` in the same folds."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from core.analysis.coach.verdicts import Fix
from core.analysis.held_out import USUAL_SECONDS, HeldOut, estimated_seconds, held_out, usual_folds
from core.analysis.influence import Influence, influence_on
from core.analysis.significance import null_cost
from core.data.display import shown_amount
from core.errors import UserError
from core.formatting import number, percent
from core.model.model import by_row, row_scores
from core.model.settings import Spec
from core.model.split import Split
from core.table import Floats, Indices, Table
from core.training.problem import Problem, prepare
from core.words import tr

# A larger table is judged from this many rows, or from so many for each parameter that none overfits.
SAMPLE_ROWS, ROWS_FOR_EACH_PARAMETER = 2_000, 30
ROWS_OF_A_RARE_CLASS = 10
# Past this many rows × parameters², a trial is slow enough to be felt, so only the likeliest are made.
CHEAP_TRIAL = 20_000_000
# A change helps when its signed-rank statistic is this many standard errors in its favour…
BEYOND_CHANCE = 2.0
# …and it takes this share off the error, which is enough to be worth a student's attention.
WORTH_SAYING = 0.05


@dataclass(frozen=True, eq=False)
class Trial:
    """Its losses and errors have a place for each row of the bench, which is NaN if the row was
    not scored.
    """

    # This is the spec as the user would get it.
    spec: Spec
    unseen: HeldOut
    # These are the places of the problem's training rows among the `size` rows of the bench.
    places: Indices
    size: int

    @property
    def problem(self) -> Problem:
        return self.unseen.problem

    def spread_out(self, values: Floats) -> Floats:
        every = np.full((*values.shape[:-1], self.size), np.nan)
        every[..., self.places] = values
        return every

    @cached_property
    def influence(self) -> Influence:
        return influence_on(self.problem, self.problem.train)

    @cached_property
    def scores(self) -> Floats:
        return row_scores(self.problem.best_model, self.problem.train)

    @cached_property
    def residuals(self) -> Floats:
        """These are actual less predicted, for each output and each of the problem's own rows."""
        problem, y = self.problem, self.problem.train.y()
        if not problem.target.classes:
            return y - problem.loss.predict(self.scores)
        chances = problem.best_model.chances_from(self.scores)
        return ((np.arange(len(chances))[:, None] == y) - chances)[-len(self.scores) :]

    def _losses(self, scores: Floats) -> Floats:
        """Returns the squared error or the log loss of each row, in the units that were fitted."""
        return self.spread_out(self.problem.loss.judged_error(by_row(scores), self.problem.train.y()))

    @cached_property
    def training_losses(self) -> Floats:
        return self._losses(self.scores)

    @cached_property
    def unseen_losses(self) -> Floats:
        return self._losses(self.unseen.scores)

    @cached_property
    def errors(self) -> Floats:
        """These are on unseen rows, in units that every trial shares: the error's size, or the log loss."""
        return self.spread_out(self.problem.loss.pooled_error(self.unseen.errors))


class Bench:
    """The rows on which every trial is made. The user's test rows are never among them."""

    def __init__(self, unseen: HeldOut, unusual: tuple[int, ...] = ()) -> None:
        problem = self.problem = unseen.problem
        self.spec, self.mode = problem.spec, problem.spec.mode or "linear"
        self.table, self.rows, self._share = problem.table, problem.train.table_rows(), 1.0
        most = max(SAMPLE_ROWS, ROWS_FOR_EACH_PARAMETER * problem.parameter_count)
        chosen = self.rows[_sample(problem, most)] if len(self.rows) > 2 * most else self.rows
        self.is_unusual = np.isin(chosen, np.array(unusual, np.intp), kind="table")
        if len(chosen) < len(self.rows):
            self._share = len(chosen) / len(self.rows)
            self.table, self.rows = _only(problem.table, chosen), np.arange(len(chosen))
            problem = self._prepared(self.spec, self.rows)
        # A figure is quoted only if it is the one that the scores show: of all the rows, and in the same
        # folds.
        self.quotes_errors = not self.is_sample and estimated_seconds(problem, unseen.folds) <= USUAL_SECONDS
        self.quotes_errors |= not self.is_sample and unseen.folds.held_out == 1
        self._folds = unseen.folds if self.quotes_errors else usual_folds(problem, USUAL_SECONDS)
        self.current = self._trial(
            self.spec, unseen if self.quotes_errors else held_out(problem, self._folds)
        )

    def attempt(self, spec: Spec, without: Iterable[int] = ()) -> Trial | None:
        """Tries a model without these places of the bench. Returns None if it has no best fit."""
        try:
            problem = self._prepared(spec, np.delete(self.rows, list(without)))
        except UserError:
            return None
        return None if problem.optimum.separated else self._trial(spec, held_out(problem, self._folds))

    def _prepared(self, spec: Spec, rows: Indices) -> Problem:
        # A penalty is weighed against the sum over the rows, so a sample gets its share.
        shares: dict[str, Any] = {name: value * self._share for name, value in spec.lambdas.items()}
        return prepare(self.table, replace(spec, **shares), rows=Split(rows))

    def _trial(self, spec: Spec, unseen: HeldOut) -> Trial:
        return Trial(
            spec, unseen, np.searchsorted(self.rows, unseen.problem.train.table_rows()), len(self.rows)
        )

    @cached_property
    def without_unusual(self) -> Trial | None:
        return (
            self.attempt(self.spec, np.flatnonzero(self.is_unusual).tolist())
            if self.is_unusual.any() and not self.is_frugal
            else None
        )

    @property
    def is_frugal(self) -> bool:
        return len(self.rows) * self.problem.parameter_count**2 > CHEAP_TRIAL

    @property
    def is_sample(self) -> bool:
        return self.table is not self.problem.table

    @cached_property
    def guessing(self) -> Floats:
        """These are the rows' errors, as `Trial.errors` has them, if each is given the other
        rows' average.
        """
        problem = self.current.problem
        return self.current.spread_out(problem.loss.pooled_error(guessing_errors(problem)))

    @cached_property
    def guessing_loss(self) -> float:
        """This is the mean squared error or log loss of guessing, in the units that were fitted."""
        problem = self.current.problem
        return null_cost(problem) if problem.target.classes else float(problem.factor.deviations[-1] ** 2)

    def explained(self, losses: Floats) -> float:
        """R², or McFadden's."""
        return float(1 - known_mean(losses) / self.guessing_loss)

    def helps(self, trial: Trial | None, than: Floats | None = None, min_z: float = BEYOND_CHANCE) -> bool:
        """Whether it is better by more than chance, and by enough to matter, on the same unseen rows."""
        if trial is None:
            return False
        before, after = paired(self.current.errors if than is None else than, trial.errors)
        if not len(before) or not after.mean() < (1 - WORTH_SAYING) * before.mean():
            return False
        gains = before - after
        # A better log loss may gain much in a few rows and lose a little in many, which ranks would miss.
        in_the_mean = self.problem.target.classes and gains.mean() * len(gains) ** 0.5 > min_z * gains.std()
        return bool(in_the_mean or signed_rank(gains) > min_z)

    def spares_large_errors(self, trial: Trial) -> bool:
        before, after = paired(self.current.errors, trial.errors)
        return not self.problem.is_least_squares or bool(after @ after < before @ before)

    def best(
        self,
        candidates: Iterable[tuple[str, Spec]],
        by: float = WORTH_SAYING,
        min_z: float = BEYOND_CHANCE,
    ) -> tuple[Fix, Trial] | None:
        """The labelled change that helps most. A later one must be clearly better than an earlier one."""
        found: tuple[Fix, Trial] | None = None
        for label, spec in islice(candidates, 1 if self.is_frugal else None):
            trial = self.attempt(spec)
            if trial is None or (found and gain(found[1].errors, trial.errors) <= WORTH_SAYING):
                continue
            if (
                self.helps(trial, min_z=min_z)
                and self.spares_large_errors(trial)
                and gain(self.current.errors, trial.errors) > by
            ):
                found = Fix(label, spec), trial
        return found

    def gain_sentence(self, trial: Trial) -> str:
        """In the measure that the scores use, unless the figures would seem to contradict theirs."""
        errors = paired(self.current.errors, trial.errors)
        before, after = map(self.pooled, errors)
        if (
            not self.quotes_errors
            or np.isnan(trial.errors).sum() > np.isnan(self.current.errors).sum()
            or after > 0.98 * before
        ):
            share = percent(round(gain(*errors), 2))
            return tr(
                "The suggested change makes the errors on unseen rows {share} smaller on average.",
                share=share,
            )
        if not self.problem.target.classes:
            return tr(
                "The suggested change lowers the typical error on unseen rows from {before} to {after}.",
                before=self.amount(before),
                after=self.amount(after),
            )
        return tr(
            "The suggested change lowers the log loss on unseen rows from {before} to {after}.",
            before=number(before, 3),
            after=number(after, 3),
        )

    def pooled(self, errors: Floats) -> float:
        """The RMSE or the log loss."""
        return float(known_mean(errors) if self.problem.target.classes else np.sqrt(known_mean(errors**2)))

    def amount(self, error: float) -> str:
        return shown_amount(self.problem.table.column(self.problem.target.name), error, 3)


def guessing_errors(problem: Problem) -> Floats:
    """Returns each training row's error, as `HeldOut.errors` has it, if it is given the other
    rows' average.
    """
    y, decode = problem.train.y(), problem.target.decode
    if not problem.target.classes:
        return (decode((y.sum() - y) / (len(y) - 1)) - decode(y)) ** 2
    return -np.log(np.maximum(problem.class_counts - 1, 0.5) / (len(y) - 1))[y.astype(np.intp)]


def known_mean(values: Floats) -> np.float64:
    """NaN, without the warning of `np.nanmean`, if no row can be predicted."""
    return np.nansum(values) / np.count_nonzero(~np.isnan(values))


def paired(before: Floats, after: Floats) -> tuple[Floats, Floats]:
    """The rows that both can predict."""
    both = ~(np.isnan(before) | np.isnan(after))
    return before[both], after[both]


def gain(before: Floats, after: Floats) -> float:
    """The share that is taken off the mean error."""
    before, after = paired(before, after)
    return float(1 - after.sum() / before.sum()) if before.sum() else 0.0


def ranks(values: Floats) -> Floats:
    """From 1, with ties given their mean."""
    in_order = np.sort(values)
    return (np.searchsorted(in_order, values, "left") + np.searchsorted(in_order, values, "right") + 1) / 2


def signed_rank(differences: Floats) -> float:
    """Wilcoxon's statistic, in standard errors. Unlike a mean's, one huge difference cannot drown it."""
    signed = np.sign(differences) * ranks(np.abs(differences))
    return float(signed.sum() / (math.sqrt(signed @ signed) or 1))


def _sample(problem: Problem, most: int) -> Indices:
    rows = len(problem.train)
    chosen = set(np.random.default_rng(0).choice(rows, most, replace=False).tolist())
    if problem.target.classes:
        for rare in np.flatnonzero(problem.class_counts * most < ROWS_OF_A_RARE_CLASS * rows):
            chosen.update(np.flatnonzero(problem.train.y() == rare)[:ROWS_OF_A_RARE_CLASS].tolist())
    return np.array(sorted(chosen))


def _only(table: Table, rows: Indices) -> Table:
    return Table(
        table.name, tuple(replace(c, values=c.values[rows], strays={}, written={}) for c in table.columns)
    )
