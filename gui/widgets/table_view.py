"""Shows a Table as a grid: any of its columns, in any order of rows, and of any length."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from PySide6.QtCore import (
    SIGNAL,
    QAbstractTableModel,
    QEvent,
    QItemSelectionModel,
    QObject,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QPainter, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from core.data.display import cell_text, shown
from core.formatting import whole
from core.table import Column, Indices, Table
from core.words import tr
from gui.theme import OUTLINE, faded, theme
from gui.widgets.controls import ENTER, described
from gui.widgets.text import LONGEST_LINE, as_tooltip, shortened
from gui.widgets.text_table import LEFT, NO_PARENT, RIGHT, Index, Role, Sort

TARGET_MARK = "◎ "
_READ_ONLY = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
# Plain ints compare far faster than Qt's enums.
_DISPLAY, _EDIT, _TIP = map(int, (Role.DisplayRole, Role.EditRole, Role.ToolTipRole))
_ALIGNMENT, _FOREGROUND = map(int, (Role.TextAlignmentRole, Role.ForegroundRole))
MAX_COLUMN_WIDTH = 190
MAX_COLUMNS_MEASURED, MAX_ROWS_MEASURED = 100, 30
# Of a wider table only these are measured. The rest get the usual width.
COLUMNS_ON_A_SCREEN = 25
# An edit of no more rows than this, such as dragging a point, repaints only those.
MAX_ROWS_REPAINTED = 3
_SELECTED, _FOCUSED = QStyle.StateFlag.State_Selected.value, QStyle.StateFlag.State_HasFocus.value
_ONE_LINE, _ELIDED = Qt.TextFlag.TextSingleLine.value, Qt.TextElideMode.ElideRight
_RULE, _colour = faded(OUTLINE, 0.15), cache(QColor)


def shown_cell(column: Column, row: int) -> str:
    value = float(column.values[row])
    is_amount = column.kind == "number" and column.role not in ("id", "code") and not math.isnan(value)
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
        self.sorted_by: Sort = None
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


def _edited_rows(old: Table, new: Table) -> list[int] | None:
    """Returns the rows in which two tables of one shape differ, if they are few and only numbers differ."""
    if old.excluded != new.excluded or new.rows > 10_000:
        return None
    rows: set[int] = set()
    for was, now in zip(old.columns, new.columns, strict=True):
        if (was.kind, was.levels, was.strays) != (now.kind, now.levels, now.strays):
            return None
        if was.values is not now.values:
            rows.update(np.flatnonzero(was.values.view(np.int64) != now.values.view(np.int64)).tolist())
    return list(rows) if 0 < len(rows) <= MAX_ROWS_REPAINTED else None


def _longest_cell(column: Column) -> str:
    """Returns the longest text among a column's first rows and, in a short column, its extremes."""
    first = column.values[:MAX_ROWS_MEASURED].tolist()
    rows: Sequence[int] = range(len(first))
    if column.levels:
        rows = list({value: row for row, value in enumerate(first)}.values())
    elif column.kind == "number" and first:
        # Writing a number for people is slow, so only the one with the most digits is written.
        rows = [max(rows, key=lambda row: len(f"{first[row]:.10g}"))]
        rows += [row for row, value in enumerate(first) if math.isnan(value)][:1]  # it may hold a stray word
        if len(column.values) <= 20_000 and column.bounds[0] <= column.bounds[1]:
            rows += [int(np.nanargmin(column.values)), int(np.nanargmax(column.values))]
    return max((shown_cell(column, row) for row in rows), key=len, default="")


class _Header(QHeaderView):
    def __init__(self, orientation: Qt.Orientation) -> None:
        super().__init__(orientation, sectionsClickable=True)

    def sizeHint(self) -> QSize:
        """Returns one line's height. Qt's own hint asks the model about two hundred sections."""
        return QSize(self.minimumWidth(), self.fontMetrics().height() + 6)


