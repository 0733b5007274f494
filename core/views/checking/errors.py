"""These plots show each row's residual, which is its actual value minus the predicted one."""

from collections.abc import Sequence

import numpy as np

from core.analysis.residuals import RowChecks, qq_points
from core.formatting import number
from core.model.model import Model
from core.table import Floats, Indices
from core.views.columns import chance_label, classes_of, column_axis, noise_of, target_axis, without_noise
from core.views.drawing.axis import span
from core.views.drawing.chart import SOLID, Chart, Line, Mark, guide, remarks
from core.views.drawing.reading import told
from core.views.points import (
    ShownRows,
    blanks_remark,
    flagged,
    group_keys,
    held_out_keys,
    jittered,
    row_points,
)
from core.words import tr

ROWS_IN_AN_AVERAGE, MAX_AVERAGES = 20, 10
# Few rows of a sound fit have a studentized residual beyond this.
USUAL_RESIDUAL = 3
# An error this many times the typical one is labelled, if it is among the largest few.
FAR_OFF, MAX_FAR_OFF = 4, 3


def actual_chart(shown: ShownRows, model: Model) -> Chart:
    """Plots each row's actual value against its prediction, on two equal axes."""
    problem, rows, name = shown.problem, shown.table_rows, shown.problem.target.name
    places = model.values_from(shown.scores(model)[0]), shown.actual
    x, y = (
        target_axis(problem, np.concatenate(places), label)
        for label in (tr("predicted {name}", name=name), tr("actual {name}", name=name))
    )
    if problem.target.log:
        x, y = (span(axis.label, np.concatenate(places), scale="log") for axis in (x, y))
    residuals = without_noise(shown.y - model.loss.predict(shown.scores(model)[0]), noise_of(problem))
    marks = [
        *row_points(places, rows, 0, shown.is_test),
        guide(x.ends, x.ends, tr("no error"), dash=SOLID, colour="model", width=2),
        *flagged(places, rows, _far_off(rows, residuals)),
    ]
    worst = np.nan_to_num(np.abs(residuals)).argmax()
    description = tr(
        "The plot shows actual and predicted values. Row {number} has the largest error: its actual "
        "value is {actual}, and its prediction is {predicted}.",
        number=int(rows[worst]) + 1,
        actual=number(places[1][worst]),
        predicted=number(places[0][worst]),
    )
    keys = held_out_keys(shown.is_test, False) + remarks(shown.note)
    return Chart(
        tr("Errors"), x, y, marks, keys, description, about_row=lambda row: shown.about(row, (), model)
    )


def errors_chart(shown: ShownRows, model: Model, against: str = "", unusual: Sequence[int] = ()) -> Chart:
    """Plots the residuals against the prediction, or against any column of the table that `against` names."""
    problem, rows, scores = shown.problem, shown.table_rows, shown.scores(model)
    classes = classes_of(problem)
    if not problem.target.classes:
        errors = without_noise(shown.y - model.loss.predict(scores[0]), noise_of(problem))
        xs = model.values_from(scores[0])
        x = target_axis(problem, xs, tr("predicted {name}", name=problem.target.name))
        if problem.target.log:
            x = span(x.label, xs, scale="log")
            y = span(tr("residual: log(actual) − log(predicted)"), np.append(errors, 0))
        else:
            y = target_axis(problem, np.append(errors, 0), tr("residual: actual − predicted"))
    else:
        chances = model.chances_from(scores)
        which = np.ones(len(rows), int) if len(classes) == 2 else chances.argmax(axis=0)
        xs = chances[which, np.arange(len(rows))]
        errors = (shown.y == which) - xs
        x = span(chance_label(problem), [0, 1], kind="share")
        y = span(tr("residual: outcome − probability"), [-1, 1])
    if against:
        column = problem.table.column(against)
        xs = column.values[rows]
        x = column_axis(column, xs)
    places, remark = jittered((xs, errors), rows, x, y)
    marks = [
        guide(x.ends, 0, dash=SOLID),
        *row_points(places, rows, shown.y if classes else 0, shown.is_test),
        *([] if x.levels else _average_error(xs, errors)),
        *flagged(places, rows, [*unusual, *([] if classes else _far_off(rows, errors))]),
    ]
    keys = group_keys(classes) + held_out_keys(shown.is_test, bool(classes))
    keys += remarks(shown.note, blanks_remark((xs, xs)) if against else "", remark)
    low, high = number(np.fmin.reduce(errors)), number(np.fmax.reduce(errors))
    description = tr(
        "The plot shows the residuals, with {name} on the horizontal axis. The residuals go from {low} "
        "to {high}.",
        name=x.label,
        low=low,
        high=high,
    )

    def about_row(row: int) -> list[str]:
        residual = told(tr("residual"), number(errors[rows == row][0]))
        return [*shown.about(row, [against] if against else [], model), residual]

    return Chart(tr("Residuals"), x, y, marks, keys, description, about_row=about_row)


