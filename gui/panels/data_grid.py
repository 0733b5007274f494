"""The table as something to sort, select in and edit."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemDelegate, QInputDialog, QMenu, QWidget

from core.data import editing
from core.data.summary import sort_order
from core.errors import UserError
from core.table import Indices, Table
from gui.state.row_edits import edit_rows
from gui.state.worker import A_FRAME
from gui.state.workspace import Workspace
from gui.widgets.table_view import TableView

MOST_CELLS_AT_ONCE = 100_000
_Hint = QAbstractItemDelegate.EndEditHint


class DataGrid(TableView):
    column_picked = Signal()

    def __init__(self, workspace: Workspace) -> None:
        tip = "Click a heading to sort, type to edit, and right-click to add, delete or exclude rows."
        super().__init__("Data table", tip, editable=True)
        self.setObjectName("dataTable")
        self._workspace = workspace
        self.picked_column: int | None = None
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._offer_menu)
        self.horizontalHeader().sectionClicked.connect(self.sort_by)
        self.horizontalHeader().sectionDoubleClicked.connect(self.rename_column)
        self.cells.typed.connect(self._type_cell)
        self.selectionModel().currentChanged.connect(self._follow_cursor)
        workspace.table_changed.connect(self._show_table)
        workspace.settings_changed.connect(self._mark_columns)
        workspace.selection_changed.connect(self._show_selection)
        self._show_table()
        self._mark_columns()

    def commit_typing(self) -> None:
        if self.state() == self.State.EditingState and (editor := self.indexWidget(self.currentIndex())):
            self.commitData(editor)
            self.closeEditor(editor, _Hint.NoHint)

    @property
    def column_in_hand(self) -> int:
        return min(self.picked_column or 0, len(self._workspace.table.columns) - 1)

    def _edit(self, change: Callable[[Table], Table]) -> None:
        try:
            self._workspace.edit(change)
        except UserError as error:
            self._workspace.worker.refused.emit(error)

    def _chosen_rows(self) -> list[int]:
        if not (rows := self.selected_rows()):
            self._workspace.worker.refused.emit(
                UserError("No row is selected.", "Click a row or a point first.")
            )
        return rows

    def add_row(self) -> None:
        at = self._workspace.table.rows

        def go_there() -> None:
            self.setCurrentIndex(self.cells.index(at, 0))
            self.setFocus()

        edit_rows(self._workspace, lambda table: editing.insert_rows(table, at, 1), go_there)

    def delete_rows(self) -> None:
        if rows := self._chosen_rows():
            edit_rows(self._workspace, lambda table: editing.delete_rows(table, rows))

    def exclude_rows(self) -> None:
        if rows := self._chosen_rows():
            edit_rows(
                self._workspace,
                lambda table: editing.exclude_rows(table, rows, not table.excluded.issuperset(rows)),
            )

    def add_column(self) -> None:
        self._edit(lambda table: editing.add_column(table, f"x{len(table.columns)}"))

    def delete_column(self) -> None:
        self._edit(partial(editing.delete_column, index=self.column_in_hand))

    def rename_column(self, index: int) -> None:
        table = self._workspace.table
        dialog = QInputDialog(self)
        dialog.setWindowTitle("Rename the column")
        dialog.setLabelText("Name")
        dialog.setTextValue(table.names[index])
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        def rename(name: str) -> None:
            if self._workspace.table is table and name != table.names[index]:
                self._edit(partial(editing.rename_column, index=index, name=name))

        dialog.textValueSelected.connect(rename)
        dialog.open()

    def sort_by(self, index: int) -> None:
        """Up, then down, then as in the file."""
        self.picked_column = index
        self.column_picked.emit()
        table, was = self._workspace.table, self.cells.sorted_by
        descending = was == (index, False)

        def show(order: Indices | None) -> None:
            if self._workspace.table is table:
                self.cells.order, self.cells.sorted_by = order, None if order is None else (index, descending)
                self.clearSelection()
                self._show_selection()
                self.redraw()

        if was == (index, True):
            show(None)
        else:
            sort = partial(sort_order, table.columns[index], descending)
            self._workspace.worker.submit((self, "sort"), sort, show, label="Sorting", patience=A_FRAME)

    def _show_table(self) -> None:
        table, scrolled = self._workspace.table, self.verticalScrollBar().value()
        is_edit = table.name == self.cells.table.name and bool(
            self._workspace.edits.past or self._workspace.edits.future
        )
        self.show_table(table)
        if is_edit:
            self.verticalScrollBar().setValue(scrolled)
        else:
            self.cells.order = self.cells.sorted_by = self.picked_column = None
            self.scrollToTop()
            self.redraw()
            if 0 < table.rows < 100 and all(np.isnan(column.values).all() for column in table.columns):
                self.setFocus()  # an empty table is there to be typed in
                self.setCurrentIndex(self.cells.index(0, 0))

    def _mark_columns(self) -> None:
        spec = self._workspace.spec
        if self.cells.mark(spec.target or "", frozenset(spec.features or ())):
            self.redraw()

    def _follow_cursor(self, current: QModelIndex) -> None:
        if current.isValid():
            self._workspace.select_row(self.cells.table_row(current.row()))
            if self.hasFocus():
                self.picked_column = current.column()
                self.column_picked.emit()

    def _show_selection(self) -> None:
        row, current = self._workspace.selected_row, self.currentIndex()
        if row is None:
            self.clearSelection()
        elif not (current.isValid() and self.cells.table_row(current.row()) == row and self.hasFocus()):
            self.selectRow(self.cells.shown_row(row))
            self.scrollTo(self.currentIndex())

    def _type_cell(self, row: int, column: int, text: str) -> None:
        self._edit(lambda table: editing.set_cells(table, {(row, column): text}))

    def closeEditor(self, editor: QWidget, hint: _Hint) -> None:
        """As in a spreadsheet: Enter goes down, and Tab goes on, into a new row after the last cell."""
        current, table = self.currentIndex(), self._workspace.table
        is_last = (current.row(), current.column()) == (table.rows - 1, len(table.columns) - 1)
        if hint == _Hint.EditNextItem and is_last:
            super().closeEditor(editor, _Hint.NoHint)
            QTimer.singleShot(0, self, self.add_row)
            return
        super().closeEditor(editor, hint)
        if hint == _Hint.SubmitModelCache and current.row() + 1 < table.rows:
            self.setCurrentIndex(current.siblingAtRow(current.row() + 1))

    def _selected_cells(self) -> list[QModelIndex]:
        blocks = self.selectionModel().selection().toList()
        if sum(block.width() * block.height() for block in blocks) > MOST_CELLS_AT_ONCE:
            advice = "Select fewer, or save the table as CSV."
            self._workspace.worker.refused.emit(
                UserError(f"That is more than {MOST_CELLS_AT_ONCE:,} cells.", advice)
            )
            return []
        return sorted(self.selectedIndexes(), key=lambda cell: (cell.row(), cell.column()))

    def _copy(self) -> None:
        lines: dict[int, list[str]] = {}
        for cell in self._selected_cells():
            lines.setdefault(cell.row(), []).append(cell.data(Qt.ItemDataRole.EditRole))
        if lines:
            QGuiApplication.clipboard().setText("\n".join("\t".join(line) for line in lines.values()))

    def _paste(self) -> None:
        corner, rows = self.currentIndex(), self._workspace.table.rows

        def pasted(table: Table) -> Table:
            block = editing.split_cells(QGuiApplication.clipboard().text())
            if corner.column() + max(map(len, block), default=0) > len(table.columns):
                raise UserError(
                    "Those cells do not fit here.", "Add columns, or use File ▸ Paste as a new table."
                )
            cells = {
                (self.cells.table_row(i) if i < rows else i, j): text
                for i, line in enumerate(block, corner.row())
                for j, text in enumerate(line, corner.column())
            }
            return editing.set_cells(table, cells)

        self._edit(pasted)

    def _clear(self) -> None:
        if cells := {
            (self.cells.table_row(cell.row()), cell.column()): "" for cell in self._selected_cells()
        }:
            self._edit(lambda table: editing.set_cells(table, cells))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self._copy()
        elif event.matches(QKeySequence.StandardKey.Paste) and self.currentIndex().isValid():
            self._paste()
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._clear()
        else:
            super().keyPressEvent(event)

    def _offer_menu(self, place: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for command in GRID_COMMANDS:
            menu.addAction(command[0], partial(command[1], self)) if command else menu.addSeparator()
        menu.popup(self.viewport().mapToGlobal(place))


# For the context menu and the Edit menu. None is a separator.
GRID_COMMANDS: list[tuple[str, Callable[[DataGrid], None]] | None] = [
    ("Add a row", DataGrid.add_row),
    ("Delete rows", DataGrid.delete_rows),
    ("Exclude or include rows", DataGrid.exclude_rows),
    None,
    ("Sort by this column", lambda grid: grid.sort_by(grid.column_in_hand)),
    ("Add a column", DataGrid.add_column),
    ("Rename this column…", lambda grid: grid.rename_column(grid.column_in_hand)),
    ("Delete this column", DataGrid.delete_column),
]
