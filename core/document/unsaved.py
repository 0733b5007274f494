"""Unsaved means that the work differs from what is on disk. Nothing else keeps a flag for it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Flag
from pathlib import Path

import numpy as np

from core.document.project import Project, TabState
from core.table import Column, Floats, Table

# A project's file holds this once it has been deleted or overwritten.
NOTHING = Project({}, "linear")


class Work(Flag):
    """These are the parts of the user's work that are saved in files of their own."""

    NONE = 0
    PROJECT = 1
    DRAFT = 2  # the lesson that is being written
    ALL = PROJECT | DRAFT


@dataclass(frozen=True)
class Disk:
    """This is what the files hold of a project."""

    # This is the project as it was last saved or opened.
    project: Project | None = None
    # These tables have been saved as CSV. None stands for a file that has been deleted or overwritten.
    tables: Mapping[Path, Table | None] = field(default_factory=dict)
    # This is true if the project's file is somebody else's, as in marking.
    is_read_only: bool = False

    def with_table(self, path: Path, table: Table | None) -> "Disk":
        return replace(self, tables={**self.tables, path: table})

    @property
    def tabs(self) -> list[TabState]:
        return [] if self.project is None else list(self.project.tabs.values())


def is_unsaved(project: Project, disk: Disk) -> bool:
    """Says whether the project differs from what is on disk.

    Changing the settings of a sample that has no project, or of read-only work, is only play.
    """
    saved = disk.project
    if saved and disk.is_read_only:
        return project.notes != saved.notes
    if project.lesson and _lesson_is_unsaved(project.lesson, saved.lesson if saved else None):
        return True
    if saved is None:
        return project.is_personal or any(holds_own_work(state, disk) for state in project.tabs.values())
    if (project.notes, project.coursework) != (saved.notes, saved.coursework):
        return True
    return not all(_is_same_work(state, saved.tabs.get(mode)) for mode, state in project.tabs.items())


def holds_own_work(state: TabState, disk: Disk) -> bool:
    return has_own_choices(state) or not is_on_disk(state, disk)


def has_own_choices(state: TabState) -> bool:
    is_sample = state.origin.is_built_in and is_same_table(state.table, state.origin.table)
    return bool(state.kept_by_hand) or (state.is_customised and not is_sample)


def is_on_disk(state: TabState, disk: Disk) -> bool:
    """Says whether the tab's table can be had again."""
    source = state.origin.source
    is_overwritten = isinstance(source, Path) and source in disk.tables
    in_csv = (table for table in disk.tables.values() if table and _fits_in_csv(table))
    copies = [None if is_overwritten else state.origin.table, *in_csv]
    return any(is_same_table(state.table, copy) for copy in (*copies, *(tab.table for tab in disk.tabs)))


def relies_on(project: Project, table: Table, disk: Disk) -> bool:
    """Says whether a tab holds this table, and no file does."""
    states = (*project.tabs.values(), *project.shown.tabs.values())
    return any(is_same_table(state.table, table) and not is_on_disk(state, disk) for state in states)


def _fits_in_csv(table: Table) -> bool:
    return not (table.excluded or table.test_rows or any(column.formula for column in table.columns))


def would_lose(before: Project, after: Project, disk: Disk) -> bool:
    """Says whether the change leaves no copy of a table, a kept run or somebody's words."""
    words = [(each.notes, each.coursework) for each in (before, after, disk.project or NOTHING)]
    if before.is_personal and words[0] not in words[1:]:
        return True
    staying = list(after.tabs.values())
    kept = {run for state in (*staying, *disk.tabs) for run in state.kept}
    return any(
        not kept.issuperset(state.kept_by_hand)
        or not (any(state.table is other.table for other in staying) or is_on_disk(state, disk))
        for state in before.tabs.values()
    )


def _lesson_is_unsaved(lesson: Project, saved: Project | None) -> bool:
    """Looks only at what the student has edited or kept, since a lesson sets the rest up again."""
    disk = Disk(saved)
    kept = {run for state in disk.tabs for run in state.kept}
    return not all(
        is_on_disk(state, disk) and kept.issuperset(state.kept_by_hand) for state in lesson.tabs.values()
    )


def _is_same_work(state: TabState, saved: TabState | None) -> bool:
    return (
        saved is not None and _choices(state) == _choices(saved) and is_same_table(state.table, saved.table)
    )


def _choices(state: TabState) -> tuple[object, ...]:
    progress = None if state.is_finished else state.step_number
    return state.spec, state.method, state.threshold, state.intervals, state.kept_by_hand, progress


def is_same_table(table: Table, other: Table | None) -> bool:
    """Compares two tables, looking only into the columns that an edit has touched."""
    if other is None or table is other:
        return table is other
    return (
        (table.rows, table.names) == (other.rows, other.names)
        and (table.excluded, table.test_rows) == (other.excluded, other.test_rows)
        and all(map(_is_same_column, table.columns, other.columns))
    )


def _is_same_column(one: Column, other: Column) -> bool:
    return one is other or (
        (one.kind, one.formula, one.levels, one.strays)
        == (other.kind, other.formula, other.levels, other.strays)
        and (one.values is other.values or _are_equal(one.values, other.values))
    )


def _are_equal(one: Floats, other: Floats) -> bool:
    """Compares values and blanks. Every frame asks this, and `array_equal` is ten times as slow."""
    differs = one != other
    return bool(np.isnan(one[differs]).all() and np.isnan(other[differs]).all())
