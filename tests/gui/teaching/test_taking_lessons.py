from pathlib import Path
from threading import Event

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QApplication, QLineEdit, QMessageBox

from core.files.project import load_project
from core.lessons.course import Attempt, built_in
from core.lessons.schema import CONTROLS, PLOTS
from core.model.settings import MODES
from core.views.ids import PLOTS_OF_ONE_MODE
from gui.panels.controls import CONTROLS as WINDOW_CONTROLS
from gui.teaching import session

OWN_TABLE = "height,weight\n150,50\n160,58\n170,63\n180,80\n"
RELEASED = Path(__file__).parents[2] / "core" / "lessons" / "released"


@pytest.fixture
def user(student):
    return student.user


def test_lessons_start_one_after_another_and_own_work_comes_back(student, user):
    user.open(OWN_TABLE)
    student.train()
    user.type(user.find("predictInput"), "175")
    user.tab.show_view("step")
    table, run, views = user.workspace.table, user.workspace.run, user.tab.shown_views
    for action in student.lessons[:14]:
        action.trigger()
    student.wait_for_the_step()
    assert student.panel.isVisible() and QApplication.activeModalWidget() is None
    assert all(tab.workspace.table is not table for tab in user.window.tabs.values())
    student.press(student.panel.leave)
    assert not student.panel.isVisible() and user.tab.shown_views == views
    assert (user.workspace.table, user.workspace.run, user.workspace.typed) == (table, run, {"height": "175"})
    assert not user.window.document.is_unsaved


def test_a_lesson_can_name_only_what_the_window_has(user):
    for mode in MODES:
        wanted = [id for id in PLOTS if PLOTS_OF_ONE_MODE.get(id, mode) == mode]
        assert [id for id in PLOTS if user.window.tabs[mode].has_view(id)] == wanted
    assert set(CONTROLS) - {"rows", "predict", "curves"} <= set(WINDOW_CONTROLS)


def test_opening_other_data_ends_the_lesson(student, user):
    student.start(1)
    student.guess(1)
    user.open(OWN_TABLE)
    student.press(user.question.button(QMessageBox.StandardButton.Discard))
    assert not student.panel.isVisible() and user.workspace.table.names == ("height", "weight")
    assert "table" in user.tab.shown_views and not user.tab.view("fit").option
    assert not student.work.taken and not user.tab.view("fit").hides_answers


@pytest.mark.parametrize(("number", "steps"), [(2, 4), (4, 5), (9, 5), (14, 4)])
def test_every_kind_of_task_can_be_left_to_the_app(student, number, steps):
    student.start(number)
    student.skip(steps)
    *helped, challenge = student.work.in_progress.steps
    assert [(step.guess, step.was_helped, step.is_done) for step in helped] == [(None, True, True)] * steps
    assert not student.panel.do_it.isVisible() and not challenge.is_done


@pytest.mark.parametrize("command", ["new_project", "new_table"])
def test_other_work_stops_a_lesson_that_is_still_being_set_up(student, monkeypatch, command):
    may_go_on = Event()
    monkeypatch.setattr(session, "Attempt", lambda *place: may_go_on.wait(30) and Attempt(*place))
    student.session.start(built_in("one-step"))
    getattr(student.window.opening, command)()
    may_go_on.set()
    student.settle()
    assert not (student.panel.isVisible() or student.window.document.is_in_lesson or student.work.open_lesson)


def test_a_drag_whose_release_never_came_does_not_stall_the_lesson(student, user, qtbot):
    student.start(3)
    qtbot.mousePress(student.panel.step_title, Qt.MouseButton.LeftButton)
    student.have_it_done()
    qtbot.mouseRelease(student.panel.step_title, Qt.MouseButton.LeftButton)
    assert student.work.in_progress.steps[0].is_done


def test_taking_a_lesson_again_with_help_replaces_nothing(student):
    student.start(3)
    student.guess(1)
    student.press(student.user.tab.bar.step)
    student.wait_for_the_explanation()
    assert "was not right" in student.panel.verdict.text()
    student.go_on()
    student.guess("lots")
    assert "Type a number" in student.panel.guess.fault.text()
    student.guess("0,4")
    first = student.work.in_progress.steps[0]
    student.teaching.show_lessons()
    student.press(student.teaching.classroom.list.again)
    student.wait_for_the_step()
    student.skip(2)
    again, second = student.work.in_progress.steps[:2]
    assert again == first and (first.guess.choice, first.was_helped) == (0, False)
    assert (second.guess.number, second.guess.was_right, second.was_helped) == (0.4, True, True)


