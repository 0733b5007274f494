"""A comparison that a lesson makes, such as "cost < 0.5" or "cost < before.cost"."""

import re
from dataclasses import dataclass

from core.document.coursework import Figure
from core.document.project import TabState
from core.errors import UserError
from core.lessons.playing.facts import fact_title, figure
from core.lessons.playing.staging import Exercise
from core.words import tr

_NUMBER = re.compile(r"[-+]?\d+\.?\d*(e[-+]?\d{1,2})?")


@dataclass(frozen=True)
class Condition:
    fact: str
    is_below: bool
    # A number as it is written, so that a share is out of 100. Or another fact.
    bound: float | str

    @classmethod
    def read(cls, text: str) -> "Condition":
        parts = re.fullmatch(r"\s*(.+?)\s*([<>])\s*([^<>=]+?)\s*", text)
        if parts is None:
            raise UserError(
                tr("“{text}” is not a condition.", text=text),
                tr("Write one like {example}.", example="cost < 0.5"),  # not shown
            )
        return cls(parts[1], parts[2] == "<", float(parts[3]) if _NUMBER.fullmatch(parts[3]) else parts[3])

    @property
    def facts(self) -> list[str]:
        return [self.fact, self.bound] if isinstance(self.bound, str) else [self.fact]

    def _sides(self, exercise: Exercise, state: TabState) -> tuple[Figure | None, Figure | None]:
        now = figure(self.fact, exercise, state)
        if isinstance(self.bound, str):
            return now, figure(self.bound, exercise, state)
        return now, now and Figure(self.bound / (100 if now.is_share else 1), now.is_share)

    def holds(self, exercise: Exercise, state: TabState) -> bool:
        now, bound = self._sides(exercise, state)
        if now is None or bound is None:
            return False
        return now.value < bound.value if self.is_below else now.value > bound.value

    def ask(self, exercise: Exercise, state: TabState) -> str:
        name, (_, bound) = fact_title(self.fact), self._sides(exercise, state)
        if bound is None:
            return tr("This run has no “{name}”.", name=name)
        if self.is_below:
            return tr("“{name}” must be below {bound}.", name=name, bound=bound)
        return tr("“{name}” must be above {bound}.", name=name, bound=bound)
