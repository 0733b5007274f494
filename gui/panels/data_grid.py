"""Shows a tab's table, for the user to sort, select in and edit."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, QPoint, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QKeySequence, QMouseEvent, QShowEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QWidget

from core.data import editing
from core.data.summary import sort_order
from core.table import Indices, Table
from core.words import later, tr
from gui.panels.table_edits import (
    ask_for_name,
    chosen_rows,
    clear_cells,
    copy_cells,
    edit_rows,
    paste_cells,
    toggle_excluded,
    try_edit,
)
from gui.state.workspace import Workspace
from gui.widgets.controls import ENTER
from gui.widgets.menus import popup_menu
from gui.widgets.table_view import TableView
from gui.widgets.text_table import next_sort

_Hint = QAbstractItemDelegate.EndEditHint
MAX_SELECTED_BLOCKS = 2_000
# With more columns than this, not all can be seen at once, so those in use come first.
COLUMNS_IN_SIGHT, FEATURES_IN_SIGHT = 8, 1


class TypingGrid(TableView):
    """In this grid, Tab and Enter move as they do in a spreadsheet.

    Each key has had its whole effect before the next is read, so that quick typing lands in the right cells.
    """

    row_wanted = Signal(int)  # typing has passed the last row, and would go on in this section
    typing_ended = Signal()

    def __init__(self, name: str, tip: str, editable: bool = True) -> None:
        super().__init__(name, tip, editable)
        # Where a line of typing with Tab began, for Enter to return to.
        self._first_typed: int | None = None
        self._has_typed = False

    @property
    def is_typing(self) -> bool:
        """Tells whether a cell is being typed in, or one has been and the grid still has the focus."""
        return self._has_typed or self.state() == self.State.EditingState

    def closeEditor(self, editor: QWidget, hint: _Hint) -> None:
        """Moves on after Tab, and after Enter moves down to where that line of typing began."""
        self._has_typed = True
        current = self.currentIndex()
        is_tab, is_enter = hint == _Hint.EditNextItem, hint == _Hint.SubmitModelCache
        ends_line = is_tab and current.column() == len(self.cells.places) - 1
        if ends_line:
            self._first_typed = 0
        elif is_tab and self._first_typed is None:
            self._first_typed = current.column()
        if ends_line or is_enter:
            super().closeEditor(editor, _Hint.NoHint)
            self._go_down(current)
            if is_tab and self.currentIndex() != current:
                self.edit(self.currentIndex())
        else:
            super().closeEditor(editor, hint)
        self._end_typing_if_left()

    def _go_down(self, current: QModelIndex) -> None:
        first, self._first_typed = self._first_typed, None
        if current.row() + 1 < self.cells.table.rows:
            self.setCurrentIndex(
                self.cells.index(current.row() + 1, current.column() if first is None else first)
            )
        elif first is not None:
            self.row_wanted.emit(first)

    def _end_typing_if_left(self) -> None:
        if self._has_typed and not self.hasFocus() and self.state() != self.State.EditingState:
            self._has_typed = False
            self.typing_ended.emit()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._end_typing_if_left()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._first_typed = None
        super().mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.state() != self.State.EditingState and not event.text():
            self._first_typed = None
        super().keyPressEvent(event)


def _with_a_new_row(table: Table) -> Table:
    return editing.insert_rows(table, table.rows, 1)


class _LinkedGrid(TypingGrid):
    """This grid shares its order and its selected rows with the rest of the tab."""

    def __init__(self, workspace: Workspace, name: str, tip: str, editable: bool) -> None:
        super().__init__(name, tip, editable)
        self._workspace = workspace
        self._origin: object = None
        self._is_following = False
        self._current_section = 0
        self._earlier_sort = workspace.looks.sort
        self._sorting: object = None
        self.horizontalHeader().sectionClicked.connect(self.sort_by)
        self.selectionModel().currentColumnChanged.connect(self._follow_cursor)
        self.selectionModel().selectionChanged.connect(self._report_selection)
        workspace.looks_changed.connect(self._sort)
        workspace.selection_changed.connect(self._show_selection)

    @property
    def table(self) -> Table:
        raise NotImplementedError

    def _places(self) -> list[int]:
        return list(range(len(self.table.columns)))

    @property
    def current_section(self) -> int:
        return min(self._current_section, len(self.cells.places) - 1)

    def sort_by(self, section: int) -> None:
        self._current_section, self._earlier_sort = section, self._workspace.looks.sort
        self._workspace.look(sort=next_sort(self._earlier_sort, self.cells.column_at(section).name))

    def _sort(self) -> None:
        table, sort = self.table, self._workspace.looks.sort
        column = table.find(sort[0]) if sort else None

        def show(order: Indices | None) -> None:
            if self.cells.table is table:
                self.cells.order, self.cells.sorted_by = order, None if order is None else sort
                self._show_selection()
                self.redraw()

        if sort == self.cells.sorted_by or not self.isVisible():
            return
        worker, slot = self._workspace.worker, (self, "sort")
        if not (sort and column):
            worker.cancel(slot)
            show(None)
        # A sort cannot be stopped halfway, so starting the same one again would only take another core.
        elif not worker.is_busy(slot) or self._sorting != (id(table), sort):
            self._sorting = (id(table), sort)
            worker.submit(slot, partial(sort_order, column, sort[1]), show, label=tr("Sorting"))

    def _show_table(self) -> None:
        workspace, scrolled = self._workspace, self.verticalScrollBar().value()
        table, spec, is_edit = self.table, workspace.spec, workspace.origin is self._origin
        self._origin, self._is_following = workspace.origin, True
        if not is_edit:
            self.cells.order = self.cells.sorted_by = None
        # Other columns would take the cursor away, and with it whatever is half typed.
        keeps_columns = is_edit and self.is_typing and table.names == self.cells.table.names
        self.show_table(table, self.cells.places if keeps_columns else self._places())
        self._is_following = False
        used: list[Indices] = []
        design = workspace.prepared.problem.design if workspace.prepared else None
        if design and design.row_use.used < design.row_use.total:
            used = [
                np.sort(rows.index, kind="stable")
                for rows in (design.train, design.test)
                if rows and rows.index is not None
            ]
        if self.cells.mark(spec.target or "", frozenset(spec.features or ()), used) or not is_edit:
            self.redraw()
        self.verticalScrollBar().setValue(scrolled if is_edit else 0)
        self._sort()
        if workspace.selected_rows and not self.selectionModel().hasSelection():
            self._show_selection()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._sort()
        self._show_selection()

    def _follow_cursor(self, current: QModelIndex) -> None:
        self._current_section = max(0, current.column())

    def _report_selection(self) -> None:
        if not self._is_following:
            self._is_following = True
            self._workspace.select_rows(self.selected_rows())
            self._is_following = False

    def _show_selection(self) -> None:
        if self._is_following or not self.isVisible() or self.cells.table is not self.table:
            return
        rows, blocks = self.cells.shown_rows(self._workspace.selected_rows), QItemSelection()
        starts = np.flatnonzero(np.diff(rows) > 1)[:MAX_SELECTED_BLOCKS] + 1
        for run in np.split(rows, starts)[:MAX_SELECTED_BLOCKS]:
            if len(run):
                blocks.select(
                    self.cells.index(run[0], 0), self.cells.index(run[-1], len(self.cells.places) - 1)
                )
        self._is_following = True
        self.selectionModel().select(blocks, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        if len(rows):
            first = self.cells.index(rows[0], self.current_section)
            self.selectionModel().setCurrentIndex(first, QItemSelectionModel.SelectionFlag.NoUpdate)
            self.scrollTo(first)
        self._is_following = False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            copy_cells(self._workspace, self)
        else:
            super().keyPressEvent(event)


class ResultGrid(_LinkedGrid):
    """Shows the tab's rows with columns that the app has worked out, so it cannot be edited."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, tr("Predictions"), tr("Click a heading, or press Enter, to sort."), False)
        self._table = Table("", ())

    @property
    def table(self) -> Table:
        return self._table

    def show_result(self, table: Table) -> None:
        if table is not self._table:
            # The order may have changed with the values.
            self._table, self.cells.order, self.cells.sorted_by = table, None, None
            self._show_table()

    def _show_selection(self) -> None:
        if self._table.rows == self._workspace.table.rows:
            super()._show_selection()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER:
            self.sort_by(self.current_section)
        else:
            super().keyPressEvent(event)


