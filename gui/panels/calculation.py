"""A card's slow result, worked out on the worker while the card is on show."""

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from PySide6.QtCore import QEvent, QObject

from core.errors import UserError
from core.words import tr
from gui.panels.view import View

T = TypeVar("T")


class Calculation(QObject, Generic[T]):
    """It is done once for each key. The card is refreshed whenever there is more to show."""

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self._view, self._worker = view, view.workspace.worker
        self.key: object = None
        self.error: UserError | None = None
        # The newest result, which the worker's thread replaces, and the one that the card has seen.
        self._newest: list[T | None] = [None]
        self._seen: T | None = None
        self._is_submitting = False
        self._worker.progressed.connect(self._follow)
        view.workspace.problem_changed.connect(self._forget_if_hidden)
        view.installEventFilter(self)

    @property
    def is_running(self) -> bool:
        return self._worker.is_busy(self)

    @property
    def absence(self) -> str:
        """What to show while there is no result."""
        if self.error:
            return str(self.error)
        return tr("Working it out…") if self.is_running else tr("Stopped.")

    def of(self, key: object, work: Callable[[], T]) -> T | None:
        return self.as_it_comes(key, lambda: [work()])

    def as_it_comes(self, key: object, work: Callable[[], Iterable[T]]) -> T | None:
        """Each result that `work` gives takes the place of the last."""
        if key != self.key:
            newest: list[T | None] = [None]
            self.key, self.error, self._newest = key, None, newest

            def run() -> None:
                for newest[0] in work():
                    pass

            self._is_submitting = True
            self._worker.submit(self, run, self._end, self._end)
            self._is_submitting = False
        self._seen = self._newest[0]
        return self._seen

    def cancel(self) -> None:
        """What has been worked out so far stays."""
        self._worker.cancel(self)
        self._view.refresh_if_seen()

    def forget(self) -> None:
        self.key, self._newest, self._seen = None, [None], None
        self._worker.cancel(self)

    def _end(self, error: UserError | None) -> None:
        self.error = error
        if error:
            self._newest = [None]
        if not self._is_submitting:
            self._view.refresh_if_seen()

    def _follow(self) -> None:
        if self._newest[0] is not self._seen and self.is_running and not self._is_submitting:
            self._view.refresh_if_seen()

    def _forget_if_hidden(self) -> None:
        if not self._view.isVisible():
            self.forget()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Hide and self.is_running:
            self.forget()
            self._view.refresh_if_seen()  # so that it starts again when it is next shown
        return False
