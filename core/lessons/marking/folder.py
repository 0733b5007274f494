"""Reads a folder of hand-ins. Nothing in it is ever changed."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from core.document.coursework import Coursework, Person, StepRecord
from core.document.hand_in import FinalModel, HandIn
from core.errors import UserError
from core.files.project import is_project, read_hand_in
from core.progress import checkpoint
from core.words import tr

MAX_FILES = 2_000
# Systems and archivers leave these in a folder.
_LITTER = ("thumbs.db", "desktop.ini", "__macosx")


@dataclass(frozen=True)
class Paper:
    """Holds a student's work, or the reason why a file or a subfolder gave none."""

    path: Path
    # This is the path from the folder that is being marked.
    file: str
    work: HandIn | None = None
    fault: str = ""
    is_folder: bool = False
    modified: float = 0.0

    @property
    def coursework(self) -> Coursework:
        return self.work.coursework if self.work else Coursework()

    @property
    def student(self) -> str:
        return self.coursework.student or (self.path.name if self.is_folder else self.path.stem)

    @property
    def people(self) -> tuple[Person, ...]:
        """Returns its authors. Work with no name is known by its path, where course sites put the name."""
        return self.coursework.people or (Person(self.file.removesuffix(self.path.suffix)),)

    @property
    def time(self) -> tuple[float, float]:
        """Orders hand-ins. A file's own date only breaks ties, since copying and downloading change it."""
        return self.coursework.handed_in, self.modified

    @cached_property
    def steps(self) -> list[StepRecord]:
        return [step for lesson in self.coursework.taken for step in lesson.steps]

    @property
    def model(self) -> FinalModel | None:
        """Returns the model of the tab in front, or else that of the other tab."""
        if self.work is None:
            return None
        return self.work.models.get(self.work.current) or next(iter(self.work.models.values()), None)


def read_folder(folder: Path, but: Sequence[Path] = ()) -> list[Paper]:
    """Returns the students by name, and then whatever is no hand-in. `but` has tables to pass over."""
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
        file = path.relative_to(folder).as_posix().encode(errors="replace").decode()
        if folder_fault:
            papers.append(Paper(path, file, fault=folder_fault, is_folder=True))
        elif path.suffix.lower() != ".csv" or os.path.realpath(path) not in map(os.path.realpath, but):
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
            yield current, tr("This shortcut leads to files that are already listed.")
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
        work, modified = read_hand_in(path), path.stat().st_mtime
    except UserError as error:
        return Paper(path, file, fault=error.headline)
    except OSError:
        return Paper(path, file, fault=tr("{name} cannot be opened.", name=path.name))
    if work.coursework.is_hand_out:
        return Paper(
            path,
            file,
            fault=tr("This is the file that the teacher gave out. It has no student's work in it."),
        )
    return Paper(path, file, work, modified=modified)


def is_inside(path: Path, folder: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))
