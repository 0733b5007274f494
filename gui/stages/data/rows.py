"""Every row and column, to sort and edit."""

from core.words import tr, trn
from gui.panels.data_grid import DataGrid
from gui.panels.table_edits import toggle_excluded
from gui.panels.view import View
from gui.state.tab_model import TabModel
from gui.widgets.controls import button
from gui.widgets.text import Caption


class RowsView(View):
    def __init__(self, tab: TabModel) -> None:
        workspace = tab.workspace
        super().__init__(tab, workspace.selection_changed, workspace.looks_changed)
        self.grid, self.selected = DataGrid(workspace), Caption(role="muted")
        self.grid.setObjectName("fullTable")
        tip = tr("Keep the selected rows out of the model, or bring them back.")
        self.exclude = button(tr("Exclude"), tip, lambda: toggle_excluded(workspace), "link")
        self.add_tools(self.selected, self.exclude)
        self.add((self.grid, 1))

    def refresh(self) -> None:
        rows, excluded = self.workspace.selected_rows, self.workspace.table.excluded
        self.selected.setText(trn("{count} row selected", "{count} rows selected", len(rows)))
        self.exclude.setText(
            tr("Include") if len(rows) <= len(excluded) and excluded.issuperset(rows) else tr("Exclude")
        )
        self.exclude.setAccessibleName(self.exclude.text())
        for tool in (self.selected, self.exclude):
            tool.setVisible(bool(rows))
