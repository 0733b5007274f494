"""Shows a Table as a grid."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import SIGNAL, QEvent, QItemSelectionModel, QObject, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QPainter, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from core.formatting import whole
from core.table import Column, Indices, Table
from gui.theme import OUTLINE, faded, theme
from gui.widgets.controls import described
from gui.widgets.table_model import TARGET_MARK, TableModel, alignment_of, shown_cell
from gui.widgets.text import shortened
from gui.widgets.text_table import Index

MAX_COLUMN_WIDTH = 190
MAX_COLUMNS_MEASURED, MAX_ROWS_MEASURED = 100, 30
# Of a wider table only these are measured. The rest get the usual width.
COLUMNS_ON_A_SCREEN = 25
# An edit of no more rows than this, such as dragging a point, repaints only those.
MAX_ROWS_REPAINTED = 3
_SELECTED, _FOCUSED = QStyle.StateFlag.State_Selected, QStyle.StateFlag.State_HasFocus
_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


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
    if column.kind == "number" and first:
        # Writing a number for people is slow, so only the one with wanted digits is written.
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
        is_left_out, is_selected = model.is_left_out(row), option.state & _SELECTED
        if background := colours.accent if is_selected else model.ground(column, row):
            painter.fillRect(area, QColor(background))
        painter.fillRect(area.x(), area.bottom(), area.width(), 1, faded(OUTLINE, 0.15))
        painter.setPen(
            QColor(colours.on_accent if is_selected else colours.muted if is_left_out else colours.text)
        )
        font = option.font
        font.setStrikeOut(is_left_out)
        painter.setFont(font)
        text = option.fontMetrics.elidedText(
            shown_cell(column, row), Qt.TextElideMode.ElideRight, area.width() - 8
        )
        painter.drawText(area.adjusted(4, 0, -4, 0), alignment_of(column) | Qt.TextFlag.TextSingleLine, text)
        if option.state & _FOCUSED:
            painter.drawRect(area.adjusted(1, 1, -2, -2))

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        """Ends an edit at once on Enter. Qt would end it later, after some of the next cell's keys."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in _ENTER:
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
