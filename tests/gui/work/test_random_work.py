"""A seeded walk through all that can be done to the user's work, with two rules checked after every action.

Whatever the user makes gets a mark of its own, a number or a word, which is then looked for on screen and
in the files.
"""

import os
import random
import subprocess
import sys
import tomllib
from itertools import count
from pathlib import Path

import pytest
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication
from pytestqt.qt_compat import qt_api
from pytestqt.qtbot import QtBot

from core.data.editing import rename_column, set_cells
from core.document.coursework import named
from core.document.opening import sample_state
from core.files.project import load_project, save_project
from gui.files import recovery
from gui.teaching.menus import Teaching
from tests.core.files.made_up import plain
from tests.gui.conftest import User
from tests.gui.work.doing import (
    EXAMS,
    HOMES,
    LOANS,
    Button,
    answer,
    crash,
    edit_lesson_file,
    editor_of,
    paste,
    show,
    take_offer,
)

SEED, ACTIONS = int(os.environ.get("WORK_SEED", "1")), int(os.environ.get("WORK_ACTIONS", "120"))
FIRST_MARK = 700_001


def marks_in_table(table):
    numbers = (column.values for column in table.columns if column.kind == "number")
    return {int(value) for values in numbers for value in values if value >= FIRST_MARK}


def marks_in(project):
    marks = {int(word) for word in f"{project.notes} {project.coursework.student}".split()}
    for state in project.tabs.values():
        marks |= marks_in_table(state.table) | {run.plan.method.batch_size for run in state.kept_by_hand}
    return marks


def marks_in_file(path):
    if path.suffix == ".dlab":
        return marks_in(load_project(path))
    text = path.read_text(encoding="utf-8-sig")
    if path.suffix == ".toml":
        text = tomllib.loads(text).get("remember", "")
    return {int(word) for word in text.replace(",", " ").split() if word.isascii() and word.isdigit()}


