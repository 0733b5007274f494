"""A feature is a column as the model takes it: a number with its transforms, or one-hot encoded labels."""

import math
from abc import ABC, abstractmethod
from collections.abc import Container
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from core.formatting import exact
from core.model.settings import Spec
from core.progress import checkpoint
from core.table import Column, Floats, Indices, Kind, match_labels
from core.words import tr

# The terms of a curve may be this many times larger than the bend that is left when they are added up.
MAX_CANCELLATION = 1e11

BLANK, OTHER = "(blank)", "(other)"  # not shown

# Past this many labels, those with too few rows to judge share one level.
MANY_LABELS = 50
MIN_ROWS = 5
MAX_LEVELS = 200
# Under a penalty, the first label is no baseline if it has less than this share of the commonest one's rows.
THIN_BASELINE = 0.1
# A curve has about the cube root of the number of rows in pieces, within these limits.
MIN_PIECES, MAX_PIECES = 3, 16
# It is level over this share of the rows at each end, but at most this many, so no stray value steers it.
LEVEL_SHARE, MAX_LEVEL_ROWS = 0.005, 5


class Transform(ABC):
    """A transform is one step in preparing a number column. It is learned from the training rows."""

    @staticmethod
    @abstractmethod
    def is_wanted(column: Column, spec: Spec) -> bool: ...

    @classmethod
    @abstractmethod
    def learn(cls, training: Floats, spec: Spec) -> Self | None:
        """Learns from the values that earlier transforms leave. Returns None if there is nothing to do."""

    @abstractmethod
    def apply(self, values: Floats) -> Floats: ...

    @abstractmethod
    def code(self, values: str) -> str:
        """Returns `apply` as NumPy source, for the exported script."""

    def label(self, name: str) -> str:
        """Returns what the result is called in a term's name."""
        return name


@dataclass(frozen=True)
class Fill(Transform):
    """This imputes missing values with the median."""

    median: float

    @staticmethod
    def is_wanted(column: Column, spec: Spec) -> bool:
        return column.has_missing

    @classmethod
    def learn(cls, training: Floats, spec: Spec) -> Self:
        return cls(median_of(training))

    def apply(self, values: Floats) -> Floats:
        return np.where(np.isnan(values), self.median, values)

    def code(self, values: str) -> str:
        return f"np.nan_to_num({values}, nan={exact(self.median)})"  # not shown


@dataclass(frozen=True)
class Log(Transform):
    @staticmethod
    def is_wanted(column: Column, spec: Spec) -> bool:
        return column.name in spec.log_features

    @classmethod
    def learn(cls, training: Floats, spec: Spec) -> Self:
        return cls()

    def apply(self, values: Floats) -> Floats:
        return positive_log(values)

    def code(self, values: str) -> str:
        return f"np.log({values})"

    def label(self, name: str) -> str:
        return f"log({name})"


@dataclass(frozen=True)
class Shift(Transform):
    origin: float

    def apply(self, values: Floats) -> Floats:
        return values - self.origin

    def code(self, values: str) -> str:
        return f"({values} {'-' if self.origin > 0 else '+'} {exact(abs(self.origin))})"


class DaysSince(Shift):
    """A date counts from the earliest one."""

    @staticmethod
    def is_wanted(column: Column, spec: Spec) -> bool:
        return column.kind == "date"

    @classmethod
    def learn(cls, training: Floats, spec: Spec) -> Self:
        return cls(float(training.min()))


