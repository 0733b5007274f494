"""Both tabs, the notes and the lesson answers as one piece of work that is saved or not."""

from dataclasses import astuple, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from core.data.samples import SAMPLES, load_sample
from core.document.coursework import from_version_1
from core.document.opening import sample_spec
from core.document.tab_state import LessonAnswer, TabState
from core.engine.settings import MODES, Mode
from core.table import Table
from gui.state.edit_history import EditHistory
from gui.state.tab_model import TabModel
from gui.state.worker import A_FRAME, Worker
from gui.state.workspace import Source, Workspace

if TYPE_CHECKING:
    from core.files.project import Project

FIRST_SAMPLES: dict[Mode, str] = {"linear": "houses", "logistic": "study-hours"}


def sample_state(name: str) -> TabState:
    return TabState(load_sample(name), sample_spec(SAMPLES[name]))


@dataclass(frozen=True)
class Snapshot:
    """The work at one moment."""

    tabs: dict[Mode, TabState]
    notes: str
    answers: tuple[LessonAnswer, ...]


class Document(QObject):
    changed = Signal()
    mode_asked = Signal(str)
    brought_back = Signal()
    notes_replaced = Signal()

    def __init__(self, worker: Worker, parent: QObject) -> None:
        super().__init__(parent)
        self.worker = worker
        self.tabs = {mode: TabModel.around(Workspace(mode, worker, self)) for mode in MODES}
        self.mode: Mode = "linear"
        self.path: Path | None = None
        self.notes = ""
        self.answers: tuple[LessonAnswer, ...] = ()
        self._saved = Snapshot({}, "", ())
        # For each tab, the last table that is safe elsewhere: in a file, or among the samples.
        self._safe_tables: dict[Mode, Table | None] = dict.fromkeys(MODES)
        self._aside: dict[Mode, tuple[TabState, Source, EditHistory]] = {}
        self._mode_aside: Mode = "linear"
        for tab in self.tabs.values():
            tab.workspace.run_changed.connect(self.changed)
            tab.playback.changed.connect(self.changed)

    @property
    def workspace(self) -> Workspace:
        return self.tabs[self.mode].workspace

    def snapshot(self) -> Snapshot:
        """The student's own work, also while a lesson has the tabs."""
        states = {
            mode: self._aside[mode][0] if self._aside else tab.workspace.state()
            for mode, tab in self.tabs.items()
        }
        return Snapshot({m: s for m, s in states.items() if s.table.columns}, self.notes, self.answers)

    def project(self, snapshot: Snapshot | None = None) -> "Project":
        from core.files.project import Project

        now = snapshot or self.snapshot()
        return Project(
            now.tabs,
            self._mode_aside if self._aside else self.mode,
            now.notes,
            from_version_1(map(astuple, now.answers)),
        )

    def would_lose(self, mode: Mode | None = None) -> bool:
        """Whether replacing one tab, or everything, would lose what one click cannot make again."""
        now, saved = self.snapshot(), self._saved
        if mode is None and (now.notes, now.answers) != (saved.notes, saved.answers):
            return True
        for own, state in now.tabs.items():
            was = saved.tabs.get(own)
            if mode not in (None, own):
                continue
            replaceable = {*self.tabs[own].workspace.raced, *(was.kept if was else ())}
            if state.table is not self._safe_tables[own] or not replaceable.issuperset(state.kept):
                return True
            if self.path and was and was.table is state.table and _progress(was) != _progress(state):
                return True
        return False

    def mark_saved(self, snapshot: Snapshot, path: Path | None) -> None:
        self._saved, self.path = snapshot, path
        self._safe_tables |= {mode: state.table for mode, state in snapshot.tabs.items()}
        self.changed.emit()

    def mark_table_saved(self, mode: Mode, table: Table) -> None:
        if not self._aside:
            self._safe_tables[mode] = table
            self.changed.emit()

    def show_table(
        self, state: TabState, source: Source = None, is_safe: bool = True, patience: float = A_FRAME
    ) -> None:
        """In the tab of its mode."""
        self.bring_back()
        mode = state.spec.mode or "linear"
        self._safe_tables[mode] = state.table if is_safe else None
        if mode in self._saved.tabs:
            self.path = None  # Save must not put another table over the project's own unasked
        self.tabs[mode].workspace.load(state, source, patience=patience)
        self.mode_asked.emit(mode)

    def show_project(self, project: "Project", path: Path | None) -> None:
        """Without a path it counts as unsaved."""
        self.bring_back()
        states = {mode: project.tabs.get(mode) or sample_state(FIRST_SAMPLES[mode]) for mode in MODES}
        for mode, state in states.items():
            self.tabs[mode].workspace.load(state, patience=0)  # both tabs in one go would stall
        self.notes, self.answers = project.notes, project.answers
        self._safe_tables = dict.fromkeys(MODES)
        self.mark_saved(Snapshot(states, self.notes, self.answers) if path else Snapshot({}, "", ()), path)
        self.notes_replaced.emit()
        self.mode_asked.emit(project.current)

    def write_notes(self, notes: str) -> None:
        self.notes = notes
        self.changed.emit()

    def record_answer(self, answer: LessonAnswer) -> None:
        others = (a for a in self.answers if (a.lesson, a.step) != (answer.lesson, answer.step))
        self.answers = (*others, answer)
        self.changed.emit()

    def set_aside(self) -> None:
        """Keeps both tabs' work, undo included, while a lesson uses the tabs."""
        if not self._aside:
            spaces = {mode: tab.workspace for mode, tab in self.tabs.items()}
            self._aside = {mode: (space.state(), space.source, space.edits) for mode, space in spaces.items()}
            self._mode_aside = self.mode

    def bring_back(self) -> None:
        aside, self._aside = self._aside, {}
        for mode, work in aside.items():
            self.tabs[mode].workspace.load(*work)
        if aside:
            self.mode_asked.emit(self._mode_aside)
            self.brought_back.emit()


def _progress(state: TabState) -> tuple[object, ...]:
    position = 0 if state.run is None else state.run.steps[state.index].number
    return state.spec, state.method, state.threshold, position, state.kept
