"""The strip beside the tabs. It shows a lesson, the editor or a student's answers, one at a time."""

from PySide6.QtWidgets import QWidget

from gui.teaching.host import Host
from gui.widgets.layout import GAP, column


class Side(QWidget):
    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host = host
        # The last is on show. Closing it brings back the one before.
        self._open: list[QWidget] = []
        self._box = column()
        self._box.setContentsMargins(GAP, GAP, 0, GAP)
        self.setLayout(self._box)
        self.hide()
        host.put_beside(self)

    def open(self, panel: QWidget) -> None:
        if panel.parent() is not self:
            self._box.addWidget(panel)
        self._show([*(other for other in self._open if other is not panel), panel])

    def shut(self, panel: QWidget) -> None:
        self._show([other for other in self._open if other is not panel])

    def _show(self, panels: list[QWidget]) -> None:
        if panels == self._open:
            return
        for panel in {*self._open, *panels}:
            panel.setVisible([panel] == panels[-1:])
        self._open = panels
        self.setVisible(bool(panels))
        self._host.arrange()
