"""What a step of a draft asks for, and the numbers that its texts can state."""

from contextlib import suppress
from dataclasses import dataclass, replace

from msgspec import structs

from core.document.coursework import Figure
from core.document.project import TabState
from core.errors import UserError
from core.lessons.playing.checks import instructions
from core.lessons.playing.facts import FACTS, figure
from core.lessons.playing.solving import solved
from core.lessons.playing.staging import Exercise, set_up
from core.lessons.schema import Lesson
from core.progress import checkpoint


@dataclass(frozen=True)
class Preview:
    asked: list[str]
    before: dict[str, Figure]
    after: dict[str, Figure]


def preview_of(draft: Lesson, index: int) -> Preview:
    exercise = set_up(draft, index)
    # The task's words may be written later.
    task = structs.replace(exercise.step.task, say="…")
    exercise = replace(exercise, step=structs.replace(exercise.step, task=task))
    after = solved(exercise)
    return Preview(instructions(exercise), _figures(exercise, exercise.before), _figures(exercise, after))


def _figures(exercise: Exercise, state: TabState) -> dict[str, Figure]:
    figures = {}
    for name in FACTS:
        checkpoint()
        with suppress(UserError):  # too few rows for folds, say
            if found := figure(name, exercise, state):
                figures[name] = found
    return figures
