"""A grid in which Tab and Enter move as they do in a spreadsheet."""

from PySide6.QtCore import QModelIndex, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QWidget

from gui.widgets.table_view import TableView

_Hint = QAbstractItemDelegate.EndEditHint


class TypingGrid(TableView):
    row_wanted = Signal(int)  # typing has passed the last row, and would go on in this section

    def __init__(self, name: str, tip: str) -> None:
        super().__init__(name, tip, editable=True)
        # Where a line of typing with Tab began, for Enter to return to.
        self._first_typed: int | None = None

    def closeEditor(self, editor: QWidget, hint: _Hint) -> None:
        """As in a spreadsheet: Tab goes on, and Enter goes down to where that line of typing began."""
        current = self.currentIndex()
        if hint == _Hint.EditNextItem and current.column() == len(self.cells.places) - 1:
            self._first_typed = 0
        elif hint == _Hint.EditNextItem:
            self._first_typed = current.column() if self._first_typed is None else self._first_typed
            super().closeEditor(editor, hint)
            return
        elif hint != _Hint.SubmitModelCache:
            super().closeEditor(editor, hint)
            return
        super().closeEditor(editor, _Hint.NoHint)
        self._go_down(current)
        if hint == _Hint.EditNextItem and self.currentIndex() != current:
            self.edit(self.currentIndex())

    def _go_down(self, current: QModelIndex) -> None:
        first, self._first_typed = self._first_typed, None
        if current.row() + 1 < self.cells.table.rows:
            self.setCurrentIndex(
                self.cells.index(current.row() + 1, current.column() if first is None else first)
            )
        elif first is not None:
            QTimer.singleShot(0, self, lambda: self.row_wanted.emit(first))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._first_typed = None
        super().mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.state() != self.State.EditingState and not event.text():
            self._first_typed = None
        super().keyPressEvent(event)
