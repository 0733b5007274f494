"""The banner above the tabs says what went wrong, and what can be done about it."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from core.errors import UserError
from core.words import join_sentences, tr
from gui.panels.status_strip import StatusStrip
from gui.state.worker import Worker
from gui.widgets.layout import column
from gui.widgets.notice import Notice, Offer


class Banner(QWidget):
    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self.notice, self.strip = Notice("bannerText"), StatusStrip(worker)
        self.setLayout(column(self.notice, margins=(7, 5, 7, 0)))
        self.dismiss()
        worker.refused.connect(self.refuse)

    def say(self, headline: str, detail: str = "", tone: str = "calm", offers: Sequence[Offer] = ()) -> None:
        """Shows a message until it is dismissed. Good news needs no answer, and goes to the strip."""
        if tone == "good":
            self.strip.tell(f"✓ {join_sentences([headline, detail])}")
            if self.notice.tone == "bad":
                self.dismiss()
            return
        closing = [(text, partial(self._accept_offer, command)) for text, command in offers]
        self.show()
        self.notice.say(headline, detail, tone, [*closing, (tr("Dismiss"), self.dismiss)])

    def _accept_offer(self, offer: Callable[[], object]) -> None:
        self.dismiss()
        offer()

    def refuse(self, error: UserError, offers: Sequence[Offer] = ()) -> None:
        self.say(error.headline, error.advice, "bad", offers)

    def guarding(self, command: Callable[[], object]) -> Callable[[], None]:
        """Wraps the command so that any refusal of it is shown here."""

        def run() -> None:
            try:
                command()
            except UserError as error:
                self.refuse(error)

        return run

    def dismiss(self) -> None:
        self.notice.say("", "")
        self.hide()
