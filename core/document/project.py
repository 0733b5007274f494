"""A project is all of the user's work as one frozen value: the state of each tab, notes and coursework."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from core.analysis.races import MAX_KEPT, comparable
from core.document.coursework import Coursework
from core.model.settings import Intervals, Method, Mode, Spec
from core.table import Table
from core.training.run import Run

Stage = Literal["data", "train", "check"]
# A source is the file or the pasted text that a table was read from, if it can be read again.
Source = Path | str | None
# A change can leave a run due: a refit to the end, or a new method's taking over from this step.
Due = Literal["refit", "takeover"] | None


@dataclass(frozen=True)
class ViewState:
    """This is how a tab is being viewed. It is saved, but neither undo nor "unsaved" counts it as work."""

    stage: Stage = "train"
    # This is a column's name, and whether its largest values come first.
    sort: tuple[str, bool] | None = None
    # The panels keep anything else here, such as the view on show. They keep ids, never words.
    choices: Mapping[str, str] = field(default_factory=dict, hash=False)


@dataclass(frozen=True, eq=False)
class Origin:
    """This says where a table came from. Edits keep it, and a project's file never holds its path."""

    source: Source = None
    # This is the table that its file, or the app, would give again. It is None if it was pasted.
    table: Table | None = None
    is_built_in: bool = False


@dataclass(frozen=True, eq=False)
class TabState:
    """This is one tab's work as plain values. A project saves it, and an export describes it."""

    table: Table
    spec: Spec
    method: Method = field(default_factory=Method)
    # This is None until it is worked out, and while the table and spec make no model.
    run: Run | None = None
    # The timeline stands at this step number, which is None for the run's last step.
    position: int | None = None
    # Each has its own table and settings, and lasts until the user removes it.
    kept: tuple[Run, ...] = ()
    threshold: float = 0.5
    # This is what is typed in the prediction fields, by feature.
    typed: Mapping[str, str] = field(default_factory=dict)
    # A race or a lesson made these of the kept runs. One click makes them again.
    raced: tuple[Run, ...] = ()
    due: Due = None
    # This is true if the user has changed the settings that the app chose.
    is_customised: bool = False
    looks: ViewState = field(default_factory=ViewState)
    selected: tuple[int, ...] = ()
    origin: Origin = field(default_factory=Origin)
    intervals: Intervals = field(default_factory=Intervals)

    @property
    def mode(self) -> Mode:
        return self.spec.mode or "linear"

    @property
    def index(self) -> int:
        """This is the place of the current step in `run.steps`."""
        assert self.run is not None
        return len(self.run.steps) - 1 if self.position is None else self.run.index_at(self.position)

    @property
    def step_number(self) -> int:
        return 0 if self.run is None else self.run.steps[self.index].number

    @property
    def is_finished(self) -> bool:
        """This is true if the tab is at the end of its run, or will be as soon as that is worked out."""
        if self.run is None:
            return self.due == "refit"
        return self.run.status is not None and self.step_number == self.run.last.number

    @property
    def kept_by_hand(self) -> tuple[Run, ...]:
        return tuple(run for run in self.kept if run not in self.raced)

    @cached_property
    def rivals(self) -> tuple[Run, ...]:
        """These kept runs can share its plots: the race, and the latest that answer the same question."""
        spec = self.run.problem.spec if self.run else self.spec
        alike = [
            run for run in self.kept if run.problem.table is self.table and comparable(run.problem.spec, spec)
        ]
        return tuple(alike[-max(MAX_KEPT, len(self.raced)) :])


@dataclass(frozen=True, eq=False)
class Project:
    # Tabs that show the same table hold the same object, and every edit goes to both.
    tabs: dict[Mode, TabState]
    current: Mode
    notes: str = ""
    coursework: Coursework = field(default_factory=Coursework)
    # This holds the tabs of the lesson in progress. The student's own wait behind them, untouched.
    lesson: "Project | None" = None

    @property
    def shown(self) -> "Project":
        return self.lesson or self

    @property
    def is_personal(self) -> bool:
        """This is true if it holds notes, a student's name or coursework."""
        return bool(self.notes.strip()) or self.coursework != Coursework()

    def showing(self, tabs: Mapping[Mode, TabState], current: Mode | None = None) -> "Project":
        """Puts these tabs in place of those on show, which are the lesson's if there is one."""
        if self.lesson:
            return replace(self, lesson=self.lesson.showing(tabs, current))
        return replace(self, tabs={**self.tabs, **tabs}, current=current or self.current)


def other_mode(mode: Mode) -> Mode:
    return "logistic" if mode == "linear" else "linear"
