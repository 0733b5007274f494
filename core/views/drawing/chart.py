"""A chart is a plot as plain values: two axes, and marks in their units. Later marks are drawn on top."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from core.table import Floats, Indices
from core.views.drawing.axis import Axis

Curve = tuple[Floats, Floats]
# This many points are too many to draw one by one.
CROWD = 1_000
# These are the lengths of dash and gap, in line widths.
SOLID, DASHED, DOTTED, DASH_DOT = (), (4.0, 3.0), (1.0, 2.0), (5.0, 1.5, 1.0, 1.5)
_DASHES = (
    SOLID,
    DASH_DOT,
    DOTTED,
    (9.0, 2.0),
    (2.2, 1.4),
    (6.0, 1.5, 1.0, 1.5, 1.0, 1.5),
    (1.0, 1.0, 1.0, 4.0),
)

# A marker is given by its corners, in a box of size 1 with y downwards. A circle has none.
_ARM = [(1, 1), (4, 1), (4, -1)]
_HALF_PLUS = _ARM + [(y, -x) for x, y in _ARM]
_PLUS = _HALF_PLUS + [(-x, -y) for x, y in _HALF_PLUS]
SHAPES: dict[str, list[tuple[float, float]]] = {
    "circle": [],
    "triangle": [(0, -0.62), (0.6, 0.44), (-0.6, 0.44)],
    "square": [(-0.44, -0.44), (0.44, -0.44), (0.44, 0.44), (-0.44, 0.44)],
    "diamond": [(0, -0.62), (0.62, 0), (0, 0.62), (-0.62, 0)],
    "wedge": [(0, 0.62), (0.6, -0.44), (-0.6, -0.44)],
    "plus": [(x / 7, y / 7) for x, y in _PLUS],
}
_CLASS_SHAPES = list(SHAPES)
# A cross is laid over another marker, so it is thin enough to let that show.
SHAPES["cross"] = [
    ((x + y) / 11, (x - y) / 11) for x, y in (np.where(np.abs(_PLUS) == 1, 0.45, 1.1) * _PLUS).tolist()
]


def shape_of(index: int) -> str:
    """Returns a class's marker, so that classes differ in shape as well as in colour."""
    return _CLASS_SHAPES[index % len(_CLASS_SHAPES)]


def dash_of(index: int) -> tuple[float, ...]:
    return _DASHES[index % len(_DASHES)]


@dataclass(frozen=True, eq=False)
class Mark:
    xs: Any
    ys: Any
    colour: str = "data"
    _: KW_ONLY
    opacity: float = 1.0
    # The tag lets a mark be found or left out: "best", "trail", "band".
    tag: str = ""

    def __post_init__(self) -> None:
        for name in ("xs", "ys"):
            object.__setattr__(self, name, np.atleast_1d(np.asarray(getattr(self, name), float)))


@dataclass(frozen=True, eq=False, kw_only=True)
class Points(Mark):
    size: float = 8
    shape: str = "circle"
    hollow: bool = False
    # Points that can be selected have the table row that each stands for.
    rows: Indices | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Line(Mark):
    """A line joins its places in order, with a gap at each NaN."""

    width: float = 2
    dash: tuple[float, ...] = SOLID
    label: str = ""
    # The label would best go this far along the line.
    label_at: float = 0.9


@dataclass(frozen=True, eq=False)
class Area(Mark):
    """An area is one or more filled outlines, with NaN between them."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Bar(Mark):
    """A bar stands for some table rows. `xs` holds its left and right, and `ys` its bottom and top."""

    rows: Indices
    # Bars of several classes each carry their class's marker.
    shape: str = ""
    # This says which values the bar counts, where its place on the axis does not.
    label: str = ""


@dataclass(frozen=True, eq=False)
class Squares(Mark):
    """Each pair of heights is one side of a square on the screen. `ys` is 2 × squares."""


@dataclass(frozen=True, eq=False)
class Arrow(Mark):
    """An arrow points from its first place towards its second, and is cut to a few dozen pixels."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Tiles(Mark):
    """Tiles are solid shapes, from the paper's colour (0) to the mark's (1). Places are tiles × corners."""

    strengths: Floats
    edge: str = "paper"


