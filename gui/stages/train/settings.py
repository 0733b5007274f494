"""These cards set up a run: the columns in use, the method and the rate, and the settings under More."""

from core.model.settings import SETTINGS, unusual_phrases
from core.words import tr
from gui.panels.controls import (
    FeaturesControl,
    MethodControl,
    RateControl,
    ScaledControl,
    TargetControl,
    make_control,
)
from gui.panels.data_grid import DataGrid
from gui.panels.rows_used import ReadingGuesses, RowsUsed
from gui.panels.view import View
from gui.state.tab_model import TabModel
from gui.widgets.controls import button
from gui.widgets.layout import Scroll, column, holding
from gui.widgets.text import Text

# Those of the method come first.
_UNDER_MORE = sorted(
    (each for each in SETTINGS.values() if each.is_under_more),
    key=lambda each: (each.id in ("init", "start"), not each.is_of_method),
)
# The others have a control on this card too, or only decide what is random.
_NAMED_IF_UNUSUAL = [each for each in _UNDER_MORE if each.id not in ("scaling", "seed", "init", "start")]


class TableCard(View):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, tab.workspace.table_changed)
        self.rows, self.target = RowsUsed(tab.workspace), TargetControl(tab)
        self.guesses = ReadingGuesses(tab.workspace, lambda: self.command_asked.emit("reading"))
        self.features = FeaturesControl(tab, lambda: self.ask_for("columns"))
        self.grid = DataGrid(tab.workspace, only_in_use=True)
        self.grid.setObjectName("dataTable")
        self.grid.column_added.connect(lambda: self.ask_for("grid"))
        self._choices = holding(column(self.rows, self.guesses, self.target, self.features, spacing=5))
        self.add(self._choices, (self.grid, 1))

    def name_for(self, title: str) -> str:
        return self.workspace.table.name

    def refresh(self) -> None:
        self.title.setText(self.workspace.table.name)
        self._choices.setVisible(not self.is_quiet)


class TrainingView(View):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        self.method, self.rate = MethodControl(tab), RateControl(tab)
        self.rate.field.setObjectName("rateInput")
        self.scaled, self.unusual = ScaledControl(tab), Text(role="caution")
        tip = tr("Show the other settings: steps, start, curve, loss, penalty and test rows.")
        self.more = button(tr("More…"), tip, lambda: self.ask_for("settings"), "link")
        self._was_unscaled = False
        self.add_tools(self.more)
        self.add(self.method, self.rate, self.scaled, self.unusual, None)

    def refresh(self) -> None:
        # No setting under More may change the answer out of sight.
        phrases = unusual_phrases(_NAMED_IF_UNUSUAL, self.workspace.spec, self.workspace.method)
        self.unusual.show_text(" · ".join(phrases))
        self._was_unscaled |= self.workspace.spec.scaling == "none"
        self.scaled.setVisible(not self.is_brief or self._was_unscaled)


class SettingsView(View):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        self.controls = controls = {
            id: make_control(id, tab) for id in ("speed", *(each.id for each in _UNDER_MORE))
        }
        self.done = button(tr("Close"), tr("Hide these settings."), self.close_asked.emit, "link")
        self.add_tools(self.done)
        self.add((Scroll(column(*controls.values(), None, spacing=5)), 1))

    def refresh(self) -> None:
        for setting in _UNDER_MORE:
            self.controls[setting.id].setVisible(setting.applies(self.workspace.spec, self.workspace.method))
