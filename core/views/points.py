"""Chooses the rows that get a point on a plot, and draws them so that each can be seen and selected."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from core.analysis.sampling import sample_with_extremes
from core.data.display import shown
from core.formatting import percent
from core.model.features import picked
from core.model.model import Model
from core.model.rows import Rows
from core.table import Column, Floats, Indices
from core.training.problem import Problem
from core.views.columns import classes_of
from core.views.drawing.axis import Axis
from core.views.drawing.chart import Bar, Chart, Curve, Key, Label, Mark, Points, shape_of
from core.views.drawing.colours import class_colour
from core.views.drawing.reading import told
from core.words import tr, trn

MAX_POINTS = 50_000
# Every point is predicted again at each step, so a model of many terms gets fewer, though at least so many.
MAX_TERM_VALUES, MIN_POINTS = 2_500_000, 2_000
# Looking for every feature's extremes is worth it only for the first few.
FEATURES_WITH_EXTREMES = 12

# Points are spread once this share of them would be hidden behind others.
HIDDEN_SHARE, ROWS_TO_JUDGE_BY = 0.12, 2_000
# They are spread only along an axis with so few values that each stays clear of the next.
MAX_SPREAD_VALUES = 30
MAX_LABELLED = 6
# Up to so many points have this size and opacity.
POINT_STYLES = {20: (12, 0.85), 400: (8, 0.6), 4_000: (6, 0.45)}


@dataclass(frozen=True, eq=False)
class ShownRows:
    problem: Problem
    table_rows: Indices
    inputs: list[Floats]
    y: Floats  # as fitted: a log, or the index of a class
    is_test: np.ndarray
    _scored: dict[Model, Floats] = field(default_factory=dict)

    def scores(self, model: Model) -> Floats:
        """Returns the scores as outputs × rows. The last are cached, since several marks ask for them."""
        if (scores := self._scored.get(model)) is None:
            self._scored.clear()
            scores = self._scored[model] = model.scores(self.inputs)
        return scores

    @property
    def actual(self) -> Floats:
        return self.problem.target.decode(self.y)

    @property
    def note(self) -> str:
        return sample_note(len(self.y), self.problem.rows_used)

    def about(self, row: int, names: Sequence[str], model: Model | None = None) -> list[str]:
        """Tells a row's cells in these columns and in the target, and then what the model predicts."""
        table, target = self.problem.table, self.problem.target
        lines = cells_told(map(table.column, dict.fromkeys([*names, target.name])), row)
        if model is None:
            return lines
        scores = self.scores(model)[:, self.table_rows == row]
        if not target.classes:
            predicted = shown(table.column(target.name), float(model.values_from(scores[0])[0]))
            return [*lines, told(tr("predicted"), predicted)]
        chances = model.chances_from(scores)[:, 0]
        k = 1 if len(chances) == 2 else int(np.nan_to_num(chances).argmax())
        name = tr("probability of {label}", label=classes_of(self.problem)[k])
        return [*lines, told(name, percent(chances[k]))]


def cells_told(columns: Iterable[Column], row: int) -> list[str]:
    return [told(column.name, shown(column, float(column.values[row]), 7)) for column in columns]


def sample_note(shown: int, total: int) -> str:
    many = trn("showing {shown} of {count} row", "showing {shown} of {count} rows", total, shown=shown)
    return many if shown < total else ""


def largest_note(shown: int, total: int) -> str:
    some = trn(
        "showing the largest {shown} of {count}", "showing the largest {shown} of {count}", total, shown=shown
    )
    return some if shown < total else ""