class Recentre(Shift):
    """Powers of a number that is far from 0, such as a year, are taken about a round number among them."""

    @staticmethod
    def is_wanted(column: Column, spec: Spec) -> bool:
        # Moving the origin changes no fit, unless a penalty weighs the coefficients.
        is_plain = column.kind == "number" and column.name not in spec.log_features
        return is_plain and spec.degree > 1 and not spec.is_penalised

    @classmethod
    def learn(cls, training: Floats, spec: Spec) -> Self | None:
        values = training[:: len(training) // 20_000 + 1]
        with np.errstate(over="ignore", invalid="ignore"):
            middle, spread = float(values.mean()), float((values - values[0]).std())
        if not 0 < spread < 2 * abs(middle) / MAX_CANCELLATION ** (1 / spec.degree):
            return None
        return cls(round(middle, -math.floor(math.log10(spread))))

    def label(self, name: str) -> str:
        return f"({name}{'-' if self.origin > 0 else '+'}{exact(abs(self.origin))})"


# They are applied in this order.
TRANSFORMS: tuple[type[Transform], ...] = (Fill, Log, DaysSince, Recentre)


def positive_log(values: Floats) -> Floats:
    return np.log(np.where(values > 0, values, np.nan))


def median_of(values: Floats) -> float:
    """Returns the median of the known values. With none, any constant that has a log will do."""
    known = values[~np.isnan(values)]
    return float(np.median(known)) if len(known) else 1.0


def shown_level(level: str) -> str:
    # Translators: the label of rows that have none, and of those whose rare labels were pooled.
    return tr("(blank)") if level == BLANK else tr("(other)") if level == OTHER else level


@dataclass(frozen=True)
class Feature:
    name: str
    kind: Kind
    levels: tuple[str, ...] = ()  # the first is the baseline
    transforms: tuple[Transform, ...] = ()
    # This is true of a number whose blanks have an indicator term of their own.
    marks_blanks: bool = False
    # These are the labels of the table's column. `places` has the level of each, and then of a blank, or NaN.
    labels: tuple[str, ...] = field(default=(), compare=False)
    places: tuple[float, ...] = field(default=(), compare=False)
    # A curve is straight between these values, which are in the file's units, and level beyond the outer two.
    knots: tuple[float, ...] = ()
    # These are the scores of the rare labels that have no term. Their places are −1, −2 and so on.
    rare_scores: tuple[tuple[float, ...], ...] = field(default=(), compare=False)

    @property
    def label(self) -> str:
        name = self.name
        for transform in self.transforms:
            name = transform.label(name)
        return name

    @property
    def log(self) -> bool:
        return Log() in self.transforms

    @property
    def origin(self) -> float:
        """A date counts days from here, and so does a number whose powers need it."""
        return next((t.origin for t in self.transforms if isinstance(t, Shift)), 0.0)

    @property
    def fill(self) -> float | None:
        return next((t.median for t in self.transforms if isinstance(t, Fill)), None)

    @property
    def pooled(self) -> int:
        """This is the number of rare labels that share the level "(other)"."""
        return self.places.count(self.levels.index(OTHER)) if OTHER in self.levels else 0

    def read(self, column: Column) -> Floats:
        """Returns a column of any table as this feature's input. A label that has no level becomes NaN."""
        if self.kind != "category" or (self.levels == column.levels and np.isnan(self.places[-1])):
            return column.values
        *places, blank = self.places
        if column.levels != self.labels:
            unseen = self.levels.index(OTHER) if OTHER in self.levels else np.nan
            found = match_labels(column.levels, self.labels)
            places = [unseen if at is None else places[at] for at in found]
        return column.by_level(places, blank)

    def filled(self, values: Floats) -> Floats:
        return values if self.fill is None else self.transforms[0].apply(values)

    def transform(self, values: Floats) -> Floats:
        for transform in self.transforms:
            values = transform.apply(values)
        return values

    def code(self, variable: str) -> str:
        for transform in self.transforms:
            variable = transform.code(variable)
        return variable


def learn_knots(training: Floats) -> tuple[float, ...]:
    """Returns the knots of a piecewise linear curve, at quantiles. A column of two values has none."""
    known = np.sort(training[~np.isnan(training)])
    pieces = min(max(round(math.cbrt(len(known))), MIN_PIECES), MAX_PIECES)
    ends = min(int(LEVEL_SHARE * len(known)), MAX_LEVEL_ROWS)
    knots = np.unique(known[ends : len(known) - ends])
    if len(knots) > pieces + 1:
        # A value that fills much of the column, such as 0, would otherwise take up most of the knots.
        inside = known[(known > knots[0]) & (known < knots[-1])]
        # The quantiles crowd towards the ends, where the rows are spread out.
        shares = np.linspace(0, 1, pieces + 1)[1:-1]
        shares = (shares + np.sin(np.pi / 2 * shares) ** 2) / 2
        knots = np.unique([knots[0], *np.quantile(inside, shares, method="nearest"), knots[-1]])
    return tuple(knots.tolist()) if len(knots) > 2 else ()


def picked(values: Floats, rows: Indices | None) -> Floats:
    return values if rows is None else values[rows]


def learn_feature(
    column: Column, train: Indices | None, spec: Spec, has_blanks: bool, unmarked: Container[str] = ()
) -> Feature:
    """Learns a column's levels or transforms from the training rows.

    `has_blanks` is about the rows that the model uses. The blanks of an `unmarked` column get no term.
    """
    checkpoint()
    may_mark = has_blanks and column.name not in unmarked
    if column.kind == "category":
        return _learn_levels(column, picked(column.values, train), spec, has_blanks, may_mark)
    wanted = [
        kind for kind in TRANSFORMS if kind.is_wanted(column, spec) and (has_blanks or kind is not Fill)
    ]
    if not wanted:
        return Feature(column.name, column.kind)
    training, transforms = picked(column.values, train), []
    marks_blanks = may_mark and bool(np.isnan(training).any())
    for kind in wanted:
        if transform := kind.learn(training, spec):
            transforms.append(transform)
            training = transform.apply(training)
    return Feature(column.name, column.kind, transforms=tuple(transforms), marks_blanks=marks_blanks)


def _learn_levels(column: Column, training: Floats, spec: Spec, has_blanks: bool, may_mark: bool) -> Feature:
    """Chooses the levels for one-hot encoding: the baseline, other labels, "(other)" and "(blank)"."""
    known = training[~np.isnan(training)] if has_blanks else training
    counts = np.bincount(known.astype(np.intp), minlength=len(column.levels))
    has_own = counts > 0 if spec.rare_labels == "keep" else _common_enough(counts)
    baseline = baseline_place(column, counts * has_own, spec) if has_own.any() else 0
    levels = [column.levels[at] for at in sorted(np.flatnonzero(has_own), key=lambda at: at != baseline)]
    is_pooled = bool(counts[~has_own].any())
    is_marked = len(known) < len(training) and (may_mark or not levels)
    added = [level for level, is_needed in ((OTHER, is_pooled), (BLANK, is_marked)) if is_needed]
    levels = [*(level for level in levels if level not in added), *added]

    place = {level: float(at) for at, level in enumerate(levels)}
    places = [place.get(label, place[OTHER] if is_pooled else np.nan) for label in column.levels]
    blank = place[BLANK] if is_marked else places[counts.argmax()] if has_blanks else np.nan
    return Feature(column.name, "category", tuple(levels), labels=column.levels, places=(*places, blank))


def chosen_baseline(column: Column, spec: Spec) -> int | None:
    """Returns the place among the column's labels of the baseline that the user chose, if there is one."""
    chosen = [
        text.removeprefix(f"{column.name}=") for text in spec.baselines if text.startswith(f"{column.name}=")
    ]
    return match_labels(chosen, column.levels)[-1] if chosen else None


def baseline_place(column: Column, counts: Indices, spec: Spec) -> int:
    """Chooses the baseline (the reference level), which is usually the first label that has rows.

    A penalty charges the baseline's own effect to every other label's coefficient. So under a penalty a rare
    first label gives way to the commonest.
    """
    if (chosen := chosen_baseline(column, spec)) is not None and counts[chosen : chosen + 1].any():
        return chosen
    first = int(np.flatnonzero(counts)[0])
    may_move = spec.is_penalised and spec.rare_labels != "keep"
    return int(counts.argmax()) if may_move and counts[first] < THIN_BASELINE * counts.max() else first


def _common_enough(counts: Indices) -> np.ndarray:
    seen = counts > 0
    if seen.sum() <= MANY_LABELS:
        return seen
    common = counts >= MIN_ROWS
    common[np.argsort(-counts, kind="stable")[MAX_LEVELS:]] = False
    return common if seen.sum() - common.sum() > 1 else seen