class DataGrid(_LinkedGrid):
    column_added = Signal()

    def __init__(self, workspace: Workspace, only_in_use: bool = False) -> None:
        tip = tr("Click a heading to sort, type to edit, and right-click to add, delete or exclude rows.")
        super().__init__(workspace, tr("Data table"), tip, editable=True)
        self._only_in_use = only_in_use
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._offer_menu)
        self.horizontalHeader().sectionDoubleClicked.connect(self._rename_unsorted)
        self.row_wanted.connect(self._add_row_for_typing)
        self.typing_ended.connect(self._show_table, Qt.ConnectionType.QueuedConnection)
        self.cells.typed.connect(self._type_cell)
        for signal in (workspace.table_changed, workspace.settings_changed, workspace.problem_changed):
            signal.connect(self._show_table)
        self._show_table()

    @property
    def table(self) -> Table:
        return self._workspace.table

    def _rename_unsorted(self, section: int) -> None:
        """Renames a column on a double click, and takes back the sorting that its first click did."""
        self._workspace.look(sort=self._earlier_sort)
        self.rename_column(section)

    def _show_table(self) -> None:
        is_new = self._workspace.origin is not self._origin
        super()._show_table()
        if is_new:
            self._invite_typing()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._invite_typing()

    def add_row(self) -> None:
        edit_rows(self._workspace, _with_a_new_row, partial(self._go_to_last_row, 0))

    def _add_row_for_typing(self, section: int) -> None:
        """Adds the row on the spot, however large the table, because the next key is meant for it."""
        rows = self._workspace.table.rows
        try_edit(self._workspace, _with_a_new_row)
        if self._workspace.table.rows > rows:
            self._go_to_last_row(section)

    def _go_to_last_row(self, section: int) -> None:
        self.setCurrentIndex(self.cells.index(self._workspace.table.rows - 1, section))
        self.setFocus()

    def delete_rows(self) -> None:
        if rows := chosen_rows(self._workspace):
            edit_rows(self._workspace, lambda table: editing.delete_rows(table, rows))

    def exclude_rows(self) -> None:
        toggle_excluded(self._workspace)

    def add_column(self) -> None:
        try_edit(self._workspace, lambda table: editing.add_column(table, f"x{len(table.columns)}"))
        self.column_added.emit()

    def delete_column(self) -> None:
        index = self.cells.places[self.current_section]
        try_edit(self._workspace, partial(editing.delete_column, index=index))

    def rename_column(self, section: int) -> None:
        ask_for_name(self, self._workspace, self.cells.places[section])

    def _places(self) -> list[int]:
        """Returns the table's index of each column to show, from left to right."""
        table, spec = self._workspace.table, self._workspace.spec
        places, chosen = range(len(table.columns)), set(spec.features or ())
        target = [i for i in places if table.columns[i].name == spec.target]
        features = [i for i in places if table.columns[i].name in chosen and i not in target]
        if self._only_in_use and self._workspace.error is None:
            return sorted(features + target) if len(features) <= FEATURES_IN_SIGHT else target + features
        return list(
            places if len(places) <= COLUMNS_IN_SIGHT else dict.fromkeys([*target, *features, *places])
        )

    def _invite_typing(self) -> None:
        table = self.cells.table
        if self.isVisible() and table.rows < 100 and all(np.isnan(c.values).all() for c in table.columns):
            self.setFocus()
            self.setCurrentIndex(self.cells.index(0, 0))

    def _type_cell(self, row: int, column: int, text: str) -> None:
        try_edit(self._workspace, lambda table: editing.set_cells(table, {(row, column): text}))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste) and self.currentIndex().isValid():
            paste_cells(self._workspace, self)
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            clear_cells(self._workspace, self)
        else:
            super().keyPressEvent(event)

    def _offer_menu(self, place: QPoint) -> None:
        menu = popup_menu(self)
        for command in GRID_COMMANDS:
            if command is None:
                menu.addSeparator()
            else:
                menu.addAction(tr(command[0]), partial(command[1], self))
        menu.popup(self.viewport().mapToGlobal(place))


# These are in the context menu and the Edit menu. None is a separator.
GRID_COMMANDS: list[tuple[str, Callable[[DataGrid], None]] | None] = [
    (later("Add a row"), DataGrid.add_row),
    (later("Delete rows"), DataGrid.delete_rows),
    (later("Exclude or include rows"), DataGrid.exclude_rows),
    None,
    (later("Sort by this column"), lambda grid: grid.sort_by(grid.current_section)),
    (later("Add a column"), DataGrid.add_column),
    (later("Rename this column…"), lambda grid: grid.rename_column(grid.current_section)),
    (later("Delete this column"), DataGrid.delete_column),
]
