"""Made-up tables for the coach: sound ones, and ones that are built to have one fault each."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator

from core.analysis.coach.verdicts import ModelKind
from core.model.settings import Spec
from core.table import Column, Floats, Table

# Each table is followed by this many new rows from the same source, on which the true error is measured.
NEW_ROWS = 2_000


@dataclass(frozen=True)
class Case:
    """The columns hold the table's rows and then the new ones. The target is `y`."""

    columns: dict[str, np.ndarray]
    settings: dict[str, object] = field(default_factory=dict)
    is_logistic: bool = False

    @property
    def spec(self) -> Spec:
        return replace(Spec(target="y", mode="logistic" if self.is_logistic else "linear"), **self.settings)  # type: ignore[arg-type]

    def table(self, rows: int | None = None) -> Table:
        def column(name: str, values: Floats) -> Column:
            if name in ("group", "subject"):
                return Column(
                    name, "category", values, tuple(f"{k:03}" for k in range(int(values.max()) + 1))
                )
            return Column(name, "number", values)

        return Table(
            "made up",
            tuple(column(name, values[:rows].astype(float)) for name, values in self.columns.items()),
        )


Maker = Callable[[Generator, int], Case]


def _features(rng: Generator, rows: int, count: int) -> tuple[dict[str, Floats], Floats]:
    """Positive features of assorted shapes and units, and a sum of them with a spread of 1."""
    size, shared = rows + NEW_ROWS, rng.normal(size=rows + NEW_ROWS)
    columns, signal = {}, np.zeros(size)
    for j in range(count):
        normal = 0.5 * shared + 0.87 * rng.normal(size=size)
        values = [normal + 7, rng.uniform(1, 5, size), np.exp(0.5 * normal)][rng.integers(3)]
        columns[f"x{j + 1}"] = values * 10 ** rng.uniform(0, 3)
        signal += rng.uniform(0.5, 1) * (values - values.mean()) / values.std()
    return columns, signal / signal.std()


def _noisy(rng: Generator, signal: Floats, r2: float | None = None) -> Floats:
    r2 = r2 or rng.uniform(0.75, 0.95)
    return 100 + 10 * (signal / signal.std() + np.sqrt(1 / r2 - 1) * rng.normal(size=len(signal)))


def _classes(rng: Generator, scores: Floats) -> Floats:
    return (scores + rng.logistic(size=len(scores)) > 0).astype(float)


def line(rng: Generator, rows: int, count: int | None = None) -> Case:
    columns, signal = _features(rng, rows, count or int(rng.integers(1, 4)))
    return Case(columns | {"y": _noisy(rng, signal)})


def line_with_test_rows(rng: Generator, rows: int) -> Case:
    return replace(line(rng, rows, 3 if rows > 15 else 1), settings={"test_size": 0.25})


def line_with_a_light_penalty(rng: Generator, rows: int) -> Case:
    return replace(line(rng, rows), settings={"l2": rows / 100})


def line_for_each_group(rng: Generator, rows: int) -> Case:
    columns, signal = _features(rng, rows, 1)
    group = (np.arange(len(signal)) % 3).astype(float)
    return Case(columns | {"group": group, "y": _noisy(rng, signal + 0.7 * group)})


def parabola(rng: Generator, rows: int) -> Case:
    x = rng.uniform(0, 10, rows + NEW_ROWS)
    return Case({"x1": x, "y": _noisy(rng, (x - rng.uniform(4, 6)) ** 2)}, {"degree": 2})


def two_classes(rng: Generator, rows: int) -> Case:
    columns, signal = _features(rng, rows, 1 if rows < 40 else 2)
    return Case(columns | {"y": _classes(rng, 3 * (signal - np.median(signal)))}, is_logistic=True)


