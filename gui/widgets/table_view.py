"""The grid that shows a Table."""

import numpy as np
from PySide6.QtCore import SIGNAL, QItemSelectionModel, QObject, Qt
from PySide6.QtGui import QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from core.table import Table
from gui.theme import theme
from gui.widgets.controls import described
from gui.widgets.table_model import TableModel, cell_text

WIDEST_COLUMN = 170
MOST_CELLS_MEASURED = 900
# An edit of no more rows than this, such as dragging a point, repaints only those.
FEW_ROWS = 3


def _edited_rows(old: Table, new: Table) -> list[int] | None:
    """Of two tables of one shape. None if they are many, or if more than numbers changed."""
    if old.excluded != new.excluded or new.rows > 10_000:
        return None
    rows: set[int] = set()
    for was, now in zip(old.columns, new.columns, strict=True):
        if (was.kind, was.levels, was.strays) != (now.kind, now.levels, now.strays):
            return None
        if was.values is not now.values:
            rows.update(np.flatnonzero(was.values.view(np.int64) != now.values.view(np.int64)).tolist())
    return list(rows) if 0 < len(rows) <= FEW_ROWS else None


class TableView(QTableView):
    def __init__(self, name: str, tip: str, editable: bool = False) -> None:
        super().__init__()
        described(self, name, tip)
        self.cells = TableModel(self, editable)
        self.setModel(self.cells)
        self._needed: list[int] = []
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        across, down = self.horizontalHeader(), self.verticalHeader()
        across.setTextElideMode(Qt.TextElideMode.ElideRight)
        down.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        down.setMinimumSectionSize(1)
        # A header that knows the selection asks the model about every row of a selected column.
        across.setSelectionModel(QItemSelectionModel(self.cells, across))
        for selecting in ("sectionPressed(int)", "sectionEntered(int)"):
            QObject.disconnect(across, SIGNAL(selecting), self, None)  # type: ignore[call-overload]
        theme.changed.connect(self._fit_sections)

    def show_table(self, table: Table) -> None:
        old = self.cells.table
        if self.cells.show_table(table):
            self._fit_sections()
        elif (rows := _edited_rows(old, table)) is not None:
            for row in map(self.cells.shown_row, rows):
                self.viewport().update(0, self.rowViewportPosition(row), self.width(), self.rowHeight(row))
            return
        self.redraw()

    def redraw(self) -> None:
        for part in (self, self.horizontalHeader(), self.verticalHeader()):
            part.viewport().update()

    def selected_rows(self) -> list[int]:
        """As rows of the table."""
        order, rows = self.cells.order, list[int]()
        for block in self.selectionModel().selection().toList():
            span = range(block.top(), block.bottom() + 1)
            rows += span if order is None else order[span.start : span.stop].tolist()
        return rows

    def _fit_sections(self) -> None:
        table, metrics = self.cells.table, QFontMetrics(theme.font(13))
        digit = metrics.horizontalAdvance("0")
        self.verticalHeader().setDefaultSectionSize(theme.pixels(22))
        self.verticalHeader().setFixedWidth(len(f"{table.rows:,}") * digit + 8)
        rows = range(min(table.rows, 30, 1 + MOST_CELLS_MEASURED // max(1, len(table.columns))))
        self._needed = []
        for column in table.columns:
            longest = max((cell_text(column, i) for i in rows), key=len, default="")
            width = max(metrics.horizontalAdvance(f"◎ {column.name}") + 9, len(longest) * digit + 10)
            self._needed.append(min(width, theme.pixels(WIDEST_COLUMN)))
        self._share_width()

    def _share_width(self) -> None:
        spare = (self.viewport().width() - sum(self._needed)) // max(1, len(self._needed))
        for j, width in enumerate(self._needed):
            self.setColumnWidth(j, width + min(max(spare, 0), theme.pixels(80)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._share_width()
