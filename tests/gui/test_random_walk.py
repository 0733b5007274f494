"""A seeded student who does anything, in any order, without waiting for a run to end.

WALK_ACTIONS and WALK_SEED make the walk longer or different. To hunt for a native crash, run it on an X
display, with the allocators' checks on:

    MALLOC_PERTURB_=165 PYTHONMALLOC=debug QT_QPA_PLATFORM=xcb WALK_ACTIONS=20000 WALK_SEED=7 \\
        xvfb-run -a -s "-screen 0 1366x768x24" pytest -s tests/gui/test_random_walk.py
"""

import gc
import os
import random
import re
import sys
import time
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QCoreApplication, QEvent, QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLabel,
    QLineEdit,
    QMenu,
    QSlider,
    QTabBar,
    QTableView,
    QWidget,
)

from core.document.opening import sample_project
from core.model.terms import term_text
from gui.app import SWITCH_INTERVAL
from gui.plots.plot import Plot

ACTIONS = int(os.environ.get("WALK_ACTIONS", 200))
SEED = int(os.environ.get("WALK_SEED", 1))
TYPED = [
    "",
    "0",
    "1",
    "2",
    "3",
    "0,05",
    "1e-12",
    "1e9",
    "1e300",
    "-4",
    "30",
    "1200",
    "yes",
    "<b>&",
    "2024-03-01",
    "size * 2",
    "sqrt(a",
    "rooms == 2",
    "1; 2; 3",
]
KEYS = [
    Qt.Key.Key_Left,
    Qt.Key.Key_Right,
    Qt.Key.Key_Up,
    Qt.Key.Key_Down,
    Qt.Key.Key_Return,
    Qt.Key.Key_Delete,
]


def made_up_table(rows, numbers, categories):
    """Returns the CSV text of a table whose last column, Sales, depends on the first three."""
    generator = np.random.default_rng(0)
    values = generator.normal(50, 10, (rows, numbers)).round(1)
    labels = generator.choice(["Bad", "Medium", "Good"], (rows, categories))
    sales = (values[:, :3].sum(axis=1) + generator.normal(0, 10, rows)).round(2)
    names = [*(f"x{i}" for i in range(numbers)), *(f"kind{i}" for i in range(categories)), "Sales"]
    cells = np.column_stack([values.astype(str), labels, sales.astype(str)])
    return "\n".join(",".join(line) for line in [names, *cells.tolist()])


# Rows, number columns and category columns. The tall table is large enough to be shared among the cores.
LARGER_TABLES = {"shops.csv": (400, 7, 3), "wide.csv": (300, 125, 2), "tall.csv": (24_000, 18, 2)}
FILES = {
    "plain.csv": "size,rooms,price\n"
    + "".join(f"{900 + 37 * i},{1 + i % 4},{200 + 9 * i + i * i % 31}\n" for i in range(40)),
    "mixed.csv": "day;town;<i>x;y\n"
    + "".join(
        f"{13 + i}/03/2024;{'ABC'[i % 3]};{'?' if i == 4 else f'{i},5'};{('no', 'yes')[i * i % 5 > 1]}\n"
        for i in range(15)
    ),
    "extreme.csv": "a,b,y\n" + "".join(f"{10**14 + i},{i * i}e-12,{i % 7}\n" for i in range(12)),
    "one row.csv": "x,y\n1,2\n",
    "empty.csv": "",
}


