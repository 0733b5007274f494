"""What every way of picturing a model beside its data has in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np

from core.formatting import percent
from core.model.model import Model, decide
from core.model.terms import Inputs
from core.table import Floats
from core.views.columns import classes_of
from core.views.drawing.axis import Axis
from core.views.drawing.chart import Curve, Image, Key, Line, Mark, guide, joined
from core.views.drawing.colours import class_colour
from core.views.points import group_keys
from core.views.shown_rows import ShownRows
from core.words import tr

CURVE_POINTS = 200


class Scene(ABC):
    """Its axes depend on the rows and the optimum alone, so they hold still through a run."""

    id: ClassVar[str]
    title: ClassVar[str]
    # Whether its lines move with the parameters. If they do not, its points do.
    lines_move: ClassVar[bool] = True
    widest: ClassVar[float] = np.inf
    x: Axis
    y: Axis

    def __init__(self, shown: ShownRows, *features: int) -> None:
        """`features` are those that its axes show. Any others are held still."""
        self.shown, self.problem, self.features = shown, shown.problem, features

    @abstractmethod
    def points(self, model: Model) -> tuple[Curve, str]:
        """A place for each shown row, and a remark on them."""

    @abstractmethod
    def lines(self, model: Model, threshold: float) -> list[Line]:
        """The model. Several lines have each its own colour and label."""

    @abstractmethod
    def place(self, model: Model, values: Sequence[float]) -> tuple[float, float]:
        """Where a prediction for these feature values belongs."""

    @abstractmethod
    def background(self, model: Model, threshold: float) -> list[Mark]:
        """What goes under the points."""

    def curve(self, model: Model, threshold: float) -> Curve:
        """All of its lines as one."""
        return joined((line.xs, line.ys) for line in self.lines(model, threshold))

    @property
    def groups(self) -> tuple[Floats | int, list[Key]]:
        """What colours the points, and the key to it."""
        return self.shown.y if self.problem.target.classes else 0, group_keys(classes_of(self.problem))

    @property
    def holds_others(self) -> bool:
        return 0 < len(self.features) < len(self.shown.inputs)

    @property
    def held_note(self) -> str:
        return tr("other features held at their usual values") if self.holds_others else ""

    @property
    def shows_every_number(self) -> bool:
        """Whether a place on the plot gives a value to every feature."""
        features = self.problem.recipe.features
        return len(self.features) == len(features) and not any(feature.levels for feature in features)

    @cached_property
    def best(self) -> Model:
        return self.problem.best_model

    def _holding_others(self, varied: dict[int, Floats]) -> Inputs:
        count = len(next(iter(varied.values())))
        typical = (np.full(count, value) for _, value, _ in self.problem.design.extents)
        return [varied.get(i, values) for i, values in enumerate(typical)]

    def _chance_axis(self, low: float = -0.11) -> Axis:
        classes = classes_of(self.problem)
        label = tr("chance of each class") if len(classes) > 2 else tr("chance of {label}", label=classes[1])
        return Axis(label, low, 1.11, kind="share")

    def _regions(self, chances: Floats, threshold: float, rows: int = 1) -> Image:
        """Each place in the colour of the class that it is given, and stronger the surer that is."""
        chances = np.nan_to_num(chances)
        second, first = np.sort(chances, axis=0)[-2:]
        strengths, which = (
            np.repeat(values.reshape(rows, -1), 2 if rows == 1 else 1, axis=0)
            for values in (0.07 + 0.11 * (first - second), decide(chances, threshold))
        )
        colours = tuple(map(class_colour, range(len(chances))))
        return Image(
            self.x.ends, self.y.ends, strengths=strengths, colours=colours, which=which, tag="regions"
        )

    def _threshold_line(self, threshold: float) -> Line:
        label = tr("threshold {chance}", chance=percent(threshold))
        return guide(self.x.ends, threshold, label, label_at=0.02, tag="threshold")


def grid_along(axis: Axis, count: int) -> tuple[Floats, Floats]:
    """Places along an axis, and the feature's value at each."""
    places = np.linspace(axis.low, axis.high, count)
    return places, np.clip(np.round(places), 0, len(axis.levels) - 1) if axis.levels else places


def one_row(values: Sequence[float]) -> Inputs:
    return [np.array([value], float) for value in values]
