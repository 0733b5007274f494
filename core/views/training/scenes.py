"""A scene is one way of picturing a model beside its data. Its axes are features or predictions."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np

from core.formatting import percent
from core.lecture.losses import logit, sigmoid
from core.model.model import Model, decide
from core.model.terms import Inputs
from core.table import Floats
from core.training.problem import Problem
from core.views.columns import chance_label, classes_of, feature_axis, target_axis
from core.views.drawing.axis import Axis, span
from core.views.drawing.chart import Area, Curve, Image, Key, Line, Mark, band, dash_of, guide, joined
from core.views.drawing.colours import class_colour
from core.views.points import ShownRows, group_keys, jittered
from core.views.training.bands import Band
from core.words import later, tr

CURVE_POINTS = 200

MAP_POINTS = 72
MAX_GROUPS = 6
MAX_TOLD = 3


class Scene(ABC):
    """A scene's axes depend on the rows and the optimum alone, so they hold still through a run."""

    id: ClassVar[str]
    title: ClassVar[str]
    # Either its lines move with the parameters, or its points do.
    lines_move: ClassVar[bool] = True
    widest: ClassVar[float] = np.inf
    x: Axis
    y: Axis

    def __init__(self, shown: ShownRows, *features: int) -> None:
        """The axes show `features`. Any other features are held at their usual values."""
        self.shown, self.problem, self.features = shown, shown.problem, features

    @abstractmethod
    def points(self, model: Model) -> tuple[Curve, str]:
        """Returns a place for each shown row, and a remark on them."""

    @abstractmethod
    def lines(self, model: Model, threshold: float) -> list[Line]:
        """Returns the model's lines. If there are several, each has its own colour and label."""

    @abstractmethod
    def place(self, model: Model, values: Sequence[float]) -> tuple[float, float]:
        """Returns where a prediction for these feature values belongs."""

    @abstractmethod
    def background(self, model: Model, threshold: float) -> list[Mark]:
        """Returns the marks that go under the points."""

    def curve(self, model: Model, threshold: float) -> Curve:
        """Joins all of the model's lines into one curve."""
        return joined((line.xs, line.ys) for line in self.lines(model, threshold))

    def about_row(self, row: int, model: Model | None = None) -> list[str]:
        """Tells a row's values of the features on the axes, or of all of them if they are few."""
        features = self.problem.recipe.features
        own = range(len(features)) if len(features) <= MAX_TOLD else self.features
        return self.shown.about(row, [features[i].name for i in own], model)

    @property
    def groups(self) -> tuple[Floats | int, list[Key]]:
        """Returns the group that colours each point, and the key to the groups."""
        return self.shown.y if self.problem.target.classes else 0, group_keys(classes_of(self.problem))

    @property
    def holds_others(self) -> bool:
        return 0 < len(self.features) < len(self.shown.inputs)

    @property
    def held_note(self) -> str:
        return tr("other features fixed at their typical values") if self.holds_others else ""

    @property
    def shows_every_number(self) -> bool:
        """Says whether a place on the plot gives a value to every feature."""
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
        has_two = len(self.problem.target.classes) == 2
        label = chance_label(self.problem) if has_two else tr("probability of each class")
        return Axis(label, low, 1.11, kind="share")

    def _regions(self, chances: Floats, threshold: float, rows: int = 1) -> Image:
        """Shades each place in the colour of its predicted class, more strongly where that is surer."""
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
    """Returns places along an axis, and the feature's value at each."""
    places = np.linspace(axis.low, axis.high, count)
    return places, np.clip(np.round(places), 0, len(axis.levels) - 1) if axis.levels else places


def one_row(values: Sequence[float]) -> Inputs:
    return [np.array([value], float) for value in values]


