"""The columns in use, and the choice of what to predict from what."""

from gui.panels.controls.columns import FeaturesControl, TargetControl
from gui.panels.data_grid import DataGrid
from gui.panels.view import View
from gui.state.tab_model import TabModel


class TableCard(View):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        self.target = TargetControl(tab)
        self.features = FeaturesControl(tab, lambda: self.view_asked.emit("columns"))
        self.grid = DataGrid(tab.workspace)
        self.add(self.target, self.features, (self.grid, 1))

    def name_for(self, title: str) -> str:
        return self.workspace.table.name

    def refresh(self) -> None:
        self.title.setText(self.workspace.table.name)
        for control in (self.target, self.features):
            control.setVisible(not self.is_quiet)
