"""A feature is a column as the model takes it: a number with its transforms, or one-hot encoded labels."""

import math
from collections.abc import Container
from dataclasses import dataclass, field, replace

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
    # A number is prepared in three steps. Its blanks get this value, which is the training rows' median.
    fill: float | None = None
    # Then its log may be taken.
    log: bool = False
    # Then it is counted from here. A date counts days from the earliest one, and the powers of a number that
    # is far from 0, such as a year, are taken about a round number among its values.
    origin: float = 0.0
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
        """This is what the prepared number is called in a term's name."""
        if self.kind == "number" and self.origin:
            return f"({self.name}{'-' if self.origin > 0 else '+'}{exact(abs(self.origin))})"
        return f"log({self.name})" if self.log else self.name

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
        return values if self.fill is None else np.where(np.isnan(values), self.fill, values)

    def transform(self, values: Floats) -> Floats:
        values = self.filled(values)
        if self.log:
            values = positive_log(values)
        return values - self.origin if self.origin else values

    def filled_code(self, variable: str) -> str:
        if self.fill is None:
            return variable
        return f"np.nan_to_num({variable}, nan={exact(self.fill)})"  # not shown

    def code(self, variable: str) -> str:
        """Returns `transform` as NumPy source, for the exported script."""
        code = self.filled_code(variable)
        if self.log:
            code = f"np.log({code})"
        return (
            f"({code} {'-' if self.origin > 0 else '+'} {exact(abs(self.origin))})" if self.origin else code
        )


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
    """Learns a column's levels, or how its numbers are prepared, from the training rows.

    `has_blanks` is about the rows that the model uses. The blanks of an `unmarked` column get no term.
    """
    checkpoint()
    may_mark = has_blanks and column.name not in unmarked
    if column.kind == "category":
        return _learn_levels(column, picked(column.values, train), spec, has_blanks, may_mark)
    feature = Feature(column.name, column.kind, log=column.name in spec.log_features)
    if has_blanks:
        training = picked(column.values, train)
        marks_blanks = may_mark and bool(np.isnan(training).any())
        feature = replace(feature, fill=median_of(training), marks_blanks=marks_blanks)
    if column.kind == "date":
        return replace(feature, origin=float(feature.transform(picked(column.values, train)).min()))
    # Moving the origin changes no fit, unless a penalty weighs the coefficients.
    if spec.degree > 1 and not (feature.log or spec.is_penalised):
        training = feature.filled(picked(column.values, train))
        return replace(feature, origin=_origin_of_powers(training, spec.degree))
    return feature


def _origin_of_powers(training: Floats, degree: int) -> float:
    """Returns a round number among the values if their powers would be too alike, and otherwise 0."""
    values = training[:: len(training) // 20_000 + 1]
    with np.errstate(over="ignore", invalid="ignore"):
        middle, spread = float(values.mean()), float((values - values[0]).std())
    if not 0 < spread < 2 * abs(middle) / MAX_CANCELLATION ** (1 / degree):
        return 0.0
    return round(middle, -math.floor(math.log10(spread)))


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
    prefix = f"{column.name}="
    chosen = [text.removeprefix(prefix) for text in spec.baselines if text.startswith(prefix)]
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