class AlongOneFeature(Scene):
    """Plots the prediction or the chances along a feature. A label that splits the rows adds lines."""

    id = "curve"
    title = later("Along one feature")

    def __init__(self, shown: ShownRows, feature: int, reach_to: float | None = None) -> None:
        """The x axis holds the data, and also `reach_to` if that is given."""
        super().__init__(shown, feature)
        target, xs = self.problem.target, shown.inputs[feature]
        self.x = feature_axis(self.problem, feature, xs)
        self.x = self.x if reach_to is None else self.x.reaching(reach_to)
        # Three or more classes have no 0 and 1 to sit at, so each gets a strip below the curves.
        strip = min(0.07, 0.5 / target.outputs)
        heights = shown.actual if target.outputs == 1 else -(shown.y + 1) * strip
        if target.classes:
            self.y = self._chance_axis(min(-0.11, heights.min() - strip))
        else:
            self.y = target_axis(self.problem, heights)
        (xs_apart, heights), remark = jittered((xs, heights), shown.table_rows, self.x, self.y)
        if len(target.classes) == 2:  # no row may seem to have a chance below 0% or above 100%
            heights = 1 - np.abs(1 - np.abs(heights))
        self._points = (xs_apart, heights), remark
        self._places, values = grid_along(self.x, CURVE_POINTS)
        self.split_by = _splitting_feature(self, feature)
        self._levels = () if self.split_by is None else feature_axis(self.problem, self.split_by, xs).levels
        self._inputs = [self._holding_others({feature: values})]
        if self.split_by is not None:
            self._inputs = [
                self._holding_others({feature: values, self.split_by: np.full(CURVE_POINTS, float(k))})
                for k in range(len(self._levels))
            ]
        self._wider: AlongOneFeature | None = None

    def reaching(self, value: float) -> "AlongOneFeature":
        wanted = self.x.reaching(value)
        if wanted != self.x and (self._wider is None or self._wider.x != wanted):
            self._wider = AlongOneFeature(self.shown, self.features[0], value)
        return self._wider if self._wider and wanted != self.x else self

    @property
    def holds_others(self) -> bool:
        return len(self.shown.inputs) > 1 + (self.split_by is not None)

    @property
    def groups(self) -> tuple[Floats | int, list[Key]]:
        if self.split_by is None or self.problem.target.classes:
            return super().groups
        return self.shown.inputs[self.split_by], group_keys(self._levels)

    def points(self, model: Model) -> tuple[Curve, str]:
        return self._points

    def lines(self, model: Model, threshold: float) -> list[Line]:
        classes, names = model.target.classes, self._levels
        if len(classes) > 2:
            heights, names = list(model.probabilities(self._inputs[0])), classes_of(self.problem)
        else:
            heights = [model.probabilities(x)[1] if classes else model.values(x) for x in self._inputs]
        if not names:
            return [Line(self._places, heights[0], "model")]
        # Where the points have the colours of two classes, the groups' lines take others.
        first = 2 if len(classes) == 2 else 0
        return [
            Line(self._places, own, class_colour(first + k), dash=dash_of(k), label=name)
            for k, (own, name) in enumerate(zip(heights, names, strict=True))
        ]

    def background(self, model: Model, threshold: float) -> list[Mark]:
        if not model.target.classes:
            return []
        marks: list[Mark] = [self._threshold_line(threshold)] if model.target.outputs == 1 else []
        if len(self.shown.inputs) == 1:
            marks.insert(0, self._regions(model.probabilities(self._inputs[0]), threshold))
        return marks

    def shaded(self, model: Model, each: Band) -> list[Mark]:
        """Draws a band, if there is one line. It stops at the ends of the data, where checking stops."""
        if self.split_by is not None or model.target.outputs > 1:
            return []
        inputs, (lowest, _, highest) = self._inputs[0], self.problem.design.extents[self.features[0]]
        inside = (lowest <= inputs[self.features[0]]) & (inputs[self.features[0]] <= highest)
        places, lows, highs = (values[inside] for values in (self._places, *each.ends(model, inputs)))
        # The label goes with the band's edge, along which it finds a free place.
        heights, label_at, opacity = (lows, 0.7, 0.18) if each.is_of_the_mean else (highs, 0.2, 0.1)
        edge = Line(places, heights, "model", opacity=0, label=each.label, label_at=label_at, tag="band")
        return [Area(*band(places, lows, highs), "model", opacity=opacity, tag="band"), edge]

    def place(self, model: Model, values: Sequence[float]) -> tuple[float, float]:
        if not model.target.classes:
            return values[self.features[0]], float(model.values(one_row(values))[0])
        chances = model.probabilities(one_row(values))[:, 0]
        return values[self.features[0]], float(chances[1] if len(chances) == 2 else chances.max())


def _splitting_feature(scene: Scene, across: int) -> int | None:
    """Finds a label that has its own slope along this feature, or that is the only other feature."""
    recipe = scene.problem.recipe
    if scene.problem.target.outputs > 1:
        return None
    partners = [i for term in recipe.terms if across in term.factors for i in term.factors]
    others = (i for i in (range(2) if len(recipe.features) == 2 else partners) if i != across)
    return next((i for i in others if 1 < len(recipe.features[i].levels) <= MAX_GROUPS), None)


