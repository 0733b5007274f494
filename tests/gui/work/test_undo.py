import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from tests.gui.work.doing import HOMES, change, edit, keep, show


def undo_text(user):
    return user.window.menus.edit.actions()[0].text().replace("&", "")


def test_undo_takes_back_one_thing_at_a_time_and_names_it(user):
    def now():
        return user.workspace.table, user.workspace.spec

    two = tuple(name for name in user.workspace.table.names if name != "price")[:2]
    states = [now()]
    edit(user)
    for fields in ({"features": two}, {"degree": 2}, {"l2": 1.0}, {"test_size": 0.25}):
        states.append(now())
        change(user, **fields)
    last = now()
    for name in ("Test rows, %", "Ridge penalty λ", "Polynomial degree", "Features", "cells"):
        assert undo_text(user).endswith(name)
        user.command("Undo")
        assert now() == states.pop()
    assert undo_text(user) == "Undo" and not user.window.isWindowModified()
    for _ in range(5):
        user.command("Redo")
    assert now() == last


def test_a_line_set_by_hand_stays_that_line(user):
    user.workspace.change_method(start=(50_000.0, 146.46))
    edit(user)
    change(user, scaling="none")
    for _ in range(3):
        np.testing.assert_allclose(user.workspace.model.coefficients, [[50_000, 146.46]])
        user.command("Undo")
    assert not user.workspace.model.coefficients.any()


def test_a_finished_fit_follows_an_edit_and_its_undoing(user):
    user.open(HOMES)
    edit(user, "1000")
    user.train()
    user.command("Undo")
    assert user.workspace.model.coefficients[0] == pytest.approx(
        np.polyfit([1, 2, 3, 4], [310, 490, 720, 880], 1)[::-1]
    )


def test_undo_brings_back_a_reset_run_and_cleared_runs(user):
    keep(user, rate=0.2)
    run = user.workspace.run
    user.command("Reset")
    user.command("Clear the kept runs")
    user.train()
    user.command("Undo")
    assert user.workspace.kept == (run,) and user.workspace.has_ended and user.workspace.run is not run
    user.command("Undo")
    assert user.workspace.run is run and user.workspace.has_ended


def test_undo_shows_the_tab_that_it_changes_and_leaves_the_other_alone(user):
    change(user, degree=3)
    show(user, "logistic")
    user.train()
    user.command("Undo")
    assert (user.workspace.mode, user.workspace.spec.degree) == ("linear", 1)
    assert (
        user.window.mode_tabs.currentWidget() is user.tab and user.window.tabs["logistic"].workspace.has_ended
    )


def test_undo_brings_back_the_settings_that_another_table_replaced(user):
    user.open(HOMES)
    change(user, degree=2)
    user.open("a,b\n1,2\n2,5\n3,5.5\n", "other.csv")
    assert user.question is None and user.workspace.table.name == "other.csv"
    user.command("Undo")
    assert (user.workspace.table.name, user.workspace.spec.degree) == ("table.csv", 2)


@pytest.mark.parametrize(
    ("text", "typed", "meant"),
    [
        ("size;price\n1;2,500\n2;3,75\n3;5,5\n", "1,250", 1.25),
        ("size;price\n1,5;120.000\n2,5;131.000\n3;170.000\n", "155.000", 155_000),
    ],
)
def test_a_typed_or_pasted_cell_is_read_as_its_column_was(user, text, typed, meant):
    user.open(text)
    edit(user, typed)
    grid = user.find("dataTable")
    grid.setFocus()
    grid.setCurrentIndex(grid.model().index(1, 1))
    QGuiApplication.clipboard().setText(typed)
    user.qtbot.keyClick(grid, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    assert user.workspace.table.column("price").values[:2].tolist() == [meant, meant]
