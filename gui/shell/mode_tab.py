"""One tab: data on the left, plots in the middle, and training, model and prediction on the right."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QWidget

from gui.panels.coach import CoachLine
from gui.panels.cost import CostPanel
from gui.panels.data import DataPanel
from gui.panels.landscape import LandscapePanel
from gui.panels.model import ModelPanel
from gui.panels.predict import PredictPanel
from gui.panels.training import TrainingPanel
from gui.panels.transport import Transport
from gui.panels.views import ViewsPanel
from gui.state.tab_model import TabModel
from gui.theme import theme
from gui.widgets.layout import Pane, Scroll, column, holding

GAP = 7


def _split(orientation: Qt.Orientation, *parts: tuple[QWidget, int]) -> QSplitter:
    splitter = QSplitter(orientation, handleWidth=GAP, childrenCollapsible=False)
    for i, (widget, stretch) in enumerate(parts):
        splitter.addWidget(Pane(widget))
        splitter.setStretchFactor(i, stretch)
    return splitter


class ModeTab(QWidget):
    def __init__(self, model: TabModel) -> None:
        super().__init__()
        self.setObjectName(f"{model.workspace.mode}Tab")
        self.model, self.workspace, self.playback = model, model.workspace, model.playback
        self.shows_data = True
        self.data = DataPanel(model)
        self.views, self.cost, self.landscape = ViewsPanel(model), CostPanel(model), LandscapePanel(model)
        self.coach, self.transport = CoachLine(model), Transport(model)
        self.training, self.summary, self.predict = (
            TrainingPanel(model),
            ModelPanel(model),
            PredictPanel(model),
        )

        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        self._small_plots = _split(across, (self.cost, 1), (self.landscape, 1))
        self.plots = _split(down, (self.views, 4), (self._small_plots, 3))
        middle = holding(column((self.plots, 1), self.coach, self.transport, spacing=GAP))
        # The answer never scrolls out of sight, however many settings are open.
        settings = Scroll(column(self.training, self.summary, spacing=GAP))
        controls = holding(column(settings, self.predict, spacing=GAP))
        self._panes = _split(across, (self.data, 0), (middle, 1), (controls, 0))
        box = column(self._panes)
        box.setContentsMargins(GAP, GAP, GAP, GAP)
        self.setLayout(box)

    def arrange(self, width: int, show_data: bool) -> None:
        """Shares out the room afresh, for this width and the present size of text."""
        self.shows_data = show_data and not theme.presenting
        data, _, controls = (self._panes.widget(i) for i in range(3))
        assert data is not None and controls is not None
        data.setVisible(self.shows_data)
        self.training.setVisible(not theme.presenting)
        left = 0 if not self.shows_data else max(theme.pixels(262), round(0.18 * width))
        right = max(theme.pixels(235 if theme.presenting else 290), round(0.19 * width))
        controls.setMinimumWidth(theme.pixels(200 if theme.presenting else 270))
        self._panes.setSizes([left, width - left - right, right])
        self.plots.setSizes([5800, 4200])
        self._small_plots.setSizes([4700, 5300])
