"""What is said about a predicted file: a note on each row, and a summary of them all."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from core.formatting import listed
from core.model.blanks import NAME_AND_COUNT
from core.table import Indices
from core.words import CountedWording, later, quote, tr


class Remark(NamedTuple):
    kind: str
    name: str = ""  # the feature that it is about, if any


class _Words(NamedTuple):
    note: str
    summary: CountedWording


_OUTSIDE = CountedWording(
    "predicted.outside",
    "{count} row lies outside the training data, where the model is less to be trusted.",
    "{count} rows lie outside the training data, where the model is less to be trusted.",
)
# In the order in which they are said.
_KINDS = {
    "not_data": _Words(
        later("No prediction: the row is empty, is not data or has too many cells."),
        CountedWording(
            "predicted.not_data",
            "{count} row has no prediction, because it is empty, is not data or has too many cells.",
            "{count} rows have no prediction, because they are empty, are not data or have too many cells.",
        ),
    ),
    "no_feature": _Words(
        later("No prediction: no feature has a value that the model can use."),
        CountedWording(
            "predicted.no_feature",
            "{count} row has no prediction, because none of its features has a value that the model can use.",
            "{count} rows have no prediction, because none of their features has a value that the model can "
            "use.",
        ),
    ),
    "skipped": _Words(
        later("No prediction: blanks are set to be skipped, and the model has no value for {names}."),
        CountedWording(
            "predicted.skipped",
            "{count} row has no prediction, because blanks are set to be skipped and the model has no value "
            "for {columns}.",
            "{count} rows have no prediction, because blanks are set to be skipped and the model has no "
            "value for {columns}.",
        ),
    ),
    "too_large": _Words(
        later("No prediction: the answer is too large to work out."),
        CountedWording(
            "predicted.too_large",
            "{count} row has no prediction, because its answer is too large to work out.",
            "{count} rows have no prediction, because their answers are too large to work out.",
        ),
    ),
    "impossible": _Words(
        later("The prediction is below 0, which the target never is."),
        CountedWording(
            "predicted.impossible",
            "{count} prediction is negative, which looks impossible: “{target}” is never below 0 in the "
            "table. A model of its log would avoid that.",
            "{count} predictions are negative, which looks impossible: “{target}” is never below 0 in the "
            "table. A model of its log would avoid that.",
        ),
    ),
    "blank": _Words(
        later("Missing, so filled: {names}."),
        CountedWording(
            "predicted.blank",
            "Missing values were filled in {count} row, in {columns}.",
            "Missing values were filled in {count} rows, in {columns}.",
        ),
    ),
    "unseen": _Words(
        later("A label that the model has not learned, so filled: {names}."),
        CountedWording(
            "predicted.unseen",
            "Labels that the model has not learned were filled in {count} row, in {columns}.",
            "Labels that the model has not learned were filled in {count} rows, in {columns}.",
        ),
    ),
    "no_log": _Words(
        later("Not above 0 and without a log, so filled: {names}."),
        CountedWording(
            "predicted.no_log",
            "Values that are not above 0, and so have no log, were filled in {count} row, in {columns}.",
            "Values that are not above 0, and so have no log, were filled in {count} rows, in {columns}.",
        ),
    ),
    "no_result": _Words(
        later("Outside the data: the formula has no result here, so filled: {names}."),
        CountedWording(
            "predicted.no_result",
            "A formula has no result in {count} row, which was filled, in {columns}.",
            "A formula has no result in {count} rows, which were filled, in {columns}.",
        ),
    ),
    "outside": _Words(later("Outside the data: {names}."), _OUTSIDE),
    "unlike": _Words(later("Outside the data: no training row has such values together."), _OUTSIDE),
}


def _note(remarks: Sequence[Remark]) -> str:
    names: dict[str, list[str]] = {}
    for kind, name in remarks:
        names.setdefault(kind, []).append(quote(name))
    return " ".join(
        tr(words.note, names=listed(names[kind], len(names[kind])))
        for kind, words in _KINDS.items()
        if kind in names
    )


class Tally:
    def __init__(self) -> None:
        self._rows: Counter[CountedWording] = Counter()
        self._remarks: Counter[Remark] = Counter()

    def add(self, remarks: Mapping[Remark, np.ndarray]) -> tuple[list[str], Indices]:
        """Counts the rows that have each remark. Gives their different notes, and which is each row's."""
        flags = np.array(list(remarks.values()))
        rows = np.flatnonzero(flags.any(axis=0))
        packed = np.ascontiguousarray(np.packbits(flags[:, rows], axis=0).T)
        patterns = packed.view(f"V{packed.shape[1]}").ravel()
        _, firsts, alike = np.unique(patterns, return_index=True, return_inverse=True)
        notes, keys = [""], list(remarks)
        for row, count in zip(rows[firsts].tolist(), np.bincount(alike).tolist(), strict=True):
            own = [keys[at] for at in np.flatnonzero(flags[:, row])]
            self._remarks.update(dict.fromkeys(own, count))
            self._rows.update({_KINDS[remark.kind].summary: count for remark in own})
            notes.append(_note(own))
        which = np.zeros(flags.shape[1], np.intp)
        which[rows] = alike + 1
        return notes, which

    def summary(self, target: str) -> Iterator[str]:
        for wording in dict.fromkeys(words.summary for words in _KINDS.values()):
            if self._rows[wording]:
                columns = tuple(
                    NAME_AND_COUNT(name=remark.name, count=count)
                    for remark, count in self._remarks.most_common()
                    if _KINDS[remark.kind].summary is wording
                )
                yield str(wording(count=self._rows[wording], columns=columns, target=target))
