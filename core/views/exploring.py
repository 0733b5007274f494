"""These plots explore a table before any model is fitted: one pair of columns, or every pair at once."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from core import formatting
from core.analysis.sampling import sample_with_extremes
from core.data.summary import quartiles
from core.formatting import percent, whole
from core.model.features import positive_log
from core.model.rows import sample_places
from core.model.settings import Spec
from core.model.target import Target
from core.progress import checkpoint
from core.table import Column, Floats, Indices, Table
from core.views.columns import class_names, column_axis, correlation_text
from core.views.drawing.axis import Axis, named, span
from core.views.drawing.chart import (
    Area,
    Bar,
    Chart,
    Key,
    Label,
    Line,
    Mark,
    Points,
    Tiles,
    boxes,
    cells,
    joined,
    remarks,
    segments,
    shape_of,
)
from core.views.drawing.colours import class_colour
from core.views.drawing.reading import told
from core.views.points import (
    MAX_POINTS,
    blanks_remark,
    cells_told,
    group_keys,
    jitter_of,
    jittered,
    row_points,
    sample_note,
)
from core.words import tr, trn

# A number with no more values than this, each of them common, is shown as groups.
FEW_VALUES, ROWS_FOR_EACH = 10, 5
MAX_GROUPS, MAX_SPLITS = 30, 6
ROWS_TO_JUDGE_BY = 20_000

# A group fills this share of the room between it and the next.
GROUP_WIDTH = 0.76
# A whisker reaches the furthest row within this many box lengths.
WHISKER = 1.5
BINS = 40

Drawn = tuple[Axis, Axis, list[Mark], list[str]]

MAX_COLUMNS, MAX_WITH_NUMBERS = 40, 28
MATRIX_BINS = 12


@dataclass(frozen=True, eq=False)
class Groups:
    names: tuple[str, ...]
    # This is the group of each row in use, or NaN where it is blank or has a label too rare to show.
    of_row: Floats
    left_out: int = 0


@dataclass(frozen=True, eq=False)
class Survey:
    """A survey is a table as these plots see it: the rows in use, and each column as amounts or groups."""

    table: Table
    target_name: str
    # This is given if the target is classes, which may have been made from a number.
    classes: Target | None = None
    # The model takes the logs of these columns, so they are plotted on log scales.
    logs: frozenset[str] = frozenset()
    _groups: dict[str, Groups | None] = field(default_factory=dict)

    @cached_property
    def rows(self) -> Indices:
        return np.delete(np.arange(self.table.rows), list(self.table.excluded))

    def sample(self, names: Sequence[str], limit: int = MAX_POINTS) -> Indices:
        """Returns the indices into `rows` that are plotted. They hold the extremes of these columns."""
        return sample_with_extremes(len(self.rows), limit, map(self.values, names))

    def about_row(self, names: Iterable[str], row: int) -> list[str]:
        return cells_told(map(self.table.column, filter(None, dict.fromkeys(names))), row)

    def note(self, shown: int) -> str:
        return sample_note(shown, len(self.rows))

    @cached_property
    def target(self) -> Column:
        column, classes = self.table.column(self.target_name), self.classes
        if classes is None:
            return column
        return Column(column.name, "category", classes.encode(column), classes.shown_classes)

    def column(self, name: str) -> Column:
        return self.target if name == self.target.name else self.table.column(name)

    def values(self, name: str) -> Floats:
        checkpoint()
        values = self.column(name).values
        values = values[self.rows] if self.table.excluded else values
        return np.where(values > 0, values, np.nan) if self.is_logged(name) else values

    def is_logged(self, name: str) -> bool:
        return name in self.logs and self.column(name).kind == "number"

    def modelled(self, name: str, at: Indices) -> Floats:
        """Returns the values at these indices into `rows`, or their logs if the model takes those."""
        values = self.column(name).values[self.rows[at]]
        return positive_log(values) if self.is_logged(name) else values

    def axis(self, name: str, values: ArrayLike) -> Axis:
        axis = column_axis(self.column(name), values)
        return span(axis.label, values, scale="log") if self.is_logged(name) else axis

    def groups(self, name: str) -> Groups | None:
        """Returns the groups that a column makes of the rows, or None if it is an amount."""
        if name not in self._groups:
            self._groups[name] = self._grouped(self.column(name), self.values(name))
        return self._groups[name]

    def _grouped(self, column: Column, values: Floats) -> Groups | None:
        known = ~np.isnan(values)
        if not column.levels and (column is self.target or not has_few_values(column)):
            return None
        distinct, counts = np.unique(values[known], return_counts=True)
        kept = np.sort(distinct[np.argsort(-counts, kind="stable")[:MAX_GROUPS]])
        names = (
            column.levels[int(v)] if column.levels else formatting.regional(formatting.exact(v)) for v in kept
        )
        of_row = np.where(np.isin(values, kept), np.searchsorted(kept, values), np.nan)
        return Groups(tuple(names), of_row, len(distinct) - len(kept)) if len(kept) else None


def logged(spec: Spec) -> frozenset[str]:
    return frozenset([*spec.log_features, *([spec.target] if spec.log_target and spec.target else [])])


def has_few_values(column: Column, limit: int = FEW_VALUES) -> bool:
    """Says whether a column has few values. It reads only the first rows, to be quick on a large table."""
    if column.kind != "number":
        return 1 < len(column.levels) <= limit
    first, start = column.values[:1000], column.values[: limit + 1].tolist()
    if len(set(start)) > limit and not math.isnan(sum(start)):
        return False
    first = first[~np.isnan(first)]
    return 1 < len(np.unique(first)) <= min(limit, len(first) // ROWS_FOR_EACH)


def pair_chart(survey: Survey, across: str, up: str, split: str = "") -> Chart:
    """Plots one column against another as suits their kinds. Against itself, it is a histogram."""
    parts = survey.groups(split) if split and split not in (across, up) else None
    if parts is None or len(parts.names) > MAX_SPLITS:
        parts, keys = Groups(("",), np.zeros(len(survey.rows))), []
    else:
        keys = group_keys(class_names(split, parts.names))
    groups, outcomes = survey.groups(across), survey.groups(up)
    # A number keeps its axis unless it is the one that groups the rows.
    outcomes = outcomes if survey.column(up).levels else None
    if across == up:
        x, y, marks, notes = _counts(survey, across, groups, parts)
    elif groups and outcomes:
        x, y, marks, notes = _shares(survey, across, groups, up, outcomes, parts)
        keys = keys if len(outcomes.names) == 2 else group_keys(class_names(up, outcomes.names))
    elif groups:
        x, y, marks, notes = _boxes(survey, across, groups, up, parts)
    elif outcomes:
        x, y, marks, notes = _boxes(survey, up, outcomes, across, parts)
    else:
        x, y, marks, notes = _scatter(survey, across, up, parts)
    shapes = {key.colour: key.shape for key in keys}
    marks = [replace(m, shape=shapes.get(m.colour, "")) if isinstance(m, Bar) else m for m in marks]
    if rare := sum(each.left_out for each in {groups, outcomes} if each):
        notes.append(trn("{count} rarer label is not shown", "{count} rarer labels are not shown", rare))
    title = tr("{up} against {across}", up=y.label, across=x.label)
    about_row = partial(survey.about_row, (across, up, split))
    return Chart(title, x, y, marks, keys + remarks(*notes), about_row=about_row)


def box_chart(survey: Survey, name: str, split: str = "") -> Chart:
    """Draws a box plot of a number: one box, or one for each label of the column `split`."""
    everyone = Groups((tr("all rows"),), np.zeros(len(survey.rows)))
    groups = survey.groups(split) if split and split != name else None
    x, y, marks, notes = _boxes(survey, split if groups else "", groups or everyone, name, everyone)
    known = survey.values(name)[~np.isnan(survey.values(name))]
    if len(known) and not groups and survey.column(name).kind == "number":
        lower, median, upper = quartiles(known)
        notes[0] = tr(
            "Q1 = {lower}, median = {median}, Q3 = {upper}", lower=lower, median=median, upper=upper
        )
    description, widest = f"{y.label}: {notes[0]}", np.inf if groups else 1.2
    about_row = partial(survey.about_row, (name, split))
    return Chart(tr("Box plot"), x, y, marks, remarks(*notes), description, widest, about_row=about_row)


def _places(groups: Floats, parts: Floats, count: int) -> Floats:
    """Returns where each part of a group stands, so that the parts are side by side."""
    return groups + GROUP_WIDTH * ((parts + 0.5) / count - 0.5)


def _cells(
    groups: Groups, parts: Groups, width: float = GROUP_WIDTH
) -> Iterator[tuple[Floats, int, Indices]]:
    """Yields the left and right, the index and the rows of each part of a group that has rows."""
    count = len(parts.names)
    codes = np.nan_to_num(groups.of_row * count + parts.of_row, nan=-1).astype(np.int16) + 1
    order, ends = np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))
    for code, own in enumerate(np.split(order, ends[:-1])[1:]):
        checkpoint()
        if len(own):
            group, part = divmod(code, count)
            yield group + width * ((part + np.array([0.03, 0.97])) / count - 0.5), part, own


def _scatter(survey: Survey, across: str, up: str, parts: Groups) -> Drawn:
    at = survey.sample([across, up])
    at = at[~np.isnan(parts.of_row[at])]
    places, rows = (survey.values(across)[at], survey.values(up)[at]), survey.rows[at]
    x, y = survey.axis(across, places[0]), survey.axis(up, places[1])
    places, remark = jittered(places, rows, x, y)
    notes = [survey.note(len(at)), blanks_remark(places), remark]
    return x, y, row_points(places, rows, parts.of_row[at]), notes


def _boxes(survey: Survey, across: str, groups: Groups, up: str, parts: Groups) -> Drawn:
    values, at, count = survey.values(up), survey.sample([up]), len(parts.names)
    rows = survey.rows[at]
    xs = _places(groups.of_row[at], parts.of_row[at], count) + 0.35 * GROUP_WIDTH / count * jitter_of(rows)
    marks, lines, reach = row_points((xs, values[at]), rows, parts.of_row[at]), [], []
    medians = []
    for (left, right), part, own in _cells(groups, parts):
        if len(known := values[own][~np.isnan(values[own])]):
            lower, median, upper = quartiles(known)
            near = known[np.abs(known - (lower + upper) / 2) <= (0.5 + WHISKER) * (upper - lower)]
            low, high, middle = near.min(initial=lower), near.max(initial=upper), (left + right) / 2
            marks.insert(
                0, Area(*boxes(left, right, lower, upper), class_colour(part), opacity=0.14, tag="box")
            )
            lines += [boxes(left, right, lower, upper), segments(middle, [low, upper], middle, [lower, high])]
            medians.append(segments(left, median, right, median))
            reach += [low, high]
    marks += [
        Line(*joined(lines), "ink", width=1, opacity=0.7),
        Line(*joined(medians), "ink", width=2.4, tag="median"),
    ]
    notes = [
        tr("a box holds the middle half of the values, and its line is the median"),
        survey.note(len(at)),
    ]
    return named(across, groups.names), survey.axis(up, np.append(values[at], reach)), marks, notes


def _shares(survey: Survey, across: str, groups: Groups, up: str, outcomes: Groups, parts: Groups) -> Drawn:
    """Draws each group's share of the second class, or stacks the shares of three or more classes."""
    marks: list[Mark] = []
    is_two = len(outcomes.names) == 2
    for sides, part, own in _cells(groups, parts):
        own = own[~np.isnan(outcomes.of_row[own])]
        if not len(own):
            continue
        outcome, middle, width = outcomes.of_row[own], sides.mean(), np.ptp(sides)
        if is_two:
            share = float(outcome.mean())
            marks.append(
                Bar(sides, [0, share], class_colour(part), opacity=0.8, rows=survey.rows[own], tag="share")
            )
            marks.append(Label(middle, share, "ink", text=percent(share), place="on", drop=-9, within=width))
            continue
        tops = np.cumsum(np.bincount(outcome.astype(np.intp), minlength=len(outcomes.names))) / len(own)
        for k in np.unique(outcome).astype(int).tolist():
            heights, rows = [tops[k - 1] if k else 0, tops[k]], survey.rows[own[outcome == k]]
            marks.append(Bar(sides, heights, class_colour(k), opacity=0.8, rows=rows, tag="share"))
        marks.append(Label(middle, 1, "ink", text=parts.names[part], place="on", drop=-9, within=width))
    label = tr("share of the rows")
    if is_two:
        label = tr("share with {label}", label=class_names(up, outcomes.names)[1])
    return named(across, groups.names), Axis(label, 0, 1.1, kind="share"), marks, []


