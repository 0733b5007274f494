"""Shows names as small buttons that remove them, on two lines at most. The rest are counted."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QRect, QSize, Qt
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from core.words import tr, trn
from gui.theme import theme
from gui.widgets.controls import button, described, relabel
from gui.widgets.text import shortened, without_shortcut

MAX_CHIPS, MAX_LINES, SPACING = 5, 2, 4


class Chips(QWidget):
    def __init__(
        self,
        first: QWidget,
        removed: Callable[[str], object],
        rest_asked: Callable[[], object],
        last: QPushButton,
    ) -> None:
        """`first` and `last` stand on either side of the names."""
        super().__init__()
        self.names: Sequence[str] = ()
        self.chips: list[QPushButton] = []
        self._removed, self._first, self._last, self._lines = removed, first, last, 1
        self.rest = button("", tr("See the whole list."), rest_asked, "link")
        for each in (first, self.rest, last):
            each.setParent(self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_names(self, names: Sequence[str]) -> None:
        if names == self.names:
            return
        self.names = names
        while len(self.chips) < min(len(names), MAX_CHIPS):
            chip = button("", "", partial(self._remove, len(self.chips)), "chip")
            chip.setParent(self)
            self.chips.append(chip)
        for chip, name in zip(self.chips, names, strict=False):
            described(chip, shortened(name), tr("Remove “{name}”.", name=shortened(name)))
        self._place()

    def _remove(self, index: int) -> None:
        self._removed(self.names[index])

    def _place(self) -> None:
        for chip, name in zip(self.chips, self.names, strict=False):
            room = self.width() - theme.pixels(30)
            shown = chip.fontMetrics().elidedText(shortened(name), Qt.TextElideMode.ElideRight, room)
            chip.setText(f"{without_shortcut(shown)} ×")
        for count in range(min(len(self.names), MAX_CHIPS), -1, -1):
            left = len(self.names) - count
            relabel(
                self.rest,
                trn("{count} more", "{count} more", left)
                if count
                else trn("{count} column", "{count} columns", left),
            )
            areas = self._flow([self._first, *self.chips[:count], *([self.rest] if left else []), self._last])
            if (lines := len({area.y() for area in areas.values()})) <= MAX_LINES:
                break
        for each in (self._first, *self.chips, self.rest, self._last):
            each.setVisible(each in areas)
            each.setGeometry(areas.get(each, QRect()))
        if lines != self._lines:
            self._lines = lines
            self.updateGeometry()

    def _flow(self, buttons: list[QWidget]) -> dict[QWidget, QRect]:
        areas, x, y = {}, 0, 0
        for each in buttons:
            if x and x + each.sizeHint().width() > self.width():
                x, y = 0, y + self._line_height() + SPACING
            areas[each] = QRect(x, y, each.sizeHint().width(), self._line_height())
            x += each.sizeHint().width() + SPACING
        return areas

    def _line_height(self) -> int:
        return self.fontMetrics().height() + 6

    def sizeHint(self) -> QSize:
        return QSize(100, self._lines * (self._line_height() + SPACING) - SPACING)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Show):
            self._place()
        return super().event(event)
