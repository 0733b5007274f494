"""Predicts another table's rows, filling their gaps from the training rows, and says what was amiss."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from core.analysis.outside_data import is_outside
from core.analysis.prediction import beyond_range, is_impossible
from core.analysis.prediction_fields import needed_columns
from core.data.formulas import with_formulas
from core.formatting import listed
from core.model.features import Feature, median_of, picked
from core.model.model import Model
from core.model.split import NAME_AND_COUNT, without_result
from core.model.terms import Inputs
from core.progress import checkpoint
from core.table import Column, Floats, Indices, Table, match_labels
from core.training.problem import Problem
from core.words import CountedWording, join_sentences, later, quote, tr


class Remark(NamedTuple):
    kind: str
    name: str = ""  # the feature that it is about, if any


class _Words(NamedTuple):
    note: str
    summary: CountedWording


_OUTSIDE = CountedWording(
    "predicted.outside",
    "{count} row is outside the range of the training data, so its prediction and interval may be wrong.",
    "{count} rows are outside the range of the training data, so their predictions and intervals may be "
    "wrong.",
)
# Remarks are said in this order.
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
        later(
            "No prediction: this row has no usable value for {names}, and the settings say to skip rows "
            "with missing values."
        ),
        CountedWording(
            "predicted.skipped",
            "{count} row has no prediction, because it has no usable value for {columns}. The settings "
            "say to skip rows with missing values.",
            "{count} rows have no prediction, because they have no usable value for {columns}. The "
            "settings say to skip rows with missing values.",
        ),
    ),
    "too_large": _Words(
        later("No prediction: the answer is too large to calculate."),
        CountedWording(
            "predicted.too_large",
            "{count} row has no prediction, because its answer is too large to calculate.",
            "{count} rows have no prediction, because their answers are too large to calculate.",
        ),
    ),
    "impossible": _Words(
        later("The prediction is below 0, but the target is never below 0 in the table."),
        CountedWording(
            "predicted.impossible",
            "{count} prediction is negative, but “{target}” is never below 0 in the table. A model that "
            "uses the logarithm of the target never predicts a negative value.",
            "{count} predictions are negative, but “{target}” is never below 0 in the table. A model "
            "that uses the logarithm of the target never predicts a negative value.",
        ),
    ),
    "blank": _Words(
        later("This row has no value for {names}, so the app used a typical value or the label “(blank)”."),
        CountedWording(
            "predicted.blank",
            "The app filled in the missing values of {count} row, in these columns: {columns}.",
            "The app filled in the missing values of {count} rows, in these columns: {columns}.",
        ),
    ),
    "unseen": _Words(
        later(
            "The model has not learned this row's label for {names}. The app used the label “(other)” "
            "instead, or the most common label if the model has no “(other)”."
        ),
        CountedWording(
            "predicted.unseen",
            "{count} row has a label that the model has not learned, in these columns: {columns}. The "
            "app used the label “(other)” instead, or the most common label if the model has no "
            "“(other)”.",
            "{count} rows have a label that the model has not learned, in these columns: {columns}. The "
            "app used the label “(other)” instead, or the most common label if the model has no "
            "“(other)”.",
        ),
    ),
    "no_log": _Words(
        later("A value of 0 or less has no logarithm, so the app used the median instead for {names}."),
        CountedWording(
            "predicted.no_log",
            "{count} row has a value of 0 or less, which has no logarithm. The app used the median "
            "instead, in these columns: {columns}.",
            "{count} rows have a value of 0 or less, which has no logarithm. The app used the median "
            "instead, in these columns: {columns}.",
        ),
    ),
    "no_result": _Words(
        later(
            "The formula for {names} cannot be calculated in this row, so the app used the column's "
            "median instead."
        ),
        CountedWording(
            "predicted.no_result",
            "A formula cannot be calculated in {count} row. The app used the median instead, in these "
            "columns: {columns}.",
            "A formula cannot be calculated in {count} rows. The app used the median instead, in these "
            "columns: {columns}.",
        ),
    ),
    "outside": _Words(later("Outside the range of the training data: {names}."), _OUTSIDE),
    "unlike": _Words(
        later("Outside the training data: no training row has a similar combination of values."), _OUTSIDE
    ),
}


def _note(remarks: Sequence[Remark]) -> str:
    names: dict[str, list[str]] = {}
    for kind, name in remarks:
        names.setdefault(kind, []).append(quote(name))
    return join_sentences(
        tr(words.note, names=listed(names[kind], len(names[kind])))
        for kind, words in _KINDS.items()
        if kind in names
    )


class RemarkCounter:
    def __init__(self) -> None:
        self._rows: Counter[CountedWording] = Counter()
        self._remarks: Counter[Remark] = Counter()

    def add(self, remarks: Mapping[Remark, np.ndarray]) -> tuple[list[str], Indices]:
        """Counts the rows that have each remark. Returns the distinct notes, and the index of each row's."""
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