def _bin_edges(axis: Axis, known: Floats) -> Floats:
    """Returns a histogram's edges. They are round numbers, unless the scale is logarithmic."""
    count = min(BINS, math.ceil(2 * len(known) ** (1 / 3)) + 2)  # Rice's rule, with room for rounding
    if axis.scale == "log" or not len(known) or known.min() == known.max():
        return axis.value(np.linspace(0.04, 0.96, count + 1))
    least = max(float(known.max() / count - known.min() / count), axis.kind == "whole")
    power = 10.0 ** math.floor(math.log10(least))
    gap = next(step * power for step in (1, 2, 5, 10) if step * power >= least)
    steps = np.arange(math.floor(known.min() / gap), math.floor(known.max() / gap + 1e-9) + 2)
    # Without the rounding, 0.3 would fall short of the edge 3 × 0.1.
    return np.array([float(f"{edge:.15g}") for edge in steps * gap])


def _counts(survey: Survey, name: str, groups: Groups | None, parts: Groups) -> Drawn:
    values, marks = survey.values(name), list[Mark]()
    if groups:
        x, edges = named(name, groups.names), np.arange(len(groups.names) + 1) - 0.5
    else:
        edges = _bin_edges(survey.axis(name, values), values[~np.isnan(values)])
        x, bins = survey.axis(name, edges), np.searchsorted(edges[1:-1], values, "right")
        groups = Groups((), np.where(np.isnan(values), np.nan, bins))
    for sides, part, own in _cells(groups, parts, GROUP_WIDTH if x.levels else 1):
        low, high = (x.text_of(edge) for edge in edges[round(sides.mean()) :][:2].tolist())
        label = "" if x.levels else tr("{name}: from {low} to {high}", name=x.label, low=low, high=high)
        sides, rows = np.interp(sides + 0.5, np.arange(len(edges)), edges), survey.rows[own]
        marks.append(
            Bar(sides, [0, len(own)], class_colour(part), opacity=0.8, rows=rows, label=label, tag="count")
        )
        if x.levels:
            text = whole(len(own))
            marks.append(
                Label(sides.mean(), len(own), "ink", text=text, place="on", drop=-9, within=np.ptp(sides))
            )
    top = max((mark.ys.max() for mark in marks), default=1)
    y = Axis(tr("rows"), 0, 1.12 * top, kind="whole", log_floor=0.8)
    return x, y, marks, [blanks_remark((values, values))]


