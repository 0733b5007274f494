"""Puts the class's answers to each step side by side."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from core.document.coursework import Guess, LessonRecord, Prose, StepRecord
from core.lessons.marking.folder import Paper
from core.lessons.marking.gradebook import lessons_taken


@dataclass(frozen=True)
class Tally:
    """Lists the students who made the same guess."""

    guess: Guess
    was_right: bool
    students: list[str]


@dataclass(frozen=True)
class ClassAnswers:
    lesson: LessonRecord
    # Steps are counted from 1.
    number: int
    step: StepRecord
    # Each student who has worked on the step is paired with their record.
    records: list[tuple[str, StepRecord]]

    def _first(self, field: str) -> Prose:
        return next((text for _, record in self.records if (text := getattr(record, field))), Prose())

    @property
    def question(self) -> Prose:
        return self._first("question")

    @property
    def answer(self) -> Prose:
        return self._first("answer")

    @property
    def prompt(self) -> Prose:
        return self._first("prompt")

    @property
    def tallies(self) -> list[Tally]:
        """Groups the students by their guess, with the commonest guess first."""
        groups: dict[object, list[tuple[str, Guess]]] = defaultdict(list)
        for student, record in self.records:
            if guess := record.guess:
                groups[guess.choice, guess.number, guess.words.text].append((student, guess))
        tallies = [
            Tally(group[0][1], any(guess.was_right for _, guess in group), [student for student, _ in group])
            for group in groups.values()
        ]
        return sorted(tallies, key=lambda tally: -len(tally.students))

    @property
    def written(self) -> list[tuple[str, str]]:
        return [(student, record.written) for student, record in self.records if record.written.strip()]

    @property
    def helped(self) -> list[str]:
        return [student for student, record in self.records if record.was_helped]

    @property
    def passed(self) -> list[str]:
        return [student for student, record in self.records if record.is_challenge and record.is_done]


def by_question(papers: Sequence[Paper]) -> list[ClassAnswers]:
    found = []
    for lesson in lessons_taken(papers):
        own = [(p.student, s) for p in papers if (r := p.coursework.lesson(lesson.id)) for s in r.steps]
        for number, step in enumerate({step.id: step for _, step in own}.values(), 1):
            records = [
                (student, record) for student, record in own if record.id == step.id and record.has_work
            ]
            found.append(ClassAnswers(lesson, number, step, records))
    return found
