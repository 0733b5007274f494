"""Homework from end to end: hand out, five students on one computer, mark, quit, come back, give back."""

import csv

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox

from core import language
from core.files.project import load_project
from core.lessons.course import built_in
from gui.teaching.hand_in import HandInDialog

Key, Button = Qt.Key, QMessageBox.StandardButton
LESSON = """title = "{title}"
setup.table = "x,y\\n1,3\\n2,5\\n3,8"
[[step]]
title = "Slope"
say = "Look at the dots."
guess = {{ question = "Which way?", choices = ["Up", "Down"], answer = 1 }}
explain = "They go up."
write = "How do you know?"
model_answer = "A larger x has a larger y."
points = 2
"""
CLASS_LIST = "First name,Last name,ID number\n" + "".join(
    f"Student,{letter},00{n}\n" for n, letter in enumerate("ABCDEF", 1)
)


def choose(button, title):
    next(action for action in button.menu().actions() if action.text().startswith(title)).trigger()


def hand_out(teacher, path):
    user = teacher.user
    user.open("water,height\n1,4\n2,7\n3,8\n", "plants.csv")
    user.train()
    user.window.document.write_notes("The teacher's notes")
    teacher.start(1)
    teacher.guess(1)
    user.command("Hand out")
    dialog = teacher.teaching.hand_out
    for title in ("First", "Second"):
        (lesson := path.with_name(f"{title}.toml")).write_text(LESSON.format(title=title))
        user.answer_dialogs(opens=lesson, saves=path)
        teacher.press(dialog.add)
        lesson.unlink()
    teacher.press(dialog.table)
    teacher.press(dialog.save)
    saved = load_project(path)
    state = saved.tabs["linear"]
    assert (saved.notes, saved.coursework.taken, state.run, state.table.name) == ("", (), None, "plants.csv")


def work_through(student, guess, *written):
    """Starts from the list, and goes on from each lesson to the next that is set."""
    student.teaching.show_lessons()
    student.teaching.classroom.list.table.selectRow(0)
    student.press(student.teaching.classroom.list.start)
    if question := student.user.question:
        assert "Student" in question.text()
        student.press(question.button(Button.No))
    for text in written:
        student.wait_for_the_step()
        student.guess(guess)
        student.wait_for_the_explanation()
        student.panel.writing.setPlainText(text)
        student.go_on()
    assert student.session.course is None


def open_hand_in(student):
    student.user.command("Hand in")
    return next(each for each in student.window.findChildren(HandInDialog) if each.isVisible())


def hand_in(student, path, name, partner=""):
    dialog = open_hand_in(student)
    dialog.name.setText(name)
    dialog.partner.setText(partner)
    student.user.answer_dialogs(saves=path)
    student.press(dialog.save)


