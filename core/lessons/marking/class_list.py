"""Reads a class list as a gradebook exports it, and finds who on it a name or an ID means."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO
from itertools import islice
from pathlib import Path

from core.data.read.decoding import detect_encoding, plain_text
from core.data.read.delimited import TextGrid
from core.data.read.dialect import GAPS, SPACES, OpenQuote, split_rows
from core.data.read.grid import Row
from core.document.coursework import MAX_NAME_LENGTH, Person
from core.errors import UserError
from core.words import tr

MAX_STUDENTS, MAX_BYTES = 2_000, 5_000_000
# Canvas imports marks only after these columns, in this order.
CANVAS_COLUMNS = ("ID", "SIS User ID", "SIS Login ID", "Section")  # not shown
CANVAS_POINTS = "Points Possible"  # not shown

# These headings are in lower case, without accents, spaces or marks. Earlier ones are preferred.
_FULL = (
    "fullname studentname student name pupil фио фамилияимя фамилияимяотчество "  # not shown
    "полноеимя ученик учащиися студент 姓名 学生 nombrecompleto nombreyapellidos "  # not shown
    "apellidosynombre estudiante alumno "  # not shown
)
_GIVEN = "firstname givenname forename first имя 名 名字 nombre nombres vorname prenom name"  # not shown
_FAMILY = "lastname surname familyname last фамилия 姓 姓氏 apellidos apellido nachname nom"  # not shown
_IDS = (
    "idnumber sisuserid studentid studentnumber индивидуальныиномер 学号 numerodeid "  # not shown
    "matricula id userid sisloginid username логин emailaddress email "  # not shown
    "адресэлектронноипочты 电子邮件地址 direcciondecorreo correo identifier number "  # not shown
    "номер "  # not shown
)
_HEADING_ROWS = 10
_HAN_OR_HANGUL = re.compile(r"[\u3400-\u9fff\uac00-\ud7af]+")


@dataclass(frozen=True)
class Enrolled:
    person: Person
    # A student may type any of these in place of the ID, such as an email address.
    other_ids: tuple[str, ...] = ()
    # These are the cells under CANVAS_COLUMNS, if the list came from Canvas.
    canvas: tuple[str, ...] = ()


@lru_cache(4 * MAX_STUDENTS)
def name_key(name: str) -> tuple[str, ...]:
    """Returns what is the same in a name whatever its order, capitals and punctuation."""
    words = re.findall(r"[^\s,.;_/()'’·-]+", unicodedata.normalize("NFKC", name).casefold())
    if _HAN_OR_HANGUL.fullmatch(joined := "".join(words)) and len(joined) <= 6:
        return (min(joined[cut:] + joined[:cut] for cut in range(len(joined))),)  # spaces are optional here
    return tuple(sorted(words)) or (name,)


def id_key(id: str) -> str:
    """Ignores leading zeros, which people and spreadsheets drop."""
    return id.casefold().lstrip("0") or id


def _unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


def _loose_words(name: str) -> frozenset[str]:
    return frozenset(map(_unaccented, name_key(name)))


class ClassList:
    def __init__(self, students: Sequence[Enrolled]) -> None:
        self._words = {place: _loose_words(each.person.name) for place, each in enumerate(students)}
        self._ids = [id_key(each.person.id) for each in students]
        self._by_name: dict[tuple[str, ...], set[int]] = defaultdict(set)
        self._by_id: dict[str, set[int]] = defaultdict(set)
        for place, student in enumerate(students):
            self._by_name[name_key(student.person.name)].add(place)
            for id in filter(None, (student.person.id, *student.other_ids)):
                self._by_id[id_key(id)].add(place)

    def find(self, person: Person) -> tuple[int | None, str]:
        """Returns the person's place in the list, unless that is in doubt, and what the teacher should know.

        A whole name outranks an ID, because a slip in an ID easily gives a classmate's.
        """
        with_id = self._by_id.get(id_key(person.id), set())
        with_id = {place for place in with_id if self._ids[place] == id_key(person.id)} or with_id
        exact = self._by_name.get(name_key(person.name), set())
        named = exact or self._nearly_named(person.name)
        found = named & with_id or exact or with_id or named
        if len(found) > 1:
            return None, tr("Several students in the class list have this name.")
        if not found:
            return None, tr("This name is not in the class list.")
        (place,) = found
        if place not in named:
            return place, tr(
                "The ID is in the class list, but with another name. The hand-in says “{name}”.",
                name=person.name,
            )
        if with_id and place not in with_id:
            return place, tr("This work has another student’s ID, {id}.", id=person.id)
        return place, ""

    def _nearly_named(self, name: str) -> set[int]:
        """Allows for missing accents, and for a middle name or a second surname that only one side has."""
        words = _loose_words(name)
        return {
            place
            for place, own in self._words.items()
            if own == words or ((own < words or words < own) and len(own & words) > 1)
        }


def read_class_list(path: Path) -> tuple[Enrolled, ...]:
    rows = [[cell.strip() for cell in row.cells] for row in _rows(path)]
    width = max(map(len, rows), default=0)
    rows = [row + [""] * (width - len(row)) for row in rows]
    students = tuple(dict.fromkeys(_with_headings(rows) or _without_headings(rows)))
    if not students:
        raise UserError(
            tr("{name} is not a class list.", name=path.name),
            tr("It needs a column headed Name, or First name and Last name, and a row for each student."),
        )
    return students


def _rows(path: Path) -> list[Row]:
    """Reads every cell as text. The table reader would take 007 for 7, and merge names that look alike."""
    try:
        with path.open("rb") if path.is_file() else BytesIO() as file:
            data = file.read(MAX_BYTES + 1)
        if not data:
            raise UserError(
                tr("There is no class list at {path}.", path=path), tr("Check its name and folder.")
            )
        rows = [] if len(data) > MAX_BYTES else list(islice(_filled_rows(data, path.name), MAX_STUDENTS + 1))
    except OpenQuote as quote:
        raise quote.explained() from None
    except (OSError, UnicodeError):
        raise UserError(
            tr("{name} cannot be opened.", name=path.name), tr("Check that you are allowed to read it.")
        ) from None
    if len(data) > MAX_BYTES or len(rows) > MAX_STUDENTS:
        raise UserError(
            tr("{name} is too large for a class list.", name=path.name),
            tr("The limits are {rows} rows and {size} MB.", rows=MAX_STUDENTS, size=MAX_BYTES // 10**6),
        )
    return rows


def _filled_rows(data: bytes, name: str) -> Iterator[Row]:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from core.data.read.workbook import SheetGrid

        rows = SheetGrid(data, name, None).rows()
    else:
        grid = TextGrid(data, name, detect_encoding(data, name), None)
        rows = split_rows(plain_text(grid.data), "\t" if grid.delimiter in (SPACES, GAPS) else grid.delimiter)
    return (row for row in rows if not row.is_empty)


def _with_headings(rows: list[list[str]]) -> list[Enrolled]:
    for start, heading in enumerate(rows[:_HEADING_ROWS], 1):
        keys = [re.sub(r"[\W_]", "", _unaccented(cell)) for cell in heading]
        full, given, family, ids = (
            [keys.index(key) for key in known.split() if key in keys]
            for known in (_FULL, _GIVEN, _FAMILY, _IDS)
        )
        if not (names := [given[0], family[0]] if given and family else full[:1] or given[:1]):
            continue
        # Canvas puts a row of points under the headings.
        body = [row for row in rows[start:] if any(row[j] for j in names) and row[0] != CANVAS_POINTS]
        ids.sort(key=lambda j: 2 * sum(bool(row[j]) for row in body) <= len(body))  # mostly empty ones last
        is_canvas = "ID" in heading and "Section" in heading  # not shown
        return [
            Enrolled(
                Person(_joined([row[j] for j in names]), row[ids[0]] if ids else "").tidied(),
                tuple(row[j] for j in ids[1:]),
                tuple(row[heading.index(c)] if c in heading else "" for c in CANVAS_COLUMNS if is_canvas),
            )
            for row in body
        ]
    return []


def _joined(parts: Sequence[str]) -> str:
    return "".join(reversed(parts)) if _HAN_OR_HANGUL.fullmatch("".join(parts)) else " ".join(parts)


def _without_headings(rows: list[list[str]]) -> list[Enrolled]:
    """Reads a bare list, in which every row has a name in one or two cells, and at most one ID."""
    students = []
    for row in rows:
        ids = [cell for cell in row if re.search(r"[\d@]", cell)]
        names = [cell for cell in row if cell and cell not in ids]
        if len(ids) > 1 or not 1 <= len(names) <= 2 or max(map(len, names)) > MAX_NAME_LENGTH:
            return []
        students.append(Enrolled(Person(" ".join(names), "".join(ids)).tidied()))
    if len(students) > 1 and not students[0].person.id and all(each.person.id for each in students[1:]):
        del students[0]  # these are headings in some other language
    return students if len(students) > 1 else []
