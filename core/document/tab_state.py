"""One tab's work, as plain values: what a project saves and what an export describes."""

from dataclasses import dataclass, field

from core.engine.run import Run
from core.engine.settings import Method, Spec
from core.table import Table


@dataclass(frozen=True, eq=False)
class TabState:
    table: Table
    spec: Spec
    method: Method = field(default_factory=Method)
    # None while the table and spec make no model, as when a class has not typed its rows yet.
    run: Run | None = None
    # Where the timeline stands: a step number, and None for the run's last step.
    position: int | None = None
    kept: tuple[Run, ...] = ()
    threshold: float = 0.5
    # What is typed in the prediction fields, by feature.
    typed: dict[str, str] = field(default_factory=dict)

    @property
    def index(self) -> int:
        """Where the current step is in `run.steps`."""
        assert self.run is not None
        return len(self.run.steps) - 1 if self.position is None else self.run.index_at(self.position)


@dataclass(frozen=True)
class LessonAnswer:
    """A student's guess at one step of a lesson, and what then happened."""

    lesson: str
    step: str
    question: str
    guess: str
    result: str
    was_right: bool | None = None
