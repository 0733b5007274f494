"""Nothing is lost without a question, nothing passes to the next student, and there is no false alarm."""

import zipfile

import pytest
from PySide6.QtCore import QTimer

from core.document.opening import sample_state
from core.errors import UserError
from core.files.project import load_project
from gui.files import recovery
from tests.gui.work.doing import (
    ANSWERS,
    EXAMS,
    HOMES,
    answer,
    begin_typing,
    change,
    closing_asks,
    edit,
    keep,
    paste,
    save,
    show,
    take_offer,
)


def test_a_cell_that_is_being_typed_is_saved(user):
    user.open(HOMES)
    path = save(user)
    begin_typing(user, "1.75")
    user.command("Save the project")
    assert load_project(path).tabs["linear"].table.columns[0].values[0] == 1.75
    begin_typing(user, "2.25")
    assert closing_asks(user)


def test_the_only_copy_of_a_pasted_table_is_asked_about(user):
    paste(user, HOMES)
    user.command("Use this table in the other tab")
    user.sample("two-houses")
    assert user.question is None and user.window.tabs["logistic"].workspace.table.name == "Pasted cells"
    assert closing_asks(user)
    user.sample("iris")
    assert user.question


def test_a_saved_project_s_new_settings_are_asked_about_when_a_sample_opens(user):
    save(user)
    change(user, degree=2)
    user.sample("iris")
    answer(user, "Put it in this project")
    assert user.window.tabs["linear"].workspace.spec.degree == 2 and closing_asks(user)


@pytest.mark.parametrize("has_project", [False, True])
def test_saving_the_table_as_csv_does_not_save_the_settings(user, has_project):
    user.open(HOMES)
    if has_project:
        save(user)
    edit(user)
    user.command("Save the table as CSV", saves=user.folder / "edited.csv")
    assert user.window.isWindowModified() == has_project
    change(user, l2=1.0)
    assert closing_asks(user)


def test_kept_runs_outlast_every_change_and_are_saved(user):
    for rate in (0.1, 0.2, 0.3):
        keep(user, rate=rate)
    kept = user.workspace.kept
    edit(user)
    assert not user.workspace.kept
    user.command("Undo")
    assert user.workspace.kept == kept and len(kept) == 3
    edit(user)
    change(user, features=user.workspace.table.names[:2], test_size=0.25)
    user.command("Race five rates")
    saved = load_project(save(user)).tabs["linear"].kept_by_hand
    assert [run.plan.rate for run in saved] == [0.1, 0.2, 0.3]
    assert saved[0].last.theta.tolist() == kept[0].last.theta.tolist()
    user.workspace.use_kept(kept[1])
    assert (user.workspace.table, user.workspace.method.rate) == (kept[1].problem.table, 0.2)


@pytest.mark.parametrize(
    ("choice", "on_disk"), [("Both", "theirs"), ("Mine", "mine"), ("The file", "theirs")]
)
def test_two_windows_on_one_project_do_not_overwrite_each_other(launch, choice, on_disk):
    first, second = launch(), launch()
    second.open(path := save(first))
    second.window.document.write_notes("theirs")
    second.command("Save the project")
    first.window.document.write_notes("mine")
    first.command("Save the project", saves=first.folder / "copy.dlab")
    assert load_project(path).notes == "theirs"
    answer(first, choice)
    assert load_project(path).notes == on_disk and not first.window.isWindowModified()
    assert first.window.document.notes == load_project(first.window.document.path).notes
    assert (first.folder / "copy.dlab").exists() == (choice == "Both")


def test_a_project_that_is_deleted_while_open_is_unsaved_again(user):
    (path := save(user)).unlink()
    assert closing_asks(user) and "deleted" in user.message
    take_offer(user, "Save it again")
    assert path.exists() and not closing_asks(user)


def test_an_edit_made_in_a_lesson_is_saved_beside_the_student_s_own_work(user):
    user.open(HOMES)
    user.window.document.show_lesson(sample_state("two-houses"))
    user.settle()
    assert not user.window.isWindowModified()
    edit(user, "123")
    assert user.window.isWindowModified()
    project = load_project(save(user))
    assert project.lesson.tabs["linear"].table.columns[1].values[0] == 123
    assert project.tabs["linear"].table.name == "table.csv" and not user.window.isWindowModified()


