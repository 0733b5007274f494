"""Edits that copy every column, and so are made on the worker if the table is large."""

from collections.abc import Callable

from core.errors import UserError
from core.table import Table
from core.words import tr
from gui.state.workspace import Workspace

# Keys typed after an edit are meant for the table that it makes, so a smaller one is edited on the spot.
QUICK_CELLS = 500_000


def edit_rows(
    workspace: Workspace, change: Callable[[Table], Table], then: Callable[[], None] = lambda: None
) -> None:
    table, worker, slot = workspace.table, workspace.worker, (workspace, "rows")

    def finish(make: Callable[[Table], Table]) -> None:
        try:
            if workspace.table is not table:
                raise UserError(tr("The table changed before that was done."), tr("Try it again."))
            workspace.edit(make)
        except UserError as error:
            worker.refused.emit(error)
        else:
            then()

    if worker.is_busy(slot):
        worker.refused.emit(
            UserError(tr("The rows are still being changed."), tr("Try that again in a moment."))
        )
    elif table.rows * len(table.columns) <= QUICK_CELLS:
        finish(change)
    else:
        worker.submit(
            slot, lambda: change(table), lambda new: finish(lambda _: new), label=tr("Changing the rows")
        )