class Walk:
    def __init__(self, launch, monkeypatch):
        self.deck = []
        self.launch, self.user, self.chance = launch, launch(), random.Random(SEED)
        self.marks, self.names = count(FIRST_MARK), count()
        self.folder = self.user.folder / "saved"
        self.folder.mkdir(exist_ok=True)
        # What a file is known to hold, while its bytes stay the same.
        self._read = {}
        # Whenever work is saved, it gets a new name.
        monkeypatch.setattr("gui.files.saving.ask_to_save", lambda *given: self.new_file(suffix=given[-1]))

    @property
    def document(self):
        return self.user.window.document

    def on_screen(self):
        draft = self.document.draft
        written = (draft.lesson.remember or "") if draft else ""
        return marks_in(self.document.project) | set(map(int, written.split()))

    def on_disk(self):
        marks = set()
        for path in self.folder.iterdir():
            if (content := path.read_bytes()) not in self._read:
                self._read[content] = marks_in_file(path)
            marks |= self._read[content]
        return marks

    def at_risk(self):
        """Read-only work may show the table of one of its kept models, which its file holds as well."""
        saved = self.document.disk.tabs if self.document.is_read_only else ()
        kept = (run.problem.table for state in saved for run in state.kept_by_hand)
        return self.on_screen().difference(*map(marks_in_table, kept))

    def new_file(self, suffix):
        return self.folder / f"{next(self.names)}{suffix}"

    def files_in_use(self):
        return [path for path in self.document.paths if path.parent == self.folder and path.exists()]

    def pick(self, items):
        return self.chance.choice(list(items))

    # Actions that take something away on purpose. Undo has to bring it back.

    def take_edit_cell(self):
        table = self.user.workspace.table
        column = self.pick(j for j, column in enumerate(table.columns) if column.kind == "number")
        cells = {(self.chance.randrange(table.rows), column): str(next(self.marks))}
        self.user.workspace.edit(lambda table: set_cells(table, cells))

    def take_clear_kept(self):
        self.user.command("Clear the kept runs")

    def take_kept_table(self):
        workspace = self.user.workspace
        if kept := [run for run in workspace.all_kept if run.problem.table.name == workspace.table.name]:
            workspace.use_kept_with_its_table(self.pick(kept))

    # Actions that must lose nothing.

    def do_use_kept(self):
        if kept := self.user.workspace.all_kept:
            self.user.workspace.use_kept(self.pick(kept))

    def do_keep(self):
        workspace = self.user.workspace
        workspace.change_method(batch_size=next(self.marks), steps=3)
        self.user.settle()
        if not workspace.error:
            self.user.command("Step")
            self.user.command("Keep this run")

    def do_setting(self):
        settings = [{"degree": 2}, {"degree": 1}, {"l2": 1.0}, {"scaling": "minmax"}, {"test_size": 0.25}]
        self.user.workspace.change_spec(**self.pick(settings))

    def do_rename(self):
        self.user.workspace.edit(lambda table: rename_column(table, 0, f"name {next(self.names)}"))

    def do_target(self):
        self.user.workspace.choose_target(self.pick(self.user.workspace.table.names))

    def do_notes(self):
        self.user.command("Notes")
        self.user.window.notes.editor.appendPlainText(str(next(self.marks)))
        self.user.window.notes.hide()

    def do_coursework(self):
        if not self.document.coursework.student:
            self.document.change_coursework(lambda work: named(work, str(next(self.marks))))

    def do_switch_tab(self):
        show(self.user, self.pick(["linear", "logistic"]))

    def do_open_table(self):
        self.user.open(self.pick([HOMES, EXAMS, LOANS]), f"table {next(self.names)}.csv")

    def do_paste(self):
        paste(self.user, HOMES.replace("310", str(next(self.marks))))

    def do_sample(self):
        self.user.sample(self.pick(["two-houses", "study-hours"]))

    def do_command(self):
        self.user.command(self.pick(["New project", "New empty table", "Use this table in", "Reset"]))

    def do_save(self):
        self.user.command(self.pick(["Save the project", "Save the project as"]))

    def do_save_table(self):
        self.user.command("Save the table as CSV")

    def do_open_project(self):
        if saved := sorted(self.folder.glob("*.dlab")):
            self.user.open(self.pick(saved))

    def do_delete_file(self):
        """A project that is open only to be read is not this user's to lose."""
        if (files := self.files_in_use()) and not self.document.is_read_only:
            self.pick(files).unlink()
            self.document.check_files()

    def do_export_over_a_table(self):
        if tables := [path for path in self.files_in_use() if path.suffix == ".csv"]:
            before = (path := self.pick(tables)).read_bytes()
            self.user.command("Step")
            self.user.command("History", saves=path)
            assert path.read_bytes() == before

    def do_write_lesson(self):
        self.user.command(self.pick(["Write a lesson", "Add this as a step"]))
        editor = editor_of(self.user)
        editor.done.click()
        editor.outline.remember.appendPlainText(str(next(self.marks)))

    def do_save_lesson(self):
        self.user.command("Write a lesson")
        editor = editor_of(self.user)
        if self.chance.random() < 0.5:
            editor.done.click()
            self.user.qtbot.keyClicks(editor.outline.title, "a")
        editor.save.click()

    def do_edit_another_lesson(self):
        if (saved := sorted(self.folder.glob("*.toml"))) and self.chance.random() < 0.7:
            edit_lesson_file(self.user, self.pick(saved))
        else:
            self.user.command("Write a lesson")
            editor_of(self.user).outline.origins.actions()[0].trigger()

    def do_mark(self):
        """Opens a hand-in read-only, from the table of marks, and may write a note on it."""
        if not any(self.folder.glob("*.dlab")):
            return
        marks = self.user.window.findChild(Teaching).marks
        marks.mark(self.folder)
        self.user.settle()
        place = self.pick(place for place, entry in enumerate(marks.sheet.entries) if entry.key)
        marks.students.table.selectRow(place)
        marks.students.read.click()
        self.user.settle()
        marks.hide()
        if not self.user.question and self.chance.random() < 0.5:
            self.do_notes()

    def do_crash(self):
        was_unsaved = self.user.window.isWindowModified()
        crash(self.user)
        self.user = self.launch()
        if was_unsaved:
            take_offer(self.user, "Restore it")

    def do_lesson(self):
        self.document.show_lesson(sample_state("two-houses"))
        self.user.workspace.change_spec(l2=1.0)
        self.check_round_trip()
        self.document.leave_lesson()

    def do_undo_and_redo(self):
        steps = self.chance.randint(0, len(self.document.history.past))
        for command in (*[self.document.undo] * steps, *[self.document.redo] * steps):
            command()

    def reply(self):
        """Whether the work was given up."""
        is_given_up = False
        while box := self.user.question:
            button = self.pick(box.buttons())
            is_given_up |= box.standardButton(button) == Button.Discard
            answer(self.user, button.text())
        return is_given_up

    def act(self):
        # The actions are dealt like cards, so that a short walk has every one of them several times.
        actions = [*(name for name in dir(self) if name.startswith(("do_", "take_"))), "take_edit_cell"]
        self.deck = self.deck or actions
        self.deck.remove(name := self.pick(self.deck))
        before = self.at_risk()
        self.user.window.banner.guarding(getattr(self, name))()  # read-only work refuses some actions
        self.user.settle()
        is_given_up = self.reply()
        missing = before - self.on_screen() - self.on_disk()
        if name.startswith("take_") and missing and not is_given_up:
            self.document.undo()
            assert missing <= self.on_screen(), name
            self.document.redo()
        else:
            assert is_given_up or not missing, name
        # Or closing now would lose it.
        assert self.user.window.isWindowModified() or self.at_risk() <= self.on_disk(), name
        self.check_round_trip()

    def check_round_trip(self):
        project, path = self.document.project, self.user.folder / "check.dlab"
        save_project(project, path)
        assert plain(load_project(path)) == plain(project)


