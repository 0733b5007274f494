"""The column to predict, as the numbers or classes that a cost works on."""

from dataclasses import dataclass

import numpy as np

from core import formatting
from core.engine.settings import Spec
from core.errors import UserError
from core.table import Column, Floats, label_key

MAX_CLASSES = 50
POSITIVE_LABELS = ("1", "true", "yes")


@dataclass(frozen=True)
class Target:
    name: str
    log: bool = False
    # Empty for a number. With two classes, the positive one is last.
    classes: tuple[str, ...] = ()
    above: float | None = None
    # The first class stands for every label but the positive one.
    against_rest: bool = False

    @property
    def label(self) -> str:
        return f"log({self.name})" if self.log else self.name

    @property
    def outputs(self) -> int:
        """How many scores the model gives a row."""
        return len(self.classes) if len(self.classes) > 2 else 1

    def encode(self, column: Column) -> Floats:
        """The number to fit, or the index of the class. NaN where there is none."""
        values = column.values
        if not self.classes:
            return positive_log(values) if self.log else values
        if self.above is not None:
            return np.where(np.isnan(values), np.nan, values > self.above)
        index = {label_key(label): float(i) for i, label in enumerate(self.classes)}
        otherwise = 0.0 if self.against_rest else np.nan
        codes = {
            value: index.get(label_key(label), otherwise) for value, label in _labels(column, values).items()
        }
        if all(value == code for value, code in codes.items()):
            return values
        encoded = np.full(len(values), np.nan)
        for value, code in codes.items():
            encoded = np.where(values == value, code, encoded)
        return encoded


def positive_log(values: Floats) -> Floats:
    return np.log(np.where(values > 0, values, np.nan))


def class_labels(column: Column) -> tuple[str, ...]:
    """The labels that this column would give as classes; none if it has too many."""
    try:
        return tuple(_labels(column, column.values).values())
    except UserError:
        return ()


def _distinct(values: Floats) -> Floats:
    return np.unique(values[~np.isnan(values)])


def _labels(column: Column, values: Floats) -> dict[float, str]:
    # The first rows hold nearly every label, or too many values, which saves sorting the rest.
    distinct = _distinct(values[:1000])
    if len(distinct) <= MAX_CLASSES:
        is_new = ~np.isnan(values)
        for value in distinct:
            is_new &= values != value
        distinct = _distinct(np.append(distinct, values[is_new]))
    if len(distinct) > MAX_CLASSES:
        advice = "Choose another target."
        if column.kind == "number":
            advice = "Use linear regression, or make two classes by choosing a value to be above."
        raise UserError(f"“{column.name}” has more than {MAX_CLASSES} values: too many classes.", advice)
    return {v: column.levels[int(v)] if column.levels else formatting.exact(v) for v in distinct}


def learn_target(column: Column, used: Floats, spec: Spec) -> Target:
    """`used` holds the column's values in the rows that the model will use."""
    if column.kind == "date":
        raise UserError(f"“{column.name}” holds dates, which cannot be predicted.", "Choose another target.")
    if column.kind == "category" and (spec.mode == "linear" or spec.above is not None):
        raise UserError(
            f"“{column.name}” holds labels, not numbers.",
            "Predict its labels with logistic regression, or choose another target.",
        )
    if spec.mode == "linear":
        if spec.above is not None or spec.positive is not None:
            raise UserError(
                "Linear regression has no classes.", "Use logistic regression to predict a class."
            )
        return Target(column.name, log=spec.log_target)
    if spec.log_target:
        raise UserError("A class has no logarithm.", "Use the log of the target with linear regression only.")
    if spec.above is not None:
        value = formatting.number(spec.above, 12)
        return Target(column.name, classes=(f"not above {value}", f"above {value}"), above=spec.above)
    labels = list(_labels(column, used).values())
    if len(labels) < 2:
        raise one_class(column.name, labels[0])
    if spec.positive is None and len(labels) > 2:
        return Target(column.name, classes=tuple(labels))
    positive = _positive(column.name, labels, spec.positive)
    others = [label for label in labels if label != positive]
    if len(others) > 1:
        return Target(column.name, classes=(f"not {positive}", positive), against_rest=True)
    return Target(column.name, classes=(others[0], positive))


def one_class(name: str, label: str) -> UserError:
    return UserError(
        f"“{name}” has only one class, “{label}”, in the rows that can be used.",
        "Logistic regression needs rows of at least two classes.",
    )


def _positive(name: str, labels: list[str], wanted: str | None) -> str:
    by_key = {label_key(label): label for label in labels}
    if wanted is None:
        return next((by_key[key] for key in POSITIVE_LABELS if key in by_key), labels[-1])
    key = label_key(wanted)
    if found := by_key.get(key) or by_key.get(key.removesuffix(".0")):
        return found
    raise UserError(f"“{name}” has no class “{wanted}”.", f"Its classes are {formatting.listed(labels)}.")
