"""Chooses which rows of a large table are plotted."""

from collections.abc import Iterable

import numpy as np

from core.model.rows import sample_places
from core.progress import checkpoint
from core.table import Floats, Indices

# At each end of a column, no more than this many rows join the sample.
MAX_EXTREMES = 200


def sample_with_extremes(count: int, limit: int, columns: Iterable[Floats]) -> Indices:
    """Returns every index below `count`, or a sorted random `limit` of them and the extremes.

    The extremes are the rows that lie beyond the whole sample in any of the columns.
    """
    sample = sample_places(count, limit)
    if len(sample) == count:
        return sample
    is_kept = np.zeros(count, bool)
    is_kept[sample] = True
    for values in columns:
        checkpoint()
        sampled = values[sample]
        lowest, highest = np.fmin.reduce(sampled, initial=np.inf), np.fmax.reduce(sampled, initial=-np.inf)
        for beyond, way in ((np.flatnonzero(values < lowest), 1), (np.flatnonzero(values > highest), -1)):
            is_kept[beyond[np.argsort(way * values[beyond])[:MAX_EXTREMES]]] = True
    return np.flatnonzero(is_kept)
