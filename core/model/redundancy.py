"""Finds the terms that are exactly collinear with others, and explains them to the user.

Such terms make the design matrix rank-deficient. Each adds a direction to its null space, along which the
coefficients can move while no prediction changes. `Twin.null_space` in core/solvers holds those directions.
"""

from collections.abc import Iterator

import numpy as np

from core.model.factor import Factor
from core.model.rows import Rows
from core.progress import checkpoint
from core.table import Floats
from core.words import QUOTED, CountedWording, Message, Wording

# A column may be off by this much: spreadsheets save 15 digits, and QR adds a little to its spread.
VALUE_ROUNDING = 2e-15
SPREAD_ROUNDING = 1e-13

TOO_FEW_ROWS = CountedWording(
    "unsettled.rows",
    "{count} row is not enough for this model. It has an intercept, and its number of terms is {terms}.",
    "{count} rows are not enough for this model. It has an intercept, and its number of terms is {terms}.",
)
SURPLUS = Wording(
    "unsettled.dropped", "These terms were left out: {names}. Add rows, use fewer terms, or add a penalty."
)
PENALTY_CHOOSES = Wording(
    "unsettled.penalty", "Many models fit equally well, and the penalty chooses one of them."
)
START_CHOOSES = Wording(
    "unsettled.start",
    "Many models fit equally well. The starting values decide which of them gradient descent finds.",
)
CONSTANT = Wording(
    "constant.dropped", "These were left out, because they are the same in every training row: {names}."
)
DROPPED = Wording(
    "redundant.dropped",
    "“{name}” was left out: it can be calculated from {others}, so it adds nothing.",
)
TOO_ALIKE = Wording(
    "redundant.too_alike",
    "“{name}” was left out, because it is too similar to {others} for the computer to tell them apart. So "
    "the curve has a lower degree.",
)
SHARED = Wording(
    "redundant.shared",
    "“{name}” can be calculated from {others}. The model cannot separate their effects, so do not "
    "interpret any of their coefficients alone.",
)
NO_INVERSE = Wording(
    "redundant.no_inverse",
    "When one term can be calculated from others, the normal equation has more than one answer: its "
    "matrix has no inverse.",
)


def rounding(factor: Factor) -> Floats:
    """Returns the part of each column's standard deviation that could be rounding alone."""
    return VALUE_ROUNDING * np.abs(factor.means) + SPREAD_ROUNDING * factor.deviations


def determined_columns(factor: Factor) -> dict[int, list[int]]:
    """Maps each column that earlier ones determine to those columns. A constant maps to none.

    A column is determined when its residual, after fitting it from the columns kept so far, is no more than
    the rounding that such a fit would carry. That verdict is the same in any units.
    """
    if factor.well_conditioned:
        return {}
    noise, deviations = rounding(factor), factor.deviations
    size = len(noise)
    directions = np.zeros((size, size))  # orthonormal rows
    combinations = np.zeros((size, size))  # each direction as a combination of columns
    kept = 0
    determined: dict[int, list[int]] = {}
    for j in range(size):
        checkpoint()
        # The factor is triangular, so nothing so far reaches past this column's place.
        earlier, residual = directions[:kept, : j + 1], factor.triangle[: j + 1, j]
        overlaps = np.zeros(kept)
        for _ in range(2):  # Gram-Schmidt is accurate only when done twice
            overlap = earlier @ residual
            residual, overlaps = residual - overlap @ earlier, overlaps + overlap
        combination = np.append(-overlaps @ combinations[:kept, :j], 1)
        length = np.sqrt(residual @ residual)
        if deviations[j] <= noise[j]:
            determined[j] = []
        elif length <= np.abs(combination) @ noise[: j + 1] or kept == factor.count - 1:
            matters = np.abs(combination[:j]) * deviations[:j] > 1e-6 * deviations[j]
            determined[j] = np.flatnonzero(matters).tolist()
        else:
            directions[kept, : j + 1], combinations[kept, : j + 1] = residual / length, combination / length
            kept += 1
    return determined


def target_is_constant(factor: Factor) -> bool:
    return bool(factor.deviations[-1] <= rounding(factor)[-1])


def redundancy_notes(
    train: Rows, determined: dict[int, list[int]], dropped: set[int], is_penalised: bool
) -> Iterator[Message]:
    terms = train.recipe.terms
    is_any_dropped = any(determined[j] for j in dropped)
    if len(terms) >= len(train) and any(determined.values()):
        yield TOO_FEW_ROWS(count=len(train), terms=len(terms))
        if is_any_dropped:
            yield SURPLUS(names=tuple(QUOTED(text=terms[j].name) for j in sorted(dropped)))
        else:
            yield PENALTY_CHOOSES() if is_penalised else START_CHOOSES()
        return
    constants = [terms[j].name for j, causes in determined.items() if not causes]
    constants += [feature.name for feature in train.recipe.features if len(feature.levels) == 1]
    if constants:
        yield CONSTANT(names=tuple(QUOTED(text=name) for name in constants))
    # A whole column matters more than one of a column's labels.
    for j in sorted(determined, key=lambda j: terms[j].is_indicator):
        if causes := determined[j]:
            wording = SHARED
            if j in dropped:
                wording = TOO_ALIKE if _is_from_rounding(train, j, causes) else DROPPED
            yield wording(name=terms[j].name, others=tuple(QUOTED(text=terms[i].name) for i in causes))
    if is_any_dropped:
        yield NO_INVERSE()


def _is_from_rounding(train: Rows, j: int, causes: list[int]) -> bool:
    """Tells whether a power is collinear with the lower ones only through rounding.

    In exact arithmetic, they determine the k-th power only if the feature has k values or fewer.
    """
    terms = train.recipe.terms
    feature, *_ = factors = terms[j].factors
    if set(factors) != {feature} or not any(set(terms[i].factors) == {feature} for i in causes):
        return False
    values = train.all_inputs[feature][train.table_rows(np.arange(min(len(train), 20_000)))]
    return not terms[j].is_indicator and len(np.unique(values)) > len(factors)
