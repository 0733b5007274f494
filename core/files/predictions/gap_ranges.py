"""Gives a row with missing values a range that allows for what those values would have told."""

from collections import Counter

import numpy as np

from core.analysis.ranges import Ranges
from core.files.predictions.answers import FilledRows, Remark
from core.model.features import BLANK, Feature
from core.model.model import Model
from core.model.settings import Intervals
from core.model.terms import Inputs
from core.progress import checkpoint
from core.table import Floats, Indices

# Each set of gaps takes a pass over the training rows. The rarest sets share one range, for all their gaps.
MAX_SETS = 20


class GapRanges:
    """Holds the ranges for each set of gaps that the rows of a table have."""

    def __init__(self, ranges: Ranges, filled: FilledRows, intervals: Intervals) -> None:
        self._intervals, self._ranges = intervals, [ranges]
        self._which = np.zeros(len(filled.has_any), np.intp)
        features = ranges.problem.recipe.features
        index = {feature.name: i for i, feature in enumerate(features)}
        gaps = {gap: rows for gap, rows in filled.gaps.items() if _is_new(gap, features[index[gap.name]])}
        if not gaps or intervals.range == ranges.source(intervals):
            return
        flags = np.array(list(gaps.values()))
        rows = np.flatnonzero(flags.any(axis=0))
        sets = [own.tobytes() for own in np.packbits(flags[:, rows], axis=0).T]
        commonest = {own: k for k, (own, _) in enumerate(Counter(sets).most_common(MAX_SETS - 1), 1)}
        self._which[rows] = [commonest.get(own, MAX_SETS) for own in sets]
        for k in range(1, self._which.max() + 1):
            checkpoint()
            own, fills = np.flatnonzero(self._which == k), {}
            for gap, has_gap in gaps.items():
                if len(with_gap := own[has_gap[own]]):  # all of these were filled with the same value
                    fills[index[gap.name]] = filled.inputs[index[gap.name]][with_gap[0]]
            self._ranges.append(ranges.with_fills(fills))

    def around(self, model: Model, inputs: Inputs, rows: Indices) -> Floats:
        """Returns the two ends of the range of each of these rows of the table."""
        which, ends = self._which[rows], np.empty((2, len(rows)))
        for k in np.unique(which):
            own = which == k
            ends[:, own] = self._ranges[k].around(model, [values[own] for values in inputs], self._intervals)
        return ends


def _is_new(gap: Remark, feature: Feature) -> bool:
    """Says whether no training row had such a gap. The usual range already allows for the others."""
    return not (gap.kind == "blank" and (feature.marks_blanks or BLANK in feature.levels))
