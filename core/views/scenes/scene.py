"""What every scene is made of."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from core.engine.design.terms import Inputs
from core.engine.model import Model
from core.table import Floats, Kind
from core.views.shown_rows import ShownRows

Line = tuple[Floats, Floats]
CURVE_POINTS = 160


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    kind: Kind = "number"
    levels: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Drawing:
    """What a scene holds at one step."""

    # One for each shown row. The same arrays come back when the points have not moved.
    points: Line | None = None
    # The model: one line, or one for each class. NaN breaks a line.
    lines: list[Line] = field(default_factory=list)
    lines_are_classes: bool = False
    # Fixed helpers such as the diagonal or the threshold.
    guides: list[Line] = field(default_factory=list)
    # Classes × up × across, over the whole of both axes.
    chances: Floats | None = None
    spot: tuple[float, float] | None = None


def span(label: str, low: float, high: float, kind: Kind = "number", levels: tuple[str, ...] = ()) -> Axis:
    margin = 0.5 if levels else 0.06 * (high - low) or abs(low) * 0.1 or 1.0
    return Axis(label, float(low - margin), float(high + margin), kind, levels)


def level_line(axis: Axis, height: float) -> Line:
    return np.array([axis.low, axis.high]), np.array([height, height])


class Scene(ABC):
    title: str
    # The features that its axes show. Any others are held still.
    features: tuple[int, ...] = ()

    def __init__(self, shown: ShownRows) -> None:
        self.shown = shown
        self.problem = shown.problem
        self._scored: tuple[Model, Floats] | None = None

    @abstractmethod
    def axes(self, model: Model) -> tuple[Axis, Axis]: ...

    @abstractmethod
    def draw(self, model: Model, threshold: float = 0.5) -> Drawing: ...

    def place(self, model: Model, values: Sequence[float]) -> tuple[float, float] | None:
        """Where a prediction for these feature values belongs."""
        return None

    @property
    def shows_every_number(self) -> bool:
        """Whether a place on the plot gives a value to every feature."""
        features = self.problem.recipe.features
        return len(self.features) == len(features) and not any(feature.levels for feature in features)

    @property
    def notes(self) -> list[str]:
        holds_others = self.features and len(self.problem.recipe.features) > len(self.features)
        return list(
            filter(None, ["other features held at their means" if holds_others else "", self.shown.note])
        )

    @property
    def note(self) -> str:
        return "; ".join(self.notes)

    def describe(self, model: Model) -> str:
        """For someone who cannot see it."""
        return f"{self.title}, with {len(self.shown.y):,} points."

    def _scores(self, model: Model) -> Floats:
        """Of the shown rows. The axes and the drawing both ask, and with many terms it takes a frame."""
        if self._scored is None or self._scored[0] is not model:
            self._scored = model, model.scores(self.shown.inputs)[0]
        return self._scored[1]

    def _feature_axis(self, i: int) -> Axis:
        feature, values = self.problem.recipe.features[i], self.shown.inputs[i]
        return span(feature.name, np.nanmin(values), np.nanmax(values), feature.kind, feature.levels)

    def _grid(self, i: int, axis: Axis, count: int) -> tuple[Floats, Floats]:
        """Places along an axis, and the feature's value at each."""
        places = np.linspace(axis.low, axis.high, count)
        return places, np.clip(np.round(places), 0, len(axis.levels) - 1) if axis.levels else places

    def _holding_others(self, varied: dict[int, Floats]) -> Inputs:
        count = len(next(iter(varied.values())))
        return [
            varied.get(i, np.full(count, typical)) for i, (_, typical, _) in enumerate(self.problem.extents)
        ]


def one_row(values: Sequence[float]) -> Inputs:
    return [np.array([value], float) for value in values]
