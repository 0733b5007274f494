"""Settings that are left to cross-validation."""

import math
from collections import deque
from collections.abc import Collection
from dataclasses import replace

from core.analysis.validation import grids
from core.analysis.validation.curves import error_curve
from core.analysis.validation.folds import FoldCount, make_folds
from core.analysis.validation.grids import Axis, spec_at
from core.engine.problem import Problem, prepare
from core.engine.settings import Spec
from core.errors import UserError
from core.table import Table
from core.words import tr

PENALTY_AXES: tuple[Axis, ...] = ("l2", "l1")


def resolve(table: Table, spec: Spec, auto: Collection[str], count: FoldCount | None = None) -> Spec:
    """The spec with each of "l2", "l1" and "degree" in `auto` at its least cross-validated error.

    Each degree gets its own best penalty. Of two penalties, L2 is chosen first.
    """
    axes = [axis for axis in PENALTY_AXES if axis in auto]
    if not axes:
        return _best(prepare(table, spec), spec, "degree", count)[1] if "degree" in auto else spec
    if "degree" not in auto:
        return _best_penalties(table, spec, axes, count)[1]
    line = prepare(table, replace(spec, degree=1, l2=1.0))
    lowest, best = math.inf, spec
    for degree in grids.degrees(line, make_folds(line, count).fewest_to_train):
        try:
            error, found = _best_penalties(table, spec_at(spec, "degree", degree), axes, count)
        except UserError:
            if degree == 1:
                raise
            break
        if error < lowest * (1 - 1e-9):
            lowest, best = error, found
    return best


def _best_penalties(
    table: Table, spec: Spec, axes: list[Axis], count: FoldCount | None
) -> tuple[float, Spec]:
    for axis in axes:
        # Under any penalty the same rows and terms are kept, so one that is quick to fit stands in.
        stand_in = spec_at(spec, axis, 1.0 if axis == "l2" else 1e30)
        error, spec = _best(prepare(table, stand_in), spec, axis, count)
    return error, spec


def _best(problem: Problem, spec: Spec, axis: Axis, count: FoldCount | None) -> tuple[float, Spec]:
    (curve,) = deque(error_curve(problem, axis, count), maxlen=1)
    if curve.best is None:
        raise UserError(tr("Cross-validation gave no error to compare."), tr("Choose the value yourself."))
    return float(curve.unseen[curve.best]), spec_at(spec, axis, curve.values[curve.best])
