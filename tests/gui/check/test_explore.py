"""Exploring a table, through the real window."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from tests.core.files.made_up import homes_text

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def homes(user):
    user.open(homes_text())
    user.workspace.choose_target("price")
    user.workspace.change_spec(features=("size",))
    user.settle()
    return user


def test_a_box_selects_its_rows_in_the_grid_and_in_the_other_plots(homes, qtbot):
    plot = homes.view("explore").plot
    start, end = plot.pixel_at(2, 400).toPoint(), plot.area().bottomRight().toPoint() + QPoint(3, 3)
    start.setY(int(plot.area().top()) + 1)
    qtbot.mousePress(plot.viewport(), LEFT, pos=start)
    qtbot.mouseRelease(plot.viewport(), LEFT, pos=end)
    expected = np.flatnonzero(
        homes.workspace.table.column("size").values >= plot.value_at(start.toPointF())[0]
    )
    assert list(homes.workspace.selected_rows) == sorted(homes.tab.grid.selected_rows()) == expected.tolist()
    fit = homes.view("fit").plot
    assert len(fit.as_drawn(fit.chart).tagged("selected")[0].xs) == len(expected)


def test_a_click_on_a_bar_selects_its_group(homes, qtbot):
    view = homes.view("explore")
    homes.choose(view.across, "against town")
    homes.choose(view.up, "sold")
    qtbot.mouseClick(view.plot.viewport(), LEFT, pos=view.plot.pixel_at(1, 0.05).toPoint())
    assert homes.workspace.selected_rows == tuple(
        np.flatnonzero(homes.workspace.table.column("town").values == 1)
    )


@pytest.mark.parametrize("id", ["pairs", "correlations"])
def test_a_click_on_a_cell_opens_that_pair(homes, qtbot, id):
    plot = homes.view(id).plot
    pair = plot.chart.x.levels[2], plot.chart.y.levels[-2]
    qtbot.mouseClick(plot.viewport(), LEFT, pos=plot.pixel_at(2, len(plot.chart.y.levels) - 2).toPoint())
    homes.settle()
    assert "explore" in homes.tab.shown_views
    chart = homes.tab.view("explore").plot.chart
    assert {chart.x.label, chart.y.label} == set(pair)
