"""What to tell people about terms that the others determine."""

from collections.abc import Iterator

import numpy as np

from core.engine.rows import Rows
from core.formatting import counted, listed


def redundancy_warnings(train: Rows, determined: dict[int, list[int]], dropped: set[int]) -> Iterator[str]:
    terms = train.recipe.terms
    if len(terms) >= len(train) and any(determined.values()):
        remedy = "The penalty chooses among the many models that fit."
        if any(determined[j] for j in dropped):
            names = listed([f"“{terms[j].name}”" for j in sorted(dropped)], most=20)
            remedy = f"Left out: {names}. Add rows, use fewer terms, or add a penalty."
        yield f"{counted(len(train), 'row')} cannot settle {len(terms):,} terms and an intercept. {remedy}"
        return
    for j, causes in determined.items():
        name, others = terms[j].name, listed([f"“{terms[i].name}”" for i in causes], most=4)
        if not causes:
            yield f"“{name}” was left out: it is the same in every training row."
            continue
        verb, result = "can be worked out", "it adds nothing and the textbook's matrix inverse does not exist"
        if _differs_in_theory(train, j, causes):
            verb, result = "cannot be told apart in double precision", "the curve has a lower degree"
        if j in dropped:
            yield f"“{name}” was left out: it {verb} from {others}, so {result}."
        else:
            yield f"“{name}” {verb} from {others}, so the penalty shares the effect among them."


def _differs_in_theory(train: Rows, j: int, causes: list[int]) -> bool:
    """The lower powers of a feature determine the k-th only if the feature has k values or fewer."""
    terms = train.recipe.terms
    feature, *_ = factors = terms[j].factors
    if set(factors) != {feature} or not any(set(terms[i].factors) == {feature} for i in causes):
        return False
    values = train.all_inputs[feature][train.table_rows(np.arange(min(len(train), 20_000)))]
    return terms[j].level is None and len(np.unique(values)) > len(factors)
