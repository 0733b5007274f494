"""Nothing is lost without a question, nothing passes to the next student, and there is no false alarm."""

import shutil
import zipfile

import numpy as np
import pytest
from PySide6.QtCore import Qt, QTimer

from core.data.editing import delete_rows
from core.document.opening import sample_state
from core.errors import UserError
from core.files.project import load_project, read_hand_in
from gui.files import recovery
from tests.gui.work.doing import (
    ANSWERS,
    EXAMS,
    HOMES,
    Button,
    answer,
    begin_typing,
    change,
    closing_asks,
    crash,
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


def test_a_model_that_is_saved_while_a_cell_is_being_typed_is_found_by_marking(user, monkeypatch):
    user.open(HOMES)
    user.train()
    begin_typing(user, "1.5")
    # With a larger table, the new fit is not ready within the frame.
    monkeypatch.setattr("gui.state.worker.FRAME_SECONDS", 0)
    path = save(user)
    assert read_hand_in(path).models["linear"].train["r2"] == pytest.approx(
        np.corrcoef([1.5, 2, 3, 4], [310, 490, 720, 880])[0, 1] ** 2
    )
    assert load_project(path).tabs["linear"].run.status == "converged" and not closing_asks(user)


def test_using_a_kept_model_keeps_the_rows_that_were_typed_since(user):
    user.open(HOMES)
    user.train()
    user.command("Keep this run")
    user.workspace.edit(lambda table: delete_rows(table, [0]))
    edit(user, "500")
    change(user, degree=2)
    user.window.show_stage("check")
    models = user.view("models")
    models.list.setCurrentRow(0)
    user.click(models.use)
    user.settle()
    assert user.workspace.table.column("price").values.tolist() == [500, 720, 880]
    slope, intercept = np.polyfit([2, 3, 4], [500, 720, 880], 1)
    assert user.workspace.model.coefficients[0] == pytest.approx([intercept, slope], rel=1e-5)
    take_offer(user, "Go back to the old table")
    assert user.workspace.table.rows == 4
    user.command("Undo")
    assert user.workspace.table.rows == 3


def pasted_and_saved_as_csv(user):
    paste(user, HOMES)
    (folder := user.folder / "stick").mkdir()
    user.command("Save the table as CSV", saves=folder / "homes.csv")
    assert not user.window.isWindowModified()
    return folder / "homes.csv"


@pytest.mark.parametrize(
    "spoil", [lambda path: shutil.rmtree(path.parent), lambda path: path.write_text(EXAMS)]
)
def test_a_table_whose_csv_is_lost_is_unsaved_again(user, spoil):
    spoil(pasted_and_saved_as_csv(user))
    assert closing_asks(user) and "homes.csv" in user.message
    user.answer_dialogs(saves=user.folder / "again.csv")
    take_offer(user, "Save the table")
    assert "880" in (user.folder / "again.csv").read_text() and not closing_asks(user)


def test_the_loss_of_a_csv_that_the_project_also_holds_is_no_alarm(user):
    path = pasted_and_saved_as_csv(user)
    save(user)
    path.unlink()
    assert not closing_asks(user) and "deleted" not in user.message


def test_an_export_does_not_replace_a_table_that_was_saved_as_csv(user):
    before = (path := pasted_and_saved_as_csv(user)).read_bytes()
    user.train()
    user.command("History", saves=path)
    assert path.read_bytes() == before and "would overwrite" in user.message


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
    take_offer(user, "Go back to the old table")
    assert (user.workspace.table, user.workspace.method.rate) == (kept[1].problem.table, 0.2)


@pytest.mark.parametrize(
    ("choice", "on_disk"), [("Keep both", "theirs"), ("Keep mine", "mine"), ("Use the file", "theirs")]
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
    assert (first.folder / "copy.dlab").exists() == (choice == "Keep both")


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
    was_waiting = user.window.isVisible() and "will close when" in user.message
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
    take_offer(user, "Copy them") if is_saved else answer(user, "Put it in this project")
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
    teacher.train()
    teacher.command("Save the project", saves=path)
    assert teacher.workspace.table is table and teacher.window.document.notes == "mine"
    assert path.read_bytes() == before and not teacher.window.preferences.recent[1:]
    assert "read-only" in teacher.window.windowTitle() and not closing_asks(teacher)


def notes_on_a_student_s_work(launch):
    student, teacher = launch(), launch()
    student.window.document.write_notes("mine")
    teacher.window.opening.open_file(path := save(student), read_only=True)
    teacher.settle()
    teacher.command("Notes")
    teacher.window.notes.editor.appendPlainText("Well done.")
    return teacher, path


@pytest.mark.parametrize("leave", ["Quit", "New empty table", "New project", "Open…"])
def test_notes_on_read_only_work_are_asked_about_and_saved_in_a_copy(launch, leave):
    teacher, path = notes_on_a_student_s_work(launch)
    teacher.command(leave, opens=path, saves=teacher.folder / "marked.dlab")
    answer(teacher, Button.Save)
    assert load_project(teacher.folder / "marked.dlab").notes == "mine\nWell done."
    assert load_project(path).notes == "mine"


def test_notes_on_read_only_work_outlast_a_crash(launch):
    teacher, _ = notes_on_a_student_s_work(launch)
    crash(teacher)
    take_offer(teacher := launch(), "Restore it")
    assert (teacher.window.document.notes, teacher.window.document.path) == ("mine\nWell done.", None)


def test_undo_in_the_notes_does_not_bring_back_the_last_student_s_words(user):
    user.command("Notes")
    box = user.window.notes.editor
    user.qtbot.keyClicks(box, "secret")
    box.selectAll()
    user.qtbot.keyClick(box, Qt.Key.Key_Delete)
    user.command("New project")
    user.command("Notes")
    box.undo()
    assert box.toPlainText() == user.window.document.notes == ""


def test_closing_waits_for_the_animation(user):
    user.sample("two-houses")
    user.train()
    QTimer.singleShot(0, user.window.close)
    user.command("Animation", saves=user.folder / "run.gif")
    user.wait_until(user.window.isHidden)
    assert (user.folder / "run.gif").read_bytes().startswith(b"GIF")
