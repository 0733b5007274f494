"""All of the user's work, as one value."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from core.document.coursework import Coursework
from core.document.tab_state import TabState
from core.model.settings import Mode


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
