"""Terms that the others determine exactly are found here, and explained to the user."""

from collections.abc import Iterator

import numpy as np

from core.model.factor import Factor
from core.model.rows import Rows
from core.progress import checkpoint
from core.table import Floats
from core.words import QUOTED, CountedWording, Message, Wording

# How far a column may be off: spreadsheets save 15 digits, and QR adds a little to its spread.
VALUE_ROUNDING = 2e-15
SPREAD_ROUNDING = 1e-13

TOO_FEW_ROWS = CountedWording(
    "unsettled.rows",
    "{count} row cannot settle this many terms ({terms}) and an intercept.",
    "{count} rows cannot settle this many terms ({terms}) and an intercept.",
)
SURPLUS = Wording("unsettled.dropped", "Left out: {names}. Add rows, use fewer terms, or add a penalty.")
PENALTY_CHOOSES = Wording("unsettled.penalty", "The penalty chooses among the many models that fit.")
START_CHOOSES = Wording(
    "unsettled.start", "Many models fit equally well. Which one descent finds depends on where it starts."
)
CONSTANT = Wording("constant.dropped", "Left out for being the same in every training row: {names}.")
DROPPED = Wording(
    "redundant.dropped",
    "“{name}” was left out: it can be worked out from {others}, so it adds nothing.",
)
TOO_ALIKE = Wording(
    "redundant.too_alike",
    "“{name}” was left out: the computer has too few digits to tell it apart from {others}, so the curve "
    "has a lower degree.",
)
SHARED = Wording(
    "redundant.shared",
    "“{name}” can be worked out from {others}, so they share one effect and their coefficients cannot be "
    "read alone.",
)
NO_INVERSE = Wording(
    "redundant.no_inverse", "With such a term, the textbook's matrix inverse does not exist."
)


def rounding(factor: Factor) -> Floats:
    """The part of each column's standard deviation that could be rounding alone."""
    return VALUE_ROUNDING * np.abs(factor.means) + SPREAD_ROUNDING * factor.deviations


def determined_columns(factor: Factor) -> dict[int, list[int]]:
    """Each column that earlier ones determine, with those that do: none for a constant.

    A column is determined when what is left of it, after fitting it from the columns kept so far, is no
    more than the rounding that such a fit would carry. That verdict is the same in any units.
    """
    if factor.well_conditioned:
        return {}
    noise, deviations = rounding(factor), factor.deviations
    size = len(noise)
    directions = np.zeros((size, size))  # orthonormal rows
    recipes = np.zeros((size, size))  # each direction as a blend of columns
    kept = 0
    determined: dict[int, list[int]] = {}
    for j, column in enumerate(factor.triangle.T):
        checkpoint()
        blend = np.zeros(size)
        blend[j] = 1
        left = column
        for _ in range(2):  # Gram-Schmidt is accurate only when done twice
            overlap = directions[:kept] @ left
            left = left - overlap @ directions[:kept]
            blend -= overlap @ recipes[:kept]
        length = np.sqrt(left @ left)
        if deviations[j] <= noise[j]:
            determined[j] = []
        elif length <= np.abs(blend) @ noise or kept == factor.count - 1:
            matters = np.abs(blend[:j]) * deviations[:j] > 1e-6 * deviations[j]
            determined[j] = np.flatnonzero(matters).tolist()
        else:
            directions[kept], recipes[kept] = left / length, blend / length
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
            wording = SHARED if j not in dropped else TOO_ALIKE if _differs(train, j, causes) else DROPPED
            yield wording(name=terms[j].name, others=tuple(QUOTED(text=terms[i].name) for i in causes))
    if is_any_dropped:
        yield NO_INVERSE()


def _differs(train: Rows, j: int, causes: list[int]) -> bool:
    """In theory, the lower powers of a feature determine the k-th only if it has k values or fewer."""
    terms = train.recipe.terms
    feature, *_ = factors = terms[j].factors
    if set(factors) != {feature} or not any(set(terms[i].factors) == {feature} for i in causes):
        return False
    values = train.all_inputs[feature][train.table_rows(np.arange(min(len(train), 20_000)))]
    return not terms[j].is_indicator and len(np.unique(values)) > len(factors)
