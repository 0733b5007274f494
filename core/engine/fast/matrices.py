"""Matrix operations that NumPy does correctly but slowly at the shapes that a fit meets."""

from collections.abc import Iterable, Iterator

import numpy as np

from core.table import Floats

# Up to this many columns, thin strips multiply about twice as fast as the whole block, and on one core
# each. Beyond it, BLAS shares the product among the cores itself.
WIDEST_IN_STRIPS = 120
SMALL_TRIANGLE = 48
# So many table rows stay in the processor's cache. A power of two would make the terms compete for it.
CACHED_ROWS = 510


def in_pieces(blocks: Iterable[Floats], rows: int) -> Iterator[Floats]:
    return (block[..., start : start + rows] for block in blocks for start in range(0, block.shape[-1], rows))


def sums_of_products(blocks: Iterable[Floats], width: int) -> Floats:
    """Σ block · blockᵀ."""
    total = np.zeros((width, width))
    for block in blocks:
        pieces = block.shape[1] // CACHED_ROWS if width <= WIDEST_IN_STRIPS else 0
        if pieces:
            total += _by_strips(block[:, : pieces * CACHED_ROWS].reshape(width, pieces, -1).swapaxes(0, 1))
        if (rest := block[:, pieces * CACHED_ROWS :]).size:
            total += rest @ rest.T
    return total


def _by_strips(pieces: Floats) -> Floats:
    width = pieces.shape[1]
    height = 12 if width <= 13 else 8 if width <= WIDEST_IN_STRIPS // 2 else 4
    lower = np.zeros((width, width))
    lower[0, 0] = np.vecdot(pieces[:, 0], pieces[:, 0]).sum()
    # Starting from row 1 keeps every product oblong, and so away from BLAS's slow symmetric routine.
    for top in range(1, width, height):
        end = top + height
        lower[top:end, :end] = (pieces[:, top:end] @ pieces[:, :end].mT).sum(axis=0)
    return np.where(np.tri(width, dtype=bool), lower, lower.T)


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


def solve_upper(triangle: Floats, right: Floats) -> Floats:
    """The x for which triangle · x = right, by halves too."""
    if len(triangle) <= SMALL_TRIANGLE:
        return np.asarray(np.linalg.solve(triangle, right))
    half = len(triangle) // 2
    second = solve_upper(triangle[half:, half:], right[half:])
    first = solve_upper(triangle[:half, :half], right[:half] - triangle[:half, half:] @ second)
    return np.concatenate([first, second])
