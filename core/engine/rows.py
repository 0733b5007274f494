"""A set of the table's rows, handed out as terms a block at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.engine.matrices import CACHED_ROWS
from core.engine.terms import Inputs, Recipe
from core.progress import checkpoint
from core.table import Floats, Indices

Selection = slice | Indices


@dataclass(frozen=True, eq=False)
class Rows:
    recipe: Recipe
    # Whole columns, shared with the table; `index` picks from them, and None picks all.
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

    def y(self, which: Selection = slice(None)) -> Floats:
        return self.all_y[self._in_table(which)]

    def table_rows(self, which: Indices) -> Indices:
        return which if self.index is None else self.index[which]

    def subset(self, which: Indices) -> "Rows":
        return replace(self, index=self.table_rows(which))

    def sample(self, most: int) -> "Rows":
        """These rows, or the same random `most` of them every time."""
        if len(self) <= most:
            return self
        return self.subset(np.sort(np.random.default_rng(0).choice(len(self), most, replace=False)))

    def slices(self) -> Iterator[slice]:
        size = CACHED_ROWS * min(8, max(1, 200 // (len(self.recipe.terms) + 2)))
        for start in range(0, len(self), size):
            checkpoint()
            yield slice(start, min(start + size, len(self)))

    @cached_property
    def shift(self) -> Floats:
        """Roughly the mean of each term and of y. Taking it off first keeps the digits that matter."""
        spread_out = slice(None, None, len(self) // 256 + 1)
        terms = self.recipe.expand(self.inputs(spread_out), np.zeros(len(self.recipe.terms)))
        return np.append(terms.mean(axis=1), self.y(spread_out).mean())

    def blocks(self) -> Iterator[Floats]:
        """`[1, terms, y] − shift`, one table row in each column. A block is valid until the next."""
        if self.keep:
            yield from (self._matrix[:, part] for part in self.slices())
            return
        buffer = None
        for part in self.slices():
            count = part.stop - part.start
            if buffer is None:
                buffer = np.empty((len(self.shift) + 1, count))
            yield self._fill(part, buffer[:, :count])

    @cached_property
    def _matrix(self) -> Floats:
        matrix = np.empty((len(self.shift) + 1, len(self)))
        for part in self.slices():
            self._fill(part, matrix[:, part])
        return matrix

    def _fill(self, part: slice, block: Floats) -> Floats:
        block[0] = 1
        self.recipe.expand(self.inputs(part), self.shift[:-1], out=block[1:-1])
        np.subtract(self.y(part), self.shift[-1], out=block[-1])
        return block
