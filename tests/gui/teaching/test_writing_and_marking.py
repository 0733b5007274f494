"""A teacher's whole loop: write, hand out, collect, mark."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox

from core.cli.app import run_command
from gui.teaching.hand_in import HandInDialog

PLANTS = "water;height\n1,5;4\n2;7\n3;8\n4,5;13\n6;15\n"
WATER, HEIGHT = [1.5, 2, 3, 4.5, 6], [4, 7, 8, 13, 15]


def pick(menu, title):
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text().startswith(title)).trigger()


def write_a_lesson(teacher, path):
    user, keys = teacher.user, teacher.user.qtbot.keyClicks
    user.open(PLANTS).unlink()
    user.workspace.change_method(optimizer="batch", rate=0.01, steps=5)
    user.tab.enlarge("cost")
    user.command("Add this as a step")
    editor = teacher.teaching.editor
    form = editor.form
    keys(form.title, "<b>Plants</b> & water")
    form.say.box.setPlainText("We have ")
    form.say.box.moveCursor(form.say.box.textCursor().MoveOperation.End)
    pick(form.say.facts, "Training rows")
    form.question.box.setPlainText("Will a rate of 1 arrive?")
    form.choices.setPlainText("No\nYes")
    user.choose(form.answer, "Yes")
    form.task.box.setPlainText("Use a rate of 1.")
    user.workspace.change_method(rate=1)
    teacher.train()
    teacher.press(form.take_result)
    assert form.asked.text() == "Set “Learning rate α” to 1. Press Train, and let it finish."
    teacher.press(editor.try_it)
    assert editor.mistakes.text().splitlines()[1:] == ["Step 1, Explanation: This is missing."]
    pick(form.explain.facts, "Slope w")
    form.write.box.setPlainText("Why?")

    user.workspace.change_method(rate=0.01)
    user.command("Add this as a step")
    keys(form.title, "Yours")
    for field in (form.say, form.task, form.explain):
        field.box.setPlainText("Get close.")
    user.workspace.change_method(rate=0.9)
    teacher.train()
    teacher.press(form.take_result)
    teacher.press(form.challenge)
    form.goal.setCurrentIndex(form.goal.findText("Cost above the minimum"))
    teacher.type(form.limit.field, "5")
    teacher.press(editor.done)
    keys(editor.outline.title, "Growing")

    teacher.press(editor.try_it)
    teacher.wait_for_the_step()
    teacher.guess(2)
    teacher.have_it_done()
    teacher.press(teacher.panel.leave)
    assert editor.isVisible() and not teacher.work.taken
    user._monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
    teacher.press(editor.save)


def take(student, lesson, folder, name, guess, written, rate):
    """With no guess, the student asks for help."""
    user = student.user
    user.command("New project")
    user.open(lesson)
    student.wait_for_the_step()
    assert (student.panel.step_title.text(), student.panel.introduction.text()) == (
        "<b>Plants</b> & water",
        "We have 5",
    )
    assert user.tab.shown_views == ("cost",)
    if guess:
        student.guess(guess)
        student.set("rate", 1)
        student.train()
        student.wait_for_the_explanation()
    else:
        student.have_it_done()
    assert float(student.panel.explanation.text()) == pytest.approx(np.polyfit(WATER, HEIGHT, 1)[0], abs=5e-4)
    student.panel.writing.setPlainText(written)
    student.go_on()
    student.set("rate", rate)
    student.train()
    user.wait_until(lambda: student.panel.explanation.isVisible() or "must be" in student.panel.to_do.text())
    student.go_on()

    user.command("Hand in")
    asked = next(dialog for dialog in user.window.findChildren(HandInDialog) if dialog.isVisible())
    assert not asked.name.text()
    # The file gets the name that is suggested for it.
    user._monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda *a: (str(folder / type(folder)(a[2]).name), "")
    )
    asked.name.setText(name)
    asked.save.click()
    student.settle()


def test_a_lesson_is_written_taken_by_three_students_and_marked(enrol, tmp_path, monkeypatch):
    teacher, student, lesson, folder = enrol(), enrol(), tmp_path / "growing.toml", tmp_path / "class"
    folder.mkdir()
    write_a_lesson(teacher, lesson)
    take(student, lesson, folder, "Student A", 2, "It is <i>large</i>.", 0.7)
    take(student, lesson, folder, "Student B", 1, "=1+1", 0.1)
    take(student, lesson, folder, "Student C", None, "", 1.1)
    assert sorted(path.name for path in folder.iterdir()) == [f"Student {letter}.dlab" for letter in "ABC"]
    (folder / "photo.jpg").write_bytes(b"\xff\xd8")
    handed_in = {path: path.read_bytes() for path in folder.iterdir()}

    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(folder))
    teacher.user.command("Mark a folder")
    marks = teacher.teaching.marks
    table = marks.students.table.texts
    columns = {
        " ".join(title.split()): [line[j] for line in table.lines] for j, title in enumerate(table.header)
    }
    assert columns["Student"] == ["Student A", "Student B", "Student C", "photo"]
    assert columns["Lessons done"] == ["1", "1", "1", ""] and "not a Descent Lab" in columns["Problem"][3]
    assert columns["Guesses right"][:3] == ["1", "0", "0"] and columns["Help used"][:3] == ["0", "0", "1"]
    assert columns["Growing: challenge"][:3] == ["1", "0", "1"]
    marks.tabs.setCurrentWidget(marks.written)
    assert [line[2] for line in marks.written.table.texts.lines] == ["It is <i>large</i>.", "=1+1"]
    marks.tabs.setCurrentWidget(marks.guesses)
    page = marks.guesses.reader.toPlainText() + marks.written.reader.toPlainText()
    assert all(
        text in page for text in ("<b>Plants</b> & water", "Yes ✓", "It is <i>large</i>.", "Help used (1)")
    )

    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "marks.csv"), ""))
    pick(marks.give_back.menu(), "Gradebook")
    teacher.settle()
    assert run_command(["mark", str(folder), "--output", str(tmp_path / "same.csv")]) == 0
    assert (tmp_path / "marks.csv").read_bytes() == (tmp_path / "same.csv").read_bytes()

    marks.tabs.setCurrentWidget(marks.students)
    marks.students.table.selectRow(1)
    teacher.press(marks.students.read)
    if question := teacher.user.question:
        teacher.press(question.button(QMessageBox.StandardButton.Discard))
    answers = teacher.teaching.answers
    assert teacher.window.document.is_read_only and answers.isVisible()
    assert all(
        text in answers.reader.toPlainText() for text in ("Student B", "First guess: No ✗", "not passed")
    )
    teacher.press(answers.back)
    assert marks.isVisible() and {path: path.read_bytes() for path in folder.iterdir()} == handed_in


def test_a_gradebook_never_replaces_the_table_that_is_open(student, tmp_path):
    user, folder = student.user, tmp_path / "class"
    folder.mkdir()
    (folder / "photo.jpg").write_bytes(b"\xff\xd8")
    table = user.open(PLANTS, "plants.csv")
    before, marks = table.read_bytes(), student.teaching.marks
    marks.mark(folder)
    student.settle()
    user.answer_dialogs(saves=table)
    pick(marks.give_back.menu(), "Gradebook")
    assert table.read_bytes() == before and "would overwrite" in marks.status.text()


def test_an_unfinished_lesson_is_not_lost_on_closing_and_can_be_finished_later(enrol, tmp_path, monkeypatch):
    teacher, path = enrol(), tmp_path / "half.toml"
    teacher.user.command("Add this as a step")
    teacher.teaching.editor.form.say.box.setPlainText("Half done")
    teacher.window.close()
    assert teacher.window.isVisible()
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
    teacher.user.question.button(QMessageBox.StandardButton.Save).click()
    teacher.user.wait_until(teacher.window.isHidden)

    later = enrol()
    later.user.command("Write a lesson")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
    editor = later.teaching.editor
    pick(editor.outline.origins, "A lesson file")
    later.settle()
    later.press(editor.outline.lines[0].remove)
    later.press(editor.outline.put_back)
    later.press(editor.outline.lines[0].title)
    assert (editor.form.say.box.toPlainText(), editor.form.title.text()) == ("Half done", "")


def test_a_lesson_with_no_title_takes_the_name_of_its_file(student, tmp_path):
    user = student.user
    user.command("Add this as a step")
    editor = student.teaching.editor
    user.qtbot.keyClicks(editor.form.title, "Look")
    for field in (editor.form.say, editor.form.explain):
        field.box.setPlainText("Houses.")
    user.answer_dialogs(saves=tmp_path / "Week 3.toml")
    student.press(editor.save)
    user.open(tmp_path / "Week 3.toml")
    student.wait_for_the_step()
    assert student.panel.lesson_title.text() == "Week 3"


def test_the_page_follows_typing_in_a_box_that_grows(student, tmp_path):
    user = student.user
    user.command("Add this as a step")
    editor = student.teaching.editor
    box, page = editor.form.explain.box, editor.page.viewport()
    box.setFocus()
    for _ in range(30):
        user.qtbot.keyClick(box, Qt.Key.Key_Return)
    user.settle()
    assert page.rect().contains(box.viewport().mapTo(page, box.cursorRect().bottomLeft()))
    assert box.height() > 30 * box.fontMetrics().lineSpacing() and not box.verticalScrollBar().isVisible()
    user.answer_dialogs(saves=tmp_path / "draft.toml")
    student.press(editor.save)


def test_a_task_has_words_until_they_would_give_a_challenge_away(student):
    user = student.user
    user.open(PLANTS)
    user.command("Add this as a step")
    editor = student.teaching.editor
    form, words = editor.form, editor.form.task.box.toPlainText
    assert words() == editor.draft.steps[0].task.say == "Press Train, and let it finish."
    user.workspace.change_method(rate=0.9)
    student.train()
    student.press(form.take_result)
    assert words() == "Set “Learning rate α” to 0.9. Press Train, and let it finish."
    student.press(form.challenge)
    student.press(form.take_result)
    assert words() == ""
    user.qtbot.keyClicks(form.title, "Be quick")
    for field in (form.say, form.explain):
        field.box.setPlainText("It takes {steps} steps.")
    student.press(editor.try_it)
    assert editor.mistakes.text().splitlines()[1:] == ["Step 1, Task: This is missing."]
