import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QApplication, QLineEdit

from core.files.project import load_project
from core.lessons.schema import VIEWS

OWN_TABLE = "height,weight\n150,50\n160,58\n170,63\n180,80\n"


def test_lessons_start_one_after_another_and_own_work_comes_back(student, user):
    user.open(OWN_TABLE)
    user.train()
    user.type(user.find("predictInput"), "175")
    user.tab.views.show_view("Residuals")
    table, run, answer = user.workspace.table, user.workspace.run, user.find("predictResult").text()
    for action in student.lessons:
        action.trigger()
        assert student.panel.isVisible() and QApplication.activeModalWidget() is None
    user.settle()
    assert all(tab.workspace.table is not table for tab in user.window.tabs.values())
    student.press(student.panel.leave)
    assert student.panel.isHidden() and user.tab.data.isVisible() and user.tab.views.title == "Residuals"
    assert (user.workspace.table, user.workspace.run) == (table, run)
    assert user.find("predictResult").text() == answer


def test_a_lesson_can_name_every_view_of_the_window(user):
    assert {mode: tuple(tab.views.titles) for mode, tab in user.window.tabs.items()} == VIEWS


def test_opening_other_data_ends_the_lesson(student, user):
    student.start(1)
    user.open(OWN_TABLE)
    assert student.panel.isHidden() and user.workspace.table.names == ("height", "weight")
    assert not user.tab.views.fit.tools.line.isChecked()


@pytest.mark.parametrize("number", [2, 4, 9])
def test_every_kind_of_task_can_be_left_to_the_app(student, user, number):
    student.start(number)
    student.skip(5)
    assert student.panel.isHidden()
    assert [(a.guess, a.was_right) for a in user.window.document.answers] == [("no guess", None)] * 5


def test_a_guess_and_its_result_go_into_the_project_and_the_report(student, user):
    student.start(4)
    student.guess("lots")
    assert "not a number" in student.panel.guess.fault.text() and not user.window.document.answers
    student.guess("17,5")
    student.have_it_done()
    assert "Not this time" in student.panel.verdict.text()
    user.command("Save the project", saves=user.folder / "work.dlab")
    (answer,) = load_project(user.folder / "work.dlab").answers
    assert (answer.step, answer.guess, answer.was_right) == ("1. A timid rate", "17,5", False)
    assert answer.result == student.panel.explanation.text()
    user.command("Report", saves=user.folder / "report.html")
    assert answer.result in (user.folder / "report.html").read_text(encoding="utf-8")


def test_another_run_than_the_one_asked_for_is_not_explained(student, user):
    student.start(4)
    student.guess("100")
    user.type(user.tab.training.rate.field, "0.2")
    user.train()
    student.wait_for_hint("set Learning rate to 0.1")
    student.press(user.tab.transport.reset)
    student.press(user.tab.transport.step)
    user.type(user.tab.training.rate.field, "0.1")
    user.train()
    student.wait_for_hint("changed part-way")
    user.command("Logistic regression")
    student.wait_for_hint("go back to the linear tab")
    student.press(student.panel.again)
    assert (user.workspace.mode, user.workspace.method.rate) == ("linear", 0.01)
    assert student.panel.own_guess.text() == "Your guess: 100"


def test_back_shows_a_finished_step_with_the_run_that_it_speaks_of(student, user):
    student.start(3)
    student.have_it_done()
    told = student.panel.explanation.text(), user.find("equationText").text()
    student.press(student.panel.next)
    assert user.find("equationText").text() != told[1]
    student.press(student.panel.back)
    assert (student.panel.explanation.text(), user.find("equationText").text()) == told
    assert student.panel.next.isVisible() and not student.panel.back.isEnabled()


def test_a_step_can_be_done_by_keyboard(student, user, qtbot):
    student.start(3)
    qtbot.keyClick(user.window.focusWidget(), Qt.Key.Key_Space)
    assert student.panel.task.isVisible()
    user.command("Go to the lesson")
    assert user.window.focusWidget() is user.find("trainButton")
    user.command("Step")
    student.wait_for_the_explanation()
    user.command("Go to the lesson")
    assert user.window.focusWidget() is student.panel.next
    for control in (*student.panel.findChildren(QAbstractButton), *student.panel.findChildren(QLineEdit)):
        assert not control.isVisible() or (control.accessibleName() and control.toolTip())


@pytest.mark.parametrize("text_size", [1.0, 1.5, 2.0])
def test_the_panel_holds_its_buttons_at_any_text_size(student, user, text_size):
    student.start(9)
    user.window.set_text_size(text_size)
    user.settle()
    panel = student.panel
    for button in (panel.leave, panel.back, panel.do_it):
        assert button.width() >= button.sizeHint().width()
    for choice in panel.guess.choices[:3]:
        assert choice.label.height() >= choice.label.heightForWidth(choice.label.width())
    assert panel.page.widget().width() <= panel.page.viewport().width()


def test_a_teacher_copies_edits_and_opens_a_lesson(student, user):
    copy = user.folder / "mine.toml"
    user.command("3. One step by hand…", saves=copy)
    text = copy.read_text(encoding="utf-8")
    copy.write_text(text.replace("{move_w}", "{mvoe_w}"), encoding="utf-8")
    user.command("Open a lesson file", opens=copy)
    assert user.message.startswith("mine.toml, step 1, explain:") and student.panel.isHidden()
    assert user.workspace.table.name == "House prices"

    edited = text.replace("rate = 0.1", "rate = 0.01").replace("How long is a step?", "<b>Mine</b> & yours")
    copy.write_text(edited, encoding="utf-8")
    user.command("Open a lesson file", opens=copy)
    student.have_it_done()
    assert student.panel.explanation.text().startswith("w moved by 6.5.")
    assert "<b>Mine</b> & yours" in student.panel.title._lines.text()  # what is drawn
