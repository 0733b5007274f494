"""Other models, tried on the training rows and judged on each row as if it had been left out."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from core.analysis.checks.influence import Influence, influence_on, table_rows
from core.analysis.checks.refit import best_fit_scores, row_losses
from core.analysis.checks.significance import guessing_cost
from core.analysis.coach.verdicts import Fix
from core.data.display import shown_amount
from core.engine.design.split import Split
from core.engine.problem import Problem, prepare
from core.engine.settings import Spec
from core.errors import UserError
from core.formatting import number, percent
from core.table import Floats, Indices, Table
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
    """Losses and errors have a place for each row of the bench: NaN if the others cannot predict it."""

    spec: Spec  # as the user would get it
    problem: Problem
    places: Indices  # of the problem's training rows
    size: int

    def spread_out(self, values: Floats) -> Floats:
        every = np.full((*values.shape[:-1], self.size), np.nan)
        every[..., self.places] = values
        return every

    @cached_property
    def influence(self) -> Influence:
        return influence_on(self.problem, self.problem.train)

    @cached_property
    def scores(self) -> Floats:
        return best_fit_scores(self.problem, self.problem.train)

    @cached_property
    def residuals(self) -> Floats:
        """Actual less predicted, for each output and each of the problem's own rows."""
        problem, y = self.problem, self.problem.train.y()
        if problem.is_linear:
            return y - self.scores
        chances = problem.model(problem.optimum.theta).chances_from(self.scores)
        return ((np.arange(len(chances))[:, None] == y) - chances)[-len(self.scores) :]

    @cached_property
    def training_losses(self) -> Floats:
        return self.spread_out(row_losses(self.problem, self.scores, self.problem.train.y()))

    @cached_property
    def unseen_losses(self) -> Floats:
        """In the units that were fitted."""
        return self.spread_out(row_losses(self.problem, self.influence.unseen_scores, self.problem.train.y()))

    @cached_property
    def errors(self) -> Floats:
        """On unseen rows, in units that every trial shares: the size of the error, or the log loss."""
        if not self.problem.is_linear:
            return self.unseen_losses
        own_units = self.problem.model(self.problem.optimum.theta).in_target_units
        return self.spread_out(
            np.abs(own_units(self.influence.unseen_scores[0]) - own_units(self.problem.train.y()))
        )


