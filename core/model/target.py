"""The target is the column to predict, encoded as the numbers or classes that a loss works on."""

from dataclasses import dataclass, field

import numpy as np

from core import formatting
from core.errors import UserError
from core.model.features import positive_log
from core.model.settings import Spec
from core.table import Column, Floats, match_labels, yes_or_no
from core.words import tr

MAX_CLASSES = 50
_DIGITS = 12


@dataclass(frozen=True)
class Target:
    name: str
    log: bool = False
    # A number has no classes. Of two, the positive one is last. They are the same in every language.
    classes: tuple[str, ...] = ()
    above: float | None = None
    # The first class stands for every label but the positive one.
    against_rest: bool = False
    # These are all the labels of the table's column, which another table's labels are matched with.
    labels: tuple[str, ...] = field(default=(), compare=False)

    @property
    def label(self) -> str:
        return f"log({self.name})" if self.log else self.name

    @property
    def outputs(self) -> int:
        """This is the number of scores that the model gives a row."""
        return len(self.classes) if len(self.classes) > 2 else 1

    @property
    def shown_classes(self) -> tuple[str, ...]:
        """These are the classes in the user's language."""
        if self.above is not None:
            value = formatting.number(self.above, _DIGITS)
            return tr("not above {value}", value=value), tr("above {value}", value=value)
        if self.against_rest:
            # Translators: the class of all the rows that have another label than this one.
            return tr("not {label}", label=self.classes[1]), self.classes[1]
        return self.classes

    def shown(self, label: str) -> str:
        return self.shown_classes[self.classes.index(label)]

    def decode(self, fitted: Floats) -> Floats:
        """Returns numbers that were fitted in the target's own units."""
        with np.errstate(over="ignore"):
            return np.exp(fitted) if self.log else fitted

    def encode(self, column: Column) -> Floats:
        """Returns each row's number to fit, or the index of its class. It is NaN where there is none."""
        values = column.values
        if not self.classes:
            return positive_log(values) if self.log else values
        if self.above is not None:
            return np.where(np.isnan(values), np.nan, values > self.above)
        index = {label: float(i) for i, label in enumerate(self.classes)}
        otherwise = 0.0 if self.against_rest else np.nan
        found, known = _labels(column, values), self.labels or self.classes
        codes = {
            value: otherwise if at is None else index.get(known[at], otherwise)
            for value, at in zip(found, match_labels(found.values(), known), strict=True)
        }
        if all(value == code for value, code in codes.items()):
            return values
        encoded = np.full(len(values), np.nan)
        for value, code in codes.items():
            encoded = np.where(values == value, code, encoded)
        return encoded


def class_labels(column: Column) -> tuple[str, ...]:
    """Returns the labels that this column would give as classes, or none if it has too many."""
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
        advice = tr("Choose another target.")
        if column.kind == "number":
            advice = tr(
                "Use linear regression. Or choose a value and make two classes: the rows whose target is "
                "greater than that value, and all the other rows."
            )
        raise UserError(
            tr(
                "“{name}” has more than {limit} different values, which is too many to use as classes.",
                name=column.name,
                limit=MAX_CLASSES,
            ),
            advice,
        )
    return {v: column.levels[int(v)] if column.levels else formatting.exact(v) for v in distinct}


def learn_target(column: Column, used: Floats, spec: Spec) -> Target:
    """Works out the target's classes, if any, from `used`: its values in the rows that the model uses."""
    _check_kind(column, spec)
    if spec.mode == "linear":
        return Target(column.name, log=spec.log_target)
    if spec.above is not None:
        value = formatting.plain_number(spec.above, _DIGITS)
        classes = f"not above {value}", f"above {value}"  # not shown
        return Target(column.name, classes=classes, above=spec.above)
    labels = list(_labels(column, used).values())
    if len(labels) < 2:
        raise one_class(column.name, labels[0])
    if spec.positive is None and len(labels) > 2:
        return Target(column.name, classes=tuple(labels), labels=column.levels)
    positive = _positive(column, labels, spec.positive)
    others = [label for label in labels if label != positive]
    is_many = len(others) > 1
    negative = f"not {positive}" if is_many else others[0]  # not shown
    return Target(column.name, classes=(negative, positive), against_rest=is_many, labels=column.levels)


def _check_kind(column: Column, spec: Spec) -> None:
    if column.kind == "date":
        raise UserError(
            tr("“{name}” holds dates, which cannot be predicted.", name=column.name),
            tr("Choose another target."),
        )
    if column.kind == "category" and (spec.mode == "linear" or spec.above is not None):
        raise UserError(
            tr("“{name}” holds labels, not numbers.", name=column.name),
            tr("Predict its labels with logistic regression, or choose another target."),
        )
    if spec.mode == "linear" and (spec.above is not None or spec.positive is not None):
        raise UserError(
            tr("Linear regression has no classes."), tr("Use logistic regression to predict a class.")
        )
    if spec.mode != "linear" and spec.log_target:
        raise UserError(
            tr("The target is a class, so it has no logarithm."),
            tr("The log of the target works only with linear regression."),
        )


def one_class(name: str, label: str) -> UserError:
    return UserError(
        tr("“{name}” has only one class, “{label}”, in the rows that can be used.", name=name, label=label),
        tr("Logistic regression needs rows of at least two classes."),
    )


def _positive(column: Column, labels: list[str], wanted: str | None) -> str:
    if wanted is None:
        if column.kind == "number":
            return labels[-1]
        return next((label for label in reversed(labels) if label == "1" or yes_or_no(label)), labels[-1])
    for place in match_labels([wanted, wanted.strip().removesuffix(".0")], labels):
        if place is not None:
            return labels[place]
    raise UserError(
        tr("“{name}” has no class “{label}”.", name=column.name, label=wanted),
        tr("Its classes are {labels}.", labels=labels),
    )
