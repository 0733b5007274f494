"""Presents a Table to Qt's views: any of its columns, in any order of rows, and of any length."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QObject, Qt, Signal
from PySide6.QtGui import QColor

from core.data.display import cell_text, shown
from core.formatting import whole
from core.table import Column, Indices, Table
from core.words import tr
from gui.theme import theme
from gui.widgets.text import LONGEST_LINE, as_tooltip, shortened
from gui.widgets.text_table import LEFT, NO_PARENT, RIGHT, Index, Role

TARGET_MARK = "◎ "
_READ_ONLY = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
# Plain ints compare far faster than Qt's enums.
_DISPLAY, _EDIT, _TIP = map(int, (Role.DisplayRole, Role.EditRole, Role.ToolTipRole))
_ALIGNMENT, _FOREGROUND = map(int, (Role.TextAlignmentRole, Role.ForegroundRole))


def shown_cell(column: Column, row: int) -> str:
    value = float(column.values[row])
    is_amount = column.kind == "number" and column.role not in ("id", "code") and not np.isnan(value)
    return shown(column, value, 10) if is_amount else shortened(cell_text(column, row), LONGEST_LINE)


def alignment_of(column: Column) -> Qt.AlignmentFlag:
    return LEFT if column.role == "free_text" else RIGHT


class TableModel(QAbstractTableModel):
    typed = Signal(int, int, str)  # the table's row and column, and the text
    target_changed = Signal()

    def __init__(self, parent: QObject, editable: bool = False) -> None:
        super().__init__(parent)
        self.table = Table("", ())
        # The table's index of each column on show.
        self.places: Sequence[int] = ()
        self.order: Indices | None = None
        self.sorted_by: tuple[str, bool] | None = None  # the column, and whether descending
        self._target = ""
        self._features: frozenset[str] = frozenset()
        self._used_rows: Sequence[Indices] = ()
        self._flags = _READ_ONLY | Qt.ItemFlag.ItemIsEditable if editable else _READ_ONLY

    def show_table(self, table: Table, places: Sequence[int]) -> bool:
        """Takes a table, and returns whether its shape is new. If not, the view keeps its place and order."""
        is_reshaped = (table.rows, table.names, places) != (self.table.rows, self.table.names, self.places)
        if is_reshaped:
            self.beginResetModel()
            if table.rows != self.table.rows:
                self.order = self.sorted_by = None
        self.table, self.places = table, places
        if is_reshaped:
            self.endResetModel()
        return is_reshaped

    def mark(self, target: str, features: frozenset[str], used_rows: Sequence[Indices]) -> bool:
        """Notes which columns and rows the model uses, and returns whether that changes the look.

        `used_rows` are sorted arrays, or none at all if no row is skipped.
        """
        was = self._target, self._features, sum(map(len, self._used_rows))
        self._target, self._features, self._used_rows = target, features, used_rows
        if target != was[0]:
            self.target_changed.emit()
        return was != (target, features, sum(map(len, used_rows)))

    def column_at(self, section: int) -> Column:
        return self.table.columns[self.places[section]]

    def is_target(self, section: int) -> bool:
        return self.column_at(section).name == self._target

    def table_row(self, shown_row: int) -> int:
        return shown_row if self.order is None else int(self.order[shown_row])

    def shown_rows(self, table_rows: Sequence[int]) -> Indices:
        """Returns where these rows are on show, from the top down."""
        if self.order is None:
            return np.sort(np.array(table_rows, np.intp))
        return np.flatnonzero(np.isin(self.order, table_rows))

    def is_left_out(self, row: int) -> bool:
        if row in self.table.excluded:
            return True
        places = ((rows, rows.searchsorted(row)) for rows in self._used_rows)
        return bool(self._used_rows) and not any(at < len(rows) and rows[at] == row for rows, at in places)

    def ground(self, column: Column, row: int) -> str:
        """Returns the colour behind a cell, if it has one."""
        if row in column.strays:
            return theme.colours.washed("bad_tint")
        if column.name == self._target:
            return theme.colours.washed("model_tint")
        return theme.colours.washed("tint") if column.name in self._features else ""

    def _why_left_out(self, row: int) -> str:
        if row in self.table.excluded:
            return tr("You excluded this row.")
        used = (c for c in self.table.columns if c.name == self._target or c.name in self._features)
        if lacking := next((column for column in used if np.isnan(column.values[row])), None):
            return tr("This row is skipped, because it has no value for “{name}”.", name=lacking.name)
        return tr("The model does not use this row.")

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return self.table.rows

    def columnCount(self, parent: Index = NO_PARENT) -> int:
        return len(self.places)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return self._flags

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role not in (_DISPLAY, _TIP, _ALIGNMENT):
            return QColor(theme.colours.muted) if role == _FOREGROUND else None
        if orientation == Qt.Orientation.Vertical:
            if role == _DISPLAY and section < self.table.rows:
                return whole(self.table_row(section) + 1)
            return RIGHT if role == _ALIGNMENT else None
        if section >= len(self.places):
            return None
        column = self.column_at(section)
        if role == _ALIGNMENT:
            return alignment_of(column)
        if role == _TIP:
            return as_tooltip(self._heading_tip(column.name))
        heading = shortened(column.name)
        if self.is_target(section):
            heading = TARGET_MARK + heading
        if self.sorted_by and self.sorted_by[0] == column.name:
            heading += " ▾" if self.sorted_by[1] else " ▴"
        return heading

    def _heading_tip(self, name: str) -> str:
        if name == self._target:
            return tr("“{name}” is the target. Click to sort.", name=name)
        if name in self._features:
            return tr("“{name}” is a feature. Click to sort.", name=name)
        return tr("Click to sort by “{name}”.", name=name)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        column, row = self.column_at(index.column()), self.table_row(index.row())
        if role == _DISPLAY:
            return shown_cell(column, row)
        if role == _TIP:
            return as_tooltip(self._why_left_out(row) if self.is_left_out(row) else cell_text(column, row))
        return cell_text(column, row) if role == _EDIT else None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if str(value) != self.data(index, Role.EditRole):
            self.typed.emit(self.table_row(index.row()), self.places[index.column()], str(value))
        return True