def _far_off(rows: Indices, errors: Floats) -> list[int]:
    sizes = np.nan_to_num(np.abs(errors))
    far = np.flatnonzero(sizes > FAR_OFF * np.sqrt(np.mean(sizes**2)))
    return rows[far[np.argsort(-sizes[far])[:MAX_FAR_OFF]]].tolist()


def rows_that_matter(checks: RowChecks) -> list[int]:
    """Lists the rows that alone move the fit far, then the most influential of those with large errors."""
    if checks.studentized is None or checks.cooks is None:
        return list(checks.unusual)
    is_large = np.abs(np.nan_to_num(checks.studentized)) > USUAL_RESIDUAL
    influences = np.where(is_large, np.nan_to_num(checks.cooks), 0)
    worst = np.argsort(-influences)[:MAX_FAR_OFF]
    return [*checks.unusual, *checks.rows[worst[influences[worst] > 0]].tolist()]


def _average_error(xs: Floats, errors: Floats) -> list[Mark]:
    """Draws the average error of neighbouring rows, which shows a bend that the points may hide."""
    known = np.isfinite(xs) & np.isfinite(errors)
    xs, errors = xs[known], errors[known]
    if (count := min(MAX_AVERAGES, len(xs) // ROWS_IN_AN_AVERAGE)) < 3:
        return []
    group = np.searchsorted(np.quantile(xs, np.linspace(0, 1, count + 1)[1:-1]), xs)
    sizes = np.bincount(group)
    across, up = (np.bincount(group, values)[sizes > 0] / sizes[sizes > 0] for values in (xs, errors))
    return [Line(across, up, "model", label=tr("average residual"), label_at=1, tag="average")]


def qq_chart(checks: RowChecks, note: str = "") -> Chart:
    points = qq_points(checks)
    places = points.expected, points.observed
    x = span(tr("expected from a normal distribution"), points.expected)
    y = span(tr("studentized residual"), np.concatenate(places))
    marks = [
        guide(x.ends, x.ends, tr("normal residuals")),
        *row_points(places, points.rows),
        *flagged(places, points.rows, rows_that_matter(checks)),
    ]
    description = tr(
        "The studentized residuals go from {low} to {high}. With a normal distribution they would reach "
        "about ±{expected}.",
        low=number(points.observed.min(initial=0), 3),
        high=number(points.observed.max(initial=0), 3),
        expected=number(points.expected.max(initial=0), 3),
    )
    return Chart(tr("Q-Q plot"), x, y, marks, remarks(note), description)


def leverage_chart(checks: RowChecks, note: str = "") -> Chart:
    assert checks.leverage is not None and checks.studentized is not None and checks.cooks is not None
    largest, strongest = (np.nan_to_num(np.abs(each)).argmax() for each in (checks.studentized, checks.cooks))
    places = checks.leverage, checks.studentized
    x = span(tr("leverage: how unusual a row's features are"), np.append(checks.leverage, 0))
    y = span(tr("studentized residual"), np.append(checks.studentized, [-USUAL_RESIDUAL, USUAL_RESIDUAL]))
    marks = [
        guide(x.ends, 0, dash=SOLID),
        guide(x.ends, USUAL_RESIDUAL, tr("unusually large residual")),
        guide(x.ends, -USUAL_RESIDUAL),
        *row_points(places, checks.rows),
        *flagged(
            places, checks.rows, [*checks.rows[[strongest, largest]].tolist(), *rows_that_matter(checks)]
        ),
    ]
    found = [
        tr("largest studentized residual: row {number}", number=int(checks.rows[largest]) + 1),
        tr(
            "highest Cook's distance: row {number} ({distance})",
            number=int(checks.rows[strongest]) + 1,
            distance=number(checks.cooks[strongest], 2),
        ),
    ]
    return Chart(tr("Leverage"), x, y, marks, remarks(*found, note), "; ".join(found))
