"""The marks are all that a teacher has decided about one folder. They are saved outside that folder."""

import hashlib
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from core.document.coursework import Person
from core.errors import UserError
from core.files.atomic import replacing
from core.lessons.marking.class_list import Enrolled
from core.lessons.marking.folder import is_inside
from core.lessons.schema import MAX_POINTS
from core.words import tr

SUFFIX = ".json"
MAX_BYTES = 100_000_000
Points = Annotated[float, Meta(ge=0, le=MAX_POINTS)]


class Remark(Struct, frozen=True):
    # This is None if the teacher has written a comment and has not yet given a score.
    score: Points | None = None
    comment: str = ""


class Mark(Struct, frozen=True):
    """A mark keeps the words that it was given for, so that it is never taken for a mark of other words."""

    person: Person
    answer: str
    remark: Remark


class Weights(Struct, frozen=True):
    right_guess: Points = 1.0
    wrong_guess: Points = 1.0
    challenge: Points = 1.0


class Marks(Struct, frozen=True):
    format: Literal["descent-lab marks"]  # not shown
    # These three are by question. A remark keeps its place in `remarks`, because that decides its key.
    given: dict[str, tuple[Mark, ...]] = {}
    remarks: dict[str, tuple[Remark, ...]] = {}
    points: dict[str, Points] = {}
    weights: Weights = Weights()
    # This says whether a lesson counts, where the teacher has said so.
    counted: dict[str, bool] = {}
    class_list: tuple[Enrolled, ...] = ()
    # These two are by a hand-in's file and name: whose it really is, and the time of one that she prefers.
    owners: dict[str, Person] = {}
    preferred: dict[str, float] = {}


NO_MARKS = Marks("descent-lab marks")  # not shown


def checked_points(points: float, least: float = 0.0, most: float = MAX_POINTS) -> float:
    if not least <= points <= most:
        raise UserError(tr("Type a number from {low} to {high}.", low=least, high=most))
    return float(points)


def with_marks(marks: Marks, question: str, new: Sequence[Mark]) -> Marks:
    """Gives these marks. A new comment takes the place of one that no answer has any more."""
    people = {mark.person for mark in new}
    given = (*(mark for mark in marks.given.get(question, ()) if mark.person not in people), *new)
    remarks, in_use = list(marks.remarks.get(question, ())), {mark.remark for mark in given}
    for remark in (mark.remark for mark in new):
        if remark.comment and remark.score is not None and remark not in remarks:
            place = next((i for i, old in enumerate(remarks) if old not in in_use), len(remarks))
            remarks[place : place + 1] = [remark]
    return replace(
        marks, given=marks.given | {question: given}, remarks=marks.remarks | {question: tuple(remarks)}
    )


def merged(own: Marks, other: Marks) -> Marks:
    """Adds the marks of another file. Where both have decided something, `own` stands."""
    result = replace(
        other,
        points=other.points | own.points,
        weights=other.weights if own.weights == Weights() else own.weights,
        counted=other.counted | own.counted,
        class_list=own.class_list or other.class_list,
        owners=other.owners | own.owners,
        preferred=other.preferred | own.preferred,
    )
    for question, given in own.given.items():
        result = with_marks(result, question, given)
    return result


def marks_folder() -> Path:
    """Returns a folder in the user's own account. On Windows it follows her from computer to computer."""
    usual = "Library/Application Support" if sys.platform == "darwin" else ".local/share"  # not shown
    data = os.environ.get("APPDATA" if os.name == "nt" else "XDG_DATA_HOME") or Path.home() / usual
    return Path(data, "DescentLab", "marks")


def marks_path(folder: Path) -> Path:
    real = Path(os.path.realpath(folder))
    code = hashlib.sha256(os.fsencode(os.path.normcase(real))).hexdigest()[:10]
    return marks_folder() / f"{real.name[:40]} {code}{SUFFIX}"


def read_marks(path: Path) -> Marks:
    with suppress(OSError, msgspec.MsgspecError, UnicodeError, RecursionError):
        if path.is_file() and path.stat().st_size <= MAX_BYTES:
            return msgspec.json.decode(path.read_bytes(), type=Marks)
    raise UserError(
        tr("The marks in {path} cannot be read. The file has not been changed.", path=path),
        tr(
            "Replace the file with a saved copy of the marks. Or move it to another folder, and start "
            "marking again."
        ),
    )


def saved_marks(folder: Path, otherwise: Marks = NO_MARKS) -> Marks:
    path = marks_path(folder)
    return read_marks(path) if os.path.lexists(path) else otherwise


def refuse_among_hand_ins(path: Path, folder: Path) -> None:
    if is_inside(path, folder):
        raise UserError(
            tr("{path} is in the folder of hand-ins, where students may be able to read it.", path=path),
            tr("Keep the hand-ins in a folder of their own."),
        )


def write_marks(marks: Marks, path: Path) -> None:
    with replacing(path) as file:
        file.write(msgspec.json.encode(marks))


def change_marks(folder: Path, known: Marks, change: Callable[[Marks], Marks]) -> Marks:
    """Saves a change at once. It is made to what the file holds now, since another window may add to it."""
    path = marks_path(folder)
    refuse_among_hand_ins(path, folder)
    marks = change(saved_marks(folder, known))
    with suppress(OSError):  # writing the file then says why
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_marks(marks, path)
    return marks
