"""The rows that a model is fitted to become the design matrix here, a block at a time."""

import math
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.lanes import LANES, Result, in_lanes
from core.model.features import Feature, learn_feature, learn_knots, picked
from core.model.settings import Spec
from core.model.split import Split
from core.model.target import Target
from core.model.terms import Inputs, Recipe, make_recipe, term_columns
from core.progress import checkpoint
from core.table import Column, Floats, Indices, Table

Selection = slice | Indices

# Large blocks mean few NumPy calls, and so few waits for Python's lock. But a kept block is read twice at
# every step, and should still be in the cache the second time.
BLOCK_CELLS, KEPT_BLOCK_CELLS = 1_600_000, 400_000
# So many table rows stay in the processor's cache. A power of two would make the terms compete for it.
CACHED_ROWS = 510
MIN_BLOCK_ROWS, MAX_BLOCK_ROWS = 5 * CACHED_ROWS, 64 * CACHED_ROWS
# With fewer, waking another core takes as long as the work.
CELLS_WORTH_SHARING = 500_000
# Products of wider blocks are shared among the cores by BLAS, and need no lanes.
WIDEST_IN_LANES = 120


def in_pieces(blocks: Iterable[Floats], rows: int) -> Iterator[Floats]:
    return (block[..., start : start + rows] for block in blocks for start in range(0, block.shape[-1], rows))


def slices_of(count: int, size: int) -> Iterator[slice]:
    """Yields the slices that cover this many rows, `size` at a time, with a checkpoint before each."""
    for start in range(0, count, size):
        checkpoint()
        yield slice(start, start + size)


def sample_places(count: int, limit: int) -> Indices:
    """Returns every index below `count`, or a sorted random `limit` of them that is the same every time."""
    if count <= limit:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, limit, replace=False))


