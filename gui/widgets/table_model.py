"""A Table as Qt's views need it, in any order and of any length."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont

from core.formatting import number
from core.table import Column, Indices, Table
from gui.theme import theme
from gui.widgets.text import as_tooltip
from gui.widgets.text_table import LEFT, NO_PARENT, RIGHT, Index, Role

_READ_ONLY = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
# Qt asks for seven roles of every cell that it paints, and plain ints compare far faster than its enums.
_DISPLAY, _EDIT, _TIP, _FONT = map(int, (Role.DisplayRole, Role.EditRole, Role.ToolTipRole, Role.FontRole))
_ALIGNMENT, _BACKGROUND, _FOREGROUND = map(
    int, (Role.TextAlignmentRole, Role.BackgroundRole, Role.ForegroundRole)
)


def cell_text(column: Column, row: int) -> str:
    value = float(column.values[row])
    if column.kind != "number" or value != value or (1000 <= value <= 2200 and "year" in column.name.lower()):
        return column.text(row)
    return number(value, 10)


class TableModel(QAbstractTableModel):
    typed = Signal(int, int, str)  # the table's row and column, and the text

    def __init__(self, parent: QObject, editable: bool = False) -> None:
        super().__init__(parent)
        self.table = Table("", ())
        self.order: Indices | None = None
        self.sorted_by: tuple[int, bool] | None = None  # the column, and whether descending
        self._target = ""
        self._features: frozenset[str] = frozenset()
        self._used: list[Column] = []
        self._flags = _READ_ONLY | Qt.ItemFlag.ItemIsEditable if editable else _READ_ONLY

    def show_table(self, table: Table) -> bool:
        """True if its shape is new. Otherwise the view keeps its place and its order."""
        is_reshaped = table.rows != self.table.rows or table.names != self.table.names
        if is_reshaped:
            self.beginResetModel()
            self.order = self.sorted_by = None
        self.table, self._used = table, []
        if is_reshaped:
            self.endResetModel()
        return is_reshaped

    def mark(self, target: str, features: frozenset[str]) -> bool:
        """True if that changes how the table looks."""
        used = [c for c in self.table.columns if (c.name == target or c.name in features) and c.has_missing]
        was = self._target, self._features, self._used
        self._target, self._features, self._used = target, features, used
        return was != (target, features, used)

    def table_row(self, shown_row: int) -> int:
        return shown_row if self.order is None else int(self.order[shown_row])

    def shown_row(self, table_row: int) -> int:
        return table_row if self.order is None else int(np.argmax(self.order == table_row))

    def why_skipped(self, row: int) -> str:
        if row in self.table.excluded:
            return "You excluded this row."
        lacking = next((column for column in self._used if np.isnan(column.values[row])), None)
        return f"This row is skipped: it has no usable {lacking.name}." if lacking else ""

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return self.table.rows

    def columnCount(self, parent: Index = NO_PARENT) -> int:
        return len(self.table.columns)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return self._flags

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role not in (_DISPLAY, _TIP):
            return None
        if orientation == Qt.Orientation.Vertical:
            return (
                f"{self.table_row(section) + 1:,}" if role == _DISPLAY and section < self.table.rows else None
            )
        if section >= len(self.table.columns):
            return None
        name = self.table.columns[section].name
        mark, part = "", ""
        if name == self._target:
            mark, part = "◎ ", " is the target"
        elif name in self._features:
            mark, part = "✓ ", " is a feature"
        if role == _TIP:
            return as_tooltip(f"{name}{part}. Click to sort.")
        arrow = " ▴▾"[1 + self.sorted_by[1]] if self.sorted_by and self.sorted_by[0] == section else ""
        return f"{mark}{name} {arrow}".rstrip()

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        column, row = self.table.columns[index.column()], self.table_row(index.row())
        if role == _DISPLAY:
            return cell_text(column, row)
        if role == _ALIGNMENT:
            return RIGHT if column.kind == "number" else LEFT
        if role == _BACKGROUND:
            if row in column.strays:
                return QColor(theme.colours.bad_tint)
            if column.name == self._target:
                return QColor(theme.colours.model_tint)
            return QColor(theme.colours.tint) if column.name in self._features else None
        if role == _FOREGROUND and self.why_skipped(row):
            return QColor(theme.colours.muted)
        if role == _FONT and self.why_skipped(row):
            struck = QFont()
            struck.setStrikeOut(True)
            return struck
        if role == _TIP:
            return as_tooltip(self.why_skipped(row) or column.text(row))
        return column.text(row) if role == _EDIT else None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if str(value) != self.data(index, Role.EditRole):
            self.typed.emit(self.table_row(index.row()), index.column(), str(value))
        return True