def choose_shown_rows(problem: Problem) -> ShownRows:
    """Chooses all of a small table, or a random sample with the extremes, so that no outlier hides."""
    limit = min(MAX_POINTS, max(MIN_POINTS, MAX_TERM_VALUES // problem.parameter_count))
    share = min(1.0, limit / problem.rows_used)
    train = _with_extremes(problem.train, share)
    test = _with_extremes(problem.test, share) if problem.test else train[:0]
    rows = np.concatenate([train, test])
    inputs = [values[rows] for values in problem.train.all_inputs]
    return ShownRows(problem, rows, inputs, problem.train.all_y[rows], np.arange(len(rows)) >= len(train))


def _with_extremes(rows: Rows, share: float) -> Indices:
    columns = (picked(each, rows.index) for each in (rows.all_y, *rows.all_inputs[:FEATURES_WITH_EXTREMES]))
    return rows.table_rows(sample_with_extremes(len(rows), max(1, round(share * len(rows))), columns))


def point_style(count: int) -> tuple[float, float]:
    """Returns the size and the opacity that suit this many points."""
    return next((style for most, style in POINT_STYLES.items() if count <= most), (4, 0.4))


def row_points(
    places: Curve,
    rows: Indices,
    groups: ArrayLike = 0,
    is_test: ArrayLike = False,
    is_wrong: ArrayLike = False,
) -> list[Mark]:
    """Draws rows in their group's colour and shape. Test rows are hollow, and mistakes are crossed out."""
    (xs, ys), (size, opacity) = places, point_style(len(rows))
    kinds = (np.zeros(len(rows)) + 2 * np.nan_to_num(groups) + is_test).astype(int)
    marks: list[Mark] = []
    for kind in np.flatnonzero(np.bincount(kinds)).tolist():
        own, (group, hollow) = np.flatnonzero(kinds == kind), divmod(kind, 2)
        marks.append(
            Points(
                xs[own],
                ys[own],
                class_colour(group),
                size=size,
                opacity=min(0.95, opacity + 0.25 * hollow),
                shape=shape_of(group),
                hollow=bool(hollow),
                rows=rows[own],
                tag="rows",
            )
        )
    if len(wrong := np.flatnonzero(is_wrong)):
        crosses = xs[wrong], ys[wrong]
        marks.append(Points(*crosses, "ink", size=1.4 * size, opacity=opacity, shape="cross", tag="mistakes"))
    return marks


def group_keys(names: Sequence[str]) -> list[Key]:
    return [Key(name, class_colour(k), shape_of(k)) for k, name in enumerate(names)]


def held_out_keys(is_test: np.ndarray, has_groups: bool) -> list[Key]:
    colour = "muted" if has_groups else "data"
    return [Key(tr("test rows"), colour, "circle", hollow=True)] if is_test.any() else []


def blanks_remark(places: Curve) -> str:
    count = int(np.count_nonzero(np.isnan(places[0]) | np.isnan(places[1])))
    remark = trn("{count} row with a blank is not shown", "{count} rows with blanks are not shown", count)
    return remark if count else ""


def jitter_of(rows: Indices, dimension: int = 0) -> Floats:
    """Returns an offset from −1 to 1 for each row. It looks random but never changes, so no point jumps."""
    return 2 * ((np.sin(12.9898 * rows + 78.233 * (dimension + 1)) * 43758.5453) % 1) - 1


def jittered(places: Curve, rows: Indices, x: Axis, y: Axis, only_up: bool = False) -> tuple[Curve, str]:
    """Moves points a little apart where many coincide. Returns them with a remark that says so."""
    across, up = x.share(places[0]), y.share(places[1])
    cells = np.round(across[:ROWS_TO_JUDGE_BY] * 200) * 1000 + np.round(up[:ROWS_TO_JUDGE_BY] * 100)
    cells = cells[np.isfinite(cells)]
    if len(set(cells.tolist())) >= (1 - HIDDEN_SHARE) * len(cells):
        return places, ""
    moved = list(places)
    for dimension, (axis, shares) in list(enumerate(((x, across), (y, up))))[1 if only_up else 0 :]:
        values = np.unique(shares[np.isfinite(shares)])
        if len(values) <= MAX_SPREAD_VALUES or axis.levels:
            edge = min(values[0], 1 - values[-1])
            reach = min(0.3 * np.diff(values).min(initial=1), 0.8 * edge, 0.12)
            moved[dimension] = axis.value(shares + reach * jitter_of(rows, dimension))
    is_moved = moved[0] is not places[0] or moved[1] is not places[1]
    return (moved[0], moved[1]), tr("points are spread slightly so that all can be seen") if is_moved else ""


def flagged(places: Curve, rows: Indices, flags: Sequence[int]) -> list[Mark]:
    """Marks the rows that need a look, each with its number in the table."""
    labelled = list(dict.fromkeys(flags))[:MAX_LABELLED]
    at = np.array([i for row in labelled for i in np.flatnonzero(rows == row)], np.intp)
    xs, ys = places[0][at], places[1][at]
    labels = (
        Label(x, y, "flag", text=tr("row {number}", number=row + 1))
        for x, y, row in zip(xs, ys, rows[at].tolist(), strict=True)
    )
    return [Points(xs, ys, "flag", size=10, rows=rows[at], tag="unusual"), *labels]


def row_places(chart: Chart) -> tuple[Indices, Floats, Floats]:
    """Returns the row, the x and the y of every point that stands for a row."""
    own = [(m.rows, m.xs, m.ys) for m in chart.dots]
    rows, xs, ys = map(np.concatenate, zip((np.empty(0, np.intp),) * 3, *own, strict=True))
    return rows, xs, ys


def with_selection(chart: Chart, selected: Indices) -> Chart:
    """Rings a few selected rows. If many are selected the others fade, and so does their part of a bar."""
    if not len(selected):
        return chart
    marks: list[Mark] = []
    over: list[Mark] = []
    for mark in chart.marks:
        if not isinstance(mark, Points | Bar) or mark.rows is None:
            marks.append(mark)
            continue
        own, fades = np.isin(mark.rows, selected), isinstance(mark, Bar) or len(selected) > MAX_LABELLED
        marks.append(replace(mark, opacity=0.3 * mark.opacity) if fades else mark)
        if isinstance(mark, Bar):
            top = mark.ys[0] + np.ptp(mark.ys) * own.sum() / max(1, len(own))
            over.append(replace(mark, ys=[mark.ys[0], top], shape="", tag="selected"))
        elif fades:
            over.append(replace(mark, xs=mark.xs[own], ys=mark.ys[own], opacity=0.9, tag="selected"))
        elif own.any():
            over.append(
                Points(mark.xs[own], mark.ys[own], "ink", size=mark.size + 9, hollow=True, tag="selected")
            )
    return replace(chart, marks=marks + over)
