"""Shows a line for each column: its role, shape and kind, and its blanks or why it is left out."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPoint, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from core.data.assess import role_for_target
from core.data.messages import kind_name, role_name
from core.data.summary import Summary, summarise
from core.formatting import percent
from core.model.features import chosen_baseline
from core.table import Column
from core.table import Role as ColumnRole
from core.words import Message, tr, trc, trn
from gui.state.workspace import Workspace
from gui.theme import BLUE, OUTLINE, faded, icon, theme
from gui.widgets.controls import ENTER, described
from gui.widgets.text import as_tooltip, shortened
from gui.widgets.text_table import LEFT, NO_PARENT, Index, Role

MAX_AT_ONCE = 40
ROLE, NAME, SHAPE, KIND, NOTE = range(5)
# Each of these takes its share of the width that ROLE leaves.
WIDTHS = {NAME: 0.3, SHAPE: 0.2, KIND: 0.23}
MIN_LINE_HEIGHT, MAX_LINE_HEIGHT = 32, 130
_TARGET, _FEATURE, _UNUSED = "◎", "☑", "☐"


class Summaries(QObject):
    """Summarises columns on the worker, and only those that are looked at."""

    arrived = Signal()

    def __init__(self, parent: QObject, workspace: Workspace) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._target: Column | None = None
        self._known: WeakKeyDictionary[Column, Summary] = WeakKeyDictionary()
        self._wanted: dict[Column, None] = {}
        self._soon = QTimer(self, interval=0, singleShot=True)
        self._soon.timeout.connect(self._work)

    def of(self, column: Column) -> Summary | None:
        if (target := self._workspace.table.find(self._workspace.spec.target or "")) is not self._target:
            self._target, self._known, self._wanted = target, WeakKeyDictionary(), {}
        if column not in self._known and column not in self._wanted:
            self._wanted[column] = None
            self._soon.start()
        return self._known.get(column)

    def _work(self) -> None:
        target, known, present = self._target, self._known, set(self._workspace.table.columns)
        wanted = [c for c in self._wanted if c in present and (target is None or target in present)]
        wanted = wanted[-MAX_AT_ONCE:]
        self._wanted = dict.fromkeys(wanted)

        def done(found: list[Summary]) -> None:
            known.update(zip(wanted, found, strict=True))
            self._wanted = {}
            self.arrived.emit()

        self._workspace.worker.submit((self, "summary"), lambda: [summarise(c, target) for c in wanted], done)


def _kind_text(column: Column) -> str:
    if column.formula:
        return tr("Formula")
    if column.levels:
        return tr("Labels ({count})", count=len(column.levels))
    return kind_name(column.kind)


def column_role(workspace: Workspace, column: Column) -> tuple[ColumnRole, Message | None]:
    """Returns the column's role and its reason, for the target that the tab has now."""
    table = workspace.table
    target = table.find(workspace.spec.target or "")
    # The list may be painted once more with the columns of the table before.
    if target is None or len(column.values) != table.rows:
        return column.role, column.reason
    return role_for_target(table, column, target)


class _Columns(QAbstractTableModel):
    def __init__(self, parent: QObject, workspace: Workspace, summaries: Summaries) -> None:
        super().__init__(parent)
        self.workspace, self.summaries = workspace, summaries
        self.columns: Sequence[Column] = ()

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return len(self.columns)

    def columnCount(self, parent: Index = NO_PARENT) -> int:
        return 5

    def _note(self, column: Column) -> str:
        spec, summary = self.workspace.spec, self.summaries.of(column)
        is_logged = column.name in spec.log_features or (column.name == spec.target and spec.log_target)
        notes = [tr("log")] if is_logged else []
        if column.name in spec.curves:
            notes.append(tr("curve"))
        if column.levels and (baseline := chosen_baseline(column, spec)) is not None:
            notes.append(tr("baseline: {label}", label=shortened(column.levels[baseline], 20)))
        role, _ = column_role(self.workspace, column)
        if column.formula:
            notes.append(f"= {shortened(column.formula, 80)}")
        elif role != "feature" and column.name != spec.target:
            notes.append(role_name(role))
        elif summary and summary.missing > summary.count:
            notes.append(tr("{share} blank", share=percent(round(summary.missing / len(column.values), 3))))
        elif summary and summary.missing:
            notes.append(trn("{count} blank", "{count} blanks", summary.missing))
        return " · ".join(notes)

    def _text(self, column: Column, part: int) -> str | None:
        spec = self.workspace.spec
        if part == ROLE and column.name == spec.target:
            return _TARGET
        if part == ROLE:
            return _FEATURE if column.name in (spec.features or ()) else _UNUSED
        if part == NAME:
            return shortened(column.name, 80)
        if part == KIND:
            return f"{_kind_text(column)} ▾"
        return self._note(column) if part == NOTE else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        column, part = self.columns[index.row()], index.column()
        if role == Role.DisplayRole:
            return self._text(column, part)
        if role == Role.AccessibleTextRole:
            roles = {_TARGET: tr("Target"), _FEATURE: tr("Feature"), _UNUSED: tr("Not used")}
            # A screen reader reads only the current cell, so each one gives the whole line.
            mark = index.sibling(index.row(), ROLE).data()
            words = column.name, roles[mark], _kind_text(column), self._note(column)
            return trc("list", ", ").join(filter(None, words))
        if role == Role.ToolTipRole:
            tips = {
                NAME: column.name,
                ROLE: tr("Click to use this column as a feature, or to stop using it."),
                KIND: tr("Click to change how this column is read or used."),
            }
            _, reason = column_role(self.workspace, column)
            return as_tooltip(tips.get(part) or str(reason or self._note(column)))
        return None