@dataclass(frozen=True, eq=False, kw_only=True)
class Image(Mark):
    """An image shades the whole plot. Its places are the ends of the axes, and its arrays are up × across."""

    strengths: Floats
    # With several colours, `which` says which of them each place has.
    colours: tuple[str, ...] = ("data",)
    which: Indices | int = 0


@dataclass(frozen=True, eq=False, kw_only=True)
class Label(Mark):
    text: str
    # "near" finds a free place beside its point. One that is "on" it is left out if there is no room.
    place: Literal["near", "on"] = "near"
    size: float = 12
    bold: bool = True
    # A label "on" its point must fit `within` this width on the x axis, and sits `drop` pixels lower.
    within: float | None = None
    drop: float = 0


@dataclass(frozen=True)
class Key:
    """A key says what a kind of point stands for. With no shape, it is a remark."""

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
    # The description is for someone who cannot see the chart.
    description: str = ""
    # Its width is at most this many times its height.
    widest: float = np.inf
    grid: bool = True
    # These give the lines to show for a row, or for a place, where the axes' values would not do.
    about_row: Callable[[int], list[str]] | None = None
    about_place: Callable[[float, float], list[str]] | None = None

    def tagged(self, tag: str) -> list[Mark]:
        return [mark for mark in self.marks if mark.tag == tag]

    def without(self, *tags: str) -> "Chart":
        return replace(self, marks=[mark for mark in self.marks if mark.tag not in tags])

    @property
    def dots(self) -> list[Points]:
        """These are the points that stand for rows."""
        return [mark for mark in self.marks if isinstance(mark, Points) and mark.rows is not None]

    def dots_alone(self) -> "Chart":
        """Returns the rows with nothing drawn on them, so that a class can draw its own line."""
        dots = [mark for mark in self.dots if mark.tag != "unusual"]
        keys = [key for key in self.keys if key.shape not in ("", "cross")]
        return replace(self, marks=dots, keys=keys, description="")


def remarks(*texts: str) -> list[Key]:
    return [Key(text) for text in texts if text]


def joined(curves: Iterable[Curve | Floats]) -> Curve:
    """Joins several curves into one, with gaps between them."""
    parts = [np.append(np.array(curve, float), [[np.nan], [np.nan]], axis=1) for curve in curves]
    xs, ys = np.concatenate([np.empty((2, 0)), *parts], axis=1)
    return xs, ys


def segments(*places: ArrayLike) -> Curve:
    """Takes x, y, x, y… as numbers or arrays, and returns a line through those corners for each item."""
    columns = np.broadcast_arrays(*map(np.atleast_1d, places), np.nan, np.nan)
    return np.column_stack(columns[::2]).ravel(), np.column_stack(columns[1::2]).ravel()


def boxes(left: ArrayLike, right: ArrayLike, low: ArrayLike, high: ArrayLike) -> Curve:
    return segments(left, low, right, low, right, high, left, high, left, low)


def cells(xs: ArrayLike, ys: ArrayLike) -> Curve:
    """Returns the corners of tiles of size 1 round these places."""
    return np.add.outer(xs, [-0.5, 0.5, 0.5, -0.5]), np.add.outer(ys, [-0.5, -0.5, 0.5, 0.5])


def band(xs: Floats, lows: Floats, highs: Floats) -> Curve:
    known = np.isfinite(lows) & np.isfinite(highs)
    return np.append(xs[known], xs[known][::-1]), np.append(lows[known], highs[known][::-1])


def guide(xs: ArrayLike, ys: ArrayLike, label: str = "", **style: Any) -> Line:
    """Returns a faint reference line."""
    xs, ys = np.broadcast_arrays(xs, ys)
    return replace(Line(xs, ys, "best", width=1.3, dash=DOTTED, label=label), **style)