def test_nothing_is_lost_and_what_is_saved_comes_back(launch, monkeypatch):
    walk = Walk(launch, monkeypatch)
    for _ in range(ACTIONS):
        walk.act()


def walk_until_killed(folder):
    """Runs in a process of its own. Once the window has made its copy unasked, it prints what is unsaved."""
    qt_api.set_qt_api("pyside6")
    app, monkeypatch = QApplication([]), pytest.MonkeyPatch()
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder / "settings"))
    monkeypatch.setattr(recovery, "recovery_folder", lambda: folder / "recovery")
    walk = Walk(lambda: User(QtBot(None), monkeypatch, folder), monkeypatch)
    for _ in range(ACTIONS // 6):
        walk.act()
    walk.do_notes()
    walk.do_write_lesson()
    walk.user.settle()
    walk.user.wait_until(lambda: not walk.user.window.recovery.is_copy_due)
    print(*walk.on_screen() - walk.on_disk(), flush=True)
    app.exec()


def test_the_unsaved_work_of_a_killed_process_comes_back(launch, monkeypatch, tmp_path, pytestconfig):
    command = [sys.executable, "-m", "tests.gui.work.test_random_work", tmp_path]
    with subprocess.Popen(command, cwd=pytestconfig.rootpath, stdout=subprocess.PIPE, text=True) as process:
        try:
            unsaved = set(map(int, process.stdout.readline().split()))
        finally:
            process.kill()
    walk = Walk(launch, monkeypatch)
    take_offer(walk.user, "Restore it")
    assert len(unsaved) >= 2 and unsaved <= walk.on_screen() and walk.user.window.isWindowModified()


if __name__ == "__main__":
    walk_until_killed(Path(sys.argv[1]))