class ClassMap(Scene):
    """Shows the class that each place is given, and the boundaries between them."""

    id = "map"
    title = later("Map of two features")
    widest = 2.2

    def __init__(self, shown: ShownRows, across: int, up: int) -> None:
        super().__init__(shown, across, up)
        self.x, self.y = (feature_axis(self.problem, i, shown.inputs[i]) for i in (across, up))
        count = MAP_POINTS if len(self.problem.recipe.terms) <= 100 else MAP_POINTS // 3
        (self._xs, x_values), (self._ys, y_values) = grid_along(self.x, count), grid_along(self.y, count)
        self._inputs = self._holding_others(
            {across: np.tile(x_values, count), up: np.repeat(y_values, count)}
        )

    @cached_property
    def _points(self) -> tuple[Curve, str]:
        across, up = (self.shown.inputs[i] for i in self.features)
        return jittered((across, up), self.shown.table_rows, self.x, self.y)

    def points(self, model: Model) -> tuple[Curve, str]:
        return self._points

    def background(self, model: Model, threshold: float) -> list[Mark]:
        return [self._regions(model.probabilities(self._inputs), threshold, len(self._ys))]

    def lines(self, model: Model, threshold: float) -> list[Line]:
        # Scores are smooth where chances jump, so the boundary is traced on them.
        scores = model.scores(self._inputs).reshape(-1, len(self._ys), len(self._xs))
        if len(scores) == 1:
            scores = np.stack([scores[0], np.full_like(scores[0], logit(threshold))])
        pieces = (piece.T for k in range(len(scores) - 1) for piece in self._borders(scores, k))
        return [Line(*joined(pieces), "model")]

    def _borders(self, scores: Floats, k: int) -> Iterator[Floats]:
        """Traces where class k meets later ones. A border drawn from both sides would fill its own dashes."""
        from contourpy import contour_generator

        earlier, later = scores[:k].max(axis=0, initial=-np.inf), scores[k + 1 :].max(axis=0)
        with np.errstate(invalid="ignore"):
            margin = scores[k] - np.maximum(earlier, later)
        for line in contour_generator(self._xs, self._ys, margin).lines(0.0):
            points = np.asarray(line)
            if k:
                i, j = (
                    np.interp(places, grid, np.arange(len(grid))).round().astype(int)
                    for places, grid in zip(points.T, (self._xs, self._ys), strict=True)
                )
                # One point more at each end reaches the place where three classes meet.
                points[np.convolve(later[j, i] >= earlier[j, i], np.ones(3))[1:-1] == 0] = np.nan
            yield points

    def place(self, model: Model, values: Sequence[float]) -> tuple[float, float]:
        return values[self.features[0]], values[self.features[1]]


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
        return [guide(self.x.ends, self.x.ends, tr("no error"))]

    def place(self, model: Model, values: Sequence[float]) -> tuple[float, float]:
        value = float(model.values(one_row(values))[0])
        return value, value


class ScoreAgainstChance(Scene):
    """Plots the chance against the one score that the sigmoid takes, for two classes and any features."""

    id = "score"
    title = later("Probability against score")
    lines_move = False

    def __init__(self, shown: ShownRows) -> None:
        super().__init__(shown)
        best = shown.scores(self.best)[0]
        self.x, self.y = span(tr("score"), np.append(best, [-4, 4])), self._chance_axis()
        self._places = np.linspace(self.x.low, self.x.high, CURVE_POINTS)
        (_, self._heights), self._remark = jittered(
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


def scene_kinds(problem: Problem) -> dict[str, type[Scene]]:
    kinds: list[type[Scene]] = [AlongOneFeature]
    if not problem.target.classes:
        kinds.append(PredictedAgainstActual)
    elif len(problem.recipe.features) > 1:
        kinds.append(ClassMap)
    if len(problem.target.classes) == 2:
        kinds.append(ScoreAgainstChance)
    return {kind.id: kind for kind in kinds}


def default_scene(shown: ShownRows) -> Scene:
    features = shown.problem.recipe.features
    numbers = [i for i, feature in enumerate(features) if not feature.levels]
    if len(features) == 1:
        return AlongOneFeature(shown, 0)
    if len(features) == 2 and len(numbers) == 1:
        by_group = AlongOneFeature(shown, numbers[0])
        if not by_group.holds_others:
            return by_group
    if not shown.problem.target.classes:
        return PredictedAgainstActual(shown)
    # With features held still, a map's boundary need not pass between its points. The score always does.
    if len(features) > 2 and shown.problem.target.outputs == 1:
        return ScoreAgainstChance(shown)
    return ClassMap(shown, *sorted(features_by_weight(shown.problem)[:2]))


def chosen_scene(shown: ShownRows, id: str, *names: str) -> Scene:
    """Returns a scene of this kind and along these features, as far as the model allows."""
    kind = scene_kinds(shown.problem).get(id)
    features = [feature.name for feature in shown.problem.recipe.features]
    if kind is None or len(shown.problem.recipe.terms) == len(features) == 1:
        return default_scene(shown)
    wanted = dict.fromkeys(
        [*(features.index(name) for name in names if name in features), *features_by_weight(shown.problem)]
    )
    return kind(shown, *list(wanted)[: {AlongOneFeature: 1, ClassMap: 2}.get(kind, 0)])


def along(shown: ShownRows, name: str = "") -> AlongOneFeature:
    """Returns the scene along the feature of this name, or else along the one with the most weight."""
    names = [feature.name for feature in shown.problem.recipe.features]
    feature = names.index(name) if name in names else features_by_weight(shown.problem)[0]
    return AlongOneFeature(shown, feature)


def features_by_weight(problem: Problem) -> list[int]:
    """Sorts the features by how much they move the best fit, with numbers before labels."""
    recipe, slopes = problem.recipe, problem.best_model.coefficients[:, 1:]
    sizes = np.abs(slopes).sum(axis=0) * problem.factor.deviations[:-1]
    weights = np.bincount([term.factors[0] for term in recipe.terms], sizes, len(recipe.features))
    return sorted(range(len(weights)), key=lambda i: (bool(recipe.features[i].levels), -weights[i]))
