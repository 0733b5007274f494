"""Made-up tables, in the forms that each side starts from."""

import os
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.row import shape
from core.data.assess import assessed
from core.model.settings import Method, Spec
from core.table import Column, Floats, Table
from core.training.descend import fit
from core.training.run import Run

SEED_VARIABLE = "BENCHMARK_SEED"
MODELS = {"linear": 0, "logistic": 2}
LEVELS = tuple("abcdef")


@dataclass(frozen=True, eq=False)
class Data:
    """Features x1, x2, … and the target y. The first `categories` features are indices into LEVELS."""

    x: Floats
    y: Floats
    classes: int = 0
    categories: int = 0

    @property
    def size(self) -> str:
        return shape(*self.x.shape)

    @property
    def spec(self) -> Spec:
        return Spec(mode="logistic" if self.classes else "linear")

    @cached_property
    def _columns(self) -> tuple[Column, ...]:
        """As the reader leaves them."""
        columns = [Column(f"x{j}", "number", values.copy()) for j, values in enumerate(self.x.T, 1)]
        labelled = [replace(column, kind="category", levels=LEVELS) for column in columns[: self.categories]]
        return assessed([*labelled, *columns[self.categories :], Column("y", "number", self.y)], ())

    def table(self) -> Table:
        return Table("made up", self._columns)

    def fit(self, spec: Spec | None = None, method: Method | None = None) -> Run:
        return fit(self.table(), spec or self.spec, method or Method())

    @cached_property
    def frame(self) -> pd.DataFrame:
        frame = pd.DataFrame({column.name: column.values for column in self._columns})
        for name in frame.columns[: self.categories]:
            frame[name] = pd.Categorical.from_codes(frame[name].astype(int), pd.Index(LEVELS))
        return frame.astype({"y": int}) if self.classes else frame


def made_up(
    rows: int,
    features: int,
    classes: int = 0,
    correlation: float = 0.3,
    is_messy: bool = False,
    is_skewed: bool = False,
) -> Data:
    """Features in assorted units. A messy table has two categories, and a missing cell in 5% of its rows."""
    rng = np.random.default_rng([int(os.environ.get(SEED_VARIABLE, 0)), rows, features, classes])
    x = rng.normal(scale=np.sqrt(1 - correlation), size=(rows, features))
    x += rng.normal(scale=np.sqrt(correlation), size=(rows, 1))
    if is_skewed:  # as prices and areas are
        x[:, ::2] = np.exp(x[:, ::2]) - 2
    scores = x @ rng.normal(size=(features, classes or 1)) / np.sqrt(features)
    if classes:
        y = (scores + rng.gumbel(size=scores.shape)).argmax(axis=1).astype(float)
    else:
        y = np.round(300 + 80 * scores[:, 0] + 40 * rng.normal(size=rows), 2)
    labels = np.clip(np.floor(1.5 * x[:, :2] + 3), 0, len(LEVELS) - 1)
    x += rng.normal(scale=2, size=features)
    x *= 10 ** rng.uniform(0, 3, features)
    x.round(3, out=x)
    if is_messy:
        x[:, :2] = labels
        x[rng.integers(rows, size=rows // 20), rng.integers(2, features, size=rows // 20)] = np.nan
    return Data(x, y, classes, 2 if is_messy else 0)


@cache
def _folder() -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="descent-lab-benchmark-")


def scratch(name: str) -> Path:
    """A path in a folder that is removed on exit."""
    return Path(_folder().name) / name


@cache
def csv_file(rows: int, features: int, classes: int = 0) -> Path:
    path = scratch(f"{rows}-{features}-{classes}.csv")
    made_up(rows, features, classes).frame.to_csv(path, index=False)
    return path
