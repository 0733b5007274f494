"""A sheet puts the hand-ins and the marks together: each answer's mark, and each student's total."""

import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from pathlib import Path

from core.document.coursework import LessonRecord, StepRecord
from core.files.atomic import refuse_to_overwrite
from core.lessons.marking.folder import Paper
from core.lessons.marking.marks import Mark, Marks, Remark, checked_points, marks_path
from core.lessons.marking.questions import Question, by_question
from core.lessons.marking.students import Entry, Students
from core.words import trn


@dataclass(frozen=True)
class Answer:
    """This is one student's answer in words."""

    entry: Entry
    text: str
    remark: Remark
    # If the answer has changed since it was marked, this is what it was. The old mark stands meanwhile.
    earlier: str | None = None
    # This is true if the answer came late, and has the mark of an equal one.
    is_borrowed: bool = False

    @property
    def needs_a_look(self) -> bool:
        return self.remark.score is None or self.earlier is not None


def _wording(text: str) -> str:
    """Returns what equal answers share. Capitals, spacing and a last full stop make no difference."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split()).rstrip(".。")


def _assigned_lessons(entries: Sequence[Entry]) -> set[str]:
    """Goes by the majority, so that one student who hands in last week's file changes nobody else's total."""
    lists = [ids for entry in entries if entry.paper and (ids := entry.paper.coursework.assigned)]
    counts = Counter(id for ids in lists for id in set(ids))
    return {id for id, count in counts.items() if 2 * count >= len(lists)}


class Sheet:
    def __init__(self, folder: Path, papers: Sequence[Paper], marks: Marks) -> None:
        self.folder, self.papers, self.marks = folder, papers, marks
        self.title = folder.absolute().name
        self.students = Students(papers, marks)
        self.entries = self.students.entries
        self.counted = [entry for entry in self.entries if entry.counts]
        self.questions = by_question(self.entries)
        self.lessons = list({question.lesson.id: question.lesson for question in self.questions}.values())
        self._assigned = _assigned_lessons(self.counted)
        self._records = {question.key: dict(question.records) for question in self.questions}
        self._answers: dict[str, dict[Entry, Answer]] = {}
        self._weigh()

    def _weigh(self) -> None:
        self.scored = [question for question in self.questions if self.counts(question.lesson)]
        self.written = [question for question in self.scored if question.prompt]
        self.out_of = round(sum(map(self.most, self.scored), 0.0), 6)

    def under(self, marks: Marks) -> "Sheet":
        """Returns the sheet with other marks, and works out again only what they change."""
        old = self.marks
        if (old.class_list, old.owners, old.preferred) != (marks.class_list, marks.owners, marks.preferred):
            return Sheet(self.folder, self.papers, marks)
        sheet = copy(self)
        sheet.marks = marks
        sheet._answers = {
            k: own for k, own in self._answers.items() if old.given.get(k) == marks.given.get(k)
        }
        sheet._weigh()
        return sheet

    # What counts, and for how much.

    def counts(self, lesson: LessonRecord) -> bool:
        """If lessons were handed out, only those count unless the teacher says otherwise."""
        return self.marks.counted.get(lesson.id, lesson.id in self._assigned or not self._assigned)

    def points(self, question: Question) -> float:
        """Returns the most that the written answer can earn."""
        return self.marks.points.get(question.key, question.asked.points if question.asked else 1.0)

    def most(self, question: Question) -> float:
        weights = self.marks.weights
        guess = max(weights.right_guess, weights.wrong_guess) if question.has_guess else 0.0
        challenge = weights.challenge if question.step.is_challenge else 0.0
        return guess + challenge + (self.points(question) if question.prompt else 0.0)

    # The written answers.

    def answers(self, question: Question) -> dict[Entry, Answer]:
        if question.key not in self._answers:
            self._answers[question.key] = {answer.entry: answer for answer in self._marked(question)}
        return self._answers[question.key]

    def _marked(self, question: Question) -> Iterator[Answer]:
        given = self.marks.given.get(question.key, ())
        own = {self.students.identity(mark.person): mark for mark in given}
        by_wording = defaultdict(set)
        for mark in own.values():
            by_wording[_wording(mark.answer)].add(mark.remark)
        for entry in self.counted if question.prompt else ():
            record = self.record(question, entry)
            text = record.written.strip() if record else ""
            mine = own.get(self.students.identity(entry.author))
            if mine and (text or mine.answer):
                is_same = _wording(mine.answer) == _wording(text)
                yield Answer(entry, text, mine.remark, None if is_same else mine.answer)
            elif text and len(equals := by_wording[_wording(text)]) == 1:
                yield Answer(entry, text, next(iter(equals)), is_borrowed=True)
            elif text:
                yield Answer(entry, text, Remark())

    def groups(self, question: Question, together: bool = True) -> list[list[Answer]]:
        """Returns the answers to mark, with equal ones together unless their marks differ."""
        groups = defaultdict(list)
        for answer in self.answers(question).values():
            key = _wording(answer.text), answer.remark, answer.earlier
            groups[key if together else answer.entry].append(answer)
        return list(groups.values())

    def marks_for(self, question: Question, answers: Sequence[Answer], remark: Remark) -> list[Mark]:
        """Returns the marks to save. Borrowed marks are among them, or they would follow this change."""
        checked_points(remark.score or 0.0, most=self.points(question))
        remarks = {each: each.remark for each in self.answers(question).values() if each.is_borrowed}
        remarks |= dict.fromkeys(answers, remark)
        return [Mark(answer.entry.author, answer.text, own) for answer, own in remarks.items()]

    def left(self, question: Question) -> int:
        return sum(answer.needs_a_look for answer in self.answers(question).values())

    # One student.

    def record(self, question: Question, entry: Entry) -> StepRecord | None:
        return self._records[question.key].get(entry)

    def score(self, question: Question, entry: Entry) -> float:
        weights, score = self.marks.weights, 0.0
        if record := self.record(question, entry):
            if record.guess and question.has_guess:
                score += weights.right_guess if record.guess.was_right else weights.wrong_guess
            if record.is_done and question.step.is_challenge:
                score += weights.challenge
        answer = self.answers(question).get(entry)
        return score + ((answer.remark.score or 0.0) if answer else 0.0)

    def total(self, entry: Entry) -> float:
        return round(sum((self.score(question, entry) for question in self.scored), 0.0), 6)

    def _answers_of(self, entry: Entry) -> list[tuple[Question, Answer]]:
        return [(each, answer) for each in self.written if (answer := self.answers(each).get(entry))]

    def to_mark(self, entry: Entry) -> int:
        return sum(answer.needs_a_look for _, answer in self._answers_of(entry))

    def feedback(self, entry: Entry) -> str:
        """Returns the comments on one line, since a cell with line breaks trips some importers."""
        return " | ".join(
            f"{question.step.title}: {answer.remark.comment}"
            for question, answer in self._answers_of(entry)
            if answer.remark.comment
        )

    # Giving back.

    @property
    def reminder(self) -> str:
        """This says what the totals still lack, or is empty."""
        left = sum(map(self.left, self.written))
        return (
            trn("{count} answer has not been marked yet.", "{count} answers have not been marked yet.", left)
            if left
            else ""
        )

    def refuse_to_overwrite(self, path: Path) -> None:
        """Refuses to replace the marks, or anything in the folder but an earlier gradebook."""
        kept = (paper.path for paper in self.papers if paper.work or paper.path.suffix.lower() != ".csv")
        if os.path.lexists(path):
            refuse_to_overwrite(path, marks_path(self.folder), *kept)
