"""Every row and column, to sort and edit."""

from core.words import tr
from gui.panels.data_grid import DataGrid
from gui.panels.view import View
from gui.state.tab_model import TabModel
from gui.widgets.controls import button


class RowsView(View):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        self.grid = DataGrid(tab.workspace)
        self.grid.setObjectName("fullTable")
        self.add_tools(button(tr("how it was read"), "", lambda: self.command_asked.emit("reading"), "link"))
        self.add((self.grid, 1))
