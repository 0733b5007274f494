"""A view is a card that shows something of a tab. It may hold a plot, and may wait for a slow result."""

from collections.abc import Callable, Iterable, Mapping
from typing import ClassVar, Generic, TypeVar

from PySide6.QtCore import QEvent, QObject, Signal, SignalInstance
from PySide6.QtGui import QShowEvent

from core.errors import UserError
from core.views.drawing.chart import Chart
from core.views.drawing.lens import Lens
from core.words import tr
from gui.plots.plot import Mouse, Plot
from gui.state.tab_model import TabModel
from gui.theme import theme
from gui.widgets.card import Card

T = TypeVar("T")


class View(Card):
    """A view redraws only while it can be seen, and catches up when it is shown."""

    view_asked = Signal(str, object)  # another card's id, and its option or None
    command_asked = Signal(str)  # "reading", "about", "predict_file" or "predict_ids", which need the window
    option_changed = Signal()  # by the user, so that it is saved
    close_asked = Signal()  # give the place back to the card that had it before

    depends_on_neighbours: ClassVar = False
    # Scripts read some cards on any stage, so those are kept up to date even out of sight.
    refreshes_unseen: ClassVar = False

    def __init__(self, tab: TabModel, *signals: SignalInstance) -> None:
        super().__init__()
        self.tab, self.workspace = tab, tab.workspace
        # In a lesson a card offers no choices, and may have to keep the best fit to itself.
        self.is_quiet = self.hides_answers = False
        # In a low window, and when presenting, it says only what matters most.
        self.is_brief = False
        self.neighbours: tuple[str, ...] = ()  # the ids of all the cards on show
        self._option = ""
        self._is_stale = True
        for signal in (tab.results.changed, theme.changed, *signals):
            signal.connect(self.refresh_if_seen)

    @property
    def option(self) -> str:
        """Gives the id of the card's look, which is saved with the tab."""
        return self._option

    def set_option(self, option: str) -> None:
        """Changes the card's look. An option that it does not know gives the usual look."""
        self._option = option
        self.refresh_if_seen()

    def choose_option(self, option: str) -> None:
        """Changes the card's look as the user does, so that it is saved with the tab."""
        self.set_option(option)
        self.option_changed.emit()

    def ask_for(self, id: str, option: str | None = None) -> None:
        """Has the tab show another card."""
        self.view_asked.emit(id, option)

    def refresh(self) -> None:
        """Shows the tab as it is now."""

    def refresh_if_seen(self) -> None:
        self._is_stale = not (self.isVisible() or self.refreshes_unseen)
        if not self._is_stale:
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        if self._is_stale:
            self.refresh_if_seen()


class PlotView(View):
    """A plot view is a card that shows one chart. Rows that are selected on it are selected everywhere.

    Screen readers call the plot by the card's title, unless it is given a `name`.
    """

    def __init__(
        self, tab: TabModel, *signals: SignalInstance, mouse: Mouse = "select", name: str = ""
    ) -> None:
        super().__init__(tab, *signals)
        self.plot = Plot(name, mouse)
        self._columns: object = None
        self.add((self.plot, 1))
        self.plot.rows_selected.connect(self.workspace.select_rows)
        self.workspace.selection_changed.connect(self._show_selection)

    def set_siblings(self, titles: Mapping[str, str], as_list: bool = False) -> None:
        super().set_siblings(titles, as_list)
        self.plot.setAccessibleName(self.plot.accessibleName() or titles[self.id])

    def chart(self) -> Chart | str | None:
        """Returns the chart, or a sentence on why there is none, or None to leave what is on show."""
        raise NotImplementedError

    def refresh(self) -> None:
        if self._columns != (columns := self.workspace.table.names):  # another table starts unzoomed
            self._columns = columns
            self.plot.look_through(Lens())
        self.plot.gives_readings = not self.hides_answers
        chart = self.chart()
        if isinstance(chart, str):
            self.plot.show_message(chart)
        elif chart is not None:
            self.plot.show_chart(chart.without("best") if self.hides_answers else chart)
        self._show_selection()

    def _show_selection(self) -> None:
        self.plot.show_selection(self.workspace.selected_rows)


class Calculation(QObject, Generic[T]):
    """Works out a card's slow result on the worker, once for each key, while the card is on show.

    The card is refreshed whenever there is more to show.
    """

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self._view, self._worker = view, view.workspace.worker
        self.key: object = None
        self.error: UserError | None = None
        # The worker's thread replaces the newest result, which the card may not have seen yet.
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
    def placeholder(self) -> str:
        """Gives the sentence to show while there is no result."""
        if self.error:
            return str(self.error)
        return tr("Calculating…") if self.is_running else tr("Stopped.")

    def of(self, key: object, work: Callable[[], T]) -> T | None:
        return self.latest_of(key, lambda: [work()])

    def latest_of(self, key: object, work: Callable[[], Iterable[T]]) -> T | None:
        """Starts `work` if the key is new, and returns the latest result that it has yielded."""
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
        """Stops the work, and keeps what has been worked out so far."""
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
