"""Projects, the question before work is lost, and recovery."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from PySide6.QtCore import SIGNAL, QStandardPaths, QTimer
from PySide6.QtWidgets import QFileDialog

from tests.gui.work.doing import HOMES, Button, answer, crash, edit, editor_of, take_offer


def test_a_project_brings_back_both_tabs_without_the_table(launch):
    user = launch()
    path = user.open(HOMES)
    edit(user, "305")
    user.train()
    user.command("Keep this run")
    user.find("timeline").setValue(7)
    user.type(user.find("predictInput"), "2.5")
    linear = user.tab.model.results.prediction.value
    user.workspace.look(sort=("price", True))
    user.sample("iris")
    user.train()
    equation = user.find("equationText").text()
    user.window.show_stage("check")
    user.tab.show_view("coefficients")
    user.command("Notes")
    user.window.notes.editor.setPlainText("It <b>worked</b>.")
    user.command("Save the project", saves=user.folder / "ours")
    assert not user.window.isWindowModified()
    path.unlink()

    other = launch()
    other.open(user.folder / "ours.dlab")
    assert other.tab.stage == "check" and "coefficients" in other.tab.shown_views
    other.window.show_stage("train")
    assert (
        other.find("equationText").text() == equation and other.window.document.notes == "It <b>worked</b>."
    )
    other.window.show_mode("linear")
    other.settle()
    assert other.find("dataTable").model().index(0, 1).data() == "880"
    assert other.tab.model.results.prediction.value == linear
    assert other.workspace.position == 7 and other.workspace.runs == list(other.workspace.kept)
    assert not other.window.isWindowModified()


def test_a_run_that_one_click_makes_again_is_not_asked_about(user):
    user.train()
    assert user.window.close()


@pytest.mark.parametrize("leave", ["Quit", "New empty table"])
def test_cancel_keeps_edited_work(user, leave):
    edit(user)
    table = user.workspace.table
    user.command(leave)
    user.question.button(Button.Cancel).click()
    user.settle()
    assert user.window.isVisible() and user.workspace.table is table


def test_save_from_the_question_writes_and_then_closes(user):
    edit(user)
    user.command("Quit", saves=user.folder / "late.dlab")
    user.question.button(Button.Save).click()
    user.wait_until(user.window.isHidden)
    assert (user.folder / "late.dlab").exists()


def test_a_failed_save_says_so_and_closes_nothing(user):
    edit(user)
    user.command("Quit", saves=user.folder / "no such folder" / "late.dlab")
    user.question.button(Button.Save).click()
    user.settle()
    assert "late.dlab" in user.message and user.window.isVisible() and user.window.isWindowModified()


def test_saving_after_another_table_was_opened_does_not_replace_the_project_unasked(user):
    project = user.folder / "first.dlab"
    user.command("Save the project", saves=project)
    before = project.read_bytes()
    user.open(HOMES)
    user.command("Save the project", saves=user.folder / "second.dlab")
    assert project.read_bytes() == before and (user.folder / "second.dlab").exists()


def test_a_cut_project_is_refused(user):
    user.command("Save the project", saves=user.folder / "whole.dlab")
    table = user.workspace.table
    user.open((user.folder / "whole.dlab").read_bytes()[:-300], "cut.dlab")
    assert "cut.dlab" in user.message and user.workspace.table is table


def test_a_living_window_s_copy_is_not_offered_and_goes_on_a_clean_exit(launch):
    first = launch()
    edit(first)
    first.window.recovery.copy_now()
    first.settle()
    assert len(list((first.folder / "recovery").glob("*/*.dlab"))) == 1
    assert launch().message.strip() == ""
    first.window.close_without_asking()
    assert not list((first.folder / "recovery").iterdir())


CRASH = """
import os, sys, pathlib
from gui import app
from gui.files import recovery
from gui.teaching.menus import Teaching
recovery.recovery_folder = lambda: pathlib.Path(sys.argv[1])
window = app.open_window()
window.document.write_notes(sys.argv[2])
window.findChild(Teaching).editor.outline.remember.setPlainText(sys.argv[2])
window.recovery.copy_now()
while not window.worker.is_idle:
    app._application().processEvents()
