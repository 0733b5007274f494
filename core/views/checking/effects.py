"""These plots show what each feature does: a curve for a number, bars for labels, and a map for a product."""

import math
from dataclasses import dataclass, replace

import numpy as np

from core.analysis.effects import TAIL, Effect, Effects
from core.data.display import shown, shown_amount
from core.formatting import percent
from core.model.features import shown_level
from core.table import Floats
from core.training.problem import Problem
from core.views.columns import classes_of, feature_axis, with_unit
from core.views.drawing.axis import Axis, named, span
from core.views.drawing.chart import (
    SOLID,
    Area,
    Chart,
    Key,
    Label,
    Line,
    Mark,
    Points,
    Tiles,
    boxes,
    guide,
    remarks,
)
from core.views.drawing.frame import Page, estimated_width, ticks
from core.views.drawing.reading import told
from core.views.points import largest_note
from core.words import tr

# The strip that shows where the rows are has this many parts, and takes this share of a plot's height.
STRIP_BINS, STRIP_HEIGHT = 24, 0.07
# These are in pixels: the least room for a panel, what it leaves round its plot, and the shared scale's room.
PANEL_WIDTH, PANEL_HEIGHT = 140, 125
ABOVE, BELOW, BETWEEN, GUTTER = 21, 19, 12, 40
# This strip under the panels is kept clear for the button of the plot's menu.
FOOT = 12
SMALL_TEXT = 10.5
# A label that is cut to this many pixels can still be recognised.
SHORT_NAME = 40
NAMED_IN_DESCRIPTION = 3


@dataclass(frozen=True)
class Grid:
    """The panels fill a plot of about this many pixels, row by row."""

    width: float
    height: float
    count: int

    @property
    def columns(self) -> int:
        most = max(1, int((self.width - GUTTER) / PANEL_WIDTH))
        return min(most, self.count, math.ceil(math.sqrt(self.count * self.width / self.height / 1.3)))

    @property
    def rows(self) -> int:
        return min(max(1, int(self.height / PANEL_HEIGHT)), math.ceil(self.count / self.columns))

    @property
    def shown(self) -> int:
        return min(self.count, self.rows * self.columns)

    def box(self, panel: int) -> tuple[float, float, float, float]:
        """Returns the left, the bottom, the width and the height of a panel's plot."""
        row, column = divmod(panel, self.columns)
        width, height = (self.width - GUTTER) / self.columns, self.height / self.rows
        left, bottom = GUTTER + column * width, self.height - (row + 1) * height
        return left + BETWEEN / 2, bottom + BELOW, width - BETWEEN, max(1, height - ABOVE - BELOW)

    def panel_at(self, x: float, y: float) -> int | None:
        column = min(max(0, int((x - GUTTER) / (self.width - GUTTER) * self.columns)), self.columns - 1)
        panel = min(int((1 - y / self.height) * self.rows), self.rows - 1) * self.columns + column
        return panel if panel < self.shown else None


def grid_for(page: Page, found: Effects) -> Grid:
    # The chart's margins, key and title take about this much of the page.
    width, height = page.width / page.scale - 26, page.height / page.scale - 36
    return Grid(max(width, 2 * GUTTER), max(height, ABOVE + BELOW), len(found.largest_first))


def effect_name(problem: Problem, effect: Effect) -> str:
    return " × ".join(problem.recipe.features[i].name for i in effect.features)


def _amount_axis(problem: Problem, found: Effects, amounts: Floats) -> Axis:
    """Returns the axis of the changes, with room at its foot for the strip. A chance changes in points."""
    if problem.target.classes:
        label = tr(
            "change in the probability of {label} (percentage points)",
            label=classes_of(problem)[found.outcome],
        )
    else:
        column = problem.table.column(problem.target.name)
        label = with_unit(tr("change in the predicted {name}", name=column.name), column)
    axis = span(label, np.append(_in_units(problem, amounts), 0))
    return replace(axis, low=float(axis.value(-STRIP_HEIGHT)))


