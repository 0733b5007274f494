"""Progress and good news, in the spare room beside the tabs, where they move nothing else."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from core.words import tr
from gui.state.worker import Worker
from gui.theme import theme
from gui.widgets.controls import button
from gui.widgets.layout import row
from gui.widgets.text import Caption, announce, set_role

GOOD_NEWS_SECONDS = 8


class StatusStrip(QWidget):
    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker, self._news = worker, ""
        self.caption = Caption(elides=True)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setAccessibleName(tr("Progress"))
        self.cancel = button(tr("Cancel"), tr("Stop this, and change nothing."), self._cancel, "tool")
        self.setLayout(row(None, self.caption, self.bar, self.cancel))
        self._fade = QTimer(self, interval=1000 * GOOD_NEWS_SECONDS, singleShot=True)
        self._fade.timeout.connect(self._forget)
        worker.progressed.connect(self._refresh)
        self._refresh()

    def tell(self, news: str) -> None:
        self._news = news
        self._fade.start()
        announce(self, news)
        self._refresh()

    def _forget(self) -> None:
        self._news = ""
        self._refresh()

    def _cancel(self) -> None:
        if job := self._worker.shown_job:
            self._worker.cancel(job.slot)

    def _refresh(self) -> None:
        job = self._worker.shown_job
        self.caption.setText(f"{job.label}…" if job else self._news)
        set_role(self.caption, "muted" if job else "news")
        self.bar.setVisible(job is not None)
        self.cancel.setVisible(job is not None)
        if job is not None:
            self.bar.setFixedWidth(theme.pixels(90))
            self.bar.setRange(0, 0 if job.fraction is None else 100)
            self.bar.setValue(round(100 * (job.fraction or 0)))
