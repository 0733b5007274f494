"""Scenes whose axes are what the model predicts, so that they work for any number of features."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from core.analysis.scores import ranking, roc_curve
from core.engine.losses.logistic import sigmoid
from core.engine.model import Model, decide
from core.table import Floats
from core.views.scenes.scene import CURVE_POINTS, Axis, Drawing, Line, Scene, level_line, one_row, span


def _covering(values: Floats, best: Floats) -> tuple[float, float]:
    """A range for the values at this step and at the optimum, which a diverging run cannot blow up."""
    low, high = float(best.min()), float(best.max())
    reach = max(abs(low), abs(high), high - low)
    near = np.clip(values[np.isfinite(values)], low - reach, high + reach)
    return float(near.min(initial=low)), float(near.max(initial=high))


class PredictedAgainstActual(Scene):
    title = "Predicted against actual"

    def axes(self, model: Model) -> tuple[Axis, Axis]:
        actual, name = self.shown.actual, self.problem.target.name
        up = _covering(model.in_target_units(self._scores(model)), actual)
        return span(f"actual {name}", actual.min(), actual.max()), span(f"predicted {name}", *up)

    def draw(self, model: Model, threshold: float = 0.5) -> Drawing:
        actual = self.shown.actual
        ends = np.array([actual.min(), actual.max()])
        return Drawing((actual, model.in_target_units(self._scores(model))), guides=[(ends, ends)])

    def place(self, model: Model, values: Sequence[float]) -> tuple[float, float]:
        value = float(model.values(one_row(values))[0])
        return value, value


class Residuals(Scene):
    title = "Residuals against predictions"

    @cached_property
    def _best_fitted(self) -> Floats:
        return self._points(self.problem.model(self.problem.optimum.theta))[0]

    def _points(self, model: Model) -> Line:
        fitted = self._scores(model)
        return fitted, self.shown.y - fitted

    def axes(self, model: Model) -> tuple[Axis, Axis]:
        y, (fitted, residuals) = self.shown.y, self._points(model)
        reach = float(np.clip(np.nan_to_num(np.abs(residuals)).max(), 1e-6 * np.ptp(y), 2 * np.abs(y).max()))
        across = span(f"predicted {self.problem.target.label}", *_covering(fitted, self._best_fitted))
        return across, span("actual − predicted", -reach, reach)

    def draw(self, model: Model, threshold: float = 0.5) -> Drawing:
        return Drawing(self._points(model), guides=[level_line(self.axes(model)[0], 0)])


class ScoreAgainstChance(Scene):
    """Two classes, with every feature folded into the one score that the sigmoid takes."""

    title = "Score against chance"

    @cached_property
    def _x(self) -> Axis:
        best = self.problem.model(self.problem.optimum.theta).scores(self.shown.inputs)[0]
        return span("score", min(best.min(), -4), max(best.max(), 4))

    def axes(self, model: Model) -> tuple[Axis, Axis]:
        return self._x, span(f"chance of {self.problem.target.classes[1]}", 0, 1)

    def draw(self, model: Model, threshold: float = 0.5) -> Drawing:
        places = np.union1d(np.linspace(self._x.low, self._x.high, CURVE_POINTS), np.linspace(-4, 4, 33))
        points = self._scores(model), self.shown.y
        return Drawing(points, [(places, sigmoid(places))], guides=[level_line(self._x, threshold)])

    def place(self, model: Model, values: Sequence[float]) -> tuple[float, float]:
        score = model.scores(one_row(values))[0]
        return float(score[0]), float(sigmoid(score)[0])


class Roc(Scene):
    """On the test rows where there are any."""

    title = "ROC curve"

    @property
    def notes(self) -> list[str]:
        rows = "test" if self.problem.test else "training"
        return [f"a sample of the {rows} rows" if self.shown.note else f"{rows} rows"]

    def describe(self, model: Model) -> str:
        return "The further the curve bows above the diagonal, the better the model ranks the rows."

    def axes(self, model: Model) -> tuple[Axis, Axis]:
        return span("false positive rate", 0, 1), span("true positive rate (recall)", 0, 1)

    def draw(self, model: Model, threshold: float = 0.5) -> Drawing:
        rows = (self.problem.test or self.problem.train).sample(len(self.shown.y))
        scores, y = np.nan_to_num(model.scores(rows.inputs())), rows.y()
        chances = model.chances_from(scores)
        ranks, guessing = ranking(scores, chances), [(np.array([0.0, 1]), np.array([0.0, 1]))]
        if len(chances) > 2:
            lines = [roc_curve(ranks[k], y == k) for k in range(len(chances))]
            return Drawing(lines=lines, lines_are_classes=True, guides=guessing)
        called = decide(chances, threshold)
        false, true = (float(called[y == k].sum() / max(1, np.count_nonzero(y == k))) for k in (0, 1))
        return Drawing(lines=[roc_curve(ranks[1], y == 1)], guides=guessing, spot=(false, true))
