"""These plots show how well a model tells classes apart: the confusion matrix, ROC and calibration."""

import numpy as np

from core.analysis.scores import calibration, ranking, roc_curve
from core.formatting import number, percent, whole
from core.model.model import Model, decide, row_scores
from core.model.rows import Rows
from core.model.settings import USUAL_LEVEL
from core.table import Indices
from core.training.problem import Problem
from core.views.columns import chance_label, classes_of
from core.views.drawing.axis import named, span
from core.views.drawing.chart import (
    Chart,
    Curve,
    Label,
    Line,
    Mark,
    Points,
    Tiles,
    cells,
    dash_of,
    guide,
    remarks,
    segments,
)
from core.views.drawing.colours import class_colour
from core.views.points import sample_note
from core.words import later, tr, trn

MAX_ROWS = 20_000
MAX_CURVE_POINTS = 600
# The rows are the actual classes, and the columns the predicted ones.
CELL_NAMES = (
    (later("true negatives"), later("false positives")),
    (later("false negatives"), later("true positives")),
)


def _judged_rows(problem: Problem) -> tuple[Rows, list[str]]:
    """Returns a sample of the test rows, or else of the training rows, and the remarks that say which."""
    rows = problem.test or problem.train
    sample = rows.sample(MAX_ROWS)
    return sample, [
        tr("test rows") if problem.test else tr("training rows"),
        sample_note(len(sample), len(rows)),
    ]


def confusion_chart(problem: Problem, counts: Indices, note: str = "") -> Chart:
    """Draws the confusion matrix. `counts` has a row for each actual class."""
    classes, size = classes_of(problem), len(counts)
    actual, predicted = np.divmod(np.arange(size * size), size)
    shares = (counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)).ravel()
    marks: list[Mark] = [
        Tiles(*cells(predicted[own], size - 1 - actual[own]), colour, strengths=0.05 + 0.4 * shares[own])
        for own, colour in ((actual == k, class_colour(k)) for k in range(size))
    ]
    for i, j in zip(actual.tolist(), predicted.tolist(), strict=True):
        place, text = (j, size - 1 - i, "ink"), whole(int(counts[i, j]))
        if size == 2:
            marks.append(Label(*place, text=text, place="on", size=24, drop=-9, within=0.95))
            marks.append(
                Label(*place, text=tr(CELL_NAMES[i][j]), place="on", bold=False, drop=15, within=0.98)
            )
        elif counts[i, j] or size < 8:
            marks.append(Label(*place, text=text, place="on", size=18 if size < 6 else 11, within=0.95))
    wrong, total = int(counts.sum() - counts.trace()), int(counts.sum())
    summary = (
        trn(
            "mistakes: {wrong} of {count} test row",
            "mistakes: {wrong} of {count} test rows",
            total,
            wrong=wrong,
        )
        if problem.test
        else trn(
            "mistakes: {wrong} of {count} training row",
            "mistakes: {wrong} of {count} training rows",
            total,
            wrong=wrong,
        )
    )
    x, y = named(tr("predicted"), classes), named(tr("actual"), classes[::-1])
    return Chart(tr("Confusion matrix"), x, y, marks, remarks(summary, note), summary, widest=2.4)


def roc_chart(problem: Problem, model: Model, threshold: float, auc: float | None = None) -> Chart:
    rows, notes = _judged_rows(problem)
    scores, y = np.nan_to_num(row_scores(model, rows)), rows.y()
    chances, classes = model.chances_from(scores), classes_of(problem)
    ranks = ranking(scores, chances)

    def curve(k: int) -> Curve:
        false, true = roc_curve(ranks[k], y == k)
        some = np.linspace(0, len(true) - 1, min(len(true), MAX_CURVE_POINTS)).astype(int)
        return false[some], true[some]

    marks: list[Mark] = [guide([0, 1], [0, 1], tr("guessing"), label_at=0.5)]
    if len(classes) > 2:
        for k, name in enumerate(classes):
            marks.append(
                Line(*curve(k), class_colour(k), width=2.4, dash=dash_of(k), label=name, label_at=0.45)
            )
    else:
        called = decide(chances, threshold)
        false, true = [called[y == k].sum() / max(1, np.count_nonzero(y == k)) for k in (0, 1)]
        marks += [
            Line(*curve(1), "model", width=2.8, tag="model"),
            Points(false, true, "model", size=13, tag="threshold"),
            Label(false, true, "model", text=tr("threshold {chance}", chance=percent(threshold))),
        ]
    return Chart(
        tr("ROC curve"),
        span(tr("false positive rate"), [0, 1], kind="share"),
        span(tr("true positive rate (recall)"), [0, 1], kind="share"),
        marks,
        remarks("" if auc is None else tr("AUC {area}", area=number(auc, 3)), *notes),
        tr(
            "The area under the curve is {area}. Guessing gets 0.5, and a perfect model 1.",
            area=number(auc, 3),
        ),
    )


def calibration_chart(problem: Problem, model: Model, level: float = USUAL_LEVEL) -> Chart:
    rows, notes = _judged_rows(problem)
    groups = calibration(model, rows, level)
    worst = np.abs(groups.observed - groups.predicted).argmax()
    xs = groups.predicted
    marks = [
        guide([0, 1], [0, 1], tr("perfect calibration")),
        Line(*segments(xs, groups.low, xs, groups.high), "model", width=1.4, opacity=0.6, tag="band"),
        Line(xs, groups.observed, "model", tag="model"),
        Points(xs, groups.observed, "model", size=10),
    ]
    return Chart(
        tr("Calibration"),
        span(chance_label(problem), [0, 1], kind="share"),
        span(tr("actual share of rows in this class"), [0, 1], kind="share"),
        marks,
        remarks(
            *notes,
            tr("groups of rows, with {level} intervals", level=percent(level)),
        ),
        tr(
            "The group of rows furthest from the diagonal has a predicted probability of {chance}, but "
            "{share} of its rows are really in the class.",
            chance=percent(xs[worst]),
            share=percent(groups.observed[worst]),
        ),
    )
