"""Bands shade where new rows are likely to fall, and where the true line is likely to lie."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from core.analysis.inference import Inference
from core.analysis.ranges import Ranges
from core.formatting import percent
from core.model.model import Model
from core.model.settings import Intervals
from core.model.terms import Inputs
from core.table import Floats
from core.words import tr


class Band(NamedTuple):
    label: str
    ends: Callable[[Model, Inputs], tuple[Floats, Floats]]
    is_of_the_mean: bool = False


def bands_of(ranges: Ranges | None, intervals: Intervals, inference: Inference | None = None) -> list[Band]:
    """Returns the range that Predict gives, and the confidence interval unless its formula has failed."""
    level, source, bands = percent(intervals.level), ranges and ranges.source(intervals), []
    if ranges and source:
        label = tr("{level} range", level=level)
        if source == "formula":
            label = tr("{level} prediction interval", level=level)
        bands.append(Band(label, partial(ranges.around, intervals=intervals)))
    if inference and inference.sigma and not inference.is_overdispersed:
        has_failed = inference.has_prediction_interval and source != "formula"
        label = tr("{level} confidence interval", level=level)
        bands += [] if has_failed else [Band(label, inference.mean_interval, is_of_the_mean=True)]
    return bands
