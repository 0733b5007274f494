"""Marking a class's hand-ins."""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks.row import Row, alone
from benchmarks.tables import made_up, scratch
from benchmarks.timing import best_time
from core.document import coursework
from core.document.coursework import Coursework
from core.document.opening import sample_project
from core.document.project import TabState
from core.files.project import save_project
from core.lessons.course import Attempt, built_in
from core.lessons.library import built_in_lessons
from core.lessons.marking.folder import read_folder
from core.lessons.marking.gradebook import write_gradebook
from core.lessons.marking.marks import NO_MARKS
from core.lessons.marking.sheet import Sheet
from core.lessons.tasks import solved

STUDENTS = 300


def measure(quick: bool) -> Iterator[Row]:
    data, work, folder = made_up(1_500, 80), _every_lesson(), scratch("hand-ins")
    run = data.fit()
    project = sample_project().showing({"linear": TabState(run.problem.table, run.problem.spec, run=run)})
    folder.mkdir(exist_ok=True)
    for student in range(STUDENTS):
        named = coursework.named(work, f"Student {student}")
        save_project(replace(project, coursework=named), folder / f"{student}.dlab")
    seconds = best_time(
        lambda: write_gradebook(Sheet(folder, read_folder(folder), NO_MARKS), scratch("marks.csv")), 1
    )
    yield alone(f"mark {STUDENTS} hand-ins, each with every lesson and a model", data.size, seconds, 2)


def _every_lesson() -> Coursework:
    work = Coursework()
    for course in map(built_in, built_in_lessons()):
        work = coursework.opened(work, course.blank_record(0))
        for index in range(len(course.lesson.steps)):
            attempt = Attempt(course, index)
            if attempt.choices:
                attempt.choose(0)
            attempt.outcome = attempt.outcome_of(solved(attempt.exercise))
            work = attempt.noted_in(work)
            if prompt := attempt.outcome.prompt:
                work = coursework.wrote(work, attempt.id, prompt, "This is a made-up answer.")
    return coursework.left(work)
