"""Edits that copy every column, and so are made on the worker."""

from collections.abc import Callable

from core.errors import UserError
from core.table import Table
from gui.state.workspace import Workspace

# Keys typed after a quick edit are meant for the table that it makes, so it is waited for.
QUICK_CELLS, LONGEST_WAIT = 500_000, 1.0


def edit_rows(
    workspace: Workspace, change: Callable[[Table], Table], then: Callable[[], None] = lambda: None
) -> None:
    table, worker, slot = workspace.table, workspace.worker, (workspace, "rows")

    def done(edited: Table) -> None:
        if workspace.table is table:
            workspace.edit(lambda _: edited)
            then()
        else:
            worker.refused.emit(UserError("The table changed before that was done.", "Try it again."))

    if worker.is_busy(slot):
        worker.refused.emit(UserError("The rows are still being changed.", "Try that again in a moment."))
        return
    patience = LONGEST_WAIT if table.rows * len(table.columns) <= QUICK_CELLS else 0
    worker.submit(slot, lambda: change(table), done, label="Changing the rows", patience=patience)
