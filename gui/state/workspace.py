"""A tab as its panels have it. They ask it for changes and redraw when it signals; none keeps a copy."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from core.document import changes, sharing
from core.document.project import Project
from core.document.tab_state import TabState
from core.model.settings import Method, Spec
from core.table import Floats, Indices, Table
from core.training.run import Run
from gui.state.live_tab import LiveTab
from gui.state.prepared import Ready, get_ready


class Workspace(LiveTab):
    # Changes that undo takes back.

    def change(self, change: Callable[[TabState], TabState]) -> None:
        """One of core.document.changes, or several as a single step."""
        if (state := change(self._state)) is not self._state:
            self._store.record(self._with(state))

    def change_spec(self, **fields: Any) -> None:
        self.change(lambda state: changes.with_spec(state, **fields))

    def change_method(self, **fields: Any) -> None:
        self.change(lambda state: changes.with_method(state, **fields))

    def apply(self, spec: Spec, method: Method, table: Table | None = None) -> None:
        """A new run from the start, with these settings, and with an edit of the table if one is given."""
        project = self._store.project if table is None else self._edited(table)
        state = changes.with_settings(project.shown.tabs[self.mode], spec, method)
        self._store.record(project.showing({self.mode: state}))

    def choose_target(self, name: str) -> None:
        self._store.propose(lambda project: sharing.targeted(project, self.mode, name))
        self.settings_changed.emit()  # this tab's own target may have stayed

    def start_at(self, theta: Floats) -> None:
        if self.prepared:
            self.apply(self.spec, replace(self.method, start=self.prepared.problem.start_at(theta)))

    def reset(self) -> None:
        if self.run is not None and len(self.run.steps) > 1:
            self.change(changes.restarted)

    def set_threshold(self, threshold: float) -> None:
        if threshold != self.threshold:
            self.change(lambda state: replace(state, threshold=threshold))

    def keep(self) -> None:
        self._store.require_writable()
        self.change(changes.keeping)

    def remove_kept(self, *runs: Run) -> None:
        self.change(lambda state: changes.without_kept(state, runs))

    def clear_kept(self) -> None:
        self.remove_kept(*self.all_kept)

    def use_kept(self, run: Run) -> None:
        def change(project: Project) -> Project:
            return sharing.with_kept_model(project, self.mode, run)

        if run.problem.table.name == self.table.name:
            self._store.record(change(self._store.project))
        else:
            self._store.propose(change)

    def edit(self, change: Callable[[Table], Table], merge: bool = False) -> None:
        """`merge` makes this edit and the last one a single step to undo, as in a drag."""
        if (table := change(self.table)) is not self.table:
            self._store.record(self._edited(table), merge)

    def edit_when_fitted(self, change: Callable[[Table], Table], merge: bool) -> None:
        """For a point on its way: the old table stays on show until the new one's fit is ready, so that
        nothing blinks. The edit is dropped if another change comes first.
        """
        self._store.require_writable()
        table = change(self.table)
        state = changes.with_table(self._state, table)

        def done(ready: Ready) -> None:
            project, self._ready = self._edited(table), ready
            self._store.record(
                project.showing({self.mode: ready.put_in(project.shown.tabs[self.mode])}), merge
            )

        self._is_waiting = False
        self.worker.submit(
            (self, "build"), lambda: get_ready(state), done, lambda _: self.edit(lambda _: table, merge)
        )

    # Changes that undo passes by.

    def move_to(self, position: int, run: Run | None = None) -> None:
        """`run` is a copy of the current one that goes on from it."""
        if run is not None and self._ready:
            self._ready = replace(self._ready, run=run)
        self._set(position=position, run=run or self._state.run)

    def type_in(self, feature: str, text: str) -> None:
        self._set(typed={**self.typed, feature: text})

    def select_rows(self, rows: Iterable[int] | Indices) -> None:
        array = rows if isinstance(rows, np.ndarray) else np.fromiter(rows, np.intp)
        self._set(selected=tuple(np.sort(array, kind="stable").tolist()))

    def select_row(self, row: int | None) -> None:
        self.select_rows(() if row is None else (row,))

    def look(self, **fields: Any) -> None:
        self._set(looks=replace(self.looks, **fields))

    def choose(self, key: str, value: str) -> None:
        self.look(choices={**self.looks.choices, key: value})

    def _set(self, **fields: Any) -> None:
        # From the store, since a panel of the other tab may ask before this one has followed it.
        state = self._store.project.shown.tabs[self.mode]
        self._store.assign(self._with(replace(state, **fields)), quietly=True)

    def _edited(self, table: Table) -> Project:
        self._store.require_writable()
        return sharing.edited(self._store.project, self.mode, table)
