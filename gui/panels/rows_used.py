"""How many rows a result comes from, with the other way of treating blanks one click away."""

from PySide6.QtWidgets import QWidget

from core.model.split import RowUse
from core.words import trn
from gui.state.workspace import Workspace
from gui.widgets.controls import LinkText
from gui.widgets.layout import column
from gui.widgets.text import Text, as_tooltip, set_role


def rows_sentence(use: RowUse) -> str:
    if use.used == use.total:
        return trn("The {count} row is used.", "All {count} rows are used.", use.total)
    return trn("{used} of {count} row is used.", "{used} of {count} rows are used.", use.total, used=use.used)


class RowsUsed(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.count = Text(role="muted", name="rowsText")
        self.other = LinkText(self._switch)
        self.setLayout(column(self.count, self.other, spacing=0))
        workspace.problem_changed.connect(self._refresh)
        self._refresh()

    @property
    def use(self) -> RowUse | None:
        return self._workspace.prepared.problem.design.row_use if self._workspace.prepared else None

    def _switch(self) -> None:
        if self.use and self.use.other:
            self._workspace.change_spec(missing=self.use.other)

    def _refresh(self) -> None:
        use = self.use
        if use is None and self._workspace.error is None:
            self.count.setText("…")
            return
        why = " ".join(map(str, use.why)) if use else ""
        self.count.show_text(rows_sentence(use) if use else "")
        self.count.setToolTip(as_tooltip(why))
        set_role(self.count, "caution" if use and use.used < use.total else "muted")
        self.other.offer(use.other_text if use else "", why)