os._exit(9)
"""


def test_work_from_two_crashed_windows_is_offered_back(launch, tmp_path, pytestconfig):
    for notes in ("one", "two"):
        subprocess.run([sys.executable, "-c", CRASH, tmp_path / "recovery", notes], cwd=pytestconfig.rootpath)
    restored = []
    for user in (launch(), launch()):
        assert "did not close properly" in user.message
        user.click(user.window.banner.notice.buttons[0])
        user.settle()
        assert user.window.isWindowModified()
        restored.append((user.window.document.notes, editor_of(user).draft.remember))
    assert sorted(restored) == [("one", "one"), ("two", "two")]


def age(path, minutes):
    then = time.time() - 60 * minutes
    os.utime(path, (then, then))


def lock_from_another_computer(user):
    """Leaves a copy whose lock names a process on another host, in the form that QLockFile writes."""
    user.window.document.write_notes("from room 4")
    crash(user)
    (folder,) = (user.folder / "recovery").iterdir()
    (lock := folder.with_suffix(".lock")).write_text("4242\npython\nanother-computer\nanother-id\n\n")
    return lock


def test_a_copy_left_on_another_computer_is_offered_when_its_lock_is_old(launch):
    age(lock_from_another_computer(launch()), minutes=10)
    user = launch()
    take_offer(user, "Restore it")
    assert user.window.document.notes == "from room 4"


def test_another_computer_s_copy_is_left_alone_until_its_lock_expires(launch):
    lock = lock_from_another_computer(launch())
    user = launch()
    assert user.message.strip() == ""
    age(lock, minutes=10)
    user.window.recovery.renew()
    assert "did not close properly" in user.message


def test_a_living_window_renews_its_lock_and_replaces_a_copy_that_was_taken(user):
    edit(user)
    user.window.recovery.copy_now()
    user.settle()
    (lock,), (copy,) = (user.folder.glob(f"recovery/{name}") for name in ("*.lock", "*/*.dlab"))
    age(lock, minutes=10)
    copy.unlink()
    user.window.recovery.renew()
    assert time.time() - lock.stat().st_mtime < 300
    user.wait_until(copy.exists)


class SessionManager:
    """Stands in for the system's, which Qt gives only while the user is logging off."""

    def __init__(self, may_ask):
        self.may_ask, self.is_cancelled = may_ask, False

    def allowsInteraction(self):
        return self.may_ask

    def release(self):
        pass

    def cancel(self):
        self.is_cancelled = True


def test_a_window_hears_of_logging_off(launch, qapp):
    signal = SIGNAL("commitDataRequest(QSessionManager&)")
    before = qapp.receivers(signal)
    launch()
    assert qapp.receivers(signal) == before + 1


@pytest.mark.parametrize(
    ("button", "name", "goes_on"),
    [
        (Button.Save, "work.dlab", True),
        (Button.Save, "no such folder/work.dlab", False),
        (Button.Discard, "work.dlab", True),
        (Button.Cancel, "work.dlab", False),
    ],
)
def test_logging_off_asks_as_closing_does(user, button, name, goes_on):
    edit(user)
    user.answer_dialogs(saves=user.folder / name)
    QTimer.singleShot(0, lambda: user.question.button(button).click())
    user.window.prepare_to_log_off(manager := SessionManager(may_ask=True))
    assert user.window.isHidden() == goes_on != manager.is_cancelled
    assert (user.folder / name).exists() == (goes_on and button == Button.Save)
    assert bool(list(user.folder.glob("recovery/*/*.dlab"))) != goes_on


def test_logging_off_with_no_time_to_ask_keeps_a_copy(user):
    user.window.prepare_to_log_off(SessionManager(may_ask=True))
    assert user.window.isVisible() and not (user.folder / "recovery").exists()
    edit(user)
    user.window.prepare_to_log_off(SessionManager(may_ask=False))
    assert list(user.folder.glob("recovery/*/*.dlab")) and user.question is None


def test_work_done_while_closing_is_put_off_is_asked_about(user):
    release = user.window.worker.hold(user.folder / "run.gif")
    user.window.saving.give_up()
    edit(user)
    release()
    user.wait_until(lambda: user.question)
    answer(user, Button.Cancel)
    assert user.window.isVisible()


def test_the_first_save_starts_in_documents(user, monkeypatch):
    (documents := user.folder / "Documents").mkdir()
    monkeypatch.setattr(QStandardPaths, "writableLocation", lambda place: str(user.folder / place.name[:9]))
    asked = []
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *given: asked.append(given[2]) or ("", ""))
    user.window.saving.save()
    assert Path(asked[0]).parent == documents