@dataclass(frozen=True, eq=False)
class Correlations:
    """Holds Pearson's correlations, each from the rows that have both values.

    The target comes first, and then the columns that are most correlated with it.
    """

    names: tuple[str, ...]
    values: Floats
    # These count the columns that could have been here, and the rows that were read.
    columns: int
    rows: int

    def pair_at(self, x: float, y: float, count: int) -> tuple[str, str]:
        """Names the two columns of the cell at this place, when `count` columns are on show."""
        across, down = np.clip(np.round([x, count - 1 - y]), 0, count - 1).astype(int).tolist()
        return self.names[across], self.names[down]


def correlations(survey: Survey, first: Sequence[str] = ()) -> Correlations:
    """Correlates the numbers, dates and columns of two labels. Those in `first` are never left out."""
    columns = [survey.column(name) for name in survey.table.names]
    columns = [
        c for c in columns if len(c.levels) <= 2 and (c.is_feature or c is survey.target or c.name in first)
    ]
    at = sample_places(len(survey.rows), min(ROWS_TO_JUDGE_BY, 4_000_000 // max(1, len(columns))))
    values = np.array([survey.modelled(column.name, at) for column in columns]).reshape(len(columns), len(at))
    checkpoint()
    target = [i for i, column in enumerate(columns) if column is survey.target]
    strengths = np.nan_to_num(np.abs(_pearson(values[target], values))).sum(axis=0)
    order = sorted(
        range(len(columns)), key=lambda i: (i not in target, columns[i].name not in first, -strengths[i])
    )
    order = order[:MAX_COLUMNS]
    names = tuple(columns[i].name for i in order)
    return Correlations(names, _pearson(values[order], values[order]), len(columns), len(at))


def _pearson(ours: Floats, theirs: Floats) -> Floats:
    """Correlates each of our columns with each of theirs. Both are columns × rows, with NaN for a blank."""

    def parts(values: Floats) -> tuple[Floats, Floats]:
        known = ~np.isnan(values)
        filled = np.where(known, values, 0)
        filled /= np.abs(filled).max(axis=1, keepdims=True, initial=1e-300)
        means = filled.sum(axis=1, keepdims=True) / known.sum(axis=1, keepdims=True)
        return known * 1.0, known * (filled - means)

    with np.errstate(all="ignore"):
        (has_x, x), (has_y, y) = parts(ours), parts(theirs)
        count, sum_x, sum_y = has_x @ has_y.T, x @ has_y.T, has_x @ y.T
        spreads = (count * (x**2 @ has_y.T) - sum_x**2) * (count * (has_x @ (y**2).T) - sum_y**2)
        products = count * (x @ y.T) - sum_x * sum_y
        return np.where(spreads > 0, products / np.sqrt(spreads), np.nan).clip(-1, 1)


def _axes_and_remarks(survey: Survey, found: Correlations, count: int) -> tuple[Axis, Axis, list[Key]]:
    names = tuple(f"log({name})" if survey.is_logged(name) else name for name in found.names[:count])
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
            text = correlation_text(value)
            marks.append(Label(x, y, "ink", text=text, place="on", size=11, bold=False, within=0.95))
    x, y, notes = _axes_and_remarks(survey, found, count)
    keys = [
        Key(tr("rise together"), "data", "square"),
        Key(tr("one rises as the other falls"), "flag", "square"),
    ]
    description = tr("The correlation of each pair of columns, from −1 to 1.")
    keys += notes + remarks(survey.note(found.rows))

    def about_place(across: float, up: float) -> list[str]:
        one, other = map(found.names.index, found.pair_at(across, up, count))
        return [x.levels[one], x.levels[other], told("r", formatting.number(found.values[one, other], 3))]

    return Chart(tr("Correlations"), x, y, marks, keys, description, about_place=about_place)


def pairs_chart(survey: Survey, found: Correlations, count: int, split: str = "") -> Chart:
    # A row has a point in each cell.
    at = survey.sample(found.names[:count], MAX_POINTS // max(1, count * (count - 1)))
    parts = survey.groups(split) if split else None
    parts = parts if parts and len(parts.names) <= MAX_SPLITS else None
    rows, group = survey.rows[at], parts.of_row[at] if parts else np.zeros(len(at))
    # The values are scaled to run from −0.44 to 0.44, so that each cell keeps a margin.
    shares, unmoved = list[Floats](), list[Floats]()
    for dimension, name in enumerate(found.names[:count]):
        values = raw = survey.modelled(name, at)
        known = np.unique(values[~np.isnan(values)])
        if has_few_values(survey.column(name)) and len(known) > 1:
            values = values + 0.25 * np.diff(known).min() * jitter_of(rows, dimension)
        low, high = np.nanmin(values, initial=np.inf), np.nanmax(values, initial=-np.inf)
        for kept, own in ((shares, values), (unmoved, raw)):
            kept.append(0.88 * ((own - low) / (high - low if high > low else 1) - 0.5))
    down, across = np.divmod(np.arange(count * count), count)
    up = count - 1 - down
    marks: list[Mark] = [Line(*boxes(across - 0.49, across + 0.49, up - 0.49, up + 0.49), "frame", width=1)]
    for i, share in enumerate(unmoved):
        counts, edges = np.histogram(share[~np.isnan(share)], MATRIX_BINS, (-0.44, 0.44))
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
    x, y, notes = _axes_and_remarks(survey, found, count)
    keys = group_keys(class_names(split, parts.names)) if parts else []
    description = tr("A scatter plot of each pair of columns.")
    keys += notes + remarks(survey.note(len(at)))
    about_row = partial(survey.about_row, (*found.names[:count], split))
    return Chart(tr("Pairs"), x, y, marks, keys, description, about_row=about_row)
