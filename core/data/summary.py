"""Summarises a column, and gives the order that sorts it."""

from dataclasses import dataclass

import numpy as np

from core.data.rows import level_counts
from core.progress import checkpoint
from core.table import Column, Floats, Indices

BINS = 16


@dataclass(frozen=True)
class Summary:
    count: int
    missing: int
    mean: float | None = None
    sd: float | None = None  # of a sample, as a spreadsheet's STDEV
    low: float | None = None
    high: float | None = None
    # This counts the values in equal bins from low to high, or each of a few whole numbers.
    # For a category it counts each level, or the commonest ones if there are many.
    histogram: tuple[int, ...] = ()
    # This is Pearson's, with the target. A category has one only if it has two levels.
    correlation: float | None = None


def summarise(column: Column, target: Column | None) -> Summary:
    values = column.known()
    count, missing = len(values), len(column.values) - len(values)
    if not count:
        return Summary(count, missing)
    correlation = None if target is None or target is column else _correlation(column, target)
    checkpoint()
    if column.kind == "category":
        counts = level_counts(column)
        shown = counts if len(counts) <= BINS else np.sort(counts)[::-1][:BINS]
        return Summary(count, missing, histogram=tuple(shown.tolist()), correlation=correlation)
    low, high = float(values.min()), float(values.max())
    if low == high:
        return Summary(count, missing, low, 0.0 if count > 1 else None, low, high, (count,))
    rescaled, scale = _rescaled(values)
    if high - low < BINS and np.all(values == np.floor(values)):
        counts = np.bincount((values - low).astype(np.intp))
    else:
        bins = min(BINS, 2 + count // 4)  # with more, a class's few rows would look like a comb
        places = (rescaled - low / scale) / (high / scale - low / scale) * bins
        counts = np.bincount(np.minimum(places.astype(np.intp), bins - 1), minlength=bins)
    mean, sd = float(rescaled.mean()) * scale, float(rescaled.std(ddof=1)) * scale
    return Summary(count, missing, mean, sd, low, high, tuple(counts.tolist()), correlation)


def quartiles(values: Floats) -> list[float]:
    """Returns Q1, the median and Q3. They are interpolated, as by a spreadsheet's QUARTILE and by R."""
    checkpoint()
    return np.quantile(values, [0.25, 0.5, 0.75]).tolist()


def _rescaled(values: Floats) -> tuple[Floats, float]:
    """Divides by a power of two, which is exact, so that squares neither overflow nor vanish."""
    scale = float(np.ldexp(0.5, np.frexp(max(-values.min(), values.max()))[1]))
    return values / scale, scale


def _correlation(column: Column, target: Column) -> float | None:
    if max(len(column.levels), len(target.levels)) > 2:
        return None
    pair = [column.values, target.values]
    if column.has_missing or target.has_missing:
        both = ~(np.isnan(column.values) | np.isnan(target.values))
        pair = [values[both] for values in pair]
    if not len(pair[0]) or any(values.min() == values.max() for values in pair):
        return None
    x, y = ((rescaled := _rescaled(values)[0]) - rescaled.mean() for values in pair)
    return float(np.clip(x @ y / np.sqrt((x @ x) * (y @ y)), -1, 1))


def sort_order(column: Column, descending: bool) -> Indices:
    """Returns the rows in order of value. Ties keep their order, and missing values come last."""
    return np.argsort(-column.values if descending else column.values, kind="stable")
