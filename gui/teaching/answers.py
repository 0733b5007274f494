"""Lays out students' answers as pages to read. Whatever a student or a teacher wrote stays text."""

import html
from collections.abc import Callable, Iterable, Iterator

from PySide6.QtWidgets import QTextBrowser

from core.document.coursework import Coursework, StepRecord
from core.lessons.marking.questions import Question
from core.words import tr
from gui.state.document import Document
from gui.teaching.parts import Side, SidePanel
from gui.theme import theme
from gui.widgets.controls import button, described
from gui.widgets.layout import row
from gui.widgets.text import Caption

MAX_CHARACTERS = 5_000
MAX_BAR_LENGTH = 20


def _text(words: object) -> str:
    return html.escape(str(words)[:MAX_CHARACTERS]).replace("\n", "<br>")


def _tag(name: str, words: object, colour: str = "") -> str:
    style = f' style="color: {colour}"' if colour else ""  # not shown
    return f"<{name}{style}>{_text(words)}</{name}>"


class Reader(QTextBrowser):
    def __init__(self, name: str) -> None:
        super().__init__(openLinks=False)
        described(self, name, tr("Use the arrow keys to scroll this text."))
        self.setToolTip("")
        self._page = ""

    def show_page(self, parts: Iterable[str]) -> None:
        if (page := "".join(parts)) != self._page:
            self._page = page
            self.setHtml(page)


def student_page(work: Coursework, notes: str) -> Iterator[str]:
    if work.people:
        yield _tag("h3", work.names)
    if notes.strip():
        yield _tag("h4", tr("Notes")) + _tag("p", notes)
    if not work.taken:
        yield _tag("p", tr("There are no answers yet."))
    for lesson in work.taken:
        yield _tag("h3", lesson.title, theme.colours.accent)
        for step in lesson.steps:
            if step.has_work or step.is_challenge:
                yield from _step(step)


def _step(step: StepRecord) -> Iterator[str]:
    muted, lines = theme.colours.muted, []
    if step.guess:
        lines += [_tag("span", step.question, muted), _text(step.guess.sentence)]
    if step.written.strip():
        lines += [_tag("span", step.prompt, muted), _tag("i", step.written)]
    if step.was_helped:
        lines.append(_text(tr("The app did this task for the student.")))
    if step.is_challenge:
        lines.append(_text(tr("Challenge passed.") if step.is_done else tr("Challenge not passed.")))
    if step.explanation and (step.is_challenge or not step.answer):
        lines.append(_tag("span", step.explanation, muted))
    yield "<p>" + "<br>".join([_tag("b", step.title), *lines]) + "</p>"


def question_page(answers: Question) -> Iterator[str]:
    colours = theme.colours
    yield _tag("h3", answers.step.title)
    if not answers.records:
        yield _tag("p", tr("There are no answers yet."))
    if tallies := answers.tallies:
        yield _tag("h4", answers.question) + '<table cellpadding="3">'  # not shown
        full_bar = max(MAX_BAR_LENGTH, len(tallies[0].students))
        for tally in tallies:
            bar = "█" * max(1, MAX_BAR_LENGTH * len(tally.students) // full_bar)
            count = _tag("span", bar, colours.good if tally.was_right else colours.muted)
            guess = _tag("b", f"{tally.guess} ✓") if tally.was_right else _text(tally.guess)
            names = _tag("small", ", ".join(tally.students), colours.muted)
            yield f"<tr><td><nobr>{count} {len(tally.students)}</nobr></td><td>{guess}<br>{names}</td></tr>"
        yield "</table>"
        if answers.answer and not any(tally.was_right for tally in tallies):
            yield _tag("p", tr("The answer: {answer}", answer=answers.answer))
    for title, students in ((tr("Challenges passed"), answers.passed), (tr("Help used"), answers.helped)):
        if students:
            yield _tag("h4", f"{title} ({len(students)})") + _tag("p", ", ".join(students))


def answer_page(names: str, text: str, earlier: str | None) -> Iterator[str]:
    colours = theme.colours
    yield f"<p>{_tag('span', names, colours.accent)}<br>{_text(text or tr('No answer was written.'))}</p>"
    if earlier is not None:
        warning = _tag(
            "b",
            tr("The student has changed this answer. The mark was given for this earlier answer:"),
            colours.model_text,
        )
        yield f"<p>{warning}<br>{_tag('span', earlier, colours.muted)}</p>"


class AnswersPanel(SidePanel):
    def __init__(self, document: Document, side: Side, show_marks: Callable[[], object]) -> None:
        super().__init__("answersPanel")
        self._document, self._side = document, side
        self.reader = Reader(tr("Answers"))
        close = button(tr("Close"), tr("Hide the answers."), self.shut, "link")
        self.back = button(
            tr("Back to the class"), tr("Show the table of all the students."), show_marks, "primary"
        )
        self.lay_out(
            row(Caption(tr("Answers"), "strong"), None, close), (self.reader, 1), row(self.back, None)
        )
        for signal in (document.changed, theme.changed):
            signal.connect(self._refresh)

    def open(self) -> None:
        self._side.open(self)
        self._refresh()

    def shut(self) -> None:
        self._side.shut(self)

    def _refresh(self) -> None:
        if not self.isHidden():
            self.back.setVisible(self._document.is_read_only)
            self.reader.show_page(student_page(self._document.coursework, self._document.notes))
