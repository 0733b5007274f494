"""Works out whose each hand-in is, which one counts where a student has several, and who is missing."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace

from msgspec import structs

from core.document.coursework import Person
from core.lessons.marking.class_list import ClassList, Enrolled, id_key, name_key
from core.lessons.marking.folder import Paper
from core.lessons.marking.marks import Marks
from core.words import tr


@dataclass(frozen=True, eq=False)
class Entry:
    """An entry is a row of the gradebook: one author of a hand-in, a missing student or a faulty file."""

    # This is spelt as in the class list, if it is there.
    person: Person
    paper: Paper | None = None
    problem: str = ""
    # This is false unless the entry's hand-in is the one that gives the student's total.
    counts: bool = False
    enrolled: Enrolled | None = None
    # This is the author as the hand-in or the teacher has said. Marks are filed under it.
    author: Person = field(default_factory=Person)
    # The teacher's decisions about this author of this file are filed under this.
    key: str = ""

    @property
    def is_set_aside(self) -> bool:
        return bool(self.key) and not self.counts


class Students:
    def __init__(self, papers: Sequence[Paper], marks: Marks) -> None:
        self._marks, self._list = marks, ClassList(marks.class_list)
        self._found: dict[Person, tuple[int | None, str]] = {}
        signed = [self._signed(paper, person) for paper in papers if paper.work for person in paper.people]
        self._ids: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for author in (entry.author for entry in signed if entry.author.id):
            self._ids[name_key(author.name)].add(id_key(author.id))
        by_student = defaultdict(list)
        for entry in signed:
            by_student[self.identity(entry.author)].append(entry)
        entries = [entry for own in by_student.values() for entry in self._settled(own)]
        entries += [
            Entry(each.person, problem=tr("Nothing was handed in."), enrolled=each)
            for place, each in enumerate(marks.class_list)
            if place not in by_student
        ]
        entries = _with_clashes(sorted(entries, key=lambda entry: entry.person.name.casefold()))
        self.entries = entries + [Entry(Person(p.student), p, p.fault) for p in papers if not p.work]

    def _signed(self, paper: Paper, person: Person) -> Entry:
        key = f"{paper.file}\n{person.name}"
        author = self._marks.owners.get(key, person)
        is_named = paper.coursework.people or author != person
        return Entry(author if is_named else Person(paper.student), paper, author=author, key=key)

    def _find(self, person: Person) -> tuple[int | None, str]:
        if person not in self._found:
            self._found[person] = self._list.find(person) if self._marks.class_list else (None, "")
        return self._found[person]

    def identity(self, person: Person) -> Hashable:
        """Returns a value that is equal for one student, however they wrote their name each time."""
        if (place := self._find(person)[0]) is not None:
            return place
        name = name_key(person.name)
        return name, id_key(person.id) if len(self._ids.get(name, ())) > 1 else ""

    def _settled(self, own: list[Entry]) -> list[Entry]:
        """Returns one student's entries, with the one that counts first."""

        def rank(entry: Entry) -> tuple[object, ...]:
            assert entry.paper is not None
            return self._marks.preferred.get(entry.key) == entry.paper.time[0], entry.paper.time

        used, *others = sorted(own, key=rank, reverse=True)
        assert used.paper is not None
        place, doubt = self._find(used.author)
        enrolled = None if place is None else self._marks.class_list[place]
        id = next((entry.person.id for entry in (used, *others) if entry.person.id), "")
        person = enrolled.person if enrolled else Person(used.person.name, id)
        if not doubt and any(_lessons(each) - _lessons(used) for each in others):
            doubt = tr("This student’s other hand-in has lessons that this one does not have.")
        again = tr(
            "More than one hand-in has this student's name. The marks come from {file}.", file=used.paper.file
        )
        return [
            replace(used, person=person, problem=doubt, counts=True, enrolled=enrolled),
            *(replace(each, person=Person(person.name), problem=again) for each in others),
        ]

    def preferring(self, marks: Marks, chosen: Entry) -> Marks:
        """Makes this hand-in count in place of the student's others, until its file is handed in again."""
        assert chosen.paper is not None
        student = self.identity(chosen.author)
        own = {entry.key for entry in self.entries if entry.key and self.identity(entry.author) == student}
        kept = {key: time for key, time in marks.preferred.items() if key not in own}
        return structs.replace(marks, preferred=kept | {chosen.key: chosen.paper.time[0]})


def _lessons(entry: Entry) -> set[str]:
    return {lesson.id for lesson in entry.paper.coursework.taken} if entry.paper else set()


def _with_clashes(entries: list[Entry]) -> list[Entry]:
    """Points out different students who share a name or an ID, where no class list vouches for them."""
    named = [entry for entry in entries if entry.counts and entry.paper and entry.paper.coursework.people]
    names = Counter(name_key(entry.person.name) for entry in named)
    ids = Counter(id_key(entry.person.id) for entry in named if entry.person.id)
    clashing = {
        entry
        for entry in named
        if not (entry.enrolled or entry.problem)
        and max(names[name_key(entry.person.name)], ids[id_key(entry.person.id)]) > 1
    }
    clash = tr(
        "Another student has the same name or the same ID. Both students get marks for their own work."
    )
    return [replace(entry, problem=clash) if entry in clashing else entry for entry in entries]
