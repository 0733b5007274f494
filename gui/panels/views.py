"""The large card, with a tab for each way of looking at the model."""

from collections.abc import Callable

from PySide6.QtWidgets import QStackedWidget, QTabBar

from gui.panels.coefficients_view import CoefficientsView
from gui.panels.compare_view import CompareView
from gui.panels.fit_view import FitView
from gui.panels.scene_views import ResidualsView, RocView
from gui.panels.scores_view import ScoresView
from gui.panels.step_view import StepView
from gui.panels.view import View
from gui.state.tab_model import TabModel
from gui.theme import theme
from gui.widgets.controls import described, show_position, slider
from gui.widgets.layout import Card, follow_in_tab_order, holding, row
from gui.widgets.text import Caption

Maker = Callable[[TabModel], View]
_SHARED: dict[str, Maker] = {"Coefficients": CoefficientsView, "This step": StepView, "Compare": CompareView}
VIEWS: dict[str, dict[str, Maker]] = {
    "linear": {"Fit": FitView, "Residuals": ResidualsView, "Scores": ScoresView, **_SHARED},
    "logistic": {"Fit": FitView, "Confusion": ScoresView, "ROC": RocView, **_SHARED},
}
WITH_THRESHOLD = ("Fit", "Confusion", "ROC")


class ViewsPanel(Card):
    """A view is built when it is first asked for, which keeps start-up short."""

    def __init__(self, tab: TabModel) -> None:
        super().__init__()
        self._tab = tab
        self.titles = list(VIEWS[tab.workspace.mode])
        self.fit = FitView(tab)
        self._built: dict[str, View] = {"Fit": self.fit}
        self.tabs = described(QTabBar(), "Views", "Choose how to look at the model.")
        self.tabs.setExpanding(False)
        for title in self.titles:
            self.tabs.addTab(title)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.fit)
        self.threshold = slider(
            "Threshold",
            "A row is called positive when its chance is at least this.",
            lambda percent: tab.workspace.set_threshold(percent / 100),
        )
        self.threshold.blockSignals(True)
        self.threshold.setRange(1, 99)
        self.threshold.setMinimumWidth(60)
        self._threshold_text = Caption(role="muted")
        self._threshold_row = holding(
            row(Caption("Threshold", "muted"), (self.threshold, 1), self._threshold_text)
        )
        self.header.addWidget(self.tabs, 1)
        self.body.setContentsMargins(9, 3, 9, 5)
        footer = row(self.fit.chooser, (self._threshold_row, 20), None, self.fit.tools, spacing=8)
        self.add((self._stack, 1), footer)
        self.tabs.currentChanged.connect(self._show_current)
        tab.workspace.step_changed.connect(self._show_footer)
        theme.changed.connect(self._show_footer)
        self._show_current()

    @property
    def title(self) -> str:
        return self.titles[self.tabs.currentIndex()]

    @property
    def current(self) -> View:
        return self._built[self.title]

    def show_view(self, title: str) -> None:
        self.tabs.setCurrentIndex(self.titles.index(title))

    def _show_current(self) -> None:
        if self.title not in self._built:
            self._built[self.title] = view = VIEWS[self._tab.workspace.mode][self.title](self._tab)
            self._stack.addWidget(view)
            follow_in_tab_order(self.tabs, view)
        self._stack.setCurrentWidget(self.current)
        self._show_footer()

    def _show_footer(self) -> None:
        workspace = self._tab.workspace
        has_two = workspace.prepared is not None and len(workspace.prepared.problem.target.classes) == 2
        self._threshold_row.setVisible(has_two and self.title in WITH_THRESHOLD)
        for tools in (self.fit.chooser, self.fit.tools):
            tools.setVisible(self.title == "Fit" and workspace.error is None and not theme.presenting)
        show_position(self.threshold, round(100 * workspace.threshold))
        self._threshold_text.setText(f"{workspace.threshold:.2f}")
