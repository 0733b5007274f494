"""Makes the pictures of docs/teaching.md with the app itself. Run it where there is a display."""

import os
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from make_media import MEDIA, fresh_window, wait_for
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from core.document import coursework
from core.document.coursework import Coursework
from core.document.opening import sample_project
from core.files.project import save_project
from core.lessons.course import Attempt, built_in
from core.lessons.tasks import solved
from gui.teaching.menus import Teaching

FOLDER = MEDIA / "teaching"
# A made-up class: what each student writes about the first lesson.
WRITING = (
    "The dots are not in a straight line, so some error is always left.",
    "Two houses of different sizes have the same price.",
    "The computer stopped too early.",
    "One line cannot go through all four dots.",
    "",
    "When the line moves towards one dot, it moves away from another.",
)


def made_up_work(student: int) -> Coursework:
    work = coursework.named(Coursework(), f"Student {student + 1}")
    for id in ("line-and-cost", "landscape", "one-step")[: 1 + student % 3]:
        course = built_in(id)
        work = coursework.opened(work, course.blank_record(0))
        for index in range(len(course.lesson.steps) - student % 2):
            attempt = Attempt(course, index)
            if attempt.step.guess and attempt.choices:
                right = attempt.step.guess.right_choice or 0
                attempt.choose(right if (student + index) % 3 else (right + 1) % len(attempt.choices))
            if (student, index) in ((1, 3), (4, 0), (4, 1)):
                work = coursework.helped(work, attempt.id)
            attempt.outcome = attempt.outcome_of(solved(attempt.exercise))
            work = attempt.noted_in(work)
            if attempt.outcome.prompt and id == "line-and-cost":
                work = coursework.wrote(work, attempt.id, attempt.outcome.prompt, WRITING[student])
    return coursework.left(work)


def scenes(folder: Path) -> Iterator[tuple[str, QWidget]]:
    window = fresh_window(folder.parent)
    window.resize(1280, 680)
    teaching = window.findChild(Teaching)
    assert teaching is not None
    session = teaching.classroom.session

    def settle() -> None:
        wait_for(lambda: window.worker.is_idle and not window.tab.playback.is_playing)

    window.document.change_coursework(lambda _: made_up_work(2))
    session.start(built_in("learning-rate"), 1)
    settle()
    session.choose(0)
    window.tab.workspace.change_method(rate=1.85)
    window.tab.playback.train()
    wait_for(teaching.classroom.panel.explanation.isVisible)
    yield "step", window
    session.leave()

    for student in range(len(WRITING)):
        save_project(
            replace(sample_project(), coursework=made_up_work(student)), folder / f"{student + 1}.dlab"
        )
    (folder / "essay.docx").touch()
    marks = teaching.marks
    marks.mark(folder)
    settle()
    marks.resize(1280, 340)
    yield "marks", marks
    marks.resize(1000, 560)
    marks.tabs.setCurrentIndex(1)
    for score, comment in (("1", "Yes: no line meets every dot."), ("0.5", "Why does that matter?")):
        marks.written.score.setText(score)
        marks.written.comment.insert(comment)
        QTest.keyClick(marks.written.comment, Qt.Key.Key_Return)
    yield "questions", marks
    marks.hide()

    teaching.editor.add_step()
    settle()
    form = teaching.editor.form
    form.title.insert("Larger houses")
    form.say.box.setPlainText("Each of the {rows} dots is a house.")
    form.question.box.setPlainText("What does one more square foot add to the price?")
    form.answer.setCurrentText("Slope w")
    form.task.box.setPlainText("Press **Train**.")
    form.explain.box.setPlainText("It adds ${slope}.")
    settle()
    yield "editor", window
    window.worker.close()
    window.recovery.close()


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name) / "Class 10B").mkdir()
        os.environ["APPDATA" if os.name == "nt" else "XDG_DATA_HOME"] = name  # where the marks go
        for picture, widget in scenes(folder):
            wait_for(lambda: True)
            widget.grab().save(str(FOLDER / f"{picture}.png"))


if __name__ == "__main__":
    main()