def test_closing_waits_for_a_file_that_is_being_made(user):
    release = user.window.worker.hold(user.folder / "run.gif")
    user.command("Quit")
    was_waiting = user.window.isVisible() and "closes when" in user.message
    release()
    assert was_waiting
    user.wait_until(user.window.isHidden)


def test_the_recovery_warning_does_not_hide_a_failed_save(user, monkeypatch):
    def refuse(*_):
        raise UserError("The disk is full.")

    monkeypatch.setattr(recovery, "save_project", refuse)
    edit(user)
    save(user, "no such folder/work.dlab")
    user.window.recovery.copy_now()
    user.settle()
    assert "could not be saved" in user.message


def first_student(user):
    user.open(EXAMS, "secret exams.csv")
    user.workspace.change_method(rate=0.5)
    user.open(HOMES, "secret homes.csv")
    user.window.document.write_notes("secret notes")
    user.window.document.change_coursework(lambda _: ANSWERS)


@pytest.mark.parametrize("start", ["New project", "New empty table", "Paste as", "Open…", "Two houses"])
def test_nothing_passes_to_the_next_student(user, start):
    first_student(user)
    before = save(user, "first.dlab").read_bytes()
    (user.folder / "next.csv").write_text(HOMES)
    paste(user, HOMES) if start == "Paste as" else user.command(start, opens=user.folder / "next.csv")
    user.command("Undo")
    edit(user)
    user.command("Save the project", saves=user.folder / "second.dlab")
    with zipfile.ZipFile(user.folder / "second.dlab") as archive:
        manifest = archive.read("project.json").decode()
    assert not any(word in manifest for word in ("secret", "Kim", "crawls", user.folder.name))
    assert (user.folder / "first.dlab").read_bytes() == before


@pytest.mark.parametrize("is_saved", [False, True])
def test_notes_and_answers_come_along_when_that_is_asked_for(user, is_saved):
    first_student(user)
    if is_saved:
        save(user)
    user.command("New empty table")
    take_offer(user, "Bring") if is_saved else answer(user, "Put it in this project")
    document = user.window.document
    assert (document.notes, document.coursework, document.path) == ("secret notes", ANSWERS, None)
    assert [state.table.name for state in document.project.tabs.values()] == ["New table", "secret exams.csv"]


def test_a_race_and_a_look_at_a_lesson_are_no_work(user):
    user.tab.playback.set_full_speed(True)
    user.command("Race five rates")
    raced = user.workspace.kept
    user.window.menus.lessons.actions()[0].trigger()
    user.wait_until(lambda: user.window.document.is_in_lesson)
    user.settle()
    user.window.document.leave_lesson()
    user.settle()
    assert len(raced) == 5 and user.workspace.kept == raced and not closing_asks(user)


def test_unsaved_means_that_it_differs_from_the_disk(user):
    user.open(HOMES)
    edit(user, "311")
    assert user.window.isWindowModified()
    edit(user, "310")
    assert not user.window.isWindowModified()
    save(user)
    change(user, degree=2)
    assert user.window.isWindowModified()
    user.command("Undo")
    show(user, "logistic")
    user.workspace.select_rows([1, 2])
    assert not closing_asks(user)


def test_work_that_is_opened_for_marking_cannot_be_changed(launch):
    student, teacher = launch(), launch()
    student.window.document.write_notes("mine")
    before = (path := save(student)).read_bytes()
    teacher.window.opening.open_file(path, read_only=True)
    teacher.settle()
    table = teacher.workspace.table
    edit(teacher)
    teacher.window.document.write_notes("the teacher's")
    teacher.train()
    teacher.command("Save the project", saves=path)
    assert teacher.workspace.table is table and teacher.window.document.notes == "mine"
    assert path.read_bytes() == before and not teacher.window.preferences.recent[1:]
    assert "read-only" in teacher.window.windowTitle() and not closing_asks(teacher)


def test_closing_waits_for_the_animation(user):
    user.sample("two-houses")
    user.train()
    QTimer.singleShot(0, user.window.close)
    user.command("Animation", saves=user.folder / "run.gif")
    user.wait_until(user.window.isHidden)
    assert (user.folder / "run.gif").read_bytes().startswith(b"GIF")
