"""Reads a folder of hand-ins, and sums it up as a gradebook and question by question."""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from core.analysis.scores import SHARES
from core.document.coursework import Coursework, Guess, LessonRecord, Prose, StepRecord
from core.document.hand_in import FinalModel, HandIn
from core.errors import UserError
from core.files.atomic import refuse_to_overwrite
from core.files.csv_output import text_strip, write_csv
from core.files.project import is_project, read_hand_in
from core.formatting import exact, number, percent, whole
from core.lessons.library import built_in_lessons
from core.progress import checkpoint
from core.words import later, tr

MAX_FILES = 2_000
# Systems and archivers leave these in a folder.
_LITTER = ("thumbs.db", "desktop.ini", "__macosx")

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
class Paper:
    """Holds a student's work, or the reason why a file or a subfolder gave none."""

    path: Path
    # This is the path from the folder that is being marked.
    file: str
    work: HandIn | None = None
    fault: str = ""
    is_folder: bool = False

    @property
    def coursework(self) -> Coursework:
        return self.work.coursework if self.work else Coursework()

    @property
    def student(self) -> str:
        return self.coursework.student or (self.path.name if self.is_folder else self.path.stem)

    @property
    def steps(self) -> list[StepRecord]:
        return [step for lesson in self.coursework.taken for step in lesson.steps]

    @property
    def model(self) -> FinalModel | None:
        """Returns the model of the tab in front, or else that of the other tab."""
        if self.work is None:
            return None
        return self.work.models.get(self.work.current) or next(iter(self.work.models.values()), None)


def read_folder(folder: Path, but: Path | None = None) -> list[Paper]:
    """Returns the students by name, and then whatever is no hand-in. `but` is a gradebook to pass over."""
    if not (os.path.isdir(folder) and os.access(folder, os.R_OK)):  # noqa: PTH112 (Path.is_dir can raise)
        raise UserError(
            tr("There is no folder at {path} that can be read.", path=folder),
            tr("Choose the folder that holds the students' projects."),
        )
    entries = list(islice(_entries(folder), MAX_FILES + 1))
    if len(entries) > MAX_FILES:
        raise UserError(
            tr("That folder holds too many files. The limit is {most}.", most=MAX_FILES),
            tr("Choose the folder that holds the students' projects."),
        )
    papers = []
    for done, (path, folder_fault) in enumerate(entries):
        checkpoint(done / len(entries))
        file = path.relative_to(folder).as_posix()
        if folder_fault:
            papers.append(Paper(path, file, fault=folder_fault, is_folder=True))
        elif not (but and path.suffix.lower() == ".csv" and os.path.realpath(path) == os.path.realpath(but)):
            papers.append(_paper(path, file))
    return sorted(papers, key=lambda paper: (paper.work is None, paper.student.casefold(), paper.file))


def _entries(folder: Path) -> Iterator[tuple[Path, str]]:
    """Yields each file with an empty text, and each subfolder that is not read with the reason.

    Subfolders are read because course sites give each student one. Links are followed last, so that a folder
    is read once, and under its own name.
    """
    # The folders above count as read, since a link to one of them would lead back here.
    read = set(Path(os.path.realpath(folder)).parents)
    waiting = deque([folder])
    while waiting:
        checkpoint()
        current = waiting.popleft()
        if (real := Path(os.path.realpath(current))) in read:
            yield current, tr("This link leads back to files that are already listed.")
            continue
        read.add(real)
        try:
            paths = sorted(path for path in current.iterdir() if not _is_litter(path.name))
        except OSError:
            yield current, tr("This folder cannot be read.")
            continue
        for path in paths:
            if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir can raise)
                yield path, ""
            elif path.is_symlink():
                waiting.append(path)
            else:
                waiting.appendleft(path)


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name.lower() in _LITTER


def _paper(path: Path, file: str) -> Paper:
    if not is_project(path):
        return Paper(path, file, fault=tr("This is not a Descent Lab project."))
    try:
        return Paper(path, file, read_hand_in(path))
    except UserError as error:
        return Paper(path, file, fault=error.headline)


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
        for place, step in enumerate({step.id: step for _, step in own}.values(), 1):
            records = [
                (student, record) for student, record in own if record.id == step.id and record.has_work
            ]
            found.append(ClassAnswers(lesson, place, step, records))
    return found