def open_marks(teacher, folder, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
    teacher.user.command("Mark a folder")
    marks = teacher.teaching.marks
    marks.tabs.setCurrentWidget(marks.written)
    return marks


def press(teacher, *keys):
    """Sends each key, or text, to whatever has the focus."""
    for key in keys:
        send = teacher.user.qtbot.keyClicks if isinstance(key, str) else teacher.user.qtbot.keyClick
        send(teacher.teaching.marks.focusWidget(), key)


def test_the_whole_loop(enrol, tmp_path, monkeypatch):
    teacher, student, homework, folder = enrol(), enrol(), tmp_path / "homework.dlab", tmp_path / "Week 1"
    folder.mkdir()
    hand_out(teacher, homework)
    as_handed_out = homework.read_bytes()

    student.user.open(homework)
    listing = student.teaching.classroom.list
    assert listing.isVisible() and [line[0] for line in listing.table.texts.lines] == ["★ First", "★ Second"]
    assert "Not finished: 2" in listing.left.text() and not student.window.document.is_unsaved
    work_through(student, 1, "They rise.", "")
    dialog = open_hand_in(student)
    student.press(dialog.save)
    assert dialog.fault.text() == "Type a name."
    dialog.name.setText("Student A")
    student.user.answer_dialogs(saves=homework)
    student.press(dialog.save)
    assert "handed out" in dialog.fault.text() and homework.read_bytes() == as_handed_out
    (reminder,) = dialog.reminders
    assert "Second" in reminder.words.text()
    student.press(reminder)
    student.wait_for_the_explanation()
    student.panel.writing.setPlainText("Again <b>up</b>")
    hand_in(student, folder / "a.dlab", "Student A")

    # The pair forgets New project.
    work_through(student, 2, "they rise", "=1+1")
    assert (student.work.people, student.user.workspace.table.name) == ((), "plants.csv")
    hand_in(student, folder / "bc.dlab", "B Student", "Student C")
    student.user.open(homework)
    work_through(student, 1, "It looks so.", "No idea")
    hand_in(student, folder / "d.dlab", "Student D")

    marks = open_marks(teacher, folder, monkeypatch)
    page = marks.written
    assert "A larger x" in page.model_answer.text()
    assert [line[1] for line in page.table.texts.lines] == [
        "(3) B Student, Student A, Student C",
        "Student D",
    ]
    press(teacher, "3", Key.Key_Return)
    assert "from 0 to 2" in page.fault.text()
    press(teacher, Key.Key_Backspace, "2", Key.Key_Tab, "Good", Key.Key_Return, "0.5", Key.Key_Return)
    press(teacher, Key.Key_PageDown, "0", Key.Key_Tab, "Say more", Key.Key_Return, "1", Key.Key_Return, "a")
    assert "to mark" not in marks.status.text()
    teacher.user.leave()

    # D hands in again, and E is late.
    student.teaching.classroom.take("file:First")
    student.press(student.user.question.button(Button.Yes))
    student.wait_for_the_step()
    student.guess(1)
    student.wait_for_the_explanation()
    student.panel.writing.setPlainText("Each y is larger.")
    assert open_hand_in(student).name.text() == "Student D"
    student.window.findChild(HandInDialog).reject()
    hand_in(student, folder / "0 again.dlab", "Student D")
    work_through(student, 1, "They rise", "Unsure")
    hand_in(student, folder / "e.dlab", "Stu E")

    teacher = enrol()
    marks = open_marks(teacher, folder, monkeypatch)
    assert all(text in marks.written.reader.toPlainText() for text in ("Each y is larger.", "It looks so."))
    press(teacher, "a", Key.Key_PageDown, "1.5", Key.Key_Escape)
    marks.show()

    (tmp_path / "list.csv").write_text(CLASS_LIST)
    teacher.user.answer_dialogs(opens=tmp_path / "list.csv", saves=tmp_path / "marks.csv")
    teacher.press(marks.class_list)
    assert "not in the class list" in marks.students.table.texts.lines[0][4]
    marks.students.table.selectRow(0)
    teacher.press(marks.students.owner)
    marks.findChild(QInputDialog).setTextValue("Student E (005)")
    marks.findChild(QInputDialog).accept()
    language.use_region(language.Region(",", " "))
    choose(marks.give_back, "Gradebook")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    choose(marks.give_back, "A page of feedback")
    teacher.settle()
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, delimiter=";"))
    # Two guesses earn a point each, right or wrong.
    assert [(row["id"], row["total"], row["file"], bool(row["problem"])) for row in rows] == [
        ("001", "5", "a.dlab", False),
        ("002", "4", "bc.dlab", False),
        ("003", "4", "bc.dlab", False),
        ("004", "4", "0 again.dlab", False),
        ("", "", "d.dlab", True),
        ("005", "5,5", "e.dlab", False),
        ("006", "", "", True),
    ]
    assert rows[1]["feedback"] == "Slope: Good | Slope: Say more"
    pages = {path.stem: path.read_text(encoding="utf-8") for path in (tmp_path / "Week 1 feedback").iterdir()}
    assert len(pages) == 5 and all(page.count("Student ") == 1 for page in pages.values())
    assert {path.suffix for path in folder.iterdir()} == {".dlab"}


def test_a_reminder_to_write_leads_straight_to_the_box_and_counts_as_no_help(student):
    student.session.start(built_in("line-and-cost"), 2)
    student.wait_for_the_step()
    student.guess(2)
    student.train()
    student.wait_for_the_explanation()
    done = student.session.step_record
    student.press(student.panel.leave)
    student.press(next(each for each in open_hand_in(student).reminders if "Write" in each.words.text()))
    student.user.wait_until(student.panel.writing.isVisible)
    assert student.session.step_record == done and not done.was_helped


def test_marking_one_s_own_hand_in_does_not_show_the_model_answer(enrol, tmp_path, monkeypatch):
    teacher, student, homework, folder = enrol(), enrol(), tmp_path / "homework.dlab", tmp_path / "Mine"
    folder.mkdir()
    hand_out(teacher, homework)
    student.user.open(homework)
    hand_in(student, folder / "a.dlab", "Student A")
    page = open_marks(student, folder, monkeypatch).written
    assert not page.model_answer.text() and page.finished.text() == "Nobody answered this question."
    page.score.setFocus()
    press(student, Key.Key_PageDown)
    assert "Second" in page.question.currentText()
    press(student, Key.Key_PageUp)
    for title, is_shown in (("Second", False), ("First", True)):
        (lesson := tmp_path / "lesson.toml").write_text(LESSON.format(title=title))
        student.user.answer_dialogs(opens=lesson)
        student.press(page.unlock)
        assert ("A larger x" in page.model_answer.text()) == is_shown
        assert bool(page.fault.text()) != is_shown


def test_hand_in_reminds_of_a_challenge_that_was_skipped(student):
    challenge = '[[step]]\ntitle = "Lower"\nsay = "."\nexplain = "."\n'
    challenge += 'task = { say = "Go.", challenge = true, goal = ["cost < 1"] }\n'
    student.user.open(LESSON.format(title="First") + challenge, "lesson.toml")
    student.wait_for_the_step()
    student.guess(1)
    student.wait_for_the_explanation()
    student.panel.writing.setPlainText("They rise.")
    student.press(student.panel.leave)
    assert [each.words.text() for each in open_hand_in(student).reminders] == [
        "Try the challenge “Lower” in “First”"
    ]
