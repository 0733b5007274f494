"""An edit, its undoing, the check for unsaved work, and reading a class's projects."""

from collections.abc import Iterator

from benchmarks.row import Row, alone
from benchmarks.tables import made_up, scratch
from benchmarks.timing import best_time
from core.data.editing import set_cells
from core.document.history import History, recorded, undone
from core.document.opening import sample_project, table_project
from core.document.project import Project
from core.document.runs import finished
from core.document.sharing import edited
from core.document.unsaved import Disk, is_unsaved
from core.files.project import read_hand_in, save_project

NO_STALL = 0.1
CLASS_SIZE, MARKING_SECONDS = 30, 2.0


def measure(quick: bool) -> Iterator[Row]:
    data = made_up(100_000 if quick else 1_000_000, 10)
    saved = table_project(data.fit().problem.table, None)

    def edit() -> tuple[History, Project]:
        table = saved.tabs[saved.current].table
        after = edited(saved, saved.current, set_cells(table, {(table.rows - 1, 0): "2.5"}))
        return recorded(History(), saved, after), after

    history, after = edit()
    yield alone("edit a cell, before the refit", data.size, best_time(edit), NO_STALL)
    yield alone("undo it, before the refit", data.size, best_time(lambda: undone(history, after)), NO_STALL)
    yield alone(
        "check for unsaved work", data.size, best_time(lambda: is_unsaved(after, Disk(saved))), NO_STALL
    )

    project, path = sample_project(), scratch("hand-in.dlab")
    save_project(project.showing({mode: finished(state) for mode, state in project.tabs.items()}), path)
    seconds = best_time(lambda: [read_hand_in(path) for _ in range(CLASS_SIZE)])
    yield alone("read answers and final scores", f"{CLASS_SIZE} projects", seconds, MARKING_SECONDS)
