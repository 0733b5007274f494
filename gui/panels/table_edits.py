"""Makes the edits of the table that a grid, a menu or a button asks for. A refusal becomes a message."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QInputDialog, QWidget

from core.data import editing
from core.errors import UserError
from core.table import Table
from core.words import tr
from gui.state.workspace import Workspace
from gui.widgets.table_view import TableView

# Keys typed after an edit are meant for the table that it makes, so a smaller one is edited on the spot.
QUICK_CELLS = 500_000
MAX_CELLS_AT_ONCE = 100_000


def edit_rows(
    workspace: Workspace, change: Callable[[Table], Table], then: Callable[[], None] = lambda: None
) -> None:
    """Makes an edit that copies every column, on the worker if the table is large, and then calls `then`."""
    table, worker, slot = workspace.table, workspace.worker, (workspace, "rows")

    def finish(make: Callable[[Table], Table]) -> None:
        try:
            if workspace.table is not table:
                raise UserError(
                    tr("The table changed before your last action was finished."), tr("Try it again.")
                )
            workspace.edit(make)
        except UserError as error:
            worker.refuse(error)
        else:
            then()

    if worker.is_busy(slot):
        worker.refuse(
            UserError(
                tr("The app is still making your last change to the rows."), tr("Try that again in a moment.")
            )
        )
    elif table.rows * len(table.columns) <= QUICK_CELLS:
        finish(change)
    else:
        worker.submit(
            slot, lambda: change(table), lambda new: finish(lambda _: new), label=tr("Changing the rows")
        )


def try_edit(workspace: Workspace, change: Callable[[Table], Table]) -> None:
    try:
        workspace.edit(change)
    except UserError as error:
        workspace.worker.refuse(error)


def chosen_rows(workspace: Workspace) -> Sequence[int]:
    if not workspace.selected_rows:
        workspace.worker.refuse(UserError(tr("No row is selected."), tr("Click a row or a point first.")))
    return workspace.selected_rows


def toggle_excluded(workspace: Workspace) -> None:
    if rows := chosen_rows(workspace):
        edit_rows(
            workspace, lambda table: editing.exclude_rows(table, rows, not table.excluded.issuperset(rows))
        )


def ask_for_name(parent: QWidget, workspace: Workspace, index: int) -> None:
    table = workspace.table
    dialog = QInputDialog(parent)
    dialog.setWindowTitle(tr("Rename the column"))
    dialog.setLabelText(tr("Name"))
    dialog.setTextValue(table.names[index])
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def rename(name: str) -> None:
        if workspace.table is table and name != table.names[index]:
            try_edit(workspace, partial(editing.rename_column, index=index, name=name))

    dialog.textValueSelected.connect(rename)
    dialog.open()


def _selected_cells(workspace: Workspace, grid: TableView) -> list[QModelIndex]:
    blocks = grid.selectionModel().selection().toList()
    if sum(block.width() * block.height() for block in blocks) > MAX_CELLS_AT_ONCE:
        headline = tr("More than {most} cells are selected.", most=MAX_CELLS_AT_ONCE)
        workspace.worker.refuse(UserError(headline, tr("Select fewer, or save the table as CSV.")))
        return []
    return sorted(grid.selectedIndexes(), key=lambda cell: (cell.row(), cell.column()))


def copy_cells(workspace: Workspace, grid: TableView) -> None:
    lines: dict[int, list[str]] = {}
    for cell in _selected_cells(workspace, grid):
        lines.setdefault(cell.row(), []).append(cell.data(Qt.ItemDataRole.EditRole))
    if lines:
        QGuiApplication.clipboard().setText("\n".join("\t".join(line) for line in lines.values()))


def paste_cells(workspace: Workspace, grid: TableView) -> None:
    corner, model = grid.currentIndex(), grid.cells

    def pasted(table: Table) -> Table:
        block = editing.split_cells(QGuiApplication.clipboard().text())
        if corner.column() + max(map(len, block), default=0) > len(model.places):
            advice = tr("Add columns, or use File ▸ Paste as a new table.")
            raise UserError(tr("The table does not have enough columns for those cells."), advice)
        cells = {
            (model.table_row(i) if i < table.rows else i, model.places[j]): text
            for i, line in enumerate(block, corner.row())
            for j, text in enumerate(line, corner.column())
        }
        return editing.set_cells(table, cells)

    try_edit(workspace, pasted)


def clear_cells(workspace: Workspace, grid: TableView) -> None:
    model, chosen = grid.cells, _selected_cells(workspace, grid)
    if cells := {(model.table_row(cell.row()), model.places[cell.column()]): "" for cell in chosen}:
        try_edit(workspace, lambda table: editing.set_cells(table, cells))
