"""What to tell people about terms that the others determine: exactly collinear ones."""

from collections.abc import Iterator

import numpy as np

from core.engine.rows import Rows
from core.words import QUOTED, CountedWording, Message, Wording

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
