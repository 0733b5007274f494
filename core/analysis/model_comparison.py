"""Models are compared on the same unseen rows, and in the target's own units."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce

import numpy as np

from core.analysis.folds import Folds, make_folds
from core.analysis.held_out import error_on, held_out, usual_folds
from core.table import Floats
from core.training.problem import Problem
from core.words import tr


@dataclass(frozen=True)
class Entry:
    """The errors are None for a model that cannot be compared, and the remark says why."""

    training: float | None = None
    unseen: float | None = None
    test: float | None = None
    remark: str = ""


@dataclass(frozen=True)
class Comparison:
    # Only the rows that train every model are scored.
    rows: int
    folds: Folds
    entries: tuple[Entry, ...]


def compare_models(problems: Sequence[Problem], current: Problem) -> Comparison:
    """Compares the best fit of each. `current` gives the table, the target and the folds."""
    reasons = [_why_not_comparable(problem, current) for problem in problems]
    alike = [problem for problem, reason in zip(problems, reasons, strict=True) if not reason]
    # Looking for repeats among a million rows would hold Python's lock, and stall the window.
    in_both = partial(np.intersect1d, assume_unique=True)
    rows = reduce(in_both, (problem.train.table_rows() for problem in alike), current.train.table_rows())
    folds = make_folds(current, rows=rows)
    if not current.spec.folds:
        folds = replace(folds, held_out=min(usual_folds(problem).held_out for problem in [current, *alike]))
    entries, errors = [Entry(remark=reason) for reason in reasons], dict[int, Floats]()
    for k, problem in enumerate(problems):
        if reasons[k]:
            continue
        if (unseen := held_out(problem, folds)).failure:
            entries[k] = Entry(remark=tr("cannot be fitted without the rows of one of the folds"))
            continue
        errors[k] = unseen.errors[unseen.is_scored]
        test = error_on(problem, problem.test) if problem.test else None
        entries[k] = Entry(error_on(problem, problem.train), unseen.error, test)
    if len(errors) > 1:
        with np.errstate(over="ignore", invalid="ignore"):
            best = min(errors, key=lambda k: np.nan_to_num(errors[k].mean(), nan=math.inf))
            for k in (k for k in errors if is_about_as_good(errors[k], errors[best])):
                remark = tr("best on unseen rows") if k == best else tr("about as good as the best")
                entries[k] = replace(entries[k], remark=remark)
    return Comparison(len(folds.rows), folds, tuple(entries))


def _why_not_comparable(problem: Problem, current: Problem) -> str:
    ours, theirs = current.target, problem.target
    if (ours.name, set(ours.classes)) != (theirs.name, set(theirs.classes)):
        return tr("has a different target")
    own, other = (each.table.column(ours.name).values for each in (problem, current))
    return "" if np.array_equal(own, other, equal_nan=True) else tr("fitted to another table")


def is_about_as_good(errors: Floats, best: Floats) -> bool:
    """Says whether the rows' mean excess over the best model's errors is within one standard error of 0."""
    excess = errors - best
    return bool(excess.mean() <= excess.std() / math.sqrt(len(excess)))
