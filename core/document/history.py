"""The history lets the user undo and redo changes to the tables and the settings of both tabs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from core.document.changes import restarted
from core.document.project import Project, TabState
from core.model.settings import Mode, differing
from core.table import Table
from core.training.run import Run
from core.words import later

MAX_STEPS = 500
MAX_BYTES = 250_000_000
# A larger run is let go, and worked out again if undo comes back to it.
MAX_RUN_BYTES = 20_000_000


@dataclass(frozen=True)
class Entry:
    name: str  # in English, for `tr`
    # These are the changed tabs as they were on the change's other side, and the one that was in front.
    tabs: Mapping[Mode, TabState]
    current: Mode
    # Only this entry holds these bytes. Versions of a table share the columns that an edit left alone.
    size: int
    # This is false for the likes of a new threshold. Undoing that keeps the training done since.
    replaces_run: bool


@dataclass(frozen=True)
class History:
    past: tuple[Entry, ...] = ()
    future: tuple[Entry, ...] = ()


def recorded(history: History, before: Project, after: Project, merge: bool = False) -> History:
    """Adds a change to the history.

    `merge` makes it one step with the last change, as in a drag, if it edits the table or has the same name.
    """
    old, new = before.shown, after.shown
    if not (modes := [mode for mode in old.tabs if old.tabs[mode] is not new.tabs[mode]]):
        return history
    mode = new.current if new.current in modes else modes[0]
    name, past = change_name(old.tabs[mode], new.tabs[mode]), history.past
    is_edit = old.tabs[mode].table is not new.tabs[mode].table
    if merge and past and (is_edit or past[-1].name == name) and past[-1].tabs.keys() >= set(modes):
        return History(past)
    replaces_run = _fitted(old.tabs[mode]) != _fitted(new.tabs[mode])
    past = (*past, _entry(name, modes, old, new, replaces_run))[-MAX_STEPS:]
    while len(past) > 1 and sum(entry.size for entry in past) > MAX_BYTES:
        past = past[1:]
    return History(past)


def undone(history: History, project: Project) -> tuple[History, Project]:
    if not history.past:
        return history, project
    project, back = _exchanged(project, history.past[-1])
    return History(history.past[:-1], (*history.future, back)), project


def redone(history: History, project: Project) -> tuple[History, Project]:
    if not history.future:
        return history, project
    project, back = _exchanged(project, history.future[-1])
    return History((*history.past, back), history.future[:-1]), project


def _exchanged(project: Project, entry: Entry) -> tuple[Project, Entry]:
    """Returns the project with the entry's tabs, and the entry that leads back."""
    now = project.shown
    tabs = {mode: _restored(state, now.tabs[mode], entry.replaces_run) for mode, state in entry.tabs.items()}
    after = project.showing(tabs, entry.current)
    back = _entry(entry.name, list(tabs), now, after.shown, entry.replaces_run)
    return after, back if now.current in tabs else replace(back, current=entry.current)


def _fitted(state: TabState) -> tuple[object, ...]:
    return state.table, state.spec, state.method, state.run


def _restored(state: TabState, now: TabState, replaces_run: bool) -> TabState:
    """Returns an earlier state, in the present view. A fit that was finished is fitted again to its data."""
    if not replaces_run:
        return replace(
            now, kept=state.kept, raced=state.raced, threshold=state.threshold, intervals=state.intervals
        )
    if state.origin is not now.origin:
        return state
    has_same_columns = state.table.names == now.table.names
    state = replace(
        state,
        looks=now.looks if has_same_columns else replace(now.looks, sort=state.looks.sort),
        typed=now.typed if has_same_columns else state.typed,
        selected=now.selected if state.table.rows == now.table.rows else state.selected,
    )
    if state.table is not now.table and now.is_finished and not state.step_number:
        return replace(restarted(state), due="refit")
    return state


def _entry(name: str, modes: list[Mode], old: Project, new: Project, replaces_run: bool) -> Entry:
    tabs = {mode: _without_large_run(old.tabs[mode]) for mode in modes}
    held = {id(column.values) for state in new.tabs.values() for column in state.table.columns}
    arrays = {id(column.values): column.values for state in tabs.values() for column in state.table.columns}
    kept = {run for state in new.tabs.values() for run in (state.run, *state.kept)}
    runs = {run for state in tabs.values() for run in (state.run, *state.kept) if run and run not in kept}
    size = sum(array.nbytes for key, array in arrays.items() if key not in held) + sum(map(_run_bytes, runs))
    return Entry(name, tabs, old.current, size, replaces_run)


def _without_large_run(state: TabState) -> TabState:
    if state.run is None or state.run in state.kept or _run_bytes(state.run) <= MAX_RUN_BYTES:
        return state
    return replace(restarted(state), due="refit" if state.is_finished else None)


def _run_bytes(run: Run) -> int:
    """Estimates the memory of a run's rows, matrices and steps."""
    problem = run.problem
    size = problem.parameter_count
    return 8 * size * (problem.rows_used + 4 * size) + len(run.steps) * (32 * size + 500)


# Translators: each of these names follows "Undo: " or "Redo: " in the Edit menu.
def change_name(old: TabState, new: TabState) -> str:
    """Works out what Undo and Redo call a change. The name is in English, for `tr`."""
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
    if new.intervals != old.intervals:
        return later("change of intervals")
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
