"""These are the upper tails of the t, F and chi-squared distributions.

SciPy has them, but importing it takes nearly half as long as a whole `fit` command on a small table.
"""

import math
from collections.abc import Iterator
from functools import cache
from itertools import count
from statistics import NormalDist

TINY = 1e-300


def two_sided(statistic: float, df: float = math.inf) -> float:
    """Returns the chance of a t at least this far from 0. An infinite `df` gives the normal's."""
    if math.isinf(df):
        return math.erfc(abs(statistic) / math.sqrt(2))
    return f_tail(statistic * statistic, 1, df)


@cache
def critical_value(chance: float, df: float = math.inf) -> float:
    """Returns the t whose `two_sided` chance this is."""
    value = -NormalDist().inv_cdf(chance / 2)
    if math.isinf(df):
        return value
    # This is Newton's method. The tail is convex and the normal's value is too low, so it never overshoots.
    log_peak = -_log_beta(df / 2, 0.5) - math.log(df) / 2
    for _ in range(200):
        density = math.exp(log_peak - (df + 1) / 2 * math.log1p(value * value / df))
        step = (two_sided(value, df) - chance) / (2 * density)
        value += step
        if step < 1e-13 * value:
            break
    return value


def f_tail(f: float, df_model: float, df_resid: float) -> float:
    """Returns the chance of an F at least this large."""
    if math.isnan(f):
        return math.nan
    if f <= 0 or math.isinf(df_model * f):
        return float(f <= 0)
    total = df_resid + df_model * f
    a, b, x, rest = df_resid / 2, df_model / 2, df_resid / total, df_model * f / total
    if x < (a + 1) / (a + b + 2):
        return _incomplete_beta(a, b, x, rest)
    return 1 - _incomplete_beta(b, a, rest, x)


def chi_squared_tail(value: float, df: int) -> float:
    """Returns the chance of a χ² at least this large. For a whole `df`, that is a finite sum."""
    if value <= 0:
        return 1.0
    half = value / 2
    powers = (k / 2 for k in range(df % 2, df, 2))
    tail = sum(math.exp(power * math.log(half) - half - math.lgamma(power + 1)) for power in powers)
    return min(1.0, tail + df % 2 * math.erfc(math.sqrt(half)))


def _log_beta(a: float, b: float) -> float:
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)


def _incomplete_beta(a: float, b: float, x: float, rest: float) -> float:
    """Returns the regularised incomplete beta function, by Lentz's method. `rest` is 1 − x."""

    def numerators() -> Iterator[float]:
        for m in count():
            yield -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
            yield (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2))

    if not x:
        return 0.0
    fraction, upper, lower = 1.0, 1.0, 0.0
    for numerator in numerators():
        upper = 1 + numerator / upper or TINY
        lower = 1 / (1 + numerator * lower or TINY)
        fraction *= upper * lower
        if abs(upper * lower - 1) < 1e-15:
            break
    return math.exp(a * math.log(x) + b * math.log(rest) - _log_beta(a, b)) / (a * fraction)
