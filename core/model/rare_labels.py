"""A rare label whose few rows happen to lack a class.

Its best coefficient would be infinite (quasi-separation), and its rows would say nothing about the other
terms. So those rows are set aside, which leaves the other terms their best fit and their standard errors.
A blank is no label of the user's, so its rows stay and only its term goes.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from core.model.features import BLANK, picked
from core.model.rows import Rows, encode_rows
from core.model.settings import Spec
from core.model.split import Split
from core.model.target import Target
from core.progress import checkpoint
from core.table import Table
from core.words import CountedWording, Message

# With more rows than this, lacking a class is a finding and no accident.
MAX_ROWS = 9
# Of the training rows, for all such labels together. One row is always allowed.
LARGEST_SHARE = 0.1

SET_ASIDE = CountedWording(
    "rare.set_aside",
    "The label “{label}” of “{name}” has only {count} row, too few to give it a coefficient, so that row "
    "was left out. A penalty would keep it.",
    "The label “{label}” of “{name}” has only {count} rows, and not every class is among them. That is too "
    "few to give it a coefficient, so they were left out. A penalty would keep them.",
)
UNMARKED = CountedWording(
    "rare.unmarked",
    "“{name}” has only {count} blank, too few for a term of its own, so it was filled with the usual value.",
    "“{name}” has only {count} blanks, too few for a term of their own, so they were filled with the usual "
    "value.",
)


class OneSided(NamedTuple):
    """A label whose training rows lack a class."""

    name: str
    label: str
    rows: int
    among: np.ndarray  # which of the training rows


def one_sided_labels(train: Rows, classes: int, most_rows: float = np.inf) -> Iterator[OneSided]:
    for feature, inputs in zip(train.recipe.features, train.all_inputs, strict=True):
        if not (feature.marks_blanks or len(feature.levels) > 1):
            continue
        checkpoint()
        values, labels = picked(inputs, train.index), feature.levels or ("", BLANK)
        codes = (values if feature.levels else np.isnan(values)).astype(np.intp)
        if np.bincount(codes).min() > most_rows:
            continue
        cells = codes * classes + train.y().astype(np.intp)
        counts = np.bincount(cells, minlength=len(labels) * classes).reshape(-1, classes)
        for code in np.flatnonzero(~counts.all(axis=1) & (counts.sum(axis=1) <= most_rows)):
            if labels[code]:
                yield OneSided(feature.name, labels[code], int(counts[code].sum()), codes == code)


def without_rare_labels(
    table: Table, spec: Spec, target: Target, train: Rows, test: Rows | None
) -> tuple[Rows, Rows | None, list[Message]]:
    if not target.classes or spec.is_penalised or spec.rare_labels == "keep":
        return train, test, []
    untouched: tuple[Rows, Rows | None, list[Message]] = train, test, []
    allowed = max(1, int(LARGEST_SHARE * len(train)))
    fewest, classes = len(train) - allowed, len(target.classes)
    unmarked, notes = set[str](), list[Message]()
    # Setting rows aside can leave another label without a class.
    while found := list(one_sided_labels(train, classes, min(MAX_ROWS, allowed))):
        kept = np.ones(len(train), bool)
        blanks = [one for one in found if one.label == BLANK and one.name not in unmarked]
        unmarked.update(one.name for one in blanks)
        notes += [UNMARKED(name=one.name, count=one.rows) for one in blanks]
        for one in () if blanks else found:
            kept &= ~one.among
            notes.append(SET_ASIDE(name=one.name, label=one.label, count=one.rows))
        rows = train.table_rows(np.flatnonzero(kept))
        if len(rows) < fewest or len(np.unique(train.all_y[rows])) < classes:
            return untouched
        train, test = encode_rows(table, spec, target, Split(rows, test.index if test else None), unmarked)
    return (train, test, notes) if train.recipe.terms else untouched
