"""Gathers what a class did at each step of each lesson."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache

from core.document.coursework import Figure, Guess, LessonRecord, Prose, StepRecord
from core.errors import UserError
from core.lessons.assignment import lesson_steps, recorded_lesson
from core.lessons.facts import figure, placeholders, tidied
from core.lessons.library import built_in_lessons
from core.lessons.marking.students import Entry
from core.lessons.rehearsal import mistakes_of_play
from core.lessons.schema import LessonStep
from core.lessons.staging import set_up
from core.lessons.tasks import solved
from core.progress import checkpoint


@dataclass(frozen=True)
class Tally:
    """Lists the students who made the same guess."""

    guess: Guess
    was_right: bool
    students: list[str]


@dataclass(frozen=True)
class Question:
    """A question is one step of a lesson, with what the class did at it."""

    lesson: LessonRecord
    # Steps are counted from 1.
    number: int
    step: StepRecord
    # Each student who has worked on the step is paired with their record.
    records: list[tuple[Entry, StepRecord]]
    # This is None if the lesson is of an earlier release, or cannot be read.
    asked: LessonStep | None
    # These are the numbers that its model answer states.
    facts: dict[str, Figure | None]

    @property
    def key(self) -> str:
        return f"{self.lesson.id}\n{self.step.id}"

    @property
    def title(self) -> str:
        return f"{self.number}. {self.step.title}"

    @cached_property
    def has_guess(self) -> bool:
        return bool(self.asked.guess) if self.asked else any(record.guess for _, record in self.records)

    def _first(self, field: str) -> Prose:
        return next((text for _, record in self.records if (text := getattr(record, field))), Prose())

    @property
    def question(self) -> Prose:
        return self._first("question")

    @property
    def answer(self) -> Prose:
        return self._first("answer")

    @cached_property
    def prompt(self) -> Prose:
        """This is the written question, which is empty if the step has none."""
        return self._first("prompt") or self._prose(self.asked.write if self.asked else None)

    @property
    def model_answer(self) -> Prose:
        return self._prose(self.asked.model_answer if self.asked else None)

    def _prose(self, text: str | None) -> Prose:
        facts = {name: self.facts.get(name) for name in placeholders(text or "")}
        return Prose(tidied(text or ""), facts, self.lesson.title.is_built_in)

    @property
    def tallies(self) -> list[Tally]:
        """Groups the students by their guess, with the commonest guess first."""
        groups: dict[object, list[tuple[str, Guess]]] = defaultdict(list)
        for entry, record in self.records:
            if guess := record.guess:
                groups[guess.choice, guess.number, guess.words.text].append((entry.person.name, guess))
        tallies = [
            Tally(group[0][1], any(guess.was_right for _, guess in group), [student for student, _ in group])
            for group in groups.values()
        ]
        return sorted(tallies, key=lambda tally: -len(tally.students))

    @property
    def helped(self) -> list[str]:
        return [entry.person.name for entry, record in self.records if record.was_helped]

    @property
    def passed(self) -> list[str]:
        return [entry.person.name for entry, step in self.records if step.is_challenge and step.is_done]


def by_question(entries: Sequence[Entry]) -> list[Question]:
    """Covers the lessons that were set or taken: the built-in ones in their order, and then the teacher's."""
    lessons: dict[str, list[tuple[Entry, LessonRecord]]] = defaultdict(list)
    for entry in entries:
        if entry.counts and entry.paper:
            work = entry.paper.coursework
            for record in work.lessons:
                if record.id in work.assigned or record.has_work:
                    lessons[record.id].append((entry, record))
    order = {id: place for place, id in enumerate(built_in_lessons())}
    ids = sorted(lessons, key=lambda id: (order.get(id, len(order)), lessons[id][0][1].title.text))
    return [question for id in ids for question in _questions(lessons[id])]


def _questions(taken: list[tuple[Entry, LessonRecord]]) -> list[Question]:
    checkpoint()
    # The copy of the lesson that most students have is believed, so that one edited file changes no points.
    source = Counter(record.source for _, record in taken).most_common(1)[0][0]
    lesson = next(record for _, record in taken if record.source == source)
    asked = lesson_steps(lesson)
    facts = _model_facts(lesson.id, source)
    steps = {step.id: step for step in lesson.steps}
    records = defaultdict(list)
    for entry, record in taken:
        for step in {step.id: step for step in record.steps if step.has_work}.values():
            steps.setdefault(step.id, step)
            records[step.id].append((entry, step))
    return [
        Question(lesson, n, step, records[id], asked.get(id), facts.get(id, {}))
        for n, (id, step) in enumerate(steps.items(), 1)
    ]


@lru_cache(64)
def _model_facts(id: str, source: str) -> dict[str, dict[str, Figure | None]]:
    """Plays each step whose model answer states a number, and returns those numbers by step."""
    if (lesson := recorded_lesson(id, source)) is None:
        return {}
    wanted = {
        i: names for i, step in enumerate(lesson.steps) if (names := placeholders(step.model_answer or ""))
    }
    if not wanted or (source and mistakes_of_play(lesson)):
        return {}
    found = {}
    for index, names in wanted.items():
        with suppress(UserError):
            exercise = set_up(lesson, index, None)
            state = solved(exercise)
            found[lesson.step_id(index)] = {name: figure(name, exercise, state) for name in names}
    return found