def _in_units(problem: Problem, amounts: Floats) -> Floats:
    return 100 * amounts if problem.target.classes else amounts


def _common(effect: Effect) -> Floats:
    """Returns the amounts without the highest and lowest, as far as those are of very few rows."""
    order = np.argsort(effect.amounts, axis=None)
    shares = effect.shares.ravel()[order]
    return effect.amounts.ravel()[order][(shares.cumsum() >= TAIL) & (shares[::-1].cumsum()[::-1] >= TAIL)]


def _side(problem: Problem, effect: Effect, which: int) -> tuple[Axis, Floats]:
    """Returns the axis of one of the effect's features, and each value's place on it.

    Labels are put in the order of their amounts, unless they are numbers.
    """
    index, values = effect.features[which], effect.values[which]
    feature = problem.recipe.features[index]
    if not feature.levels:
        axis = feature_axis(problem, index, values)
        return (span(axis.label, values, scale="log") if feature.log else axis), values
    order = np.arange(len(values))
    are_numbers = all(len(level) < 3 and level.isdecimal() for level in feature.levels)
    if len(effect.features) == 1 and not are_numbers:
        order = np.argsort(effect.amounts, kind="stable")
    axis = named(feature.name, tuple(shown_level(feature.levels[k]) for k in order))
    return axis, np.argsort(order).astype(float)


def _tiles(left: Floats, right: Floats, low: Floats | float, high: Floats | float) -> tuple[Floats, Floats]:
    xs, ys = boxes(left, right, low, high)
    return xs.reshape(-1, 6)[:, :4], ys.reshape(-1, 6)[:, :4]


def _curve_or_bars(problem: Problem, effect: Effect, y: Axis) -> tuple[Axis, Axis, list[Mark]]:
    (x, xs), amounts = _side(problem, effect, 0), _in_units(problem, effect.amounts)
    floor, ceiling = y.value([1.3 * STRIP_HEIGHT, 0.98])
    ys, is_blank = np.clip(amounts, floor, ceiling), np.isnan(xs)
    marks: list[Mark] = [guide(x.ends, 0, dash=SOLID, width=1)]
    has_few_values = len(xs) <= STRIP_BINS // 2
    if x.levels:
        marks.append(Area(*boxes(xs - 0.38, xs + 0.38, 0, ys), "model", opacity=0.85, tag="model"))
    else:
        # A curve ends where it leaves the scale, or it would seem to level off there.
        is_within = np.pad(ys == amounts, 1)
        ys = np.where(is_within[:-2] | is_within[1:-1] | is_within[2:] | is_blank, ys, np.nan)
        marks.append(Line(xs, ys, "model", width=2.4, tag="model"))
        if has_few_values:
            marks.append(Points(xs, ys, "model", size=6))
        if is_blank.any():
            marks.append(Points(x.value(0.975), ys[is_blank], "model", size=7, hollow=True, tag="blank"))
    for is_cut, shape in ((amounts > ceiling, "triangle"), (amounts < floor, "wedge")):
        if is_cut.any():
            marks.append(Points(xs[is_cut], ys[is_cut], "ink", size=6, shape=shape, tag="cut"))
    middles, shares = x.share(xs[~is_blank]), effect.shares[~is_blank]
    half = 0.5 / (len(xs) if x.levels else STRIP_BINS)
    if not (x.levels or has_few_values):
        shares, edges = np.histogram(middles, STRIP_BINS, (0, 1), weights=shares)
        middles = edges[:-1] + half
    corners = _tiles(x.value(middles - half), x.value(middles + half), y.low, float(y.value(STRIP_HEIGHT)))
    marks.append(Tiles(*corners, strengths=np.sqrt(shares / (shares.max() or 1)), tag="strip"))
    return x, y, marks


