"""Records what a student has done in lessons: first guesses, help, written answers and challenges.

Lessons and steps are known by their ids, and a choice by its position. The words are kept too, as the lesson
file has them, so that the work can be read and marked without that file, in any language.
"""

import re
from dataclasses import dataclass, field, replace

from core.formatting import NO_VALUE, listed, number, percent
from core.words import tr

PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
STRONG = "**"
MAX_NAME_LENGTH = 80


@dataclass(frozen=True, slots=True)
class Figure:
    """A figure is a number that a lesson states."""

    value: float
    is_share: bool = False
    digits: int = 4

    def __str__(self) -> str:
        digits = min(max(1, self.digits), 17)  # it may come from an edited file
        return percent(self.value) if self.is_share else re.sub("^-", "−", number(self.value, digits))


@dataclass(frozen=True, slots=True)
class Prose:
    """This is a lesson's text, with the numbers for its {facts}. Nothing in it is ever evaluated."""

    text: str = ""
    facts: dict[str, Figure | None] = field(default_factory=dict, hash=False)
    # A teacher's own words are never translated.
    is_built_in: bool = False

    def __bool__(self) -> bool:
        return bool(self.text)

    @property
    def marked_up(self) -> str:
        """This is the text with its facts filled in, and with **stars** round what is bold."""

        def stated(found: re.Match[str]) -> str:
            return str(self.facts[found[1]] or NO_VALUE) if found[1] in self.facts else found[0]

        return PLACEHOLDER.sub(stated, tr(self.text) if self.is_built_in else self.text)

    def __str__(self) -> str:
        return self.marked_up.replace(STRONG, "")


@dataclass(frozen=True, slots=True)
class Guess:
    # A guess is the position of a choice, or a typed number.
    choice: int | None = None
    number: float | None = None
    words: Prose = field(default_factory=Prose)
    # This is None until the task is done.
    was_right: bool | None = None

    def __str__(self) -> str:
        return str(self.words) if self.number is None else str(Figure(self.number, digits=10))

    @property
    def sentence(self) -> str:
        return tr("First guess: {guess}", guess=self) + {True: " ✓", False: " ✗", None: ""}[self.was_right]


@dataclass(frozen=True, slots=True)
class StepRecord:
    id: str
    title: Prose
    question: Prose = field(default_factory=Prose)
    # This is the first guess. Taking the step again never replaces it.
    guess: Guess | None = None
    answer: Prose = field(default_factory=Prose)
    explanation: Prose = field(default_factory=Prose)
    is_done: bool = False
    # This is true if "Do it for me" did the task before the student ever had.
    was_helped: bool = False
    prompt: Prose = field(default_factory=Prose)
    written: str = ""
    is_challenge: bool = False
    # The lesson no longer has this step, so its work is kept but it need not be done.
    is_removed: bool = False

    @property
    def has_work(self) -> bool:
        return bool(self.guess or self.is_done or self.was_helped or self.written)


@dataclass(frozen=True)
class LessonRecord:
    id: str
    title: Prose
    # These are all the lesson's steps, in order, whether or not it has been reached.
    steps: tuple[StepRecord, ...]
    # A teacher's lesson file is kept here, so that the lesson can be resumed without it.
    source: str = ""
    # Version 1 kept only the steps that were reached.
    has_every_step: bool = True
    # Neither of these is work, so neither makes a project unsaved.
    place: int = field(default=0, compare=False)
    is_on_own_table: bool = field(default=False, compare=False)

    @property
    def has_work(self) -> bool:
        return any(step.has_work for step in self.steps)

    @property
    def is_done(self) -> bool:
        """This is true once every step is done, apart from the challenges."""
        is_worked_through = all(
            step.is_done for step in self.steps if not (step.is_challenge or step.is_removed)
        )
        return is_worked_through and self.has_work and self.has_every_step

    def step(self, id: str) -> StepRecord:
        return next(step for step in self.steps if step.id == id)


@dataclass(frozen=True)
class Person:
    name: str = ""
    id: str = ""

    def tidied(self) -> "Person":
        return Person(*(" ".join(text.split())[:MAX_NAME_LENGTH] for text in (self.name, self.id)))

    @property
    def label(self) -> str:
        return f"{self.name} ({self.id})" if self.id else self.name

    @property
    def file_stem(self) -> str:
        """This is the name and the ID, less the characters that some system forbids in a file's name."""
        return " ".join(re.sub(r'[<>:"/\\|?*\x00-\x1f]', " ", f"{self.name} {self.id}").split()).strip(". ")


