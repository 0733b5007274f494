"""A seeded student who does anything, in any order, without waiting.

WALK_ACTIONS and WALK_SEED make the walk longer or different.
"""

import gc
import os
import random
import re
import sys
from dataclasses import replace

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
        for name, text in FILES.items():
            (user.folder / name).write_text(text)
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
        if self.random.random() < 0.15:
            self.qtbot.wait(choose([5, 30]))
        elif isinstance(popup := QApplication.activePopupWidget(), QMenu):
            popup.close()
            self.random.choice([action for action in popup.actions() if not action.isSeparator()]).trigger()
        elif popup:
            popup.close()
        elif dialog := QApplication.activeModalWidget():
            self._use_something_in(dialog)
        elif self.random.random() < 0.22:
            QGuiApplication.clipboard().setText(choose(["1\t2\n3\t5\n4\t4", "a b", FILES["plain.csv"]]))
            self._command()
        elif self.random.random() < 0.12:
            self.user.find("trainButton").click()
        else:
            self._use_something_in(self.random.choice([self.window, self.user.tab]))
        QApplication.processEvents()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def _command(self):
        self.random.choice(self.user.menus()).aboutToShow.emit()
        self.random.choice([action for action in self.user.commands() if action.isEnabled()]).trigger()

    def _use_something_in(self, root):
        kinds = (QAbstractButton, QComboBox, QLineEdit, QSlider, QTabBar, QTableView, Plot)
        usable = [
            w for w in root.findChildren(QWidget) if isinstance(w, kinds) and w.isVisible() and w.isEnabled()
        ]
        widget, below = self.random.choice(usable), self.random.randrange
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


def test_a_random_walk(launch, monkeypatch):
    walker, blocks = Walker(launch(), monkeypatch), []
    for done in range(1, ACTIONS + 1):
        walker.act()
        if walker.window.isHidden():
            walker.user.leave()
            walker.user = launch()
            walker.window = walker.user.window
        walker.check()
        if done % 2_000 == 0:
            blocks.append(live_blocks(walker.user))
            print(f"{done:,} actions, {blocks[-1]:,} blocks")
    # Early on, libraries and views are still being loaded for the first time.
    assert len(blocks) < 4 or blocks[-1] < 1.1 * blocks[len(blocks) // 2]
