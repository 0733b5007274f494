"""A student cannot be misled by a lesson, and a teacher cannot be misled by the editor."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from core.data.editing import empty_table, exclude_rows, insert_rows, set_cells
from core.document import coursework
from core.document.coursework import Coursework, Guess, LessonRecord, Prose, StepRecord
from core.document.project import TabState
from core.lessons.capturing import setup_of, task_between
from core.lessons.course import built_in, from_source
from core.lessons.draft import new_step, source_of
from core.lessons.schema import Lesson
from core.lessons.staging import edited, set_up
from core.model.settings import Method, Spec


def press(student, *keys):
    for key in keys:
        student.user.qtbot.keyClick(student.window.focusWidget(), key)
    student.settle()


def go_to_the_challenge(student, number):
    student.start(number)
    student.session.go_to(len(student.session.course.lesson.steps) - 1)
    student.wait_for_the_step()


@pytest.mark.parametrize("key", [Qt.Key.Key_Down, Qt.Key.Key_Tab])
def test_no_choice_has_the_focus_until_the_student_goes_to_it(student, key):
    student.start(1)
    student.user.wait_until(QApplication.focusWidget)
    assert student.window.focusWidget().accessibleName() == "Which line has the lowest cost?"
    press(student, Qt.Key.Key_Space, Qt.Key.Key_Return)
    assert not student.work.taken
    press(student, key, Qt.Key.Key_Down, Qt.Key.Key_Return)
    assert student.session.step_record.guess.choice == 1


def test_a_trained_line_that_is_nudged_does_not_pass_a_challenge_by_hand(student):
    go_to_the_challenge(student, 1)
    student.guess(2)
    student.press(student.panel.everything)
    student.train()
    # The least-squares line is 1.19 × size + 2.643.
    student.user.workspace.change_method(start=(2.7, 1.19))
    student.wait_for_hint("without training")
    student.press(student.panel.again)
    student.user.workspace.change_method(start=(2.7, 1.19))
    student.wait_for_the_explanation()


def test_a_hint_names_the_same_goal_as_the_task(student):
    student.start(1)
    student.guess(3)
    student.user.workspace.change_method(start=(2, 2))
    student.wait_for_hint("“Cost” must be below 0.75.")
    assert "below 0.75" in student.panel.task.text()


def test_a_student_who_excludes_the_wrong_dot_is_told_how_to_get_it_back(student):
    student.start(10)
    student.session.go_to(1)
    student.wait_for_the_step()
    student.guess(3)
    student.drag("fit", (6, 7_700_000), (6, 7_700_000))
    student.set("exclude", None)
    student.wait_for_hint("You excluded the wrong row.")
    assert student.panel.again.isVisible()


def test_no_student_is_drawn_above_a_chance_of_one_and_a_colour_means_one_class(student):
    student.start(9)
    student.session.go_to(1)
    student.wait_for_the_step()
    student.user.settle()
    heights = [y for mark in student.plot("fit").chart.tagged("rows") for y in mark.ys]
    assert len(set(heights)) > 2 and min(heights) >= 0 and max(heights) <= 1
    go_to_the_challenge(student, 9)
    student.user.settle()
    no, yes = student.plot("confusion").chart.marks[:2]
    assert (no.colour, yes.colour) == ("class0", "class1") and no.ys.min() >= yes.ys.max()


def test_present_enlarges_the_lesson_on_a_small_projector(student):
    student.start(1)
    student.window.resize(1024, 768)
    student.settle()
    usual = student.panel.introduction.font().pixelSize()
    student.user.command("Present")
    student.window.showNormal()
    student.window.resize(1024, 768)
    student.settle()
    assert student.panel.introduction.font().pixelSize() >= 1.3 * usual


def test_work_on_the_steps_that_left_lesson_8_is_kept():
    done = [StepRecord(id, Prose(id), is_done=True) for id in ("bend", "more-bends", "test", "by-degree")]
    guessed = StepRecord("penalty", Prose("A penalty"), guess=Guess(choice=2))
    passed = StepRecord("challenge", Prose("Not too much"), is_done=True, is_challenge=True)
    saved = Coursework(lessons=(LessonRecord("overfitting", Prose("8"), (*done, guessed, passed)),))
    record = coursework.opened(saved, built_in("overfitting").blank_record(0)).in_progress
    assert record.step("penalty").guess.choice == 2 and record.step("challenge").is_done
    assert record.is_done and not record.step("choose-degree").is_done


def test_a_project_saved_in_a_step_that_has_gone_resumes_with_the_new_steps_data(student):
    student.start(8)
    steps = tuple(StepRecord(id, Prose(id)) for id in ("bend", "more-bends", "test", "by-degree", "penalty"))
    record = LessonRecord("overfitting", Prose("8"), steps, place=4)
    student.window.document.change_coursework(lambda _: Coursework("", (record,), "overfitting"))
    student.session.resume()
    student.wait_for_the_step()
    assert list(student.user.workspace.table.names) == ["day", "depth"]


def test_a_typed_table_with_blank_rows_makes_a_step_and_a_task():
    def state(table, rate):
        return TabState(table, Spec(mode="linear", target="y", features=("x",)), Method("batch", rate=rate))

    def typed(table, rows):
        return set_cells(table, {(i, j): str(row[j]) for i, row in rows.items() for j in (0, 1)})

    table = typed(empty_table(), {0: (1, 2), 1: (2, 5), 3: (3, 99), 4: (4, 8), 5: (5, 11)})
    table = exclude_rows(table, [3], True)
    lesson = Lesson(title="Typed", steps=(new_step(setup_of(state(table, 0.1)), ("fit",)),))
    before = set_up(lesson, 0).before
    assert [before.table.column("y").values[row] for row in before.table.excluded] == [99]
    change = task_between(before, state(insert_rows(table, 10, 1), 0.5))["change"]
    assert (change.rate, change.cells, change.exclude) == (0.5, None, None)
    change = task_between(before, state(typed(table, {6: (6, 12), 7: (7, 15)}), 0.1))["change"]
    assert edited(before.table, change, "").column("y").values.tolist() == [2, 5, 99, 8, 11, 12, 15]


@pytest.fixture
def editor(student):
    student.user.open("x,y\n1,3\n2,5\n3,7\n4,9\n")
    student.user.command("Add this as a step")
    form = student.teaching.editor.form
    student.user.qtbot.keyClicks(form.title, "One")
    for field in (form.say, form.question, form.task, form.explain):
        field.box.setPlainText("Words.")
    return student.teaching.editor


def test_the_right_answer_must_be_chosen_and_follows_its_choice(student, editor):
    form = editor.form
    form.choices.setPlainText("Up\nDown")
    student.press(editor.try_it)
    assert editor.mistakes.text().splitlines()[1:] == ["Step 1, Right answer: This is missing."]
    student.user.choose(form.answer, "Down")
    for choices, right in (
        ("Level\nUp\nDown", "Down"),
        ("Level\nUp\nFall", "Fall"),
        ("Level\nUp", "Not chosen yet"),
    ):
        form.choices.setPlainText(choices)
        assert form.answer.currentText() == right


def test_the_tolerance_the_model_answer_and_the_points_are_saved(student, editor):
    form = editor.form
    student.user.choose(form.answer, "Slope w")
    student.type(form.within.field, "5")
    assert form.right_guesses.text() == "Guesses from 1.9 to 2.1 count as right."
    assert not form.points.isVisible()
    form.write.box.setPlainText("Why?")
    form.model_answer.box.setPlainText("It is {slope}.")
    student.type(form.points.field, "0")
    assert form.points.fault.isVisible()
    student.type(form.points.field, "3")
    student.press(editor.done)
    student.user.qtbot.keyClicks(editor.outline.title, "Mine")
    (step,) = from_source(source_of(editor.draft), "mine.toml").lesson.steps
    assert (step.guess.within, step.model_answer, step.points) == (0.05, "It is {slope}.", 3)


def test_a_worksheet_and_its_key_are_saved_from_the_menu(student, tmp_path):
    student.user.command("Save a worksheet")
    dialog = student.teaching.paper
    student.user.choose(dialog.lesson, "3. One step by hand")
    for button, title in ((dialog.worksheet, "by hand</h1>"), (dialog.key, "key: One step by hand</h1>")):
        student.user.answer_dialogs(saves=tmp_path / "page.html")
        student.press(button)
        assert title in (tmp_path / "page.html").read_text(encoding="utf-8")
