"""What the Undo and Redo commands call a change. The name is found from the change, so it cannot be wrong."""

from core.document.changes import differing
from core.document.tab_state import TabState
from core.table import Table
from core.words import later

# Translators: each name in this file follows "Undo: " or "Redo: " in the Edit menu.
_SETTINGS = {
    later("change of target"): ("target", "positive", "above", "log_target"),
    later("change of features"): ("features", "drop", "log_features", "terms"),
    later("change of degree"): ("degree",),
    later("change of penalty"): ("l2", "l1"),
    later("change of scaling"): ("scaling",),
    later("change of test rows"): ("test_size", "test_rows"),
    later("change of loss"): ("loss", "huber_delta"),
    later("choice for blank cells"): ("missing",),
    later("change of method"): ("optimizer",),
    later("change of learning rate"): ("rate", "falling_rate"),
    later("change of steps"): ("steps", "epochs"),
    later("change of start"): ("start", "init"),
}


def change_name(old: TabState, new: TabState) -> str:
    """In English, for `tr`."""
    if new.origin is not old.origin:
        return later("change of table")
    if new.table is not old.table:
        return _edit_name(old.table, new.table)
    if new.raced and new.raced[0] not in old.raced:
        return later("race")
    if changed := {*differing(old.spec, new.spec), *differing(old.method, new.method)}:
        names = (name for name, settings in _SETTINGS.items() if changed.intersection(settings))
        return next(names, later("change of settings"))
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
