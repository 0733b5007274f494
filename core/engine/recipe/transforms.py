"""What is done to a column of numbers before it enters a term.

A transform is learned from the training rows and then applied to any row. A new one is a class here and a
place in `TRANSFORMS`.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np

from core.engine.settings import Spec
from core.formatting import exact
from core.table import Column, Floats

# The terms of a curve may be this many times larger than the bend that is left when they are added up.
MAX_CANCELLATION = 1e11


class Transform(ABC):
    @staticmethod
    @abstractmethod
    def is_wanted(column: Column, spec: Spec) -> bool: ...

    @classmethod
    @abstractmethod
    def learn(cls, training: Floats, spec: Spec) -> Self | None:
        """From the values as the earlier transforms leave them. None if there is nothing to do."""

    @abstractmethod
    def apply(self, values: Floats) -> Floats: ...

    @abstractmethod
    def code(self, values: str) -> str:
        """`apply` as NumPy source, for the exported script."""

    def label(self, name: str) -> str:
        """What the result is called in a term's name."""
        return name


@dataclass(frozen=True)
class Fill(Transform):
    """Median imputation."""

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


# In the order in which they are applied.
TRANSFORMS: tuple[type[Transform], ...] = (Fill, Log, DaysSince, Recentre)


def positive_log(values: Floats) -> Floats:
    return np.log(np.where(values > 0, values, np.nan))


def median_of(values: Floats) -> float:
    """With no values at all, any constant that has a log will do."""
    known = values[~np.isnan(values)]
    return float(np.median(known)) if len(known) else 1.0