@dataclass(frozen=True, eq=False)
class Coursework:
    student: str = ""
    lessons: tuple[LessonRecord, ...] = ()
    # This is the id of the lesson in progress, or "".
    open_lesson: str = ""
    student_id: str = ""
    partner: Person = field(default_factory=Person)
    # This is the time of the last hand-in, in seconds since 1970, or 0.
    handed_in: float = 0.0
    # These are the ids of the lessons that a teacher has set. Each has a record in `lessons`.
    assigned: tuple[str, ...] = ()
    # This is true only in the file that the teacher hands out, which a student never saves over.
    is_hand_out: bool = False

    @property
    def people(self) -> tuple[Person, ...]:
        return tuple(each for each in (Person(self.student, self.student_id), self.partner) if each.name)

    @property
    def names(self) -> str:
        return listed([person.name for person in self.people])

    @property
    def taken(self) -> tuple[LessonRecord, ...]:
        """These are the lessons that have work in them, and were not only opened."""
        return tuple(lesson for lesson in self.lessons if lesson.has_work)

    @property
    def file_stem(self) -> str:
        return " + ".join(filter(None, (person.file_stem for person in self.people)))

    def lesson(self, id: str) -> LessonRecord | None:
        return next((lesson for lesson in self.lessons if lesson.id == id), None)

    @property
    def in_progress(self) -> LessonRecord:
        lesson = self.lesson(self.open_lesson)
        assert lesson is not None
        return lesson

    def __eq__(self, other: object) -> bool:
        """Compares only the work, since opening a lesson and leaving it makes nothing that can be lost."""
        if not isinstance(other, Coursework):
            return False
        return (self.people, self.assigned, self.taken) == (other.people, other.assigned, other.taken)

    def __hash__(self) -> int:
        return hash(self.student)


def named(work: Coursework, student: str, id: str = "", partner: Person | None = None) -> Coursework:
    first = Person(student, id).tidied()
    return replace(work, student=first.name, student_id=first.id, partner=(partner or Person()).tidied())


def _with_lesson(work: Coursework, lesson: LessonRecord) -> Coursework:
    lessons = tuple(lesson if each.id == lesson.id else each for each in work.lessons)
    return replace(work, lessons=lessons if work.lesson(lesson.id) else (*lessons, lesson))


def opened(work: Coursework, blank: LessonRecord) -> Coursework:
    """Puts this lesson in progress, at `blank.place`. Earlier work stays, even on steps that it has lost."""
    earlier = work.lesson(blank.id)
    worked = {step.id: step for step in earlier.steps if step.has_work} if earlier else {}
    steps = [replace(worked.pop(step.id, step), is_removed=False) for step in blank.steps]
    lesson = replace(blank, steps=(*steps, *(replace(step, is_removed=True) for step in worked.values())))
    return replace(_with_lesson(work, lesson), open_lesson=lesson.id)


def left(work: Coursework) -> Coursework:
    return replace(work, open_lesson="")


def moved_to(work: Coursework, place: int) -> Coursework:
    return _with_lesson(work, replace(work.in_progress, place=place))


def _with_step(work: Coursework, step: StepRecord) -> Coursework:
    lesson = work.in_progress
    steps = tuple(step if each.id == step.id else each for each in lesson.steps)
    return _with_lesson(work, replace(lesson, steps=steps))


def guessed(work: Coursework, step: str, question: Prose, guess: Guess) -> Coursework:
    """Records a guess, if it is the first and was made before the answer was seen."""
    record = work.in_progress.step(step)
    if record.guess or record.is_done:
        return work
    return _with_step(work, replace(record, question=question, guess=guess))


def helped(work: Coursework, step: str) -> Coursework:
    record = work.in_progress.step(step)
    return work if record.is_done else _with_step(work, replace(record, was_helped=True))


def finished(
    work: Coursework, step: str, question: Prose, answer: Prose, explanation: Prose, was_right: bool | None
) -> Coursework:
    """Marks a step as done. `was_right` says whether its recorded guess was right."""
    record = work.in_progress.step(step)
    if record.is_done:
        return work
    guess = record.guess and replace(record.guess, was_right=was_right)
    done = replace(
        record, is_done=True, guess=guess, question=question, answer=answer, explanation=explanation
    )
    return _with_step(work, done)


def wrote(work: Coursework, step: str, prompt: Prose, text: str) -> Coursework:
    return _with_step(work, replace(work.in_progress.step(step), prompt=prompt, written=text))
