"""Makes axes in the file's own names and units, and hides errors that are only rounding."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from core.data.display import unit_name
from core.formatting import regional
from core.model.features import shown_level
from core.table import Column, Floats, yes_or_no
from core.training.problem import Problem
from core.views.drawing.axis import Axis, log_floor, named, span
from core.words import tr

# Errors this small beside the target's range are what rounding leaves of a perfect fit.
NOISE = 1e-6


def with_unit(label: str, column: Column) -> str:
    unit = unit_name(column)
    return tr("{name} ({unit})", name=label, unit=unit) if unit and unit not in label else label


def column_axis(column: Column, values: ArrayLike, label: str = "") -> Axis:
    label = with_unit(label or column.name, column)
    if column.kind == "category":
        return named(label, column.levels)
    if column.kind == "date":
        return span(label, values, kind="date")
    known = np.asarray(values)[np.isfinite(values)]
    if not len(known) or (known != np.round(known)).any() or not np.ptp(known):
        return span(label, known)
    # A few whole numbers need room at the ends, like labels.
    axis = span(label, [known.min() - 0.25, known.max() + 0.25], kind="whole")
    return replace(axis, log_floor=log_floor(known))


def feature_axis(problem: Problem, index: int, values: Floats) -> Axis:
    feature = problem.recipe.features[index]
    if feature.levels:
        return named(feature.name, tuple(map(shown_level, feature.levels)))
    return column_axis(problem.table.column(feature.name), values)


def class_names(name: str, labels: Sequence[str]) -> tuple[str, ...]:
    """Names the classes, adding the column's name where "1" or "yes" would say nothing by itself."""
    says_little = all(label.isdecimal() or yes_or_no(label) is not None for label in labels)
    return tuple(f"{name} = {label}" if says_little else label for label in labels)


def classes_of(problem: Problem) -> tuple[str, ...]:
    return class_names(problem.target.name, problem.target.shown_classes)


def chance_label(problem: Problem) -> str:
    """Returns the axis label for the one chance that stands for a row."""
    classes = classes_of(problem)
    if len(classes) == 2:
        return tr("probability of {label}", label=classes[1])
    return tr("probability of the most likely class")


def target_axis(problem: Problem, values: ArrayLike, label: str = "") -> Axis:
    return column_axis(problem.table.column(problem.target.name), values, label)


def correlation_text(correlation: float, decimals: int = 2) -> str:
    return regional(f"{round(correlation, decimals) + 0:.{decimals}f}").replace("-", "−")


def noise_of(problem: Problem) -> float:
    """Returns the size of an error that is only rounding."""
    if not problem.design.perfect:
        return 0.0
    y = problem.train.y(slice(1000))
    return NOISE * float(np.ptp(y) or abs(y[0]))


def cost_noise(problem: Problem) -> float:
    return noise_of(problem) ** (2 if problem.loss.is_smooth else 1)


def without_noise(values: Floats, noise: float) -> Floats:
    return np.where(np.abs(values) <= noise, 0.0, values)
