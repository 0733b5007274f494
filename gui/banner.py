"""The strip above the tabs: messages, offers, and the progress of long work with its Cancel."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from core.errors import UserError
from gui.widgets.layout import column
from gui.widgets.notice import Notice, Offer
from gui.worker import Worker

GOOD_NEWS_SECONDS = 6


class Banner(QWidget):
    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker = worker
        self.notice, self.progress = Notice("bannerText"), Notice("progressText")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress")
        self.progress.line.insertWidget(1, self._bar, 2)
        box = column(self.notice, self.progress, spacing=4)
        box.setContentsMargins(7, 5, 7, 0)
        self.setLayout(box)
        self._fade = QTimer(self, interval=1000 * GOOD_NEWS_SECONDS, singleShot=True)
        self._fade.timeout.connect(self.dismiss)
        self.progress.hide()
        self.dismiss()
        worker.progressed.connect(self._show_progress)
        worker.refused.connect(self.refuse)

    def say(self, headline: str, detail: str = "", tone: str = "calm", offers: Sequence[Offer] = ()) -> None:
        closing = [(text, partial(self._take_up, command)) for text, command in offers]
        self.notice.say(headline, detail, tone, [*closing, ("Dismiss", self.dismiss)])
        self.notice.show()
        self.show()
        self._fade.start() if tone == "good" else self._fade.stop()

    def _take_up(self, offer: Callable[[], object]) -> None:
        self.dismiss()
        offer()

    def refuse(self, error: UserError, offers: Sequence[Offer] = ()) -> None:
        self.say(error.headline, error.advice, "bad", offers)

    def guarding(self, command: Callable[[], object]) -> Callable[[], None]:
        """The command, with any refusal of it shown here."""

        def run() -> None:
            try:
                command()
            except UserError as error:
                self.refuse(error)

        return run

    def dismiss(self) -> None:
        self.notice.say("", "")
        self.notice.hide()
        self.setVisible(not self.progress.isHidden())

    def _show_progress(self) -> None:
        job = self._worker.shown_job
        self.progress.setVisible(job is not None)
        self.setVisible(job is not None or not self.notice.isHidden())
        if job is not None:
            self.progress.say(f"{job.label}…", "", offers=[("Cancel", lambda: self._worker.cancel(job.slot))])
            self._bar.setRange(0, 0 if job.fraction is None else 100)
            self._bar.setValue(round(100 * (job.fraction or 0)))
