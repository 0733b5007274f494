"""Which columns say nothing that the ones before them have not said."""

import numpy as np

from core.engine.fast.factor import Factor
from core.progress import checkpoint
from core.table import Floats

# How far a column may be off: spreadsheets save 15 digits, and QR adds a little to its spread.
VALUE_ROUNDING = 2e-15
SPREAD_ROUNDING = 1e-13


def rounding(factor: Factor) -> Floats:
    """The part of each column's standard deviation that could be rounding alone."""
    return VALUE_ROUNDING * np.abs(factor.means) + SPREAD_ROUNDING * factor.deviations


def determined_columns(factor: Factor) -> dict[int, list[int]]:
    """Each column that earlier ones determine, with those that do: none for a constant.

    A column is determined when what is left of it, after fitting it from the columns kept so far, is no
    more than the rounding that such a fit would carry. That verdict is the same in any units.
    """
    if factor.well_conditioned:
        return {}
    noise, deviations = rounding(factor), factor.deviations
    size = len(noise)
    directions = np.zeros((size, size))  # orthonormal rows
    recipes = np.zeros((size, size))  # each direction as a blend of columns
    kept = 0
    determined: dict[int, list[int]] = {}
    for j, column in enumerate(factor.triangle.T):
        checkpoint()
        blend = np.zeros(size)
        blend[j] = 1
        left = column
        for _ in range(2):  # Gram-Schmidt is accurate only when done twice
            overlap = directions[:kept] @ left
            left = left - overlap @ directions[:kept]
            blend -= overlap @ recipes[:kept]
        length = np.sqrt(left @ left)
        if deviations[j] <= noise[j]:
            determined[j] = []
        elif length <= np.abs(blend) @ noise or kept == factor.count - 1:
            matters = np.abs(blend[:j]) * deviations[:j] > 1e-6 * deviations[j]
            determined[j] = np.flatnonzero(matters).tolist()
        else:
            directions[kept], recipes[kept] = left / length, blend / length
            kept += 1
    return determined


def target_is_constant(factor: Factor) -> bool:
    return bool(factor.deviations[-1] <= rounding(factor)[-1])
