"""Shows a read-only table of text, which is cheap enough to refill on every frame."""

from collections.abc import Container, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QFont, QResizeEvent
from PySide6.QtWidgets import QTableView

from gui.theme import theme
from gui.widgets.controls import described
from gui.widgets.text import LONGEST_LINE, as_tooltip, shortened

Index = QModelIndex | QPersistentModelIndex
Sort = tuple[str, bool] | None  # a column's name, and whether the order is descending
NO_PARENT = QModelIndex()
Role = Qt.ItemDataRole
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def next_sort(sort: Sort, name: str) -> Sort:
    """Returns the order after a click on a heading: upwards, then downwards, and then as at first."""
    return None if sort == (name, True) else (name, sort == (name, False))


class _Texts(QAbstractTableModel):
    def __init__(self, view: QTableView) -> None:
        super().__init__(view)
        self.header: Sequence[str] = ()
        self.lines: Sequence[Sequence[str]] = ()
        self.colours: Sequence[str] = ()  # a swatch before each line
        self.wordy: Container[int] = ()
        self.marked: Container[tuple[int, int]] = ()

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return len(self.lines)

    def columnCount(self, parent: Index = NO_PARENT) -> int:
        return len(self.header)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.header):
            return None
        if role == Role.ForegroundRole:
            return QColor(theme.colours.muted)
        return self._look(self.header[section], section, role)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.DecorationRole and not index.column() and self.colours:
            return QColor(self.colours[index.row()])
        if role in (Role.BackgroundRole, Role.FontRole) and (index.row(), index.column()) in self.marked:
            bold = QFont()
            bold.setBold(True)
            return bold if role == Role.FontRole else QColor(theme.colours.washed("tint"))
        return self._look(self.lines[index.row()][index.column()], index.column(), role)

    def _look(self, text: str, column: int, role: int) -> Any:
        if role == Role.DisplayRole:
            return shortened(text, LONGEST_LINE)
        if role == Role.TextAlignmentRole:
            return LEFT if column in self.wordy else RIGHT
        return as_tooltip(text) if role == Role.ToolTipRole else None


class TextTable(QTableView):
    def __init__(self, name: str, tip: str, spreads: bool = False) -> None:
        """A table that `spreads` shares its spare width among the columns."""
        super().__init__()
        self._spreads = spreads
        self._needed: list[int] = []
        self._scale = theme.scale  # of the text that those widths were measured for
        described(self, name, tip)
        self.texts = _Texts(self)
        self.setModel(self.texts)
        self.verticalHeader().hide()
        self.horizontalHeader().setSectionsClickable(False)
        self.horizontalHeader().setHighlightSections(False)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)

    def fill(
        self,
        header: Sequence[str],
        lines: Sequence[Sequence[str]],
        wordy: Container[int] = (0,),
        marked: Container[tuple[int, int]] = (),
    ) -> None:
        """Sets every cell. The `wordy` columns are aligned to the left, and the `marked` cells stand out."""
        texts = self.texts
        is_reshaped = header != texts.header or len(lines) != len(texts.lines)
        if is_reshaped:
            texts.beginResetModel()
        texts.header, texts.lines, texts.wordy, texts.marked = header, lines, wordy, marked
        needed = [self._width_of(column) for column in range(len(header))]
        # Columns only grow while the numbers change, or they would jitter.
        is_new = is_reshaped or self._scale != theme.scale
        self._needed, self._scale = needed if is_new else list(map(max, needed, self._needed)), theme.scale
        if is_reshaped:
            texts.endResetModel()  # this may resize the table, which needs the new widths
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(theme.pixels(21))
        self.fit_to_room()
        self.viewport().update()

    def _width_of(self, column: int) -> int:
        texts = self.texts
        cells = {*texts.header[column].split("\n"), *(line[column] for line in texts.lines[:200])}
        longest = (shortened(text, 80) for text in sorted(cells, key=len)[-4:])
        # Digits are all of one width. Bold is wider, and a shorter word may be too.
        margin = 1.1 if texts.marked or column in texts.wordy else 1
        width = round(margin * max(map(self.fontMetrics().horizontalAdvance, longest))) + theme.pixels(10)
        swatch = 24 if texts.colours and not column else 0
        return min(width, theme.pixels(240)) + swatch

    def fit_to_room(self) -> None:
        spare = max(0, self.viewport().width() - sum(self._needed)) // max(1, len(self._needed))
        for j, width in enumerate(self._needed):
            self.setColumnWidth(j, width + spare * self._spreads)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_to_room()

    def fit_height(self) -> None:
        """Makes the table exactly as tall as its lines."""
        is_too_wide = self.horizontalHeader().length() > self.width()
        bar = self.horizontalScrollBar().sizeHint().height() if is_too_wide else 0
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedHeight(
            self.horizontalHeader().sizeHint().height() + self.verticalHeader().length() + bar + 3
        )
