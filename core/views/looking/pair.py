"""One column against another, in the form that suits their kinds: scatter, boxes, or shares by group."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from core.formatting import percent, whole
from core.progress import checkpoint
from core.table import Floats, Indices
from core.views.columns import class_names, column_axis
from core.views.drawing.axis import Axis, named
from core.views.drawing.chart import (
    Area,
    Bar,
    Chart,
    Label,
    Line,
    Mark,
    boxes,
    joined,
    remarks,
    segments,
)
from core.views.drawing.colours import class_colour
from core.views.looking.survey import MAX_SPLITS, Groups, Survey
from core.views.points import blanks_remark, group_keys, row_points, scatter_of, spread
from core.words import tr, trn

# Of the room between one group and the next.
GROUP_WIDTH = 0.76
# A whisker reaches the furthest row within this many box lengths.
WHISKER = 1.5
BINS = 24


def pair_chart(survey: Survey, across: str, up: str, split: str = "") -> Chart:
    """A column against itself shows how its values are spread."""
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
    if any(isinstance(mark, Bar) for mark in marks):
        keys = [replace(key, shape="square") for key in keys]
    if rare := sum(each.left_out for each in {groups, outcomes} if each):
        notes.append(trn("{count} rarer label is not shown", "{count} rarer labels are not shown", rare))
    title = tr("{up} against {across}", up=y.label, across=x.label)
    return Chart(title, x, y, marks, keys + remarks(*notes))


Drawn = tuple[Axis, Axis, list[Mark], list[str]]


def _places(groups: Floats, parts: Floats, count: int) -> Floats:
    """The parts of a group stand side by side."""
    return groups + GROUP_WIDTH * ((parts + 0.5) / count - 0.5)


def _cells(groups: Groups, parts: Groups) -> Iterator[tuple[Floats, int, Indices]]:
    """For each part of a group that has rows: its left and right, its number, and its rows' places."""
    count = len(parts.names)
    codes = np.nan_to_num(groups.of_row * count + parts.of_row, nan=-1).astype(np.int16) + 1
    order, ends = np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))
    for code, own in enumerate(np.split(order, ends[:-1])[1:]):
        checkpoint()
        if len(own):
            middle = _places(*np.divmod(code, count), count)
            yield middle + np.array([-0.47, 0.47]) * GROUP_WIDTH / count, code % count, own


def _scatter(survey: Survey, across: str, up: str, parts: Groups) -> Drawn:
    at = survey.sample()
    at = at[~np.isnan(parts.of_row[at])]
    places, rows = (survey.values(across)[at], survey.values(up)[at]), survey.rows[at]
    x, y = column_axis(survey.column(across), places[0]), column_axis(survey.column(up), places[1])
    places, remark = spread(places, rows, x, y)
    return (
        x,
        y,
        row_points(places, rows, parts.of_row[at]),
        [survey.note(len(at)), blanks_remark(places), remark],
    )


def _boxes(survey: Survey, across: str, groups: Groups, up: str, parts: Groups) -> Drawn:
    values, at, count = survey.values(up), survey.sample(), len(parts.names)
    rows = survey.rows[at]
    xs = _places(groups.of_row[at], parts.of_row[at], count) + 0.35 * GROUP_WIDTH / count * scatter_of(rows)
    marks, lines, reach = row_points((xs, values[at]), rows, parts.of_row[at]), [], [*values[at]]
    medians = []
    for (left, right), part, own in _cells(groups, parts):
        if len(known := values[own][~np.isnan(values[own])]):
            lower, median, upper = np.quantile(known, [0.25, 0.5, 0.75])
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
    notes = [tr("a box holds the middle half, and its line is the median"), survey.note(len(at))]
    return named(across, groups.names), column_axis(survey.column(up), reach), marks, notes


def _shares(survey: Survey, across: str, groups: Groups, up: str, outcomes: Groups, parts: Groups) -> Drawn:
    """Of the second class if there are two. More are stacked."""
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
    label = (
        tr("share with {label}", label=class_names(up, outcomes.names)[1])
        if is_two
        else tr("share of the rows")
    )
    return named(across, groups.names), Axis(label, 0, 1.1, kind="share"), marks, []


def _counts(survey: Survey, name: str, groups: Groups | None, parts: Groups) -> Drawn:
    values, marks = survey.values(name), list[Mark]()
    if groups:
        x, (first, gap) = named(name, groups.names), (0.0, 1.0)
    else:
        x = column_axis(survey.column(name), values)
        low, high = x.value([0.04, 0.96])
        gap = (high - low) / BINS
        gap = np.ceil(gap) if x.kind == "whole" else gap
        first, groups = low + gap / 2, Groups((), np.floor((values - low) / gap))
        x = x.reaching(low + gap * np.nanmax(groups.of_row, initial=0) + gap)
    for sides, part, own in _cells(groups, parts):
        sides = first + gap * sides
        marks.append(
            Bar(sides, [0, len(own)], class_colour(part), opacity=0.8, rows=survey.rows[own], tag="count")
        )
        if x.levels:
            text = whole(len(own))
            marks.append(
                Label(sides.mean(), len(own), "ink", text=text, place="on", drop=-9, within=np.ptp(sides))
            )
    top = max((mark.ys.max() for mark in marks), default=1)
    return x, Axis(tr("rows"), 0, 1.12 * top, kind="whole"), marks, [blanks_remark((values, values))]