def _map(problem: Problem, effect: Effect, y: Axis) -> tuple[Axis, Axis, list[Mark]]:
    """Shades the places that have rows. The far end of the shared scale has the full colour."""
    axes, spans = [], []
    for which in range(2):
        axis, places = _side(problem, effect, which)
        known = axis.share(places[~np.isnan(places)])
        axes.append(axis)
        spans.append(axis.value(np.concatenate([[0], (known[1:] + known[:-1]) / 2, [1]])))
    across, up = np.nonzero(effect.shares[: len(spans[0]) - 1, : len(spans[1]) - 1])
    amounts = np.nan_to_num(_in_units(problem, effect.amounts)[across, up])
    xs, ys = _tiles(spans[0][across], spans[0][across + 1], spans[1][up], spans[1][up + 1])
    strengths = 0.06 + 0.94 * np.minimum(1, np.abs(amounts) / np.abs(y.ends).max())
    marks: list[Mark] = [
        Tiles(xs[own], ys[own], colour, strengths=strengths[own], tag="map")
        for own, colour in ((amounts > 0, "model"), (amounts < 0, "class4"), (amounts == 0, "best"))
    ]
    # The signs tell the two colours apart for those who cannot.
    for at, sign in ((amounts.argmax(), 1), (amounts.argmin(), -1)) if len(amounts) else ():
        if sign * amounts[at] > 0:
            text = "+" if sign > 0 else "−"
            marks.append(Label(xs[at].mean(), ys[at].mean(), "ink", text=text, place="on", size=14))
    return axes[0], axes[1], marks


def _drawn(problem: Problem, effect: Effect, y: Axis) -> tuple[Axis, Axis, list[Mark]]:
    return (_curve_or_bars if len(effect.features) == 1 else _map)(problem, effect, y)


def _keys(marks: list[Mark]) -> list[Key]:
    tags = {mark.tag for mark in marks}
    keys = [
        ("strip", Key(tr("stronger colour: more rows"), "data", "square")),
        ("map", Key(tr("the two features raise the prediction"), "model", "square")),
        ("map", Key(tr("the two features lower the prediction"), "class4", "square")),
        ("blank", Key(tr("(blank)"), "model", "circle", hollow=True)),
        ("cut", Key(tr("rare value outside the plot"), "ink", "triangle")),
    ]
    return [key for tag, key in keys if tag in tags]


def _amount_text(problem: Problem, amount: float) -> str:
    column = problem.table.column(problem.target.name)
    size = percent(abs(amount)) if problem.target.classes else shown_amount(column, abs(amount), 3)
    return ("−" if amount < 0 else "+") + size


def _range_text(problem: Problem, effect: Effect) -> str:
    amounts = effect.amounts[effect.shares > 0]
    low, high = (_amount_text(problem, float(end)) for end in (amounts.min(), amounts.max()))
    return tr("{name}: from {low} to {high}", name=effect_name(problem, effect), low=low, high=high)


def _about_effect(problem: Problem, effect: Effect, *shares: float) -> list[str]:
    """Tells the change at the values nearest to a place, which is given as shares of the axes."""
    lines, at = [], []
    for which, share in enumerate(shares[: len(effect.features)]):
        axis, places = _side(problem, effect, which)
        at.append(np.nan_to_num(np.abs(axis.share(places) - share), nan=np.inf).argmin())
        lines.append(told(axis.label, axis.text_of(float(places[at[-1]]))))
    return [*lines, _amount_text(problem, float(effect.amounts[tuple(at)]))]


def _usual_text(problem: Problem, found: Effects) -> str:
    column = problem.table.column(problem.target.name)
    value = percent(found.usual) if problem.target.classes else shown(column, found.usual)
    return tr("Prediction for a typical row: {value}", value=value)


def effect_chart(problem: Problem, found: Effects, effect: Effect) -> Chart:
    """Plots one effect on axes of its own."""
    scale = _amount_axis(problem, found, effect.amounts[effect.shares > 0])
    x, y, marks = _drawn(problem, effect, scale)
    extent = _range_text(problem, effect)
    keys = _keys(marks) + remarks(_usual_text(problem, found), "" if y is scale else extent)
    title, description = tr("What each feature does"), f"{scale.label}. {extent}."

    def about_place(across: float, up: float) -> list[str]:
        return _about_effect(problem, effect, float(x.share(across)), float(y.share(up)))

    return Chart(title, x, y, marks, keys, description, about_place=about_place)


