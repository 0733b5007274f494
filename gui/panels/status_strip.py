"""Shows progress and good news over spare room at the top of the window, so that nothing else moves."""

from PySide6.QtCore import QRect, Qt, QTimer
from PySide6.QtWidgets import QFrame, QProgressBar

from core.words import tr
from gui.state.worker import Worker
from gui.theme import theme
from gui.widgets.controls import button
from gui.widgets.layout import natural_height, row
from gui.widgets.text import LONGEST_LINE, Text, announce, set_role, shortened

GOOD_NEWS_SECONDS = 8


class StatusStrip(QFrame):
    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker, self._news, self._room = worker, "", QRect()
        set_role(self, "floating")
        self.caption = Text(role="small")
        self.bar = QProgressBar(textVisible=False)
        self.bar.setAccessibleName(tr("Progress"))
        self.cancel = button(tr("Cancel"), tr("Stop this, and change nothing."), self._cancel, "tool")
        self.setLayout(row((self.caption, 1), self.bar, self.cancel, margins=(9, 1, 6, 1)))
        self._fade = QTimer(self, interval=1000 * GOOD_NEWS_SECONDS, singleShot=True)
        self._fade.timeout.connect(self._forget)
        worker.progressed.connect(self._refresh)

    def tell(self, news: str) -> None:
        """Shows good news for a few seconds, and announces it to screen readers."""
        self._news = shortened(news, LONGEST_LINE)
        self._fade.start()
        announce(self, self._news)
        self._refresh()

    def place_in(self, room: QRect) -> None:
        """Puts the strip in this room, from which it grows downwards if its words need that."""
        self._room = room
        self._refresh()

    def _forget(self) -> None:
        self._news = ""
        self._refresh()

    def _cancel(self) -> None:
        if job := self._worker.shown_job:
            self._worker.cancel(job.slot)

    def _refresh(self) -> None:
        job = self._worker.shown_job
        self.caption.setText(f"{shortened(job.label, 60)}…" if job else self._news)
        for part in (self.bar, self.cancel):
            part.setVisible(job is not None)
        self.setVisible(bool(self.caption.text()) and self.parent() is not None)
        if self.isHidden():
            return
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, job is None)
        if job is not None:
            self.bar.setFixedWidth(theme.pixels(70))
            self.bar.setRange(0, 0 if job.fraction is None else 100)
            self.bar.setValue(round(100 * (job.fraction or 0)))
        room = self._room
        self.setGeometry(
            room.x(), room.y(), room.width(), max(room.height(), natural_height(self, room.width()))
        )
        self.raise_()
