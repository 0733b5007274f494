"""The answers for another table's rows. What a row lacks is filled from the training rows."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from core.analysis.outside_data import is_outside
from core.analysis.prediction import beyond_range, is_impossible
from core.analysis.prediction_fields import needed_columns
from core.data.formulas import with_formulas
from core.files.predictions.remarks import Remark
from core.model.blanks import without_result
from core.model.features import Feature, median_of, picked
from core.model.model import Model
from core.model.terms import Inputs
from core.progress import checkpoint
from core.table import Column, Floats, Indices, Table, match_labels
from core.training.problem import Problem


@dataclass(frozen=True, eq=False)
class FilledRows:
    inputs: Inputs
    # Whether a row has anything to predict from.
    has_any: np.ndarray
    # The rows in which each feature was filled, by the cause.
    gaps: dict[Remark, np.ndarray]


class Answers(NamedTuple):
    inputs: Inputs
    scores: Floats
    # Outputs × rows: the predicted value, or each class's chance.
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
    found = np.zeros(count, bool)
    for rows in marks:
        found |= rows
    return found


def answer_rows(
    problem: Problem, model: Model, filled: FilledRows, which: Indices, is_data: np.ndarray
) -> Answers:
    inputs = [values[which] for values in filled.inputs]
    scores = model.scores(inputs)
    figures = model.chances_from(scores) if model.target.classes else model.values_from(scores)

    usable = is_data & filled.has_any[which]
    faults = {Remark("not_data"): ~is_data, Remark("no_feature"): is_data & ~usable}
    doubts = {remark: rows[which] for remark, rows in filled.gaps.items()}
    if problem.spec.missing == "skip":
        for remark, rows in doubts.items():
            skipped = Remark("skipped", remark.name)
            faults[skipped] = faults.get(skipped, False) | (rows & usable)
        usable = usable & ~_any(doubts.values(), len(which))
    faults[Remark("too_large")] = too_large = usable & ~np.isfinite(figures).all(axis=0)
    usable = usable & ~too_large

    beyond = beyond_range(problem, inputs)
    doubts |= {Remark("outside", model.recipe.features[i].name): rows for i, rows in beyond.items()}
    doubts[Remark("unlike")] = is_outside(problem, inputs) & ~_any(beyond.values(), len(which))
    if not problem.target.classes:
        doubts[Remark("impossible")] = is_impossible(problem, figures[0])
    remarks = faults | {remark: rows & usable for remark, rows in doubts.items()}
    return Answers(inputs, scores, figures, usable, remarks)