class _CellDelegate(QStyledItemDelegate):
    """Paints and edits cells. Qt's own asks the model seven questions about each cell, which is slow."""

    def __init__(self, view: QTableView, model: TableModel) -> None:
        super().__init__(view)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model, colours, area = self._model, theme.colours, option.rect
        column, row = model.column_at(index.column()), model.table_row(index.row())
        is_left_out, state = model.is_left_out(row), option.state.value
        is_selected = state & _SELECTED
        if background := colours.accent if is_selected else model.ground(column, row):
            painter.fillRect(area, _colour(background))
        painter.fillRect(area.x(), area.bottom(), area.width(), 1, _RULE)
        painter.setPen(
            _colour(colours.on_accent if is_selected else colours.muted if is_left_out else colours.text)
        )
        font = option.font
        font.setStrikeOut(is_left_out)
        painter.setFont(font)
        text = option.fontMetrics.elidedText(shown_cell(column, row), _ELIDED, area.width() - 8)
        painter.drawText(area.adjusted(4, 0, -4, 0), alignment_of(column).value | _ONE_LINE, text)
        if state & _FOCUSED:
            painter.drawRect(area.adjusted(1, 1, -2, -2))

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        """Ends an edit at once on Enter. Qt would end it later, after some of the next cell's keys."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in ENTER:
            self.commitData.emit(editor)
            self.closeEditor.emit(editor, self.EndEditHint.SubmitModelCache)
            return True
        return super().eventFilter(editor, event)


class TableView(QTableView):
    def __init__(self, name: str, tip: str, editable: bool = False) -> None:
        super().__init__()
        described(self, name, tip)
        self.setHorizontalHeader(_Header(Qt.Orientation.Horizontal))
        self.setVerticalHeader(_Header(Qt.Orientation.Vertical))
        self.cells = TableModel(self, editable)
        self.setModel(self.cells)
        self.setItemDelegate(_CellDelegate(self, self.cells))
        # For each column, the width of its cells and of its heading.
        self._needed: list[tuple[int, int]] = []
        self._fitted_scale = 0.0  # of the text that the columns were measured for
        self.setWordWrap(False)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerItem)
        across, down = self.horizontalHeader(), self.verticalHeader()
        across.setTextElideMode(Qt.TextElideMode.ElideRight)
        down.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        down.setMinimumSectionSize(1)
        # A header that knows the selection asks the model about every row of a selected column.
        across.setSelectionModel(QItemSelectionModel(self.cells, across))
        for selecting in ("sectionPressed(int)", "sectionEntered(int)"):
            QObject.disconnect(across, SIGNAL(selecting), self, None)  # type: ignore[call-overload]
        theme.changed.connect(self._fit_sections)
        self.cells.modelAboutToBeReset.connect(self._forget_widths)
        self.cells.target_changed.connect(self._share_width)

    def show_table(self, table: Table, places: Sequence[int] | None = None) -> None:
        """Shows the columns whose indices are in `places`, in that order, or else all of them."""
        old = self.cells.table
        if self.cells.show_table(table, range(len(table.columns)) if places is None else places):
            self._fit_sections()
        elif old is table:
            return
        elif (rows := _edited_rows(old, table)) is not None:
            for row in self.cells.shown_rows(rows).tolist():
                self.viewport().update(0, self.rowViewportPosition(row), self.width(), self.rowHeight(row))
            return
        self.redraw()

    def redraw(self) -> None:
        for part in (self, self.horizontalHeader(), self.verticalHeader()):
            part.viewport().update()

    def selected_rows(self) -> Indices:
        """Returns the selected rows as the table numbers them, in its order."""
        order, is_selected = self.cells.order, np.zeros(self.cells.table.rows, bool)
        for block in self.selectionModel().selection().toList():
            span = slice(block.top(), block.bottom() + 1)
            is_selected[span if order is None else order[span]] = True
        return np.flatnonzero(is_selected)

    def _forget_widths(self) -> None:
        self._needed, self._fitted_scale = [], 0.0

    def _fit_sections(self) -> None:
        if self._fitted_scale == theme.scale or not self.isVisible():
            return
        self._fitted_scale = theme.scale
        table, metrics = self.cells.table, QFontMetrics(theme.font(13))
        self.verticalHeader().setDefaultSectionSize(theme.pixels(23))
        self.verticalHeader().setFixedWidth(metrics.horizontalAdvance("0" * len(whole(table.rows))) + 9)
        self.horizontalHeader().setDefaultSectionSize(theme.pixels(100))
        places = self.cells.places
        count = len(places) if len(places) <= MAX_COLUMNS_MEASURED else COLUMNS_ON_A_SCREEN
        measured = [table.columns[place] for place in places[:count]]
        width = metrics.horizontalAdvance
        self._needed = [(width(_longest_cell(column)), width(shortened(column.name))) for column in measured]
        self._share_width()

    def _share_width(self) -> None:
        """Sets the widths. Headings are cut if that brings every column into view, or else a second one."""
        if not self._needed:
            return
        room, (cells, names) = self.viewport().width(), np.array(self._needed).T
        least = np.clip(cells + theme.pixels(12), theme.pixels(44), theme.pixels(MAX_COLUMN_WIDTH))
        if (excess := least[:2].sum() - room) > 0 and least[:2].max() - excess >= theme.pixels(44):
            least[least[:2].argmax()] -= excess  # a column with cut cells says more than one out of sight
        mark = QFontMetrics(theme.font(13)).horizontalAdvance(TARGET_MARK)
        # The target's heading has a mark. The others get room for that of sorting, if there is any.
        marks = mark * np.array([self.cells.is_target(j) for j in range(len(names))])
        wanted = np.clip(names + 12 + mark, least, theme.pixels(MAX_COLUMN_WIDTH))
        if room < wanted.sum():
            wanted = np.clip(names + 12 + marks, least, theme.pixels(MAX_COLUMN_WIDTH))
        widths = wanted + min(max(0, (room - wanted.sum()) // len(wanted)), theme.pixels(160))
        first = slice(None if least.sum() <= room else 2)
        if least[first].sum() <= room < wanted[first].sum():
            spare = (wanted - least)[first]
            widths[first] = least[first] + spare * (room - least[first].sum()) // spare.sum()
        elif room < wanted.sum() and (in_view := int((wanted.cumsum() <= room).sum())):
            # The columns in view are widened, so that none is half in view.
            widths[:in_view] += (room - wanted[:in_view].sum()) // in_view
        for j, width in enumerate(widths.tolist()):
            self.setColumnWidth(j, width)

    def showEvent(self, event: QShowEvent) -> None:
        self._fit_sections()
        super().showEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._share_width()
