"""The grid that shows a Table."""

from PySide6.QtCore import SIGNAL, QItemSelectionModel, QObject, Qt
from PySide6.QtWidgets import QHeaderView, QTableView

from core.table import Table
from gui.theme import theme
from gui.widgets.controls import described
from gui.widgets.table_model import TableModel, cell_text

WIDEST_COLUMN = 170


class TableView(QTableView):
    def __init__(self, name: str, tip: str, editable: bool = False) -> None:
        super().__init__()
        described(self, name, tip)
        self.cells = TableModel(self, editable)
        self.setModel(self.cells)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        across, down = self.horizontalHeader(), self.verticalHeader()
        across.setTextElideMode(Qt.TextElideMode.ElideRight)
        across.setStretchLastSection(True)
        down.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        down.setMinimumSectionSize(1)
        # A header that knows the selection asks the model about every row of a selected column.
        across.setSelectionModel(QItemSelectionModel(self.cells, across))
        for selecting in ("sectionPressed(int)", "sectionEntered(int)"):
            QObject.disconnect(across, SIGNAL(selecting), self, None)  # type: ignore[call-overload]
        theme.changed.connect(self._fit_sections)

    def show_table(self, table: Table) -> None:
        if self.cells.show_table(table):
            self._fit_sections()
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
        table, metrics = self.cells.table, self.fontMetrics()
        letter, digit = theme.pixels(7), theme.pixels(8.3)
        self.verticalHeader().setDefaultSectionSize(theme.pixels(22))
        self.verticalHeader().setFixedWidth(len(f"{table.rows:,}") * digit + 10)
        rows = range(min(table.rows, 30 if len(table.columns) < 50 else 3))
        for j, column in enumerate(table.columns):
            longest = max((cell_text(column, i) for i in rows), key=len, default="")
            name = max(metrics.horizontalAdvance(column.name), len(column.name) * letter) + theme.pixels(14)
            width = max(name, len(longest) * digit, theme.pixels(40)) + 10
            self.setColumnWidth(j, min(width, theme.pixels(WIDEST_COLUMN)))
