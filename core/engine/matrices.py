"""Matrix operations that NumPy does correctly but slowly at the shapes that a fit meets."""

from collections.abc import Iterable, Iterator

import numpy as np

from core.table import Floats

# Up to this many columns, thin strips multiply about twice as fast as the whole block.
WIDEST_IN_STRIPS = 120
SMALL_TRIANGLE = 48
# So many table rows stay in the processor's cache. A power of two would make the terms compete for it.
CACHED_ROWS = 2_040


def in_pieces(blocks: Iterable[Floats], rows: int = CACHED_ROWS) -> Iterator[Floats]:
    return (block[..., start : start + rows] for block in blocks for start in range(0, block.shape[-1], rows))


def sums_of_products(blocks: Iterable[Floats], width: int) -> Floats:
    """Σ block · blockᵀ."""
    total = np.zeros((width, width))
    if width > WIDEST_IN_STRIPS:
        return sum((block @ block.T for block in blocks), total)
    height = 8 if width <= WIDEST_IN_STRIPS // 2 else 4
    for block in in_pieces(blocks):
        total[0, 0] += block[0] @ block[0]
        # Starting from row 1 keeps every product oblong, and so away from BLAS's slow symmetric routine.
        for top in range(1, width, height):
            end = top + height
            total[top:end, :end] += block[top:end] @ block[:end].T
    return np.tril(total) + np.tril(total, -1).T


def invert_upper(triangle: Floats) -> Floats:
    """The inverse of an upper triangular matrix, by halves. NumPy's would do the work of a full one."""
    if len(triangle) <= SMALL_TRIANGLE:
        return np.asarray(np.linalg.inv(triangle))
    half = len(triangle) // 2
    first, second = invert_upper(triangle[:half, :half]), invert_upper(triangle[half:, half:])
    inverse = np.zeros_like(triangle)
    inverse[:half, :half], inverse[half:, half:] = first, second
    inverse[:half, half:] = -first @ triangle[:half, half:] @ second
    return inverse
