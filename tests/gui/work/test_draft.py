"""The lesson that is being written is work like any other."""

import shutil
import tomllib

import pytest
from PySide6.QtWidgets import QFileDialog

from core.files.project import load_project
from tests.gui.work.doing import (
    HOMES,
    Button,
    answer,
    closing_asks,
    crash,
    edit,
    edit_lesson_file,
    editor_of,
    save,
    save_lesson,
    take_offer,
    write_step,
)

SIX_CHOICES = "\n".join("abcdef")


def id_in(path):
    return tomllib.loads(path.read_text(encoding="utf-8"))["id"]


def retitle(user, title):
    editor = editor_of(user)
    editor.done.click()
    editor.outline.title.selectAll()
    user.qtbot.keyClicks(editor.outline.title, title)


def ask_six_choices(user):
    form = editor_of(user).form
    form.question.box.setPlainText("Which?")
    form.choices.setPlainText(SIX_CHOICES)


@pytest.fixture
def week_1(launch):
    last_week = launch()
    write_step(last_week, "Houses.")
    return save_lesson(last_week, "Week 1.toml")


def test_last_week_s_lesson_under_a_new_title_is_a_new_lesson(week_1, user):
    edit_lesson_file(user, week_1)
    retitle(user, "Week 2")
    week_2 = save_lesson(user, "Week 2.toml")
    assert (new_id := id_in(week_2)) != id_in(week_1) and "new lesson" in user.message
    write_step(user, "More.")
    assert id_in(save_lesson(user, "Week 2.toml")) == new_id and not closing_asks(user)
    assert "new lesson" not in user.message


def test_a_new_title_suggests_a_new_file_and_one_click_makes_it_the_same_lesson(week_1, user, monkeypatch):
    edit_lesson_file(user, week_1)
    retitle(user, "Week one")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *given: (given[2], ""))
    user.click(editor_of(user).save)
    user.settle()
    take_offer(user, "It is the same lesson")
    assert id_in(user.folder / "Week one.toml") == id_in(week_1) and not closing_asks(user)


def test_a_corrected_lesson_is_the_same_lesson_in_any_file(week_1, user):
    edit_lesson_file(user, week_1)
    write_step(user, "More.")
    assert id_in(save_lesson(user, "Week 1, corrected.toml")) == id_in(week_1)


def test_a_crash_keeps_the_draft_as_it_was_typed(week_1, launch):
    user = launch()
    edit_lesson_file(user, week_1)
    user.open(HOMES)
    write_step(user, "Half  a\nsentence ")
    ask_six_choices(user)
    retitle(user, "Week 2")
    draft = editor_of(user).draft
    crash(user)
    take_offer(user := launch(), "Restore it")
    assert editor_of(user).isVisible() and editor_of(user).draft == draft and closing_asks(user)
    assert id_in(save_lesson(user, "Week 2.toml")) != id_in(week_1)


def test_a_lesson_that_was_saved_with_mistakes_opens_in_the_editor(launch):
    user, later = launch(), launch()
    write_step(user, "Houses.")
    ask_six_choices(user)
    path = save_lesson(user, "six.toml")
    assert "students cannot open it until" in editor_of(user).mistakes.text()
    edit_lesson_file(later, path)
    assert editor_of(later).draft.steps[0].guess.choices == tuple("abcdef")


def test_closing_asks_once_about_the_project_and_the_draft(user):
    edit(user)
    write_step(user, "Houses.")
    user.command("Quit")
    answer(user, Button.Discard)
    assert user.window.isHidden()


def test_the_draft_is_asked_about_until_it_is_saved(user, monkeypatch):
    edit(user)
    write_step(user, "The answer is 7.")
    user.command("Quit")
    # The project is saved, and the lesson's dialog is cancelled.
    names = iter([user.folder / "work.dlab", "", user.folder / "lesson.toml"])
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(next(names)), ""))
    answer(user, Button.Save)
    assert load_project(user.folder / "work.dlab") and user.window.isVisible()
    assert user.window.isWindowModified() and not user.window.close()
    answer(user, Button.Save)
    assert user.window.isHidden() and "The answer is 7." in (user.folder / "lesson.toml").read_text()


def test_saving_the_project_says_that_the_draft_is_not_in_it(user):
    write_step(user, "Houses.")
    save(user)
    assert "not saved yet" in user.message and user.window.isWindowModified()
    save_lesson(user, "lesson.toml")
    assert "not saved yet" not in user.message and not user.window.isWindowModified()


def test_a_draft_whose_file_is_lost_is_unsaved_again(user):
    write_step(user, "Houses.")
    (folder := user.folder / "stick").mkdir()
    save_lesson(user, "stick/lesson.toml")
    shutil.rmtree(folder)
    assert closing_asks(user) and "lesson.toml has been moved or deleted" in user.message
    user.answer_dialogs(saves=user.folder / "again.toml")
    take_offer(user, "Save the lesson")
    assert not closing_asks(user)


def test_the_draft_stays_while_tables_and_projects_are_opened(user):
    project = save(user)
    write_step(user, "Houses.")
    user.open(HOMES)
    user.open(project)
    assert user.question is None and len(editor_of(user).draft.steps) == 1 and closing_asks(user)


def test_a_new_project_asks_about_the_draft_and_then_clears_it(user):
    write_step(user, "The answer is 7.")
    user.command("New project")
    answer(user, Button.Discard)
    assert not editor_of(user).isVisible()
    user.command("Write a lesson")
    assert editor_of(user).draft.steps == () and not closing_asks(user)