def slip(rng: Generator, rows: int) -> Case:
    """A value in the wrong units, a −999, or a last row that holds the totals."""
    case, row = line(rng, rows), int(rng.integers(rows))
    column, kind = case.columns[str(rng.choice(["x1", "y"]))], rng.integers(3)
    if kind == 0:
        column[row] *= 100
    elif kind == 1:
        column /= np.median(column) / 50
        column[rng.choice(rows, 1 + rows // 40, replace=False)] = -999
    else:
        for values in case.columns.values():
            values[rows - 1] = values[: rows - 1].sum()
    return case


def leak(rng: Generator, rows: int) -> Case:
    """On new rows the leaking feature is not yet known, so it holds an unrelated value."""
    is_logistic = rows > 15 and rng.random() < 0.5
    columns, signal = _features(rng, rows, 2)
    y = _noisy(rng, signal, rng.uniform(0.3, 0.7))
    given = 1.2 * y + (not is_logistic) * rng.normal(scale=0.03 * y.std(), size=len(y))
    given[rows:] = rng.permutation(given[rows:])
    return Case(columns | {"x3": given, "y": (y > 100).astype(float) if is_logistic else y}, {}, is_logistic)


def too_many_terms(rng: Generator, rows: int) -> Case:
    """Degree 9 where a line is true, or as many features of noise as six rows in ten."""
    if rows < 20:
        return replace(line(rng, rows, 1), settings={"degree": 9})
    columns, signal = _features(rng, rows, 2)
    noise = {f"z{j}": rng.normal(size=len(signal)) for j in range(rows * 6 // 10)}
    return Case(columns | noise | {"y": _noisy(rng, signal, rng.uniform(0.4, 0.6))})


def crushing_penalty(rng: Generator, rows: int) -> Case:
    return replace(line(rng, rows), settings={"l2": rows * 10 ** rng.uniform(0.5, 3)})


def line_through_a_curve(rng: Generator, rows: int) -> Case:
    x = rng.uniform(0, 10, rows + NEW_ROWS)
    curve = (x - rng.uniform(3, 7)) ** 2
    return Case({"x1": x, "y": _noisy(rng, curve, rng.uniform(0.9, 0.97))})


def pure_noise(rng: Generator, rows: int) -> Case:
    columns, signal = _features(rng, rows, int(rng.integers(1, 4)))
    is_logistic = rng.random() < 0.5
    y = _classes(rng, 0 * signal) if is_logistic else rng.normal(100, 10, len(signal))
    return Case(columns | {"y": y}, is_logistic=is_logistic)


def prices(rng: Generator, rows: int) -> Case:
    """Each feature multiplies the price, so a sum of them goes below 0 for the cheapest."""
    x = rng.uniform(-1.7, 1.7, (2, rows + NEW_ROWS))
    return Case(
        {"x1": x[0], "x2": x[1], "y": 1e5 * np.exp(0.8 * x.sum(axis=0) + 0.2 * rng.normal(size=x.shape[1]))}
    )


def rare_class(rng: Generator, rows: int) -> Case:
    x = rng.normal(size=rows + NEW_ROWS)
    return Case({"x1": x, "y": _classes(rng, 0.7 * x - 2.2)}, is_logistic=True)


def growing_errors(rng: Generator, rows: int) -> Case:
    x = rng.uniform(1, 10, rows + NEW_ROWS)
    return Case({"x1": x, "y": 200 + 10 * x + 0.3 * x**2 * rng.normal(size=len(x))})


def twins(rng: Generator, rows: int) -> Case:
    case = line(rng, rows, 2)
    x = case.columns["x1"]
    return Case(case.columns | {"x3": 2.54 * (x + rng.normal(scale=0.03 * x.std(), size=len(x)))})


def feature_left_out(rng: Generator, rows: int) -> Case:
    x = rng.normal(size=(3, rows + NEW_ROWS))
    columns = {"x1": x[0], "x2": x[1], "x3": x[2], "y": _noisy(rng, 0.4 * x[0] + x[1], 0.9)}
    return Case(columns, {"features": ("x1",)})


def shifted_test_rows(rng: Generator, rows: int) -> Case:
    case = line(rng, rows)
    late = (np.arange(rows + NEW_ROWS) >= 0.7 * rows).astype(float)
    columns = case.columns | {"late": late, "y": case.columns["y"] + 20 * late}
    return Case(
        columns, {"features": tuple(name for name in case.columns if name != "y"), "test_rows": "late"}
    )


def sorted_line(rng: Generator, rows: int) -> Case:
    """The table is sorted by its target or by a feature, which makes no series."""
    case = line_for_each_group(rng, rows)
    by = case.columns[str(rng.choice(["y", "x1", "group"]))]
    order = np.append(np.argsort(by[:rows], kind="stable"), np.arange(rows, len(by)))
    return Case({name: values[order] for name, values in case.columns.items()})


def line_with_idle_columns(rng: Generator, rows: int) -> Case:
    """A time, a subject and a group are in the table, but nothing depends on them."""
    case, count = line(rng, rows, 1), np.arange(rows + NEW_ROWS)
    idle = {"day": count, "subject": count % max(5, rows // 5), "group": rng.integers(3, size=len(count))}
    return Case(idle | case.columns, {"features": ("x1",)})


def reversal(rng: Generator, rows: int) -> Case:
    group = np.arange(rows + NEW_ROWS) % 3
    within = rng.normal(size=len(group))
    y = 50 + within - 5 * group + rng.uniform(0.4, 0.8) * rng.normal(size=len(group))
    return Case({"x1": 20 + within + 3 * group, "group": group, "y": y}, {"features": ("x1",)})


def random_walks(rng: Generator, rows: int) -> Case:
    """Two series have nothing to do with each other. Half the tables have no column of times."""
    x, y = rng.normal(size=(2, rows + NEW_ROWS)).cumsum(axis=1)
    time = {"week": np.arange(len(x))} if rng.random() < 0.5 else {}
    return Case(time | {"x1": x, "y": y}, {"features": ("x1",)})


def repeated_subjects(rng: Generator, rows: int) -> Case:
    case, count = line(rng, rows, 1), rows // int(rng.integers(3, 6))
    subject = rng.permutation(rows + NEW_ROWS) % count
    y = case.columns["y"] + rng.normal(scale=rng.uniform(6, 12), size=count)[subject]
    return Case(case.columns | {"subject": subject, "y": y}, {"features": ("x1",)})


def log_of_counts(rng: Generator, rows: int) -> Case:
    x = rng.normal(size=rows + NEW_ROWS)
    return Case({"x1": x, "y": rng.poisson(np.exp(0.2 + 0.6 * x))}, {"log_target": True, "mode": "linear"})


SOUND: tuple[Maker, ...] = (
    line,
    line_with_test_rows,
    line_with_a_light_penalty,
    line_for_each_group,
    parabola,
    two_classes,
    sorted_line,
    line_with_idle_columns,
)
# Each with the fewest rows, of those that are simulated, in which the fault can be seen.
FAULTS: dict[ModelKind, tuple[Maker, int]] = {
    "unusual_rows": (slip, 15),
    "leakage": (leak, 15),
    "overfitting": (too_many_terms, 15),
    "heavy_penalty": (crushing_penalty, 15),
    "bending": (line_through_a_curve, 15),
    "guessing": (pure_noise, 15),
    "impossible_predictions": (prices, 15),
    "weak": (feature_left_out, 400),
    "majority": (rare_class, 15),
    "unlike_test_rows": (shifted_test_rows, 40),
    "fanning": (growing_errors, 40),
    "collinear": (twins, 15),
    "reversed_slope": (reversal, 40),
    "time_series": (random_walks, 40),
    "grouped_rows": (repeated_subjects, 40),
    "lost_rows": (log_of_counts, 40),
}
