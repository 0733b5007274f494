"""Every pair of columns at once: a scatterplot matrix, and a map of correlations."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.formatting import regional
from core.progress import checkpoint
from core.table import Floats
from core.views.columns import class_names
from core.views.drawing.axis import Axis, named
from core.views.drawing.chart import (
    Area,
    Chart,
    Key,
    Label,
    Line,
    Mark,
    Points,
    Tiles,
    boxes,
    cells,
    remarks,
    shape_of,
)
from core.views.drawing.colours import class_colour
from core.views.looking.survey import MAX_SPLITS, ROWS_TO_JUDGE_BY, Survey, has_few_values
from core.views.points import group_keys, scatter_of
from core.words import tr, trn

MAX_MATRIX_POINTS = 500
MAX_COLUMNS, MAX_WITH_NUMBERS = 40, 28
BINS = 12


@dataclass(frozen=True, eq=False)
class Correlations:
    """Pearson's, each from the rows that have both values. The target is first, then those most like it."""

    names: tuple[str, ...]
    values: Floats
    # How many columns could have been here, and how many rows were read.
    columns: int
    rows: int

    def pair_at(self, x: float, y: float, count: int) -> tuple[str, str]:
        """The columns across and up of the cell at this place, where `count` columns are on show."""
        across, down = np.clip(np.round([x, count - 1 - y]), 0, count - 1).astype(int).tolist()
        return self.names[across], self.names[down]


def correlations(survey: Survey, first: Sequence[str] = ()) -> Correlations:
    """Of the numbers, the dates and the columns of two labels. Those named `first` are never left out."""
    columns = [survey.column(name) for name in survey.table.names]
    columns = [
        c for c in columns if len(c.levels) <= 2 and (c.is_feature or c is survey.target or c.name in first)
    ]
    at = survey.rows[survey.sample(min(ROWS_TO_JUDGE_BY, 4_000_000 // max(1, len(columns))))]
    values = np.array([column.values[at] for column in columns]).reshape(len(columns), len(at))
    checkpoint()
    target = [i for i, column in enumerate(columns) if column is survey.target]
    likeness = np.nan_to_num(np.abs(_pearson(values[target], values))).sum(axis=0)
    order = sorted(
        range(len(columns)), key=lambda i: (i not in target, columns[i].name not in first, -likeness[i])
    )
    order = order[:MAX_COLUMNS]
    names = tuple(columns[i].name for i in order)
    return Correlations(names, _pearson(values[order], values[order]), len(columns), len(at))


def _pearson(ours: Floats, theirs: Floats) -> Floats:
    """Both are columns × rows, with NaN for a blank."""

    def parts(values: Floats) -> tuple[Floats, Floats]:
        known = ~np.isnan(values)
        filled = np.where(known, values, 0)
        filled /= np.abs(filled).max(axis=1, keepdims=True, initial=1e-300)
        return known * 1.0, known * (
            filled - filled.sum(axis=1, keepdims=True) / known.sum(axis=1, keepdims=True)
        )

    with np.errstate(all="ignore"):
        (has_x, x), (has_y, y) = parts(ours), parts(theirs)
        count, sum_x, sum_y = has_x @ has_y.T, x @ has_y.T, has_x @ y.T
        spreads = (count * (x**2 @ has_y.T) - sum_x**2) * (count * (has_x @ (y**2).T) - sum_y**2)
        return np.where(spreads > 0, (count * (x @ y.T) - sum_x * sum_y) / np.sqrt(spreads), np.nan).clip(
            -1, 1
        )


def _text(correlation: float) -> str:
    return regional(f"{round(correlation, 2) + 0:.2f}").replace("-", "−")


def _axes_and_remarks(found: Correlations, count: int) -> tuple[Axis, Axis, list[Key]]:
    names = found.names[:count]
    some = trn("{shown} of {count} column", "{shown} of {count} columns", found.columns, shown=count)
    return named("", names), named("", names[::-1]), remarks(some if count < found.columns else "")


def correlation_chart(survey: Survey, found: Correlations, count: int) -> Chart:
    down, across = np.divmod(np.arange(count * count), count)
    values, up = found.values[down, across], count - 1 - down
    marks: list[Mark] = [
        Tiles(*cells(across[own], up[own]), colour, strengths=0.6 * np.abs(values[own]))
        for own, colour in ((values >= 0, "data"), (values < 0, "flag"))
    ]
    for x, y, value in zip(across, up, values.tolist(), strict=True):
        if not np.isnan(value) and count <= MAX_WITH_NUMBERS:
            marks.append(Label(x, y, "ink", text=_text(value), place="on", size=11, bold=False, within=0.95))
    x, y, notes = _axes_and_remarks(found, count)
    keys = [
        Key(tr("rise together"), "data", "square"),
        Key(tr("one rises as the other falls"), "flag", "square"),
    ]
    description = tr("The correlation of each pair of columns, from −1 to 1.")
    return Chart(
        tr("Correlations"), x, y, marks, keys + notes + remarks(survey.note(found.rows)), description
    )


def pairs_chart(survey: Survey, found: Correlations, count: int, split: str = "") -> Chart:
    at, parts = survey.sample(MAX_MATRIX_POINTS), survey.groups(split) if split else None
    parts = parts if parts and len(parts.names) <= MAX_SPLITS else None
    rows, group = survey.rows[at], parts.of_row[at] if parts else np.zeros(len(at))
    # From −0.44 to 0.44, so that each cell keeps a margin.
    shares, unmoved = list[Floats](), list[Floats]()
    for turn, name in enumerate(found.names[:count]):
        values = raw = survey.values(name)[at]
        known = np.unique(values[~np.isnan(values)])
        if has_few_values(survey.column(name)) and len(known) > 1:
            values = values + 0.25 * np.diff(known).min() * scatter_of(rows, turn)
        low, high = np.nanmin(values, initial=np.inf), np.nanmax(values, initial=-np.inf)
        for kept, own in ((shares, values), (unmoved, raw)):
            kept.append(0.88 * ((own - low) / (high - low if high > low else 1) - 0.5))
    down, across = np.divmod(np.arange(count * count), count)
    up = count - 1 - down
    marks: list[Mark] = [Line(*boxes(across - 0.49, across + 0.49, up - 0.49, up + 0.49), "frame", width=1)]
    for i, share in enumerate(unmoved):
        counts, edges = np.histogram(share[~np.isnan(share)], BINS, (-0.44, 0.44))
        floor = count - 1.49 - i
        bars = boxes(i + edges[:-1], i + edges[1:] - 0.01, floor, floor + 0.9 * counts / max(1, counts.max()))
        marks.append(Area(*bars, "best", opacity=0.45))
    others = [(i, j) for i in range(count) for j in range(count) if i != j]
    for k in range(len(parts.names) if parts else 1):
        own = group == k
        xs = np.concatenate([j + shares[j][own] for _, j in others])
        ys = np.concatenate([count - 1 - i + shares[i][own] for i, _ in others])
        size, repeated = 4 if len(at) > 60 else 6, np.tile(rows[own], len(others))
        marks.append(
            Points(xs, ys, class_colour(k), size=size, shape=shape_of(k), opacity=0.5, rows=repeated)
        )
    x, y, notes = _axes_and_remarks(found, count)
    keys = group_keys(class_names(split, parts.names)) if parts else []
    description = tr("A scatter plot of each pair of columns.")
    return Chart(tr("Pairs"), x, y, marks, keys + notes + remarks(survey.note(len(at))), description)
