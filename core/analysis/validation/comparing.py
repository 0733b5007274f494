"""Models side by side, on the same unseen rows and in the target's own units."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from core.analysis.checks.influence import table_rows
from core.analysis.checks.refit import best_fit_scores, row_losses
from core.analysis.validation.cross_validation import as_error, unseen_scores
from core.analysis.validation.folds import FoldCount, Folds, make_folds
from core.engine.problem import Problem, prepare
from core.engine.rows import Rows
from core.errors import UserError
from core.table import Floats
from core.words import tr

# A model overfits when its mean loss on unseen rows is this many times that on its training rows.
OVERFIT = 2.0


@dataclass(frozen=True)
class Entry:
    """Errors are None for a model that cannot be compared, and the remark says why."""

    training: float | None = None
    unseen: float | None = None
    spread: float | None = None  # the standard error of `unseen`
    remark: str = ""
    is_best: bool = False


@dataclass(frozen=True)
class Comparison:
    rows: int  # those that train every model, which are the ones that are scored
    folds: int
    error_name: str
    entries: tuple[Entry, ...]


def compare_models(problems: Sequence[Problem], count: FoldCount | None = None) -> Comparison:
    """The best fit of each. The first gives the table, the target and the folds. No test row is looked at."""
    first = problems[0]
    alike = [_on_the_same_table(problem, first) for problem in problems]
    trains = (table_rows(problem.train) for problem in alike if isinstance(problem, Problem))
    folds = make_folds(first, count, reduce(np.intersect1d, trains))
    results = [_losses(problem, folds) if isinstance(problem, Problem) else problem for problem in alike]
    scored = [result for result in results if not isinstance(result, str)]
    with np.errstate(over="ignore", invalid="ignore"):
        best = min(
            (unseen for _, unseen in scored),
            key=lambda losses: np.nan_to_num(losses.mean(), nan=math.inf),
            default=None,
        )
        entries = [
            Entry(remark=result)
            if isinstance(result, str)
            else _entry(first, *result, best if len(scored) > 1 else None)
            for result in results
        ]
    name = (
        tr("typical error of {target} (RMSE)", target=first.target.name)
        if first.is_linear
        else tr("log loss")
    )
    return Comparison(len(folds.rows), folds.count, name, tuple(entries))


def _on_the_same_table(problem: Problem, first: Problem) -> Problem | str:
    """The problem with rows that are numbered like the first's, or why there is none."""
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


def _losses(problem: Problem, folds: Folds) -> tuple[Floats, Floats] | str:
    """Of each row that is scored, when it has trained the model and when it has not."""
    train = problem.train
    rows = Rows(train.recipe, train.all_inputs, train.all_y, folds.rows)
    try:
        both = best_fit_scores(problem, rows), unseen_scores(problem, folds)
    except UserError:
        return tr("cannot be fitted without one of the folds")
    own_units = problem.model(problem.optimum.theta).in_target_units
    training, unseen = (row_losses(problem, own_units(scores), own_units(rows.y())) for scores in both)
    return training, unseen


def _entry(problem: Problem, training: Floats, unseen: Floats, best: Floats | None) -> Entry:
    mean, doubt, remark = unseen.mean(), _standard_error(unseen), ""
    if unseen is best:
        remark = tr("best on unseen rows")
    elif not mean < OVERFIT * training.mean() + 1e-12 * problem.factor.deviations[-1] ** 2:
        remark = tr("overfits")
    elif best is not None and mean - best.mean() <= _standard_error(unseen - best):
        remark = tr("about as good as the best")
    errors = as_error(
        problem, np.array([training.mean(), mean, max(0.0, mean - doubt), mean + doubt])
    ).tolist()
    return Entry(errors[0], errors[1], (errors[3] - errors[2]) / 2, remark, unseen is best)


def _standard_error(losses: Floats) -> float:
    return float(losses.std() / math.sqrt(len(losses)))
