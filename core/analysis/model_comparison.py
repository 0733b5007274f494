"""Models are compared on the same unseen rows, and in the target's own units."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from core.analysis.folds import Folds, make_folds
from core.analysis.held_out import Tally, held_out, row_errors
from core.errors import UserError
from core.model.model import row_scores
from core.model.settings import FoldCount
from core.table import Floats
from core.training.problem import Problem, prepare
from core.words import tr

# A model overfits when its mean squared error or log loss on unseen rows is this many times that in training.
OVERFIT = 2.0


@dataclass(frozen=True)
class Entry:
    """The errors are None for a model that cannot be compared, and the remark says why."""

    training: float | None = None
    unseen: float | None = None
    remark: str = ""
    is_best: bool = False


@dataclass(frozen=True)
class Comparison:
    # Only the rows that train every model are scored.
    rows: int
    folds: Folds
    entries: tuple[Entry, ...]


def compare_models(problems: Sequence[Problem], count: FoldCount | None = None) -> Comparison:
    """Compares the best fit of each. The first gives the table, the target and the folds."""
    first = problems[0]
    alike = [_on_the_same_table(problem, first) for problem in problems]
    trains = (problem.train.table_rows() for problem in alike if isinstance(problem, Problem))
    folds = make_folds(first, count, reduce(np.intersect1d, trains))
    results = [_errors(problem, folds) if isinstance(problem, Problem) else problem for problem in alike]
    scored = [result[1] for result in results if not isinstance(result, str)]
    with np.errstate(over="ignore", invalid="ignore"):
        best = (
            min(scored, key=lambda errors: np.nan_to_num(errors.mean(), nan=math.inf))
            if len(scored) > 1
            else None
        )
        entries = [Entry(remark=r) if isinstance(r, str) else _entry(first, *r, best) for r in results]
    return Comparison(len(folds.rows), folds, tuple(entries))


def _on_the_same_table(problem: Problem, first: Problem) -> Problem | str:
    """Returns the problem with its rows numbered like the first's, or the reason why that cannot be done."""
    ours, theirs = first.target, problem.target
    if (ours.name, set(ours.classes)) != (theirs.name, set(theirs.classes)):
        return tr("predicts something else")
    if np.array_equal(
        problem.table.column(ours.name).values, first.table.column(ours.name).values, equal_nan=True
    ):
        return problem
    try:
        return prepare(first.table, problem.spec)
    except UserError:
        return tr("needs another table")


def _errors(problem: Problem, folds: Folds) -> tuple[Floats, Floats] | str:
    """Returns the error of each dealt row, when it has trained the model and when it has not."""
    unseen, train = held_out(problem, folds), problem.train
    if unseen.failure:
        return tr("cannot be fitted without one of the folds")
    training, is_dealt = (
        row_errors(problem, row_scores(problem.best_model, train), train.y()),
        folds.of(train) >= 0,
    )
    return training[is_dealt], unseen.errors[is_dealt]


def _entry(problem: Problem, training: Floats, unseen: Floats, best: Floats | None) -> Entry:
    remark = ""
    if unseen is best:
        remark = tr("best on unseen rows")
    elif not unseen.mean() < OVERFIT * training.mean() + 1e-12 * problem.factor.deviations[-1] ** 2:
        remark = tr("overfits")
    elif best is not None and is_about_as_good(unseen, best):
        remark = tr("about as good as the best")
    errors = Tally(problem).add(np.array([training, unseen])).error
    return Entry(float(errors[0]), float(errors[1]), remark, unseen is best)


def is_about_as_good(errors: Floats, best: Floats) -> bool:
    """Says whether the rows' mean excess over the best model's errors is within one standard error of 0."""
    excess = errors - best
    return bool(excess.mean() <= excess.std() / math.sqrt(len(excess)))
