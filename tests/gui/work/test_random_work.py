"""A seeded walk through all that can be done to the user's work, with two rules checked after every action.

Whatever the user makes gets a mark of its own, a number or a word, which is then looked for on screen and
in the files.
"""

import os
import random
from itertools import count

from core.data.editing import rename_column, set_cells
from core.document.coursework import named
from core.document.opening import sample_state
from core.files.project import load_project, save_project
from tests.core.files.made_up import plain
from tests.gui.work.doing import EXAMS, HOMES, LOANS, Button, answer, paste, show

FIRST_MARK = 700_001


def marks_in_table(table):
    numbers = (column.values for column in table.columns if column.kind == "number")
    return {int(value) for values in numbers for value in values if value >= FIRST_MARK}


def marks_in(project):
    marks = {int(word) for word in f"{project.notes} {project.coursework.student}".split()}
    for state in project.tabs.values():
        marks |= marks_in_table(state.table) | {run.plan.method.batch_size for run in state.kept_by_hand}
    return marks


class Walk:
    def __init__(self, user, seed):
        self.user, self.document, self.chance = user, user.window.document, random.Random(seed)
        self.marks, self.names = count(FIRST_MARK), count()
        # What a file is known to hold, while its bytes stay the same.
        self._read = {}

    def on_screen(self):
        return marks_in(self.document.project)

    def on_disk(self):
        marks = set()
        for path in self.user.folder.glob("saved*"):
            if (content := path.read_bytes()) not in self._read:
                cells = content.decode(errors="replace").replace(",", " ").split()
                in_text = {int(cell) for cell in cells if cell.isascii() and cell.isdigit()}
                self._read[content] = marks_in(load_project(path)) if path.suffix == ".dlab" else in_text
            marks |= self._read[content]
        return marks

    def new_file(self, suffix=".dlab"):
        return self.user.folder / f"saved {next(self.names)}{suffix}"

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

    def take_use_kept(self):
        if kept := self.user.workspace.all_kept:
            self.user.workspace.use_kept(self.pick(kept))

    # Actions that must lose nothing.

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
        self.document.write_notes(f"{self.document.notes} {next(self.marks)}")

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
        self.user.command(self.pick(["Save the project", "Save the project as"]), saves=self.new_file())

    def do_save_table(self):
        self.user.command("Save the table as CSV", saves=self.new_file(".csv"))

    def do_open_project(self):
        if saved := sorted(self.user.folder.glob("saved*.dlab")):
            self.user.open(self.pick(saved))

    def do_delete_project(self):
        if path := self.document.path:
            path.unlink(missing_ok=True)
            self.user.window.saving.check_file()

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
        name = self.pick(
            [*(name for name in dir(self) if name.startswith(("do_", "take_"))), "take_edit_cell"]
        )
        before = self.on_screen()
        getattr(self, name)()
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
        assert self.user.window.isWindowModified() or self.on_screen() <= self.on_disk(), name
        self.check_round_trip()

    def check_round_trip(self):
        project, path = self.document.project, self.user.folder / "check.dlab"
        save_project(project, path)
        assert plain(load_project(path)) == plain(project)


def test_nothing_is_lost_and_what_is_saved_comes_back(user, monkeypatch):
    walk = Walk(user, int(os.environ.get("WORK_SEED", "1")))
    # Whenever a question leads to a dialog, it gets a new name.
    monkeypatch.setattr("gui.files.saving.ask_to_save", lambda *_: walk.new_file())
    for _ in range(int(os.environ.get("WORK_ACTIONS", "100"))):
        walk.act()
