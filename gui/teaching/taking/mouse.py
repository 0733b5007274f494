"""Whether a drag is going on in one window."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget


class Mouse(QObject):
    """Qt's own record of the buttons stays pressed for ever if a dialog takes the release."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.is_held = False
        window.winId()  # makes the handle, which is given every mouse event of the window
        window.windowHandle().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent):
            self.is_held = event.buttons() != Qt.MouseButton.NoButton
        elif event.type() in (QEvent.Type.FocusOut, QEvent.Type.WindowBlocked):
            self.is_held = False
        return False
