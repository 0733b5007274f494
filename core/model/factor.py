"""Reduces the design matrix to the triangle R of its QR factorisation, which is all that least squares needs.

For a matrix A, the factor R has RᵀR = AᵀA, so |Av| = |Rv| for every v. Any sum of squares over the rows can
therefore be had from R alone.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.errors import UserError
from core.model.rows import Rows, in_pieces
from core.progress import checkpoint
from core.table import Floats
from core.words import tr

# Cholesky of AᵀA is several times as quick as QR, but multiplies rounding by the variance inflation.
# Up to this inflation it still leaves eleven digits.
MAX_INFLATION = 1e5
# Below this many cells QR is over in a moment.
QUICK_CELLS = 50_000
MAX_VALUE = 1e100
MIN_VALUE = 1e-130
QR_ROWS = 2_040

# Such a function applies some work to the blocks of each lane.
OverBlocks = Callable[[Callable[[Iterator[Floats]], Floats]], list[Floats]]

SMALL_TRIANGLE = 48


@dataclass(frozen=True, eq=False)
class Factor:
    """This is the factor of a matrix whose columns are the terms and, last, y."""

    count: int
    means: Floats
    # This factors the centred columns, divided by √count, so its column lengths are standard deviations.
    triangle: Floats
    well_conditioned: bool

    @cached_property
    def deviations(self) -> Floats:
        return np.linalg.norm(self.triangle, axis=0)

    def keeping(self, terms: list[int]) -> "Factor":
        columns = [*terms, -1]
        triangle = _by_qr([self.triangle[:, columns].T])
        return Factor(self.count, self.means[columns], triangle, well_conditioned=False)

    def with_penalty_rows(self, rows: Floats) -> "Factor":
        """Adds rows that each ask a combination of the coefficients to be 0, as the ridge penalty does."""
        if not len(rows):
            return self
        blocks = [self.triangle.T, np.pad(rows, ((0, 0), (0, 1))).T]
        width = len(self.triangle)
        triangle, _ = _triangle(lambda work: [work(iter(blocks))], width + len(rows), width)
        return replace(self, triangle=triangle)

    def in_terms_of(self, centre: Floats, scale: Floats) -> Floats:
        """Returns the factor of `[1, (terms − centre) / scale, y]`, divided by √count."""
        factor = np.zeros((len(self.means) + 1,) * 2)
        factor[0] = [1, *(self.means[:-1] - centre), self.means[-1]]
        factor[1:, 1:] = self.triangle
        factor[:, 1:-1] /= scale
        return factor


def factorise(rows: Rows) -> Factor:
    with np.errstate(over="ignore", invalid="ignore"):
        triangle, well_conditioned = _triangle(rows.over_blocks, len(rows), len(rows.shift) + 1)
        means = rows.shift + triangle[0, 1:] / triangle[0, 0]
    if not np.abs(triangle).max() + np.abs(means).max() < MAX_VALUE:
        raise UserError(
            tr(
                "Some numbers in this model are above {limit}, which is too large for the computer to "
                "calculate with.",
                limit=MAX_VALUE,
            ),
            tr("Use larger units (such as km instead of m), the log of the column, or a lower degree."),
        )
    sizes = np.abs(triangle[1:, 1:]).max(axis=0) + np.abs(means)
    if np.any((sizes > 0) & (sizes < MIN_VALUE)):
        raise UserError(
            tr(
                "All the numbers in one column of this model are below {limit}, which is too small for the "
                "computer to calculate with.",
                limit=MIN_VALUE,
            ),
            tr("Use smaller units (such as mm instead of m), the log of the column, or a lower degree."),
        )
    return Factor(len(rows), means, triangle[1:, 1:] / np.sqrt(len(rows)), well_conditioned)


def _triangle(over_blocks: OverBlocks, rows: int, width: int) -> tuple[Floats, bool]:
    """Returns the factor R of the blocks, and whether their columns are known to be far from collinear."""
    if rows * width > QUICK_CELLS:
        products = np.sum(over_blocks(_products), axis=0)
        if (triangle := _by_cholesky(products)) is not None:
            return triangle, True
    first, *others = over_blocks(_by_qr)
    return _by_qr([np.vstack([first, *others]).T]) if others else first, False


def _products(blocks: Iterable[Floats]) -> Floats:
    return np.asarray(sum(block @ block.T for block in blocks))


def _by_cholesky(products: Floats) -> Floats | None:
    """Returns the Cholesky factor, or None if the columns are too nearly collinear for it to be accurate."""
    try:
        triangle = np.asarray(np.linalg.cholesky(products, upper=True))
        inflation = np.square(invert_upper(triangle)).sum(axis=1) * np.diag(products)
    except np.linalg.LinAlgError:
        return None
    return triangle if inflation.max() < MAX_INFLATION else None


def _by_qr(blocks: Iterable[Floats]) -> Floats:
    pile: list[Floats] = []
    for block in in_pieces(blocks, QR_ROWS):
        checkpoint()
        pile.append(qr_triangle(block.T))
        if len(pile) * len(block) > 2048 and len(pile) > 1:
            pile = [qr_triangle(np.vstack(pile))]
    return pile[0] if len(pile) == 1 else qr_triangle(np.vstack(pile))


def qr_triangle(matrix: Floats) -> Floats:
    """Returns the square, upper triangular R with RᵀR = matrixᵀmatrix."""
    triangle = np.asarray(np.linalg.qr(matrix, mode="r"))
    missing = matrix.shape[1] - len(triangle)
    return np.pad(triangle, ((0, missing), (0, 0))) if missing else triangle


def invert_upper(triangle: Floats) -> Floats:
    """Inverts an upper triangular matrix by halves, since NumPy's own routine makes no use of the zeros."""
    if len(triangle) <= SMALL_TRIANGLE:
        return np.asarray(np.linalg.inv(triangle))
    half = len(triangle) // 2
    first, second = invert_upper(triangle[:half, :half]), invert_upper(triangle[half:, half:])
    inverse = np.zeros_like(triangle)
    inverse[:half, :half], inverse[half:, half:] = first, second
    inverse[:half, half:] = -first @ triangle[:half, half:] @ second
    return inverse


def solve_upper(triangle: Floats, right: Floats) -> Floats:
    """Solves triangle · x = right by block back substitution."""
    if len(triangle) <= SMALL_TRIANGLE:
        return np.asarray(np.linalg.solve(triangle, right))
    half = len(triangle) // 2
    second = solve_upper(triangle[half:, half:], right[half:])
    first = solve_upper(triangle[:half, :half], right[:half] - triangle[:half, half:] @ second)
    return np.concatenate([first, second])