def effects_chart(problem: Problem, found: Effects, grid: Grid) -> Chart:
    """Plots as many of the largest effects as fit, side by side and on one scale."""
    effects = found.largest_first[: grid.shown]
    if len(found.largest_first) == 1:
        return effect_chart(problem, found, effects[0])
    scale = _amount_axis(problem, found, np.concatenate([_common(effect) for effect in effects]))
    marks: list[Mark] = []
    for panel, effect in enumerate(effects):
        marks += _panel(problem, effect, scale, grid, panel)
    ranges = [_range_text(problem, effect) for effect in effects[:NAMED_IN_DESCRIPTION]]

    def about_place(x: float, y: float) -> list[str]:
        if (panel := grid.panel_at(x, y)) is None:
            return []
        left, bottom, width, height = grid.box(panel)
        return _about_effect(problem, effects[panel], (x - left) / width, (y - bottom) / height)

    return Chart(
        tr("What each feature does"),
        Axis("", 0, grid.width, kind="bare"),
        Axis(scale.label, -FOOT, grid.height, kind="bare"),
        marks,
        _keys(marks) + remarks(largest_note(grid.shown, len(found.largest_first))),
        ". ".join([scale.label, *ranges, ""]).strip(),
        grid=False,
        about_place=about_place,
    )


def _panel(problem: Problem, effect: Effect, scale: Axis, grid: Grid, panel: int) -> list[Mark]:
    left, bottom, width, height = grid.box(panel)
    x, y, own = _drawn(problem, effect, scale)
    middle, top, name = left + width / 2, bottom + height, effect_name(problem, effect)
    placed = [replace(m, xs=left + width * x.share(m.xs), ys=bottom + height * y.share(m.ys)) for m in own]
    marks = [
        *placed,
        Line(*boxes(left, left + width, bottom, top), "frame", width=1),
        Label(middle, top, "ink", text=name, place="on", within=width, drop=-9),
        *(_small(left + width * at, bottom, text, room, drop=9) for at, text, room in _names_along(x, width)),
    ]
    signs = [(mark.xs, mark.ys) for mark in placed if isinstance(mark, Label)]
    for value, text in ticks(y, height, lambda _: 22):
        up = bottom + height * float(y.share(value))
        if y is not scale:  # a map has no room beside it for its second feature's values
            room = min(width / 2, _needs(text))
            up = min(max(up, bottom + 7), top - 7)
            if not any(across < left + room + 8 and abs(level - up) < 11 for across, level in signs):
                marks.append(_small(left + room / 2 + 2, up, text, width / 2))
        elif not panel % grid.columns:
            marks.append(_small(GUTTER / 2, up, text, None))
    return marks


def _needs(text: str) -> float:
    return estimated_width(text, SMALL_TEXT, False)


def _small(x: float, y: float, text: str, room: float | None, drop: float = 0) -> Label:
    return Label(x, y, "muted", text=text, place="on", size=SMALL_TEXT, bold=False, within=room, drop=drop)


def _names_along(axis: Axis, width: float) -> list[tuple[float, str, float | None]]:
    """Returns the place, the text and the room of what is written under a panel.

    Of labels that have no room, only the first and the last are named.
    """
    names = axis.levels
    if not names:
        chosen = ticks(axis, width, lambda text: _needs(text) + 12)
        places = [(float(axis.share(value)), text) for value, text in chosen]
        return [(at, text, None) for at, text in places if min(at, 1 - at) * width >= _needs(text) / 2]
    if len(names) <= 3 or min(max(map(_needs, names)), SHORT_NAME) * len(names) <= width:
        return [((k + 0.5) / len(names), name, width / len(names)) for k, name in enumerate(names)]
    first, last = (min(0.22, _needs(name) / width / 2) for name in (names[0], names[-1]))
    return [(first, names[0], 0.44 * width), (0.5, "…", None), (1 - last, names[-1], 0.44 * width)]
