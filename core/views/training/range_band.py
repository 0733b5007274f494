"""Shades the range that Predict would give at each value of a model's only feature."""

from dataclasses import replace

import numpy as np

from core.analysis.ranges import Ranges
from core.formatting import percent
from core.model.model import Model
from core.model.settings import Intervals
from core.views.drawing.chart import Area, Chart, Line, band
from core.views.training.scenes import CURVE_POINTS, AlongOneFeature, Scene
from core.words import tr


def with_range(
    chart: Chart, scene: Scene, model: Model, ranges: Ranges | None, intervals: Intervals
) -> Chart:
    """Adds the band to a Fit plot. It stops at the ends of the data, beyond which it cannot be checked."""
    has_one_feature = isinstance(scene, AlongOneFeature) and len(scene.problem.recipe.features) == 1
    if not (has_one_feature and ranges and ranges.source(intervals)):
        return chart
    lowest, _, highest = scene.problem.design.extents[0]
    places = np.linspace(lowest, highest, CURVE_POINTS)
    lows, highs = ranges.around(model, [places], intervals)
    label = tr("{level} prediction interval", level=percent(intervals.level))
    marks = [
        Area(*band(places, lows, highs), "model", opacity=0.14, tag="range"),
        Line(places, highs, "model", opacity=0, label=label, label_at=0.2, tag="range"),
    ]
    y = chart.y.reaching(float(lows.min())).reaching(float(highs.max()))
    return replace(chart, y=y, marks=[*marks, *chart.marks])
