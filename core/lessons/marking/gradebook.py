"""The gradebook has a row for each hand-in. The window shows the same table that is saved."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from core.analysis.scores import SHARES
from core.document.coursework import LessonRecord, StepRecord
from core.files.atomic import refuse_to_overwrite
from core.files.csv_output import text_strip, write_csv
from core.formatting import exact, number, percent, whole
from core.lessons.library import built_in_lessons
from core.lessons.marking.folder import Paper, read_folder
from core.words import later, tr

Value = str | int | float | None
_SCORES = {
    "train_r2": later("R² in training"),
    "test_r2": later("R² in the test"),
    "train_rmse": later("Typical error in training"),
    "test_rmse": later("Typical error in the test"),
    "train_accuracy": later("Accuracy in training"),
    "test_accuracy": later("Accuracy in the test"),
}


@dataclass(frozen=True)
class Heading:
    """Names a column of the gradebook, and reads its value from each hand-in."""

    # A saved file has this heading in every language.
    key: str
    title: str
    read: Callable[[Paper], Value]
    is_share: bool = False

    def shown(self, paper: Paper) -> str:
        value = self.read(paper)
        if isinstance(value, float):
            return percent(value) if self.is_share else number(value)
        return whole(value) if isinstance(value, int) else value or ""

    def saved(self, paper: Paper) -> str:
        value = self.read(paper)
        return exact(value) if isinstance(value, int | float) else value or ""


def lessons_taken(papers: Sequence[Paper]) -> list[LessonRecord]:
    """Returns one record of each lesson: the built-in lessons in their order, and then the teacher's."""
    records = {lesson.id: lesson for paper in papers for lesson in paper.coursework.taken}
    order = {id: place for place, id in enumerate(built_in_lessons())}
    return sorted(records.values(), key=lambda lesson: (order.get(lesson.id, len(order)), lesson.title.text))


def _count_heading(key: str, title: str, counts: Callable[[StepRecord], object]) -> Heading:
    return Heading(
        key, title, lambda paper: sum(bool(counts(s)) for s in paper.steps) if paper.work else None
    )


def _score_heading(key: str) -> Heading:
    rows, _, id = key.partition("_")
    return Heading(
        key, tr(_SCORES[key]), lambda p: getattr(p.model, rows).get(id) if p.model else None, id in SHARES
    )


def _lesson_headings(lesson: LessonRecord) -> list[Heading]:
    def done(is_challenge: bool) -> Callable[[Paper], Value]:
        def read(paper: Paper) -> Value:
            record = paper.coursework.lesson(lesson.id)
            steps = record.steps if record else ()
            return sum(s.is_done and s.is_challenge == is_challenge for s in steps) if paper.work else None

        return read

    # A teacher's id may be any code, and their title is never translated.
    name, title = lesson.id if lesson.title.is_built_in else lesson.title.text, str(lesson.title)
    headings = [Heading(f"steps_done:{name}", tr("{lesson}: steps done", lesson=title), done(False))]
    if any(step.is_challenge for step in lesson.steps):
        headings.append(Heading(f"challenge:{name}", tr("{lesson}: challenge", lesson=title), done(True)))
    return headings


def headings(papers: Sequence[Paper]) -> list[Heading]:
    return [
        Heading("student", tr("Student"), lambda paper: paper.student),
        Heading("problem", tr("Problem with the file"), lambda paper: paper.fault),
        Heading(
            "lessons_done",
            tr("Lessons done"),
            lambda paper: sum(lesson.is_done for lesson in paper.coursework.taken) if paper.work else None,
        ),
        _count_heading("guesses", tr("Guesses made"), lambda step: step.guess),
        _count_heading(
            "guesses_right", tr("Guesses right"), lambda step: step.guess and step.guess.was_right
        ),
        _count_heading("help_used", tr("Help used"), lambda step: step.was_helped),
        _count_heading("written_answers", tr("Written answers"), lambda step: step.written.strip()),
        _count_heading(
            "challenges_passed", tr("Challenges passed"), lambda step: step.is_challenge and step.is_done
        ),
        Heading("target", tr("Own model predicts"), lambda paper: paper.model.target if paper.model else ""),
        *map(_score_heading, _SCORES),
        *(heading for lesson in lessons_taken(papers) for heading in _lesson_headings(lesson)),
        Heading("file", tr("File"), lambda paper: paper.file),
    ]


def write_gradebook(papers: Sequence[Paper], path: Path) -> None:
    refuse_to_overwrite(
        path, *(paper.path for paper in papers if paper.work or paper.path.suffix.lower() != ".csv")
    )
    columns = headings(papers)
    lines = [[column.saved(paper) for column in columns] for paper in papers]
    write_csv(path, [column.key for column in columns], [[text_strip(lines)]] if lines else [])


def mark_folder(folder: Path, output: Path) -> list[Paper]:
    """Saves the folder's gradebook, and returns its rows."""
    papers = read_folder(folder, but=output)
    write_gradebook(papers, output)
    return papers
