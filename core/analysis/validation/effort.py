"""Whether cross-validation would take minutes, judged before it starts."""

from core.analysis.validation import grids
from core.analysis.validation.curves import folds_for
from core.analysis.validation.folds import FoldCount
from core.analysis.validation.grids import Axis
from core.analysis.validation.leave_one_out import has_shortcut
from core.engine.problem import Problem
from core.words import trn

LONG = 60
# Seconds on a modest laptop: to set up a fit, for each of its cells, and for each multiplication of cells.
SET_UP, CELL, PRODUCT = 1e-3, 8e-9, 1.5e-10
# Fits that take many steps, against one of least squares.
STEPWISE = 6


def long_wait(problem: Problem, count: FoldCount | None = None, axis: Axis | None = None) -> str | None:
    """A sentence to show first, if the curve along this axis, or plain cross-validation, would be slow."""
    seconds = estimated_seconds(problem, count, axis)
    if seconds < LONG:
        return None
    if seconds > 7200:
        return trn(
            "This may take about {count} hour. Fewer folds, rows or features would be quicker.",
            "This may take about {count} hours. Fewer folds, rows or features would be quicker.",
            round(seconds / 3600),
        )
    return trn(
        "This may take about {count} minute. Fewer folds, rows or features would be quicker.",
        "This may take about {count} minutes. Fewer folds, rows or features would be quicker.",
        round(seconds / 60),
    )


def estimated_seconds(problem: Problem, count: FoldCount | None, axis: Axis | None) -> float:
    folds, rows, size = folds_for(problem, axis, count), len(problem.train), problem.objective.size
    is_direct = problem.is_least_squares

    def fit(rows: float, size: float) -> float:
        once = SET_UP + rows * size * CELL + (rows + 10 * size) * size**2 * PRODUCT
        return once if is_direct else STEPWISE * once

    fits = folds.count
    if folds.is_leave_one_out and axis != "l1" and has_shortcut(problem):
        fits = grids.PENALTIES * 4 if axis == "l2" else 4
    if axis == "degree":
        degrees = grids.degrees(problem, folds.fewest_to_train)
        return fits * sum(
            fit(rows, grids.terms_at(problem, int(d)) * problem.target.outputs) for d in degrees
        )
    if axis == "rows":
        return fits * sum(fit(some, size) for some in grids.sizes(problem, folds.fewest_to_train))
    return (
        fits * fit(rows, size) * (1 if axis is None or (is_direct and axis == "l2") else grids.PENALTIES / 8)
    )
