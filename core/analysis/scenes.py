"""The ways of picturing a model beside its data, as arrays that the window and the report both draw."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from core.analysis.inference import Inference
from core.analysis.scores import ranking, roc_curve
from core.analysis.shown_rows import ShownRows
from core.engine.losses import sigmoid
from core.engine.model import Model, decide
from core.engine.terms import Inputs
from core.formatting import number
from core.table import Floats, Kind

Line = tuple[Floats, Floats]
CURVE_POINTS = 160
MAP_POINTS = 72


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


def _level(axis: Axis, height: float) -> Line:
    return np.array([axis.low, axis.high]), np.array([height, height])


class Scene(ABC):
    title: str
    # The features that its axes show. Any others are held still.
    features: tuple[int, ...] = ()

    def __init__(self, shown: ShownRows) -> None:
        self.shown = shown
        self.problem = shown.problem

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


def _one_row(values: Sequence[float]) -> Inputs:
    return [np.array([value], float) for value in values]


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
            return Drawing(self._points, [(self._places, chances[1])], guides=[_level(self._x, threshold)])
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
            return values[self.features[0]], float(model.values(_one_row(values))[0])
        chances = model.probabilities(_one_row(values))[:, 0]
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
        from contourpy import contour_generator

        shape = (-1, len(self._ys), len(self._xs))
        scores = model.scores(self._inputs)
        chances = np.nan_to_num(model.chances_from(scores)).reshape(shape)
        scores = scores.reshape(shape)
        # Scores are smooth where chances jump, so the boundary is traced on them.
        if len(scores) == 1:
            leads = [scores[0] - np.log(threshold / (1 - threshold))]
        else:
            second, first = np.sort(scores, axis=0)[-2:]
            leads = [np.where(own == first, own - second, own - first) for own in scores]
        pieces = [np.empty((0, 2))]
        for lead in leads:
            for piece in contour_generator(self._xs, self._ys, np.ma.masked_invalid(lead)).lines(0.0):
                pieces += [np.asarray(piece), np.full((1, 2), np.nan)]
        boundary = np.concatenate(pieces)
        return Drawing(self._points, [(boundary[:, 0], boundary[:, 1])], chances=chances)

    def place(self, model: Model, values: Sequence[float]) -> tuple[float, float]:
        return values[self.features[0]], values[self.features[1]]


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
        up = _covering(model.values(self.shown.inputs), actual)
        return span(f"actual {name}", actual.min(), actual.max()), span(f"predicted {name}", *up)

    def draw(self, model: Model, threshold: float = 0.5) -> Drawing:
        actual = self.shown.actual
        ends = np.array([actual.min(), actual.max()])
        return Drawing((actual, model.values(self.shown.inputs)), guides=[(ends, ends)])

    def place(self, model: Model, values: Sequence[float]) -> tuple[float, float]:
        value = float(model.values(_one_row(values))[0])
        return value, value


class Residuals(Scene):
    title = "Residuals against predictions"

    @cached_property
    def _best_fitted(self) -> Floats:
        return self._points(self.problem.model(self.problem.optimum.theta))[0]

    def _points(self, model: Model) -> Line:
        fitted = model.scores(self.shown.inputs)[0]
        return fitted, self.shown.y - fitted

    def axes(self, model: Model) -> tuple[Axis, Axis]:
        y, (fitted, residuals) = self.shown.y, self._points(model)
        reach = float(np.clip(np.nan_to_num(np.abs(residuals)).max(), 1e-6 * np.ptp(y), 2 * np.abs(y).max()))
        across = span(f"predicted {self.problem.target.label}", *_covering(fitted, self._best_fitted))
        return across, span("actual − predicted", -reach, reach)

    def draw(self, model: Model, threshold: float = 0.5) -> Drawing:
        return Drawing(self._points(model), guides=[_level(self.axes(model)[0], 0)])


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
        points = model.scores(self.shown.inputs)[0], self.shown.y
        return Drawing(points, [(places, sigmoid(places))], guides=[_level(self._x, threshold)])

    def place(self, model: Model, values: Sequence[float]) -> tuple[float, float]:
        score = model.scores(_one_row(values))[0]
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


def default_scene(shown: ShownRows) -> Scene:
    if len(shown.inputs) == 1:
        return Curve(shown, 0)
    if shown.problem.is_linear:
        return PredictedAgainstActual(shown)
    # With features held still, a map's boundary need not pass between its points. The score always does.
    if len(shown.inputs) > 2 and shown.problem.target.outputs == 1:
        return ScoreAgainstChance(shown)
    return ClassMap(shown, *telling_pair(shown))


def telling_pair(shown: ShownRows) -> tuple[int, int]:
    """The two features with the most weight at the optimum, numbers before categories."""
    problem = shown.problem
    slopes = problem.model(problem.optimum.theta).coefficients[:, 1:]
    sway = np.zeros(len(shown.inputs))
    for term, size in zip(
        problem.recipe.terms, np.abs(slopes).sum(axis=0) * problem.factor.deviations[:-1], strict=True
    ):
        sway[term.factors[0]] += size
    order = sorted(range(len(sway)), key=lambda i: (bool(problem.recipe.features[i].levels), -sway[i]))
    return min(order[:2]), max(order[:2])
