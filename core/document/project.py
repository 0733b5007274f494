"""A project is all of the user's work as one frozen value: the state of each tab, notes and coursework."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from core.analysis.races import MAX_KEPT, comparable
from core.document.coursework import Coursework
from core.model.settings import Method, Mode, Spec
from core.table import Table
from core.training.run import Run

Stage = Literal["data", "train", "check"]
# The file or the pasted text that a table was read from, if it can be read again.
Source = Path | str | None
# What a change has left to be worked out: a run to the end, or the method's taking over from this step.
Due = Literal["refit", "takeover"] | None


@dataclass(frozen=True)
class ViewState:
    """How a tab is being looked at. It is saved, but it is no work: undo and "unsaved" pass it by."""

    stage: Stage = "train"
    # A column's name, and whether its largest values come first.
    sort: tuple[str, bool] | None = None
    # Whatever else the panels want to find again, such as the view on show. Ids, never words.
    choices: Mapping[str, str] = field(default_factory=dict, hash=False)


@dataclass(frozen=True, eq=False)
class Origin:
    """Where a table came from. Edits keep it, and a project never holds its path."""

    source: Source = None
    # The table as it can be had again, from its file or from the app. None if it was pasted.
    table: Table | None = None
    is_built_in: bool = False


@dataclass(frozen=True, eq=False)
class TabState:
    table: Table
    spec: Spec
    method: Method = field(default_factory=Method)
    # None until it is worked out, and while the table and spec make no model.
    run: Run | None = None
    # Where the timeline stands: a step number, and None for the run's last step.
    position: int | None = None
    # Each has its own table and settings, and lasts until the user removes it.
    kept: tuple[Run, ...] = ()
    threshold: float = 0.5
    # What is typed in the prediction fields, by feature.
    typed: Mapping[str, str] = field(default_factory=dict)
    # Those of the kept runs that a race or a lesson made. One click makes them again.
    raced: tuple[Run, ...] = ()
    due: Due = None
    # Whether the user has changed the settings that the app chose.
    is_customised: bool = False
    looks: ViewState = field(default_factory=ViewState)
    selected: tuple[int, ...] = ()
    origin: Origin = field(default_factory=Origin)

    @property
    def mode(self) -> Mode:
        return self.spec.mode or "linear"

    @property
    def index(self) -> int:
        """Where the current step is in `run.steps`."""
        assert self.run is not None
        return len(self.run.steps) - 1 if self.position is None else self.run.index_at(self.position)

    @property
    def step_number(self) -> int:
        return 0 if self.run is None else self.run.steps[self.index].number

    @property
    def is_finished(self) -> bool:
        """Whether it stands at the end of its run, or will as soon as that is worked out."""
        if self.run is None:
            return self.due == "refit"
        return self.run.status is not None and self.step_number == self.run.last.number

    @property
    def kept_by_hand(self) -> tuple[Run, ...]:
        return tuple(run for run in self.kept if run not in self.raced)

    @cached_property
    def rivals(self) -> tuple[Run, ...]:
        """The kept runs that can share its plots: the race, and the latest that answer the same question."""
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
    # The tabs of the lesson in progress. The student's own wait behind them, untouched.
    lesson: "Project | None" = None

    @property
    def shown(self) -> "Project":
        return self.lesson or self

    @property
    def is_personal(self) -> bool:
        """Whether it holds somebody's own words."""
        return bool(self.notes.strip()) or self.coursework != Coursework()

    def showing(self, tabs: Mapping[Mode, TabState], current: Mode | None = None) -> "Project":
        """With these in place of the tabs on show: the lesson's, if there is one."""
        if self.lesson:
            return replace(self, lesson=self.lesson.showing(tabs, current))
        return replace(self, tabs={**self.tabs, **tabs}, current=current or self.current)


def other_mode(mode: Mode) -> Mode:
    return "logistic" if mode == "linear" else "linear"
