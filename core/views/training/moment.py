"""A moment is a run at one step of its timeline, with the runs that are kept beside it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from core.analysis.races import labels
from core.model.model import Model
from core.solvers.twin import Step
from core.training.run import Run
from core.views.drawing.chart import dash_of
from core.views.drawing.colours import run_colour
from core.words import tr


class Rival(NamedTuple):
    run: Run
    # The style says how its line is drawn and labelled.
    style: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Moment:
    run: Run
    # The position is a step number, or None for the end.
    position: int | None = None
    kept: Sequence[Run] = ()
    threshold: float = 0.5

    def index_in(self, run: Run) -> int:
        return len(run.steps) - 1 if self.position is None else run.index_at(self.position)

    @cached_property
    def index(self) -> int:
        return self.index_in(self.run)

    @property
    def step(self) -> Step:
        return self.run.steps[self.index]

    @cached_property
    def model(self) -> Model:
        return self.run.problem.model(self.step.theta)

    @property
    def has_ended(self) -> bool:
        return self.run.status is not None and self.step is self.run.last

    @cached_property
    def _names(self) -> dict[Run, str]:
        runs = list(dict.fromkeys([*self.kept, self.run]))
        return dict(zip(runs, labels(runs) if len(runs) > 1 else [""], strict=True))

    @property
    def name(self) -> str:
        """This name sets the run apart from its rivals. It is empty if the run has none."""
        return self._names[self.run]

    @property
    def step_name(self) -> str:
        return tr("step {number}", number=self.step.number)

    @property
    def rivals(self) -> list[Rival]:
        return [
            Rival(run, {"colour": run_colour(k), "dash": dash_of(k + 1), "label": name, "tag": "kept"})
            for k, (run, name) in enumerate(self._names.items())
            if run is not self.run
        ]