def test_a_project_reopens_in_its_step_with_the_edit_that_was_made_there(student, enrol, user):
    user.open(OWN_TABLE)
    student.start(4)
    student.skip(1)
    student.guess(1)
    student.set("rate", 1.2)
    user.command("Save", saves=user.folder / "work.dlab")
    later = enrol()
    later.user.open(user.folder / "work.dlab")
    later.wait_for_the_step()
    assert (later.panel.step_title.text(), later.panel.own_guess.text()) == (
        "A larger rate",
        "Your guess: Go down faster",
    )
    assert (later.user.workspace.method.rate, later.user.tab.shown_views) == (1.2, ("profile",))
    assert not later.window.document.is_unsaved
    later.set("rate", 1.85)
    later.train()
    later.wait_for_the_explanation()
    later.press(later.panel.leave)
    assert later.user.workspace.table.names == ("height", "weight")


def test_the_list_has_ticks_and_goes_on_where_the_student_stopped(student):
    student.start(1)
    student.skip(4)
    student.guess(1)
    assert student.panel.next.text() == "Next lesson"
    student.go_on()
    student.wait_for_the_step()
    student.skip(1)
    student.press(student.panel.leave)
    student.window.lessons_asked.emit()
    chooser = student.teaching.classroom.list
    assert [line[1:3] for line in chooser.table.texts.lines[:3]] == [
        ["✓ Done", ""],
        ["Step 2 of 5", ""],
        ["", ""],
    ]
    assert chooser.start.text() == "Continue"
    student.press(chooser.start)
    student.wait_for_the_step()
    assert student.panel.step_title.text() == "Across the valley"


def test_another_run_than_the_one_asked_for_is_not_explained(student, user):
    student.start(4)
    student.guess(1)
    student.set("rate", 0.2)
    student.train()
    student.wait_for_hint("Set “Learning rate α” to 0.5")
    student.press(user.tab.bar.reset)
    student.press(user.tab.bar.step)
    student.set("rate", 0.5)
    student.train()
    student.wait_for_hint("in the middle of the run")
    student.press(student.panel.everything)
    assert {"fit", "training"} <= set(user.tab.shown_views)
    user.command("Logistic regression")
    student.wait_for_hint("other tab")
    student.press(student.panel.again)
    assert (user.workspace.mode, user.workspace.method.rate) == ("linear", 0.05)
    assert student.panel.own_guess.text() == "Your guess: At about the same place"


def test_a_challenge_says_what_is_missing_and_is_recorded_when_passed(student):
    student.start(4)
    student.session.go_to(5)
    student.wait_for_the_step()
    student.set("rate", 0.5)
    student.train()
    student.wait_for_hint("must be below 0.1%")
    assert student.panel.next.isEnabled() and not student.work.taken
    student.set("rate", 0.95)
    student.train()
    student.wait_for_the_explanation()
    assert student.work.in_progress.steps[5].is_done and "Challenge passed" in student.panel.verdict.text()


def test_back_shows_a_finished_step_with_the_run_that_it_speaks_of(student, user):
    student.start(3)
    student.have_it_done()
    told = student.panel.explanation.text(), user.workspace.run
    student.go_on()
    assert user.workspace.run is not told[1] and not student.panel.next.isEnabled()
    student.press(student.panel.back)
    assert (student.panel.explanation.text(), user.workspace.run) == told
    assert student.panel.next.isEnabled() and not student.panel.back.isEnabled()


def test_a_clicker_drives_a_lesson_in_present(student, user):
    student.start(5)
    user.window.toggle_presenting()
    user.window.click(+1)
    student.wait_for_the_explanation()
    user.window.click(+1)
    student.wait_for_the_step()
    assert student.panel.step_title.text() == "New units" and user.tab.shown_views == ("landscape",)
    user.window.click(-1)
    assert student.panel.explanation.isVisible() and student.session.index == 0


def test_a_step_can_be_done_by_keyboard(student, user, qtbot):
    student.start(3)
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Space):
        qtbot.keyClick(user.window.focusWidget(), key)
    assert student.panel.task.isVisible()
    user.command("Go to the lesson")
    assert user.window.focusWidget() is student.plot("fit")
    user.command("Step")
    student.wait_for_the_explanation()
    user.command("Go to the lesson")
    assert user.window.focusWidget() is student.panel.next
    for control in (*student.panel.findChildren(QAbstractButton), *student.panel.findChildren(QLineEdit)):
        assert not control.isVisible() or (control.accessibleName() and control.toolTip())


