"""Scenes whose axes are features."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from core.analysis.inference import Inference
from core.lecture.losses import logit
from core.model.model import Model
from core.table import Floats
from core.views.columns import classes_of, feature_axis, target_axis
from core.views.drawing.chart import Area, Curve, Key, Line, Mark, band, dash_of, joined
from core.views.drawing.colours import class_colour
from core.views.points import group_keys, spread
from core.views.shown_rows import ShownRows
from core.views.training.scene import CURVE_POINTS, Scene, grid_along, one_row
from core.words import later, tr

MAP_POINTS = 72
MAX_GROUPS = 6


class AlongOneFeature(Scene):
    """The prediction, or each class's chance. A label that splits the rows gets a line for each group."""

    id = "curve"
    title = later("Along one feature")

    def __init__(self, shown: ShownRows, feature: int, reach_to: float | None = None) -> None:
        """`reach_to` is a value outside the data that the axis should hold too."""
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
        self._points = spread((xs, heights), shown.table_rows, self.x, self.y)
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
            Line(self._places, own, class_colour(first + k), dash=dash_of(k) if classes else (), label=name)
            for k, (own, name) in enumerate(zip(heights, names, strict=True))
        ]

    def background(self, model: Model, threshold: float) -> list[Mark]:
        if not model.target.classes:
            return []
        marks: list[Mark] = [self._threshold_line(threshold)] if model.target.outputs == 1 else []
        if len(self.shown.inputs) == 1:
            marks.insert(0, self._regions(model.probabilities(self._inputs[0]), threshold))
        return marks

    def bands(self, model: Model, inference: Inference) -> list[Mark]:
        """Where 95% of new rows fall, and within that, where the true line lies."""
        if (
            self.split_by is not None
            or model.target.outputs > 1
            or not inference.sigma
            or inference.is_overdispersed
        ):
            return []
        inputs, places, marks = self._inputs[0], self._places, list[Mark]()
        kinds = [(inference.mean_interval, tr("95% range of the line"), 0.18, 0.7)]
        if inference.has_prediction_interval:
            kinds.insert(0, (inference.prediction_interval, tr("95% range of new rows"), 0.08, 0.1))
        for interval, text, opacity, label_at in kinds:
            lows, highs = interval(model, inputs)
            # The label goes with the band's edge, along which it finds a free place.
            edge = Line(
                places,
                lows if label_at > 0.5 else highs,
                "model",
                opacity=0,
                label=text,
                label_at=label_at,
                tag="band",
            )
            marks += [Area(*band(places, lows, highs), "model", opacity=opacity, tag="band"), edge]
        return marks

    def place(self, model: Model, values: Sequence[float]) -> tuple[float, float]:
        if not model.target.classes:
            return values[self.features[0]], float(model.values(one_row(values))[0])
        chances = model.probabilities(one_row(values))[:, 0]
        return values[self.features[0]], float(chances[1] if len(chances) == 2 else chances.max())


def _splitting_feature(scene: Scene, across: int) -> int | None:
    """A label with its own slope along this feature, or one that is the only other feature."""
    recipe = scene.problem.recipe
    if scene.problem.target.outputs > 1:
        return None
    partners = [i for term in recipe.terms if across in term.factors for i in term.factors]
    others = (i for i in (range(2) if len(recipe.features) == 2 else partners) if i != across)
    return next((i for i in others if 1 < len(recipe.features[i].levels) <= MAX_GROUPS), None)


class ClassMap(Scene):
    """The class that each place is given, and the boundaries between them."""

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
        return spread((across, up), self.shown.table_rows, self.x, self.y)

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
        """Where class k meets later ones. A border drawn from both sides would fill its own dashes."""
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
