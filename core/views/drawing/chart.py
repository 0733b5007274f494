"""A plot as plain values: two axes, and marks in their units. Later marks are drawn over earlier ones."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from core.table import Floats, Indices
from core.views.drawing.axis import Axis

Curve = tuple[Floats, Floats]
# Lengths of dash and gap, in line widths.
SOLID, DASHED, DOTTED, DASH_DOT = (), (4.0, 3.0), (1.0, 2.0), (5.0, 1.5, 1.0, 1.5)

# The corners of each marker, in a box of size 1 with y downwards. A circle has none.
_PLUS = [
    (1, 1),
    (4, 1),
    (4, -1),
    (1, -1),
    (1, -4),
    (-1, -4),
    (-1, -1),
    (-4, -1),
    (-4, 1),
    (-1, 1),
    (-1, 4),
    (1, 4),
]
SHAPES: dict[str, list[tuple[float, float]]] = {
    "circle": [],
    "triangle": [(0, -0.62), (0.6, 0.44), (-0.6, 0.44)],
    "square": [(-0.44, -0.44), (0.44, -0.44), (0.44, 0.44), (-0.44, 0.44)],
    "diamond": [(0, -0.62), (0.62, 0), (0, 0.62), (-0.62, 0)],
    "wedge": [(0, 0.62), (0.6, -0.44), (-0.6, -0.44)],
    "plus": [(x / 7, y / 7) for x, y in _PLUS],
    "cross": [((x + y) / 10, (x - y) / 10) for x, y in _PLUS],
}


def shape_of(index: int) -> str:
    """Classes differ in shape as well as in colour."""
    return list(SHAPES)[index % len(SHAPES)]


def dash_of(index: int) -> tuple[float, ...]:
    return (SOLID, DASH_DOT, DOTTED)[index % 3]


@dataclass(frozen=True, eq=False)
class Mark:
    xs: Any
    ys: Any
    colour: str = "data"
    _: KW_ONLY
    opacity: float = 1.0
    # What it stands for, so that it can be found or left out: "best", "trail", "band".
    tag: str = ""

    def __post_init__(self) -> None:
        for name in ("xs", "ys"):
            object.__setattr__(self, name, np.atleast_1d(np.asarray(getattr(self, name), float)))


@dataclass(frozen=True, eq=False, kw_only=True)
class Points(Mark):
    size: float = 8
    shape: str = "circle"
    hollow: bool = False
    # The table row that each stands for, if it can be selected.
    rows: Indices | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Line(Mark):
    """NaN breaks it."""

    width: float = 2
    dash: tuple[float, ...] = SOLID
    label: str = ""
    # How far along it the label would best go.
    label_at: float = 0.9


@dataclass(frozen=True, eq=False)
class Area(Mark):
    """Filled outlines, with NaN between them."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Bar(Mark):
    """From left to right and from low to high. It stands for these table rows."""

    rows: Indices


@dataclass(frozen=True, eq=False)
class Squares(Mark):
    """Between each pair of heights, a square on the screen. `ys` is 2 × squares."""


@dataclass(frozen=True, eq=False)
class Arrow(Mark):
    """From its first place towards its second, and no longer than a finger is wide."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Tiles(Mark):
    """Solid shapes, each from the paper's colour (0) to the mark's (1). Places are tiles × corners."""

    strengths: Floats
    edge: str = "paper"


@dataclass(frozen=True, eq=False, kw_only=True)
class Image(Mark):
    """A smooth wash over the whole plot, whose places are the ends of the axes. Arrays are up × across."""

    strengths: Floats
    # With several colours, which of them each place has.
    colours: tuple[str, ...] = ("data",)
    which: Indices | int = 0


@dataclass(frozen=True, eq=False, kw_only=True)
class Label(Mark):
    text: str
    # "near" finds a free place beside its point. One that is "on" it is left out if there is no room.
    place: Literal["near", "on"] = "near"
    size: float = 12
    bold: bool = True
    # For "on": the width that it has, in the units across, and how many pixels lower it sits.
    within: float | None = None
    drop: float = 0


@dataclass(frozen=True)
class Key:
    """What a kind of point stands for. With no shape, it is a remark."""

    text: str
    colour: str = "muted"
    shape: str = ""
    hollow: bool = False


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    keys: Sequence[Key] = ()
    # For someone who cannot see it.
    description: str = ""
    # The greatest width for its height.
    widest: float = np.inf
    grid: bool = True

    def tagged(self, tag: str) -> list[Mark]:
        return [mark for mark in self.marks if mark.tag == tag]

    def without(self, *tags: str) -> "Chart":
        return replace(self, marks=[mark for mark in self.marks if mark.tag not in tags])


def remarks(*texts: str) -> list[Key]:
    return [Key(text) for text in texts if text]


def joined(curves: Iterable[Curve | Floats]) -> Curve:
    """Several curves as one, with gaps between them."""
    parts = [np.append(np.array(curve, float), [[np.nan], [np.nan]], axis=1) for curve in curves]
    xs, ys = np.concatenate([np.empty((2, 0)), *parts], axis=1)
    return xs, ys


def segments(*places: ArrayLike) -> Curve:
    """From x, y, x, y…, each a number or an array: one broken line through those corners for each item."""
    columns = np.broadcast_arrays(*map(np.atleast_1d, places), np.nan, np.nan)
    return np.column_stack(columns[::2]).ravel(), np.column_stack(columns[1::2]).ravel()


def boxes(left: ArrayLike, right: ArrayLike, low: ArrayLike, high: ArrayLike) -> Curve:
    return segments(left, low, right, low, right, high, left, high, left, low)


def cells(xs: ArrayLike, ys: ArrayLike) -> Curve:
    """The corners of tiles of size 1 round these places."""
    return np.add.outer(xs, [-0.5, 0.5, 0.5, -0.5]), np.add.outer(ys, [-0.5, -0.5, 0.5, 0.5])


def band(xs: Floats, lows: Floats, highs: Floats) -> Curve:
    known = np.isfinite(lows) & np.isfinite(highs)
    return np.append(xs[known], xs[known][::-1]), np.append(lows[known], highs[known][::-1])


def guide(xs: ArrayLike, ys: ArrayLike, label: str = "", **style: Any) -> Line:
    """A quiet line to compare with."""
    xs, ys = np.broadcast_arrays(xs, ys)
    return replace(Line(xs, ys, "best", width=1.3, dash=DOTTED, label=label), **style)