@pytest.mark.parametrize("text_size", [1.5, 2.0])
def test_the_panel_holds_its_buttons_at_any_text_size(student, user, text_size):
    student.start(9)
    user.window.set_text_size(text_size)
    user.settle()
    panel = student.panel
    for button in (panel.leave, panel.back, panel.do_it, panel.next):
        assert button.width() >= button.sizeHint().width()
    for choice in panel.guess.choices[:3]:
        assert choice.label.height() >= choice.label.heightForWidth(choice.label.width())
    assert panel.page.widget().width() <= panel.page.viewport().width()


def test_a_lesson_file_of_the_first_release_opens_like_any_file_and_shows_the_whole_window(student, user):
    user.open(RELEASED / "09-sigmoid.toml")
    student.wait_for_the_step()
    student.skip(2)
    assert {"fit", "cost"} <= set(user.tab.shown_views)
    student.guess(2)
    student.wait_for_the_explanation()
    assert "confusion" in user.tab.shown_views
    student.go_on()
    student.skip(2)
    assert not student.panel.isVisible() and "lesson is finished" in user.message
    user.command("Save", saves=user.folder / "work.dlab")
    (record,) = load_project(user.folder / "work.dlab").coursework.taken
    assert record.is_done and record.steps[2].guess.was_right


def test_a_step_without_a_task_is_explained_after_its_guess(student, user):
    step = 'title = "Look"\nsay = "Look."\nexplain = "{rows}."\nshow = ["fit"]\nsetup = { sample = "houses" }'
    user.open(
        f'title = "T"\n[[step]]\n{step}\nguess = {{ question = "Dots?", answer = "rows" }}', "mine.toml"
    )
    student.wait_for_the_step()
    assert not student.panel.do_it.isVisible()
    student.guess("150")
    student.wait_for_the_explanation()
    assert student.panel.verdict.text() == "Good guess.\nThe answer: 160" and student.work.taken[0].is_done


def test_undo_does_not_bring_back_the_last_student_s_guess(student, user):
    step = 'title = "Look"\nsay = "Look."\nexplain = "So."\nguess = { question = "Dots?", answer = "rows" }'
    lesson = user.open(f'title = "T"\nsetup = {{ sample = "houses" }}\n[[step]]\n{step}', "mine.toml")
    student.wait_for_the_step()
    field = student.panel.guess.field
    user.qtbot.keyClicks(field, "150")
    user.command("New project")
    user.open(lesson)
    student.wait_for_the_step()
    field.undo()
    assert field.isVisible() and field.text() == ""


def test_a_file_with_mistakes_lists_them_all_and_changes_nothing(student, user):
    text = (RELEASED / "04-learning-rate.toml").read_text(encoding="utf-8")
    user.open(text.replace("{gap}", "{gapp}").replace("rate = 0.01", "rat = 0.01"), "mine.toml")
    assert "2 mistakes" in user.message and user.workspace.table.name == "House prices"
    assert not student.panel.isVisible() and student.teaching.classroom.mistakes.isVisible()


def test_the_words_of_a_step_scroll_sooner_than_be_cut(student):
    student.start(1)
    for height in range(520, 580, 5):
        student.window.resize(1092, height)
        student.user.settle()
        words = student.panel.introduction
        assert words.height() >= words.heightForWidth(words.width())


def test_a_value_typed_in_one_step_leaves_no_trace_in_the_next(student):
    student.start(1)
    student.skip(4)
    assert student.user.workspace.typed == {}


def test_a_curve_is_asked_for_by_name_and_its_penalty_is_never_mentioned(student):
    student.session.start(built_in("better-model"), 4)
    student.wait_for_the_step()
    student.user.workspace.change_spec(features=("age", "km"))
    student.settle()
    student.train()
    student.wait_for_hint("must be below 13")
    first = Attempt(built_in("better-model"), 0)
    assert first.still_to_do(first.exercise.before) == "Fit curves to “age”."


def test_improve_done_for_the_student_shows_its_list(student):
    student.session.start(built_in("better-model"), 2)
    student.wait_for_the_step()
    student.have_it_done()
    models = student.user.tab.view("models")
    student.user.wait_until(lambda: len(models.ladder) > 1 and models.list.lines[-1].is_in_use)
    assert models.isVisible() and len(models.list.lines) == len(models.ladder)


def test_a_teacher_is_told_that_the_end_test_is_no_secret(student):
    paper, hand_out = student.teaching.paper, student.teaching.hand_out
    assert paper.caution.isHidden() and hand_out.caution.isHidden()
    paper.lesson.setCurrentIndex(paper.lesson.count() - 2)
    hand_out.lessons.item(hand_out.lessons.count() - 1).setCheckState(Qt.CheckState.Checked)
    assert all("Anyone who has the app" in each.caution.text() for each in (paper, hand_out))
