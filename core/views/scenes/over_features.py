"""Scenes whose axes are features."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from core.analysis.inference import Inference
from core.engine.model import Model
from core.formatting import number
from core.table import Floats
from core.views.scenes.scene import CURVE_POINTS, Axis, Drawing, Line, Scene, level_line, one_row, span
from core.views.shown_rows import ShownRows

MAP_POINTS = 72


class Curve(Scene):
    """The prediction, or each class's chance, along one feature."""

    def __init__(self, shown: ShownRows, feature: int, reach_to: tuple[float, float] | None = None) -> None:
        """`reach_to` is a point outside the data that the axes should also hold."""
        super().__init__(shown)
        self.features = (feature,)
        self.title = f"Along {self.problem.recipe.features[feature].name}"
        self._x, self._y = self._feature_axis(feature), self._height_axis()
        if reach_to is not None:
            self._x, self._y = _stretched(self._x, reach_to[0]), _stretched(self._y, reach_to[1])
        self._places, values = self._grid(feature, self._x, CURVE_POINTS)
        self._inputs = self._holding_others({feature: values})
        self._wider: tuple[tuple[float, float], Curve] | None = None

    def _height_axis(self) -> Axis:
        target = self.problem.target
        if not target.classes:
            low, high = self.shown.actual.min(), self.shown.actual.max()
            # Descent starts from the line at 0, so 0 is in view unless that would squash the data.
            if max(low, -high) < 2 * (high - low):
                low, high = min(low, 0), max(high, 0)
            return span(target.name, low, high)
        label = "chance of each class" if target.outputs > 1 else f"chance of {target.classes[1]}"
        return span(label, self._points[1].min(initial=0), 1)

    @cached_property
    def _points(self) -> Line:
        shown, classes = self.shown, self.problem.target.outputs
        # Three or more classes have no 0 and 1 to sit at, so each gets a strip below the curves.
        heights = shown.actual if classes == 1 else -(shown.y + 1) * min(0.06, 0.5 / classes)
        return shown.inputs[self.features[0]], heights

    def axes(self, model: Model) -> tuple[Axis, Axis]:
        return self._x, self._y

    def draw(self, model: Model, threshold: float = 0.5) -> Drawing:
        if not model.target.classes:
            return Drawing(self._points, [(self._places, model.values(self._inputs))])
        chances = model.probabilities(self._inputs)
        if len(chances) == 2:
            return Drawing(
                self._points, [(self._places, chances[1])], guides=[level_line(self._x, threshold)]
            )
        return Drawing(self._points, [(self._places, chance) for chance in chances], lines_are_classes=True)

    def reaching(self, point: tuple[float, float]) -> "Curve":
        """This scene, with axes that also hold a point."""
        holds = self._x.low <= point[0] <= self._x.high and self._y.low <= point[1] <= self._y.high
        if holds or not np.abs(point).max() < 1e100:
            return self
        if self._wider is None or self._wider[0] != point:
            self._wider = point, Curve(self.shown, self.features[0], point)
        return self._wider[1]

    def describe(self, model: Model) -> str:
        left, right = map(number, self.draw(model).lines[0][1][[0, -1]])
        return f"{len(self.shown.y):,} points, and a line from {left} on the left to {right} on the right."

    def band(self, model: Model, inference: Inference) -> tuple[Floats, Floats, Floats]:
        """The 95% prediction interval: places, lows and highs."""
        return self._places, *inference.prediction_interval(model, self._inputs)

    def place(self, model: Model, values: Sequence[float]) -> tuple[float, float]:
        if not model.target.classes:
            return values[self.features[0]], float(model.values(one_row(values))[0])
        chances = model.probabilities(one_row(values))[:, 0]
        return values[self.features[0]], float(chances[1] if len(chances) == 2 else chances.max())


def _stretched(axis: Axis, value: float) -> Axis:
    if axis.levels or axis.low <= value <= axis.high:
        return axis
    wider = span(axis.label, min(axis.low, value), max(axis.high, value))
    return replace(axis, low=wider.low) if value < axis.low else replace(axis, high=wider.high)


class ClassMap(Scene):
    """The chances over two features, and the boundary between the classes."""

    def __init__(self, shown: ShownRows, across: int, up: int) -> None:
        super().__init__(shown)
        self.features = (across, up)
        self.title = "Map of two features"
        self._axes = self._feature_axis(across), self._feature_axis(up)
        count = MAP_POINTS if len(self.problem.recipe.terms) <= 100 else MAP_POINTS // 3
        (self._xs, x_values), (self._ys, y_values) = map(
            self._grid, self.features, self._axes, (count, count)
        )
        self._inputs = self._holding_others(
            {across: np.tile(x_values, count), up: np.repeat(y_values, count)}
        )
        self._points = shown.inputs[across], shown.inputs[up]

    def axes(self, model: Model) -> tuple[Axis, Axis]:
        return self._axes

    def draw(self, model: Model, threshold: float = 0.5) -> Drawing:
        shape = (-1, len(self._ys), len(self._xs))
        scores = model.scores(self._inputs)
        chances = np.nan_to_num(model.chances_from(scores)).reshape(shape)
        scores = scores.reshape(shape)
        # Scores are smooth where chances jump, so the boundary is traced on them.
        if len(scores) == 1:
            scores = np.stack([scores[0], np.full_like(scores[0], np.log(threshold / (1 - threshold)))])
        pieces = (piece for k in range(len(scores) - 1) for piece in self._borders(scores, k))
        boundary = np.concatenate([np.empty((0, 2)), *pieces])
        return Drawing(self._points, [(boundary[:, 0], boundary[:, 1])], chances=chances)

    def _borders(self, scores: Floats, k: int) -> Iterator[Floats]:
        """Where class k meets later ones. A border drawn from both sides would fill its own dashes."""
        from contourpy import contour_generator

        earlier, later = scores[:k].max(axis=0, initial=-np.inf), scores[k + 1 :].max(axis=0)
        with np.errstate(invalid="ignore"):
            lead = scores[k] - np.maximum(earlier, later)
        for line in contour_generator(self._xs, self._ys, lead).lines(0.0):
            points = np.asarray(line)
            if k:
                i, j = (
                    np.interp(places, grid, np.arange(len(grid))).round().astype(int)
                    for places, grid in zip(points.T, (self._xs, self._ys), strict=True)
                )
                # One point more at each end reaches the place where three classes meet.
                points[np.convolve(later[j, i] >= earlier[j, i], np.ones(3))[1:-1] == 0] = np.nan
            yield np.vstack([points, np.full(2, np.nan)])

    def place(self, model: Model, values: Sequence[float]) -> tuple[float, float]:
        return values[self.features[0]], values[self.features[1]]
