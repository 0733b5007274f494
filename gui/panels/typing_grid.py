"""In this grid, Tab and Enter move as they do in a spreadsheet.

Each key has had its whole effect before the next is read, so that quick typing lands in the right cells.
"""

from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QWidget

from gui.widgets.table_view import TableView

_Hint = QAbstractItemDelegate.EndEditHint


class TypingGrid(TableView):
    row_wanted = Signal(int)  # typing has passed the last row, and would go on in this section
    typing_ended = Signal()

    def __init__(self, name: str, tip: str) -> None:
        super().__init__(name, tip, editable=True)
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