@dataclass(frozen=True, eq=False)
class FilledRows:
    inputs: Inputs
    # This marks the rows that have anything to predict from.
    has_any: np.ndarray
    # These mark the rows in which each feature was filled, by the cause.
    gaps: dict[Remark, np.ndarray]


class Answers(NamedTuple):
    inputs: Inputs
    scores: Floats
    # These are outputs × rows: the predicted value, or each class's chance.
    figures: Floats
    usable: np.ndarray
    remarks: dict[Remark, np.ndarray]


def fill_rows(problem: Problem, table: Table) -> FilledRows:
    recipe, extents = problem.recipe, problem.design.extents
    used = {i for term in recipe.terms for i in term.factors}
    formulas = [
        f.name for i, f in enumerate(recipe.features) if i in used and problem.table.column(f.name).formula
    ]
    has_value = {name: ~np.isnan(table.column(name).values) for name in needed_columns(problem)}
    table = with_formulas(table, problem.table, formulas) if formulas else table
    inputs, gaps = [], dict[Remark, np.ndarray]()
    for i, feature in enumerate(recipe.features):
        checkpoint()
        if i not in used:
            inputs.append(np.broadcast_to(extents[i][1], table.rows))
            continue
        column = table.column(feature.name)
        values, causes = feature.read(column), {"blank": np.isnan(column.values)}
        if feature.name in formulas:
            causes["no_result"] = without_result(table, column)
            causes["blank"] &= ~causes["no_result"]
        if feature.levels:
            causes["unseen"] = _has_unseen_label(feature, column)
        elif feature.log:
            causes["no_log"] = values <= 0
            values = np.where(causes["no_log"], np.nan, values)
            has_value[feature.name] = ~np.isnan(values)
        if feature.fill is None and (unknown := np.isnan(values)).any():
            training = picked(problem.train.all_inputs[i], problem.train.index)
            values = np.where(unknown, extents[i][1] if feature.levels else median_of(training), values)
        inputs.append(values)
        gaps |= {Remark(cause, feature.name): rows for cause, rows in causes.items() if rows.any()}
    return FilledRows(inputs, _any(has_value.values(), table.rows), gaps)


def _has_unseen_label(feature: Feature, column: Column) -> np.ndarray:
    places = match_labels(column.levels, feature.labels)
    unseen = [code for code, at in enumerate(places) if at is None or np.isnan(feature.places[at])]
    return np.isin(column.values, unseen)


def _any(marks: Iterable[np.ndarray], count: int) -> np.ndarray:
    return reduce(np.logical_or, marks, np.zeros(count, bool))


def answer_rows(
    problem: Problem, model: Model, filled: FilledRows, which: Indices, is_data: np.ndarray
) -> Answers:
    inputs = [values[which] for values in filled.inputs]
    scores = model.scores(inputs)
    figures = model.chances_from(scores) if model.target.classes else model.values_from(scores)

    usable = is_data & filled.has_any[which]
    faults = {Remark("not_data"): ~is_data, Remark("no_feature"): is_data & ~usable}
    cautions = {remark: rows[which] for remark, rows in filled.gaps.items()}
    if problem.spec.missing == "skip":
        for remark, rows in cautions.items():
            skipped = Remark("skipped", remark.name)
            faults[skipped] = faults.get(skipped, False) | (rows & usable)
        usable = usable & ~_any(cautions.values(), len(which))
    faults[Remark("too_large")] = too_large = usable & ~np.isfinite(figures).all(axis=0)
    usable = usable & ~too_large

    beyond = beyond_range(problem, inputs)
    cautions |= {Remark("outside", model.recipe.features[i].name): rows for i, rows in beyond.items()}
    cautions[Remark("unlike")] = is_outside(problem, inputs) & ~_any(beyond.values(), len(which))
    if not problem.target.classes:
        cautions[Remark("impossible")] = is_impossible(problem, figures[0])
    remarks = faults | {remark: rows & usable for remark, rows in cautions.items()}
    return Answers(inputs, scores, figures, usable, remarks)