class Bench:
    """The rows on which every trial is made. The user's test rows are never among them."""

    def __init__(self, problem: Problem, unusual: tuple[int, ...] = ()) -> None:
        self.problem, self.spec = problem, problem.spec
        self.mode = "linear" if problem.is_linear else "logistic"
        self.table, self.rows, self._share = problem.table, table_rows(problem.train), 1.0
        self.current = Trial(self.spec, problem, np.arange(len(self.rows)), len(self.rows))
        most = max(SAMPLE_ROWS, ROWS_FOR_EACH_PARAMETER * problem.objective.size)
        chosen = self.rows[_sample(problem, most)] if len(self.rows) > 2 * most else self.rows
        self.is_unusual = np.isin(chosen, np.array(unusual, np.intp), kind="table")
        if len(chosen) < len(self.rows):
            self._share = len(chosen) / len(self.rows)
            self.table, self.rows = _only(problem.table, chosen), np.arange(len(chosen))
            self.current = self._tried(self.spec, self.rows)

    def attempt(self, spec: Spec, without: Iterable[int] = ()) -> Trial | None:
        """None if that model cannot be fitted, or has no best fit. `without` holds places on the bench."""
        try:
            trial = self._tried(spec, np.delete(self.rows, list(without)))
        except UserError:
            return None
        return None if trial.problem.optimum.separated else trial

    def _tried(self, spec: Spec, rows: Indices) -> Trial:
        # A penalty is weighed against the sum over the rows, so a sample gets its share.
        own = replace(spec, l2=spec.l2 * self._share, l1=spec.l1 * self._share)
        problem = prepare(self.table, own, rows=Split(rows))
        return Trial(spec, problem, np.searchsorted(self.rows, table_rows(problem.train)), len(self.rows))

    @cached_property
    def without_unusual(self) -> Trial | None:
        return (
            self.attempt(self.spec, np.flatnonzero(self.is_unusual).tolist())
            if self.is_unusual.any() and not self.is_frugal
            else None
        )

    @property
    def is_frugal(self) -> bool:
        return len(self.rows) * self.problem.objective.size**2 > CHEAP_TRIAL

    @property
    def is_sample(self) -> bool:
        return self.table is not self.problem.table

    @cached_property
    def guessing(self) -> Floats:
        """Each row's error if it is given the other rows' average."""
        problem = self.current.problem
        y = problem.train.y()
        if problem.is_linear:
            own_units = problem.model(problem.optimum.theta).in_target_units
            return self.current.spread_out(np.abs(own_units((y.sum() - y) / (len(y) - 1)) - own_units(y)))
        others = np.maximum(problem.class_counts - 1, 0.5) / (len(y) - 1)
        return self.current.spread_out(-np.log(others[y.astype(np.intp)]))

    @cached_property
    def guessing_loss(self) -> float:
        """On the training rows, in the units that were fitted."""
        return guessing_cost(self.current.problem) * (2 if self.problem.is_linear else 1)

    def explained(self, losses: Floats) -> float:
        """R², or McFadden's."""
        return float(1 - known_mean(losses) / self.guessing_loss)

    def helps(self, trial: Trial | None, than: Floats | None = None, sureness: float = BEYOND_CHANCE) -> bool:
        """Whether it is better by more than chance, and by enough to matter, on the same unseen rows."""
        if trial is None:
            return False
        before, after = paired(self.current.errors if than is None else than, trial.errors)
        if not len(before) or not after.mean() < (1 - WORTH_SAYING) * before.mean():
            return False
        gains = before - after
        # A better log loss may gain much in a few rows and lose a little in many, which ranks would miss.
        in_the_mean = not self.problem.is_linear and gains.mean() * len(gains) ** 0.5 > sureness * gains.std()
        return bool(in_the_mean or signed_rank(gains) > sureness)

    def spares_large_errors(self, trial: Trial) -> bool:
        before, after = paired(self.current.errors, trial.errors)
        return not self.problem.is_least_squares or bool(after @ after < before @ before)

    def best(
        self,
        candidates: Iterable[tuple[str, Spec]],
        by: float = WORTH_SAYING,
        sureness: float = BEYOND_CHANCE,
    ) -> tuple[Fix, Trial] | None:
        """The labelled change that helps most. A later one must be clearly better than an earlier one."""
        found: tuple[Fix, Trial] | None = None
        for label, spec in islice(candidates, 1 if self.is_frugal else None):
            trial = self.attempt(spec)
            if trial is None or (found and gain(found[1].errors, trial.errors) <= WORTH_SAYING):
                continue
            if (
                self.helps(trial, sureness=sureness)
                and self.spares_large_errors(trial)
                and gain(self.current.errors, trial.errors) > by
            ):
                found = Fix(label, spec), trial
        return found

    def gain_sentence(self, trial: Trial) -> str:
        """In the measure that the scores use, unless the figures would seem to contradict theirs."""
        errors = paired(self.current.errors, trial.errors)
        before, after = map(self.pooled, errors)
        if self.is_sample or after > 0.98 * before:
            share = percent(round(gain(*errors), 2))
            return tr(
                "The suggested change makes the errors on unseen rows {share} smaller on average.",
                share=share,
            )
        if self.problem.is_linear:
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
        return float(np.sqrt(known_mean(errors**2)) if self.problem.is_linear else known_mean(errors))

    def amount(self, error: float) -> str:
        return shown_amount(self.problem.table.column(self.problem.target.name), error, 3)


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
    if not problem.is_linear:
        for rare in np.flatnonzero(problem.class_counts * most < ROWS_OF_A_RARE_CLASS * rows):
            chosen.update(np.flatnonzero(problem.train.y() == rare)[:ROWS_OF_A_RARE_CLASS].tolist())
    return np.array(sorted(chosen))


def _only(table: Table, rows: Indices) -> Table:
    return Table(
        table.name, tuple(replace(c, values=c.values[rows], strays={}, written={}) for c in table.columns)
    )
