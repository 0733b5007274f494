"""Whether a model's chances come true as often as they say."""

from dataclasses import dataclass

import numpy as np

from core.analysis.distributions import critical_value
from core.analysis.inference import LEVEL
from core.analysis.scores import row_scores
from core.engine.model import Model
from core.engine.rows import Rows
from core.table import Floats, Indices

MOST_BINS, ROWS_IN_A_BIN = 10, 10


@dataclass(frozen=True, eq=False)
class Calibration:
    """A point for each group of rows with like chances."""

    predicted: Floats  # their mean chance
    observed: Floats  # the share of them for which it came true
    counts: Indices
    # The 95% Wilson interval of that share.
    low: Floats
    high: Floats


def calibration(model: Model, rows: Rows) -> Calibration:
    """Of the positive class's chance or, with three or more, the chance of the class that the model names."""
    chances, y = model.chances_from(row_scores(model, rows)), rows.y()
    if len(chances) == 2:
        chance, came_true = chances[1], y == 1
    else:
        chance, came_true = chances.max(axis=0), chances.argmax(axis=0) == y
    bins = min(MOST_BINS, max(2, len(y) // ROWS_IN_A_BIN))
    group = np.searchsorted(np.percentile(chance, np.linspace(0, 100, bins + 1))[1:-1], chance)
    counts = np.bincount(group)
    predicted, hits = (np.bincount(group, values)[counts > 0] for values in (chance, came_true))
    counts = counts[counts > 0]
    z = critical_value(1 - LEVEL)
    middle = (hits + z * z / 2) / (counts + z * z)
    half = z * np.sqrt(hits * (counts - hits) / counts + z * z / 4) / (counts + z * z)
    return Calibration(predicted / counts, hits / counts, counts, middle - half, middle + half)
