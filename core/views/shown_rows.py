"""The rows that get a point on a plot."""

from dataclasses import dataclass, field

import numpy as np

from core.model.features import picked
from core.model.model import Model
from core.model.rows import Rows
from core.progress import checkpoint
from core.table import Floats, Indices
from core.training.problem import Problem
from core.words import trn

MAX_POINTS = 2_000
# Looking for every feature's extremes is worth it only for the first few.
FEATURES_WITH_EXTREMES = 12


@dataclass(frozen=True, eq=False)
class ShownRows:
    problem: Problem
    table_rows: Indices
    inputs: list[Floats]
    y: Floats  # as fitted: a log, or the index of a class
    is_test: np.ndarray
    _scored: dict[Model, Floats] = field(default_factory=dict)

    def scores(self, model: Model) -> Floats:
        """Outputs × rows. The last are kept: several marks ask, and with many terms it takes a frame."""
        if (scores := self._scored.get(model)) is None:
            self._scored.clear()
            scores = self._scored[model] = model.scores(self.inputs)
        return scores

    @property
    def actual(self) -> Floats:
        return self.problem.target.decode(self.y)

    @property
    def note(self) -> str:
        return sample_note(len(self.y), self.problem.rows_used)


def sample_note(shown: int, total: int) -> str:
    many = trn("showing {shown} of {count} row", "showing {shown} of {count} rows", total, shown=shown)
    return many if shown < total else ""


def choose_shown_rows(problem: Problem) -> ShownRows:
    """All of a small table. Of a large one a random sample, with the extremes so that no outlier hides."""
    share = min(1.0, MAX_POINTS / problem.rows_used)
    train = _with_extremes(problem.train, share)
    test = _with_extremes(problem.test, share) if problem.test else train[:0]
    rows = np.concatenate([train, test])
    inputs = [values[rows] for values in problem.train.all_inputs]
    return ShownRows(problem, rows, inputs, problem.train.all_y[rows], np.arange(len(rows)) >= len(train))


def _with_extremes(rows: Rows, share: float) -> Indices:
    sample = rows.sample(max(1, round(share * len(rows))))
    chosen = sample.table_rows(np.arange(len(sample)))
    if sample is rows:
        return chosen
    extremes = []
    for column in (rows.all_y, *rows.all_inputs[:FEATURES_WITH_EXTREMES]):
        checkpoint()
        values = picked(column, rows.index)
        extremes += [np.nanargmin(values), np.nanargmax(values)] if not np.isnan(values).all() else []
    return np.union1d(chosen, rows.table_rows(np.array(extremes)))
