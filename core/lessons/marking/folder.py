"""Reading every hand-in in a folder. Nothing in it is changed."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from core.document.coursework import Coursework, StepRecord
from core.document.hand_in import FinalModel, HandIn
from core.errors import UserError
from core.files.project import is_project, read_hand_in
from core.progress import checkpoint
from core.words import tr

MOST_FILES = 2_000
# What systems and archivers leave in a folder.
_LITTER = ("thumbs.db", "desktop.ini", "__macosx")


@dataclass(frozen=True)
class Paper:
    """One file: a student's work, or why it holds none."""

    path: Path
    # Its path from the folder.
    file: str
    work: HandIn | None = None
    fault: str = ""

    @property
    def coursework(self) -> Coursework:
        return self.work.coursework if self.work else Coursework()

    @property
    def student(self) -> str:
        return self.coursework.student or self.path.stem

    @property
    def steps(self) -> list[StepRecord]:
        return [step for lesson in self.coursework.taken for step in lesson.steps]

    @property
    def model(self) -> FinalModel | None:
        """That of the tab in front, or else of the other."""
        if self.work is None:
            return None
        return self.work.models.get(self.work.current) or next(iter(self.work.models.values()), None)


def read_folder(folder: Path, but: Path | None = None) -> list[Paper]:
    """Students by name, then the files that are no hand-in. `but` is a gradebook to pass over."""
    if not (os.path.isdir(folder) and os.access(folder, os.R_OK)):  # noqa: PTH112 (Path.is_dir can raise)
        raise UserError(
            tr("There is no folder at {path} that can be read.", path=folder),
            tr("Choose the folder that holds the students' projects."),
        )
    paths = list(islice(_files(folder), MOST_FILES + 1))
    if len(paths) > MOST_FILES:
        raise UserError(
            tr("That folder holds too many files. The limit is {most}.", most=MOST_FILES),
            tr("Choose the folder that holds the students' projects."),
        )
    papers = []
    for done, path in enumerate(paths):
        checkpoint(done / len(paths))
        if not (but and path.suffix.lower() == ".csv" and os.path.realpath(path) == os.path.realpath(but)):
            papers.append(_paper(path, path.relative_to(folder).as_posix()))
    return sorted(papers, key=lambda paper: (paper.work is None, paper.student.casefold(), paper.file))


def _files(folder: Path) -> Iterator[Path]:
    """Subfolders too, since course sites give each student one."""

    def is_wanted(name: str) -> bool:
        return not name.startswith(".") and name.lower() not in _LITTER

    for root, folders, names in os.walk(folder):
        checkpoint()
        folders[:] = filter(is_wanted, folders)
        yield from (Path(root, name) for name in names if is_wanted(name))


def _paper(path: Path, file: str) -> Paper:
    if not is_project(path):
        return Paper(path, file, fault=tr("This is not a Descent Lab project."))
    try:
        return Paper(path, file, read_hand_in(path))
    except UserError as error:
        return Paper(path, file, fault=error.headline)