class Walker:
    def __init__(self, user, monkeypatch):
        self.user, self.window, self.qtbot = user, user.window, user.qtbot
        self.random = random.Random(SEED)
        self.actions_during_work = self.scripts_finished = 0
        self._script = iter(())
        for name, text in FILES.items():
            (user.folder / name).write_text(text)
        for name, shape in LARGER_TABLES.items():
            (user.folder / name).write_text(made_up_table(*shape))
        monkeypatch.setattr(QFileDialog, "getOpenFileName", self._file_to_open)
        monkeypatch.setattr(QFileDialog, "getSaveFileName", self._file_to_save)
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(user.folder))

    def _file_to_open(self, *_):
        return str(
            self.user.folder / self.random.choice([*FILES, "saved.dlab", "saved.dlab", "missing.csv"])
        ), ""

    def _file_to_save(self, _parent, _title, suggestion, *_):
        return str(self.user.folder / f"saved.{suggestion.rpartition('.')[2]}"), ""

    def act(self):
        choose = self.random.choice
        is_working = self.user.tab.playback.is_playing or not self.window.worker.is_idle
        self.actions_during_work += is_working
        if self.random.random() < 0.15:
            self.qtbot.wait(choose([5, 30]) if is_working else 1)
        elif isinstance(popup := QApplication.activePopupWidget(), QMenu):
            popup.close()
            self.random.choice([action for action in popup.actions() if not action.isSeparator()]).trigger()
        elif popup:
            popup.close()
        elif dialog := QApplication.activeModalWidget():
            self._use_something_in(dialog)
        elif next(self._script, False):
            pass
        elif self.random.random() < 0.005:
            self.start_script(*self.random.choices(list(LARGER_TABLES), weights=[6, 1, 1]))
        elif self.random.random() < 0.22:
            QGuiApplication.clipboard().setText(choose(["1\t2\n3\t5\n4\t4", "a b", FILES["plain.csv"]]))
            self._command()
        elif self.random.random() < 0.12:
            self.user.find("trainButton").click()
        else:
            self._use_something_in(self.random.choice([self.window, self.user.tab]))
        QApplication.processEvents()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def start_script(self, name):
        self._script = self._train_a_lasso_and_enlarge_its_coefficients(name)

    def _train_a_lasso_and_enlarge_its_coefficients(self, name):
        """Takes the steps that once ended in a native crash, one for each action."""
        self.window.opening.open_file(self.user.folder / name)
        yield True
        self.user.wait_until(lambda: not self.window.worker.is_busy("open"))
        yield True  # there may be a question about unsaved work to answer
        tab, table = self.user.tab, self.user.workspace.table
        if table.name != name or "Sales" not in table.names[4:]:
            return
        tab.workspace.choose_target("Sales")
        tab.workspace.change_spec(features=tuple(n for n in table.names if n != "Sales"))
        yield True
        tab.show_view("terms")
        terms = []
        for first in (0, 2):
            terms.append(term_text(table.names[first : first + 2]))
            tab.workspace.change_spec(terms=tuple(terms))
            yield True
        tab.workspace.change_spec(l1=0.05)
        tab.show_view("path")
        yield True
        tab.playback.train()
        yield True
        tab.show_view("coefficients")
        tab.enlarge("coefficients")
        self.scripts_finished += 1
        yield True

    def _command(self):
        self.random.choice(self.user.menus()).aboutToShow.emit()
        self.random.choice([action for action in self.user.commands() if action.isEnabled()]).trigger()

    def _use_something_in(self, root):
        kinds = (QAbstractButton, QComboBox, QLineEdit, QSlider, QTabBar, QTableView, Plot)
        widgets, below = root.findChildren(QWidget), self.random.randrange
        # Drawing until one can be used is quicker than asking every widget.
        drawn = (widgets.pop(below(len(widgets))) for _ in range(len(widgets)))
        widget = next(w for w in drawn if w.isVisible() and w.isEnabled() and isinstance(w, kinds))
        if isinstance(widget, QAbstractButton):
            widget.click()
        elif isinstance(widget, QComboBox | QTabBar):
            widget.setCurrentIndex(below(max(1, widget.count())))
        elif isinstance(widget, QLineEdit):
            widget.setText(self.random.choice(TYPED))
            self.qtbot.keyClick(widget, Qt.Key.Key_Return)
        elif isinstance(widget, QSlider):
            widget.setValue(below(widget.minimum(), widget.maximum() + 1))
        elif isinstance(widget, QTableView):
            self._use_table(widget)
        else:
            self._use_mouse_and_keys(widget)

    def _use_table(self, view):
        model, below = view.model(), self.random.randrange
        if not (model.rowCount() and model.columnCount()):
            return
        cell = model.index(below(model.rowCount()), below(model.columnCount()))
        view.setCurrentIndex(cell)
        if not below(4):
            self.qtbot.keyClick(view, self.random.choice([Qt.Key.Key_Space, *KEYS]))
        elif below(2):
            model.setData(cell, self.random.choice(TYPED))
        else:
            view.horizontalHeader().sectionClicked.emit(cell.column())

    def _use_mouse_and_keys(self, widget):
        area = widget.viewport() if hasattr(widget, "viewport") else widget
        start, end = (
            QPoint(*(self.random.randrange(1, max(2, n)) for n in area.size().toTuple())) for _ in range(2)
        )
        button = self.random.choice([Qt.MouseButton.LeftButton] * 3 + [Qt.MouseButton.RightButton])
        self.qtbot.mousePress(area, button, pos=start)
        self.qtbot.mouseMove(area, end)
        self.qtbot.mouseRelease(area, button, pos=end)
        self.qtbot.keyClick(widget, self.random.choice(KEYS))

    def check(self):
        """No result stands beside data or settings that it did not come from."""
        space, find = self.user.workspace, self.user.find
        assert find("dataTable").cells.table is space.table
        assert all(run.problem.table is space.table for run in space.runs)
        assert self.user.tab.shown_views and all(
            self.user.tab.view(id).isVisible() for id in self.user.tab.shown_views
        )
        if space.run is None:
            assert "=" not in find("equationText").text() and not find("predictResult").text()
            assert space.error or space.is_building
        else:
            assert replace(space.run.problem.spec, keep_redundant=False) == replace(
                space.spec, keep_redundant=False
            )
            assert space.is_building or space.run.plan.method == space.method
            assert np.isfinite(space.step.theta).all()
            assert space.is_trained or space.is_building or not find("predictResult").text()
        shown = " ".join(label.text() for label in self.user.tab.findChildren(QLabel) if label.isVisible())
        assert not re.search(r"\b(nan|inf)\b", shown)
        assert "unexpectedly" not in self.user.message


def live_blocks(user):
    """Python's allocations, with the window put back to a small, known state."""
    for dialog in user.window.findChildren(QDialog):
        dialog.close()
    user.window.document.start(sample_project())
    for mode in user.window.tabs:
        user.window.show_mode(mode)
        user.settle()
    gc.collect()
    return sys.getallocatedblocks()


def test_a_random_walk(launch, monkeypatch, request):
    request.addfinalizer(partial(sys.setswitchinterval, sys.getswitchinterval()))
    sys.setswitchinterval(SWITCH_INTERVAL)  # so that the threads interleave as they do in the app
    walker, blocks = Walker(launch(), monkeypatch), []
    walker.start_script("shops.csv")
    for done in range(1, ACTIONS + 1):
        walker.act()
        if walker.window.isHidden():
            walker.user.leave()
            walker.user = launch()
            walker.window = walker.user.window
        walker.check()
        if done % 2_000 == 0:
            blocks.append(live_blocks(walker.user))
            print(
                f"{done:,} actions ({walker.actions_during_work:,} during a run or a job), "
                f"{walker.scripts_finished} scripts, {blocks[-1]:,} blocks, {time.process_time():.0f} s CPU",
                flush=True,
            )
    assert walker.scripts_finished and walker.actions_during_work
    # Early on, libraries and views are still being loaded for the first time.
    assert len(blocks) < 4 or blocks[-1] < 1.1 * blocks[len(blocks) // 2]
