"""Scenes whose axes are what the model predicts, so that they work for any number of features."""

from collections.abc import Sequence

import numpy as np

from core.lecture.losses import sigmoid
from core.model.model import Model
from core.views.columns import target_axis
from core.views.drawing.axis import span
from core.views.drawing.chart import Curve, Line, Mark, guide
from core.views.points import spread
from core.views.shown_rows import ShownRows
from core.views.training.scene import CURVE_POINTS, Scene, one_row
from core.words import later, tr


class PredictedAgainstActual(Scene):
    id = "predicted"
    title = later("Predicted against actual")
    lines_move = False

    def __init__(self, shown: ShownRows) -> None:
        super().__init__(shown)
        actual, name = shown.actual, self.problem.target.name
        # One wild prediction must not flatten all the others.
        reach = np.ptp(actual)
        best = np.clip(
            self.best.values_from(shown.scores(self.best)[0]), actual.min() - reach, actual.max() + reach
        )
        self.x = target_axis(self.problem, actual, tr("actual {name}", name=name))
        self.y = target_axis(self.problem, np.append(actual, best), tr("predicted {name}", name=name))

    def points(self, model: Model) -> tuple[Curve, str]:
        return (self.shown.actual, model.values_from(self.shown.scores(model)[0])), ""

    def lines(self, model: Model, threshold: float) -> list[Line]:
        return []

    def background(self, model: Model, threshold: float) -> list[Mark]:
        return [guide(self.x.ends, self.x.ends, tr("exactly right"))]

    def place(self, model: Model, values: Sequence[float]) -> tuple[float, float]:
        value = float(model.values(one_row(values))[0])
        return value, value


class ScoreAgainstChance(Scene):
    """Two classes, with every feature folded into the one score that the sigmoid takes."""

    id = "score"
    title = later("Score against chance")
    lines_move = False

    def __init__(self, shown: ShownRows) -> None:
        super().__init__(shown)
        best = shown.scores(self.best)[0]
        self.x, self.y = span(tr("score"), np.append(best, [-4, 4])), self._chance_axis()
        self._places = np.linspace(self.x.low, self.x.high, CURVE_POINTS)
        (_, self._heights), self._remark = spread(
            (best, shown.y), shown.table_rows, self.x, self.y, only_up=True
        )

    def points(self, model: Model) -> tuple[Curve, str]:
        return (self.shown.scores(model)[0], self._heights), self._remark

    def lines(self, model: Model, threshold: float) -> list[Line]:
        places = np.union1d(self._places, np.linspace(-4, 4, 33))
        return [Line(places, sigmoid(places), "model")]

    def background(self, model: Model, threshold: float) -> list[Mark]:
        return [
            self._regions(model.chances_from(self._places[None]), threshold),
            self._threshold_line(threshold),
        ]

    def place(self, model: Model, values: Sequence[float]) -> tuple[float, float]:
        score = model.scores(one_row(values))[0]
        return float(score[0]), float(sigmoid(score)[0])
