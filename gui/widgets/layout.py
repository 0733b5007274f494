"""Lays widgets out in rows, columns and scrolling areas, and sets the order in which Tab visits them."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import TypeVar

from PySide6.QtCore import QCoreApplication, QEvent, QObject, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLayout, QScrollArea, QSizePolicy, QVBoxLayout, QWidget

from gui.widgets.text import set_role

# None is a spring. A pair gives its item a share of the spare room.
Item = QWidget | QLayout | None | tuple[QWidget | QLayout, int]
Margins = tuple[int, int, int, int]  # left, top, right and bottom
Box = TypeVar("Box", bound=QBoxLayout)

GAP = 6
# This is the width that it has in resources/window.qss.
SCROLL_BAR_WIDTH = 10
MAX_NESTING = 12


def fill(box: Box, *items: Item) -> Box:
    for item in items:
        inner, stretch = item if isinstance(item, tuple) else (item, 0)
        if inner is None:
            box.addStretch(1)
        elif isinstance(inner, QLayout):
            box.addLayout(inner, stretch)
        else:
            box.addWidget(inner, stretch)
    return box


def _spaced(box: Box, spacing: int, margins: Margins) -> Box:
    box.setContentsMargins(*margins)
    box.setSpacing(spacing)
    return box


def row(*items: Item, spacing: int = 6, margins: Margins = (0, 0, 0, 0)) -> QHBoxLayout:
    return fill(_spaced(QHBoxLayout(), spacing, margins), *items)


def column(*items: Item, spacing: int = 6, margins: Margins = (0, 0, 0, 0)) -> QVBoxLayout:
    return fill(_spaced(QVBoxLayout(), spacing, margins), *items)


def holding(layout: QLayout) -> QWidget:
    """Wraps a layout in a widget, so that it can be shown or hidden whole."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def _child_widgets(widget: QWidget) -> list[QWidget]:
    children = widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    return [child for child in children if not child.isWindow()]


def _in_layout_order(layout: QLayout, widgets: list[QWidget]) -> Iterator[QWidget]:
    """Yields those of the widgets that the layout places, in its order.

    QLayout.itemAt must not be used. PySide keeps its result after Qt has freed the item, and then takes
    whatever is next made at that address for the item.
    """
    members: list[QWidget | QLayout] = [*widgets, *(c for c in layout.children() if isinstance(c, QLayout))]
    by_index = {layout.indexOf(member): member for member in members}
    for index in range(layout.count()):
        if isinstance(member := by_index.get(index), QLayout):
            yield from _in_layout_order(member, widgets)
        elif member is not None:
            yield member


def _tab_stops(widget: QWidget) -> Iterator[QWidget]:
    if isinstance(widget, Scroll):
        yield from _tab_stops(widget.content)
    elif widget.focusPolicy() & Qt.FocusPolicy.TabFocus and widget.focusProxy() is None:
        yield widget
    else:
        children, layout = _child_widgets(widget), widget.layout()
        for child in children if layout is None else _in_layout_order(layout, children):
            yield from _tab_stops(child)


def set_tab_order(holders: Iterable[QWidget]) -> None:
    """Makes Tab visit widgets as they are laid out, and not in the order in which they were made."""
    for before, after in pairwise(stop for holder in holders for stop in _tab_stops(holder)):
        QWidget.setTabOrder(before, after)


class Scroll(QScrollArea):
    """Scrolls its content, and asks to be as tall as that. Nothing in it may scroll too."""

    def __init__(self, content: QLayout, keeps_width: bool = False) -> None:
        """With `keeps_width`, the scroll bar's room is always kept, so that its coming moves nothing."""
        super().__init__()
        self._keeps_width = keeps_width
        self.content = holding(content)
        set_role(self.content, "scrolled")
        self.setWidget(self.content)
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def sizeHint(self) -> QSize:
        return QSize(100, natural_height(self.content, self.width() - SCROLL_BAR_WIDTH * self._keeps_width))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._keeps_width:
            self.content.setFixedWidth(max(0, self.width() - SCROLL_BAR_WIDTH))
        super().resizeEvent(event)

    def minimumSizeHint(self) -> QSize:
        return QSize(40, 40)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self.updateGeometry()
        return super().eventFilter(watched, event)


def natural_height(widget: QWidget, width: int) -> int:
    return max(0, widget.heightForWidth(width) if widget.hasHeightForWidth() else widget.sizeHint().height())


def finish_layouts() -> None:
    """Settles every layout now. Qt would climb one parent at each turn of the event loop, and paint each."""
    for _ in range(MAX_NESTING):
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
