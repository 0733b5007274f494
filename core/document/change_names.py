"""What the Undo and Redo commands call a change. The name is found from the change, so it cannot be wrong."""

from core.document.tab_state import TabState
from core.model.settings import differing
from core.table import Table
from core.words import later


# Translators: each name in this file follows "Undo: " or "Redo: " in the Edit menu.
def change_name(old: TabState, new: TabState) -> str:
    """In English, for `tr`."""
    if new.origin is not old.origin:
        return later("change of table")
    if new.table is not old.table:
        return _edit_name(old.table, new.table)
    if new.raced and new.raced[0] not in old.raced:
        return later("race")
    if changed := differing(old.spec, new.spec) + differing(old.method, new.method):
        # One that went back to its default may only have been reset by another.
        return max(changed, key=lambda each: each.value(new.spec, new.method) != each.default).label
    if new.threshold != old.threshold:
        return later("change of threshold")
    if new.kept != old.kept or new.raced != old.raced:
        return later("removing kept runs") if len(new.kept) < len(old.kept) else later("keeping a run")
    return later("reset") if new.run is None else later("change of settings")


def _edit_name(old: Table, new: Table) -> str:
    if len(new.columns) != len(old.columns):
        return later("adding a column") if len(new.columns) > len(old.columns) else later("deleting a column")
    if new.rows != old.rows:
        return later("adding rows") if new.rows > old.rows else later("deleting rows")
    if new.names != old.names:
        return later("renaming a column")
    if new.excluded != old.excluded:
        return later("excluding rows") if new.excluded > old.excluded else later("including rows")
    if any(was.kind != now.kind for was, now in zip(old.columns, new.columns, strict=True)):
        return later("change of a column’s kind")
    return later("edit of cells")
