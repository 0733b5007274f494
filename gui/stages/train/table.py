"""The columns in use, and the choice of what to predict from what."""

from gui.panels.controls.columns import FeaturesControl, TargetControl
from gui.panels.data_grid import DataGrid
from gui.panels.rows_used import ReadingGuesses, RowsUsed
from gui.panels.view import View
from gui.state.tab_model import TabModel
from gui.widgets.layout import column, holding


class TableCard(View):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, tab.workspace.table_changed)
        self.rows, self.target = RowsUsed(tab.workspace), TargetControl(tab)
        self.guesses = ReadingGuesses(tab.workspace, lambda: self.command_asked.emit("reading"))
        self.features = FeaturesControl(tab, lambda: self.view_asked.emit("columns"))
        self.grid = DataGrid(tab.workspace, only_in_use=True)
        self.grid.setObjectName("dataTable")
        self.grid.column_added.connect(lambda: self.view_asked.emit("grid"))
        self._choices = holding(column(self.rows, self.guesses, self.target, self.features, spacing=5))
        self.add(self._choices, (self.grid, 1))

    def name_for(self, title: str) -> str:
        return self.workspace.table.name

    def refresh(self) -> None:
        self.title.setText(self.workspace.table.name)
        self._choices.setVisible(not self.is_quiet)