class _Painter(QStyledItemDelegate):
    def __init__(self, view: "ColumnList") -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, area, view = theme.colours, QRectF(option.rect), self._view
        mark = index.sibling(index.row(), ROLE).data()
        tints = {_TARGET: colours.washed("model_tint"), _FEATURE: colours.washed("tint")}
        painter.fillRect(area, QColor(tints.get(mark, colours.card)))
        underline = QRectF(area.left(), area.bottom() - 1, area.width(), 1)
        painter.fillRect(underline, QColor(colours.washed("border")))
        if index.row() == view.currentIndex().row():
            for top in (area.top(), area.bottom() - 1):
                painter.fillRect(QRectF(area.left(), top, area.width(), 1), QColor(colours.accent))
        if index.column() == ROLE:
            _paint_mark(painter, area, mark)
        elif index.column() == SHAPE:
            own = view.lines.columns[index.row()]
            if own.role not in ("id", "code", "free_text") and (summary := view.summaries.of(own)):
                _paint_histogram(
                    painter, area.adjusted(4, area.height() / 6, -8, -area.height() / 6), summary.histogram
                )
        else:  # Qt's own painting asks the model seven questions about each cell
            font, is_name = option.font, index.column() == NAME
            font.setBold(is_name)
            painter.setFont(font)
            painter.setPen(QColor(colours.text if is_name else colours.muted))
            room = option.rect.adjusted(3, 0, -1, 0)
            text = painter.fontMetrics().elidedText(index.data(), Qt.TextElideMode.ElideRight, room.width())
            painter.drawText(room, LEFT | Qt.TextFlag.TextSingleLine, text)


def _paint_mark(painter: QPainter, area: QRectF, mark: str) -> None:
    colours, box = theme.colours, QRectF(0, 0, theme.pixels(14), theme.pixels(14))
    box.moveCenter(area.center())
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QColor({_TARGET: colours.model, _FEATURE: BLUE}.get(mark, OUTLINE)))
    painter.setBrush(QColor(BLUE if mark == _FEATURE else colours.card))
    if mark == _TARGET:
        painter.drawEllipse(box)
        painter.setBrush(QColor(colours.model))
        painter.drawEllipse(box.center(), box.width() / 4, box.width() / 4)
    else:
        painter.drawRoundedRect(box, 3, 3)
    if mark == _FEATURE:
        icon("tick").paint(painter, box.toRect())
    painter.restore()


def _paint_histogram(painter: QPainter, area: QRectF, counts: Sequence[int]) -> None:
    colour, most = faded(theme.colours.data, 0.75), max(counts, default=0)
    for i, count in enumerate(counts):
        width = area.width() / len(counts)
        height = max(1.0, area.height() * count / most) if count else 0
        bar = QRectF(area.left() + i * width, area.bottom() - height, width - 1, height)
        painter.fillRect(bar, colour)


class ColumnList(QTableView):
    toggled = Signal(str)
    picked = Signal(str)
    menu_asked = Signal(str, QPoint)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(showGrid=False)
        self.setTabKeyNavigation(False)
        described(
            self,
            tr("Columns"),
            tr("Press Space to use a column as a feature, or Enter to change how it is read or used."),
        )
        self.summaries = Summaries(self, workspace)
        self.lines = _Columns(self, workspace, self.summaries)
        self.setModel(self.lines)
        self.setItemDelegate(_Painter(self))
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.hide()
        self.horizontalHeader().setSectionResizeMode(NOTE, QHeaderView.ResizeMode.Stretch)
        self.summaries.arrived.connect(self.viewport().update)
        self.clicked.connect(self._click)
        self.customContextMenuRequested.connect(self._ask_for_menu)
        self.selectionModel().currentRowChanged.connect(self._pick)

    @property
    def current(self) -> Column | None:
        line = self.currentIndex().row()
        return self.lines.columns[line] if line >= 0 else None

    def show_columns(self, columns: Sequence[Column]) -> None:
        names, current = [column.name for column in columns], self.current
        is_reshaped = names != [column.name for column in self.lines.columns]
        if is_reshaped:
            self.lines.beginResetModel()
        self.lines.columns = columns
        if is_reshaped:
            self.lines.endResetModel()
            self._share_height()
            if current and current.name in names:
                self.setCurrentIndex(self.lines.index(names.index(current.name), NAME))
        self.viewport().update()

    def _pick(self) -> None:
        self.viewport().update()
        if self.current:
            self.picked.emit(self.current.name)

    def _click(self, index: QModelIndex) -> None:
        if index.column() == ROLE and self.current:
            self.toggled.emit(self.current.name)
        elif index.column() == KIND:
            self._ask_for_menu()

    def _ask_for_menu(self) -> None:
        if self.current:
            corner = self.visualRect(self.currentIndex().siblingAtColumn(KIND)).bottomLeft()
            self.menu_asked.emit(self.current.name, self.viewport().mapToGlobal(corner))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.current:
            self.toggled.emit(self.current.name)
        elif event.key() in ENTER:
            self._ask_for_menu()
        else:
            super().keyPressEvent(event)

    def _share_height(self) -> None:
        each = self.viewport().height() // max(1, len(self.lines.columns))
        self.verticalHeader().setDefaultSectionSize(
            min(max(each, theme.pixels(MIN_LINE_HEIGHT)), theme.pixels(MAX_LINE_HEIGHT))
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_height()
        self.setColumnWidth(ROLE, theme.pixels(30))
        for part, share in WIDTHS.items():
            self.setColumnWidth(part, round(share * (self.viewport().width() - theme.pixels(30))))
