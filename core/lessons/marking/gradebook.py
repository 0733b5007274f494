"""Lays the marks out as a table, and writes it for a spreadsheet, for Moodle or for Canvas."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from core.analysis.scores import SHARES
from core.document.coursework import LessonRecord, StepRecord
from core.errors import UserError
from core.files.csv_output import Dialect, text_strip, write_csv
from core.formatting import exact, number, percent, whole
from core.lessons.marking.class_list import CANVAS_COLUMNS, CANVAS_POINTS
from core.lessons.marking.folder import Paper
from core.lessons.marking.sheet import Sheet
from core.lessons.marking.students import Entry
from core.words import later, tr

Value = str | int | float | None
_PLAIN = Dialect()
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
    """Names a column of the gradebook, and reads its value from each row."""

    # A saved file has this heading in every language.
    key: str
    title: str
    read: Callable[[Entry], Value]
    is_share: bool = False

    def shown(self, entry: Entry) -> str:
        value = self.read(entry)
        if isinstance(value, float):
            return percent(value) if self.is_share else number(value)
        return whole(value) if isinstance(value, int) else value or ""


def _of_work(key: str, title: str, read: Callable[[Paper], Value], is_share: bool = False) -> Heading:
    """Returns a column that is empty in the rows with no work."""
    return Heading(
        key, title, lambda row: read(row.paper) if row.paper and row.paper.work else None, is_share
    )


def _count_heading(key: str, title: str, counts: Callable[[StepRecord], object]) -> Heading:
    return _of_work(key, title, lambda paper: sum(map(bool, map(counts, paper.steps))))


def _score_heading(key: str) -> Heading:
    rows, _, id = key.partition("_")
    return _of_work(
        key, tr(_SCORES[key]), lambda p: getattr(p.model, rows).get(id) if p.model else None, id in SHARES
    )


def _lesson_headings(lesson: LessonRecord) -> list[Heading]:
    def done(is_challenge: bool) -> Callable[[Paper], Value]:
        def read(paper: Paper) -> Value:
            record = paper.coursework.lesson(lesson.id)
            steps = record.steps if record else ()
            return sum(s.is_done and s.is_challenge == is_challenge for s in steps)

        return read

    # A teacher's id may be any code, and their title is never translated.
    name, title = lesson.id if lesson.title.is_built_in else lesson.title.text, str(lesson.title)
    headings = [_of_work(f"steps_done:{name}", tr("{lesson}: steps done", lesson=title), done(False))]
    if any(step.is_challenge for step in lesson.steps):
        headings.append(_of_work(f"challenge:{name}", tr("{lesson}: challenge", lesson=title), done(True)))
    return headings


def headings(sheet: Sheet) -> list[Heading]:
    def if_counted(read: Callable[[Entry], Value]) -> Callable[[Entry], Value]:
        return lambda entry: read(entry) if entry.counts else None

    return [
        Heading("student", tr("Student"), lambda entry: entry.person.name),
        Heading("problem", tr("Problem"), lambda entry: entry.problem),
        _of_work(
            "lessons_done", tr("Lessons done"), lambda p: sum(each.is_done for each in p.coursework.taken)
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
        _of_work(
            "target",
            tr("Target of the student's model"),
            lambda paper: paper.model.target if paper.model else "",
        ),
        *map(_score_heading, _SCORES),
        *(heading for lesson in sheet.lessons for heading in _lesson_headings(lesson)),
        Heading("file", tr("File"), lambda entry: entry.paper.file if entry.paper else ""),
        Heading("id", tr("ID"), lambda entry: entry.person.id),
        Heading("total", tr("Total"), if_counted(sheet.total)),
        Heading("out_of", tr("Out of"), if_counted(lambda _: sheet.out_of)),
        Heading("to_mark", tr("To mark"), if_counted(sheet.to_mark)),
        Heading("feedback", tr("Feedback"), if_counted(sheet.feedback)),
    ]


def write_gradebook(sheet: Sheet, path: Path, dialect: Dialect = _PLAIN) -> int:
    """Writes every row and column. Like the writers below, it returns the number of rows."""
    columns = headings(sheet)
    rows = [[column.read(entry) for column in columns] for entry in sheet.entries]
    _write(sheet, path, [column.key for column in columns], rows, dialect)
    return len(rows)


def write_for_moodle(sheet: Sheet, path: Path) -> int:
    """Leaves out whoever has no ID, since Moodle refuses a whole file for one student it cannot find."""
    entries = [entry for entry in _to_import(sheet) if entry.person.id]
    if not entries:
        raise UserError(
            tr("None of the hand-ins has a student ID."), tr("Add the class list that Moodle exports.")
        )
    rows = [[each.person.id, each.person.name, sheet.total(each), sheet.feedback(each)] for each in entries]
    _write(sheet, path, ["id", "name", "total", "feedback"], rows)
    return len(rows)


def write_for_canvas(sheet: Sheet, path: Path) -> int:
    """Writes no feedback, because Canvas takes every further column for an assignment."""

    def ids(entry: Entry) -> Sequence[str]:
        return (entry.enrolled and entry.enrolled.canvas) or ("", entry.person.id, "", "")

    rows = [[entry.person.name, *ids(entry), sheet.total(entry)] for entry in _to_import(sheet)]
    points = [CANVAS_POINTS, *("" for _ in CANVAS_COLUMNS), sheet.out_of]
    _write(sheet, path, ["Student", *CANVAS_COLUMNS, sheet.title], [points, *rows])  # not shown
    return len(rows)


WRITERS: dict[str, Callable[[Sheet, Path], int]] = {
    "gradebook": write_gradebook,
    "moodle": write_for_moodle,
    "canvas": write_for_canvas,
}


def _to_import(sheet: Sheet) -> list[Entry]:
    """Leaves out missing students, since an empty cell would erase a mark that the site already has."""
    return [entry for entry in sheet.counted if entry.enrolled or not sheet.marks.class_list]


def _write(
    sheet: Sheet, path: Path, header: list[str], rows: Sequence[Sequence[object]], dialect: Dialect = _PLAIN
) -> None:
    def text(value: object) -> str:
        return exact(value).replace(".", dialect.mark) if isinstance(value, int | float) else str(value or "")

    sheet.refuse_to_overwrite(path)
    lines = [list(map(text, row)) for row in rows]
    write_csv(path, header, [[text_strip(lines, dialect.delimiter)]] if lines else [], dialect.delimiter)
