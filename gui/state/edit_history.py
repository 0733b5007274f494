"""Undo and redo for a table."""

from core.engine.settings import Spec
from core.table import Table

Version = tuple[Table, Spec]

MOST_STEPS = 500
# Versions share the columns that an edit left alone, but deleting a row copies them all.
MOST_CELLS = 60_000_000


class EditHistory:
    def __init__(self) -> None:
        self.past: list[Version] = []
        self.future: list[Version] = []

    def record(self, table: Table, spec: Spec) -> None:
        self.past.append((table, spec))
        self.future.clear()
        del self.past[:-MOST_STEPS]
        while len(self.past) > 1 and self._cells_held() > MOST_CELLS:
            del self.past[0]

    def undo(self, table: Table, spec: Spec) -> Version | None:
        return _move(self.past, self.future, (table, spec))

    def redo(self, table: Table, spec: Spec) -> Version | None:
        return _move(self.future, self.past, (table, spec))

    def _cells_held(self) -> int:
        return sum({id(c.values): len(c.values) for table, _ in self.past for c in table.columns}.values())


def _move(source: list[Version], other: list[Version], now: Version) -> Version | None:
    if not source:
        return None
    other.append(now)
    return source.pop()
