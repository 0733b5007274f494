"""Ways of using Qt and pyqtgraph that can damage memory."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyqtgraph as pg
import shiboken6
from PySide6.QtWidgets import QLabel, QLineEdit, QWidgetItem

from core.views.drawing.axis import Axis
from core.views.drawing.chart import Chart, Points
from core.views.drawing.colours import LIGHT
from gui.plots import canvas as drawing
from gui.plots.canvas import Canvas
from gui.widgets.layout import Scroll, column, holding, row, set_tab_order


def test_removing_a_term_leaves_no_pointer_to_a_freed_layout_item(user):
    """PySide is not told when Qt frees a layout item, so the window must never ask for one."""
    user.sample("boston")
    first, second = user.workspace.table.names[:2]
    user.workspace.change_spec(features=(first, second), terms=(f"{first}*{second}",))
    user.view("terms")
    user.workspace.change_spec(terms=())
    user.settle()
    assert not [item for item in shiboken6.getAllValidWrappers() if isinstance(item, QWidgetItem)]


def test_tab_follows_the_layout_and_not_the_order_of_making(qtbot):
    fields = [QLineEdit() for _ in range(5)]
    line = row(fields[1], None, QLabel())
    box = column(fields[0], line, Scroll(column(fields[2], holding(row(fields[3])))))
    qtbot.addWidget(holder := holding(box))
    box.insertWidget(0, fields[4])
    line.insertWidget(0, fields[0])
    box.insertWidget(0, fields[1])
    set_tab_order([holder])
    visited, widget = [1], fields[1]
    while (widget := widget.nextInFocusChain()) is not fields[1]:
        if widget in fields:
            visited.append(fields.index(widget))
    assert visited == [1, 4, 0, 2, 3]


def test_the_plots_use_nothing_that_is_private_to_pyqtgraph():
    for layer in drawing.LAYERS.values():
        own = {name for base in (layer, drawing.Layer) for name in vars(base) if re.match("_[a-z]", name)}
        assert not own & {*dir(pg.ScatterPlotItem), *dir(pg.PlotCurveItem)}
    assert not re.search(r"self\.(data|opts)\b", Path(drawing.__file__).read_text(encoding="utf-8"))


def test_a_picture_larger_than_the_canvas_has_all_its_points_wherever_they_move(qtbot):
    qtbot.addWidget(canvas := Canvas())
    canvas.resize(150, 110)

    def is_marked_at_the_right(xs):
        points = Points(np.array(xs), np.full(len(xs), 0.5), "ink", size=30)
        chart = Chart("", Axis("", 0, 1), Axis("", 0, 1), [points])
        image = canvas.picture_of(chart, 1600, 900, 1, LIGHT)
        return any(image.pixelColor(x, 430).lightness() < 100 for x in range(1300, 1590))

    moves = [[0.1], [0.1, np.nan, 0.9], [], [0.9]]
    assert list(map(is_marked_at_the_right, moves)) == [False, True, False, True]


FAILING_TABLE = """
from PySide6.QtWidgets import QApplication
from gui.widgets.text_table import TextTable

app = QApplication([])
table = TextTable("", "")
table.fill(["name"], [["cell"]])
table.texts.lines = [[]]
try:
    table.sizeHintForColumn(0)
except IndexError:
    print("an ordinary error")
"""


def test_an_error_in_a_method_that_qt_calls_is_no_native_crash(pytestconfig):
    done = subprocess.run(
        [sys.executable, "-c", FAILING_TABLE], cwd=pytestconfig.rootpath, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (0, "an ordinary error\n"), done.stderr
