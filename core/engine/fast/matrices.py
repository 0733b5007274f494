"""Triangular matrices, on which NumPy would do the work of full ones."""

import numpy as np

from core.table import Floats

SMALL_TRIANGLE = 48


def qr_triangle(matrix: Floats) -> Floats:
    """The square, upper triangular R with RᵀR = matrixᵀmatrix."""
    triangle = np.asarray(np.linalg.qr(matrix, mode="r"))
    missing = matrix.shape[1] - len(triangle)
    return np.pad(triangle, ((0, missing), (0, 0))) if missing else triangle


def invert_upper(triangle: Floats) -> Floats:
    """By halves."""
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
