"""Rows, columns, cards, and a scroll area that is no bigger than what it holds."""

from typing import TypeVar

from PySide6.QtCore import QCoreApplication, QEvent, QObject, QSize, Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from gui.theme import theme
from gui.widgets.text import Caption, set_role

# None is a spring. A pair gives its item a share of the spare room.
Item = QWidget | QLayout | None | tuple[QWidget | QLayout, int]
Box = TypeVar("Box", bound=QBoxLayout)

DEEPEST_NESTING = 12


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


def _bare(box: Box, spacing: int) -> Box:
    box.setContentsMargins(0, 0, 0, 0)
    box.setSpacing(spacing)
    return box


def row(*items: Item, spacing: int = 6) -> QHBoxLayout:
    return fill(_bare(QHBoxLayout(), spacing), *items)


def column(*items: Item, spacing: int = 6) -> QVBoxLayout:
    return fill(_bare(QVBoxLayout(), spacing), *items)


def holding(layout: QLayout) -> QWidget:
    """A layout as one widget, to be shown or hidden whole."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def follow_in_tab_order(anchor: QWidget, holder: QWidget) -> None:
    """Widgets made after the window would otherwise come last when Tab is pressed."""
    for widget in holder.findChildren(QWidget):
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and widget.window() is anchor.window():
            QWidget.setTabOrder(anchor, widget)
            anchor = widget


class Card(QFrame):
    def __init__(self, title: str = "") -> None:
        super().__init__()
        set_role(self, "card")
        self.header = row(Caption(title, "heading"), None) if title else row()
        self.body = column(self.header, spacing=5)
        self.body.setContentsMargins(11, 8, 11, 9)
        self.setLayout(self.body)

    def add(self, *items: Item) -> None:
        fill(self.body, *items)


class Scroll(QScrollArea):
    """Asks to be as tall as its content. With `most` it is exactly that, up to so many pixels."""

    def __init__(self, content: QLayout, most: int | None = None) -> None:
        super().__init__()
        self.most = most
        self._content = holding(content)
        set_role(self._content, "scrolled")
        self.setWidget(self._content)
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        height = QSizePolicy.Policy.Preferred if most is None else QSizePolicy.Policy.Fixed
        self.setSizePolicy(QSizePolicy.Policy.Ignored, height)

    def sizeHint(self) -> QSize:
        content = self._content
        wraps = content.hasHeightForWidth()
        height = max(0, content.heightForWidth(self.width()) if wraps else content.sizeHint().height())
        return QSize(100, height if self.most is None else min(height, theme.pixels(self.most)))

    def minimumSizeHint(self) -> QSize:
        return QSize(40, 40) if self.most is None else self.sizeHint()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self.updateGeometry()
        return super().eventFilter(watched, event)


class Pane(QWidget):
    """Holds one widget in a splitter. A splitter repaints all that it holds whenever any label in it
    changes, which doubles the cost of a frame. A pane tells it only of a least size that matters.
    """

    def __init__(self, content: QWidget) -> None:
        super().__init__()
        self._content, self._least = content, QSize()
        content.setParent(self)

    def minimumSizeHint(self) -> QSize:
        self._least = self._content.minimumSizeHint()
        return self._least

    def event(self, event: QEvent) -> bool:
        if (kind := event.type()) in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._content.resize(self.size())
            least = self._content.minimumSizeHint()
            can_wait = kind != QEvent.Type.Resize and least.height() <= self.height()
            if least.width() != self._least.width() or (least != self._least and not can_wait):
                self.updateGeometry()
        return super().event(event)


def finish_layouts() -> None:
    """A change of size climbs one parent at each turn of the event loop, and each turn would be painted."""
    for _ in range(DEEPEST_NESTING):
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
