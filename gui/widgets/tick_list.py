"""A list of names to tick, from two to a thousand."""

from collections.abc import Callable, Container, Sequence

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSizePolicy

from gui.theme import theme
from gui.widgets.controls import described
from gui.widgets.text import as_tooltip

MOST_LINES = 4
LINE = 21
# Two short names share a line.
SHORT_NAME = 11
_STATES = (Qt.CheckState.Unchecked, Qt.CheckState.Checked)


class TickList(QListWidget):
    def __init__(self, name: str, tip: str, changed: Callable[[tuple[str, ...]], object]) -> None:
        super().__init__()
        described(self, name, tip)
        self._names: Sequence[str] = ()
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.itemChanged.connect(lambda _: changed(self.ticked()))
        theme.changed.connect(self._arrange)

    def ticked(self) -> tuple[str, ...]:
        return tuple(
            n for i, n in enumerate(self._names) if self.item(i).checkState() == Qt.CheckState.Checked
        )

    def show_names(self, names: Sequence[str], ticked: Container[str]) -> None:
        is_new = names != self._names
        # Refilling can resize the list, which blocks signals too, so each block restores what it found.
        with QSignalBlocker(self):
            if is_new:
                self._names = names
                self.clear()
                for name in names:
                    QListWidgetItem(name, self).setToolTip(as_tooltip(name))
            with QSignalBlocker(self.model()):  # or the whole list is laid out again for each tick
                for i, name in enumerate(names):
                    self.item(i).setCheckState(_STATES[name in ticked])
            self.viewport().update()
        if is_new:
            self._arrange()
            first = next((i for i, name in enumerate(names) if name in ticked), None)
            if first is not None:
                self.scrollToItem(self.item(first))

    @property
    def _across(self) -> int:
        return 2 if all(len(name) <= SHORT_NAME for name in self._names) else 1

    def _arrange(self) -> None:
        size = QSize(max(1, (self.width() - 16) // self._across), theme.pixels(LINE))
        with QSignalBlocker(self):
            for i in range(self.count()):
                self.item(i).setSizeHint(size)
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        lines = -(-len(self._names) // self._across)
        return QSize(100, min(max(lines, 1), MOST_LINES) * theme.pixels(LINE) + 4)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()
        super().resizeEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """The whole name is the target, not just its box."""
        if item := self.itemAt(event.position().toPoint()):
            was_ticked = item.checkState() == Qt.CheckState.Checked
            item.setCheckState(Qt.CheckState.Unchecked if was_ticked else Qt.CheckState.Checked)