@dataclass(frozen=True, eq=False)
class Rows:
    """These are some rows of a table, with the recipe that expands them into the design matrix."""

    recipe: Recipe
    # These are whole columns, shared with the table. `index` picks from them, and None picks all.
    all_inputs: Inputs
    all_y: Floats
    index: Indices | None
    # A cost that reads the rows at every step keeps its blocks; one that reads them once does not.
    keep: bool = False

    def __len__(self) -> int:
        return len(self.all_y if self.index is None else self.index)

    def _in_table(self, which: Selection) -> Selection:
        return which if self.index is None else self.index[which]

    def inputs(self, which: Selection = slice(None)) -> list[Floats]:
        rows = self._in_table(which)
        if isinstance(rows, slice):
            return [values[rows] for values in self.all_inputs]
        return [values.take(rows) for values in self.all_inputs]

    def by_feature(self) -> Iterator[tuple[Feature, Floats]]:
        """Yields each feature with its inputs in these rows."""
        for feature, inputs in zip(self.recipe.features, self.all_inputs, strict=True):
            checkpoint()
            yield feature, picked(inputs, self.index)

    def y(self, which: Selection = slice(None)) -> Floats:
        return self.all_y[self._in_table(which)]

    def table_rows(self, which: Indices | None = None) -> Indices:
        """Returns the table's numbers for these of the rows, or for all of them."""
        if which is None:
            return np.arange(len(self)) if self.index is None else self.index
        return which if self.index is None else self.index[which]

    def subset(self, which: Indices) -> "Rows":
        return replace(self, index=self.table_rows(which))

    def sample(self, limit: int) -> "Rows":
        return self if len(self) <= limit else self.subset(sample_places(len(self), limit))

    @property
    def is_narrow(self) -> bool:
        return len(self.recipe.terms) + 2 <= WIDEST_IN_LANES

    @cached_property
    def _parts(self) -> list[slice]:
        """These slices are of one size but for the last. For large work, they fill the lanes evenly."""
        width = len(self.recipe.terms) + 2
        cells = KEPT_BLOCK_CELLS if self.keep else BLOCK_CELLS
        count = math.ceil(len(self) / max(MIN_BLOCK_ROWS, min(MAX_BLOCK_ROWS, cells // width)))
        if len(self) * width > CELLS_WORTH_SHARING and self.is_narrow:
            count = LANES * math.ceil(count / LANES)
        size = CACHED_ROWS * math.ceil(len(self) / count / CACHED_ROWS)
        return [slice(start, min(start + size, len(self))) for start in range(0, len(self), size)]

    def map_slices(self, work: Callable[[slice], Result]) -> list[Result]:
        """Returns what `work` makes of each block of the rows, in order. The cores share the blocks."""
        lanes = in_lanes(lambda parts: [*map(work, parts)], self._parts, shared=self.is_narrow)
        return [result for lane in lanes for result in lane]

    def map_rows(self, work: Callable[[slice], np.ndarray]) -> np.ndarray:
        """Joins what `work` makes of each block, with the rows last. No step of it needs a large array."""
        return np.concatenate(self.map_slices(work), axis=-1)

    def slices(self) -> Iterator[slice]:
        for part in self._parts:
            checkpoint()
            yield part

    @cached_property
    def shift(self) -> Floats:
        """This is roughly the mean of each term and of y. Subtracting it first preserves accuracy."""
        spread_out = slice(None, None, len(self) // 256 + 1)
        terms = self.recipe.expand(self.inputs(spread_out))
        return np.append(terms.mean(axis=1), self.y(spread_out).mean())

    def over_blocks(self, work: Callable[[Iterator[Floats]], Result]) -> list[Result]:
        """Returns what `work` makes of each lane's blocks, in order.

        A block is `[1, terms, y] − shift`, with one table row in each column. Unless the rows are kept, the
        next block overwrites it.
        """
        width = len(self.shift) + 1
        store, kept = self._store if self.keep else (None, {})

        def blocks(parts: Iterator[slice]) -> Iterator[Floats]:
            buffer = np.empty(width * self._parts[0].stop if store is None else 0)
            for part in parts:
                if store is None:
                    yield self._fill(part, buffer[: width * (part.stop - part.start)].reshape(width, -1))
                    continue
                if part.start not in kept:
                    block = store[width * part.start : width * part.stop].reshape(width, -1)
                    kept[part.start] = self._fill(part, block)
                yield kept[part.start]

        return in_lanes(lambda parts: work(blocks(parts)), self._parts, shared=self.is_narrow)

    @cached_property
    def _store(self) -> tuple[Floats, dict[int, Floats]]:
        """This is the space for every block, and the blocks that have been filled, by their first row."""
        return np.empty((len(self.shift) + 1) * len(self)), {}

    def _fill(self, part: slice, block: Floats) -> Floats:
        block[0] = 1
        self.recipe.expand(self.inputs(part), self.shift[:-1], out=block[1:-1])
        np.subtract(self.y(part), self.shift[-1], out=block[-1])
        return block


def input_columns(table: Table, spec: Spec) -> list[Column]:
    """Returns the features, and then any column that only a chosen term uses."""
    factors = (name for term in spec.terms for name in term_columns(table, term))
    return [table.column(name) for name in dict.fromkeys([*(spec.features or ()), *factors])]


def encode_rows(
    table: Table, spec: Spec, target: Target, split: Split, unmarked: Container[str] = ()
) -> tuple[Rows, Rows | None]:
    """Returns the training rows and the test rows, with any blanks filled. `spec` must be complete."""
    train, test = split
    columns = input_columns(table, spec)

    def learned(column: Column) -> Feature:
        parts = [train] if test is None else [train, test]
        has_blanks = column.has_missing and any(np.isnan(picked(column.values, rows)).any() for rows in parts)
        feature = learn_feature(column, train, spec, has_blanks, unmarked)
        if column.name in spec.curves:
            return replace(feature, knots=learn_knots(picked(column.values, train)))
        return feature

    features = [learned(column) for column in columns]
    place = {column.name: i for i, column in enumerate(columns)}
    chosen = [tuple(place[name] for name in term_columns(table, term)) for term in spec.terms]
    recipe = make_recipe(features, len(spec.features or ()), spec.degree, chosen)
    inputs = [feature.read(column) for feature, column in zip(features, columns, strict=True)]
    y, keep = target.encode(table.column(target.name)), bool(target.classes)
    return Rows(recipe, inputs, y, train, keep), None if test is None else Rows(recipe, inputs, y, test, keep)
