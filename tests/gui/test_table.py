"""Reading, sorting and editing the table in the window."""

import threading

import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QInputDialog, QLineEdit

from core.data import editing
from core.progress import checkpoint
from gui.files import opening
from gui.panels import table_edits
from gui.panels.reading import ReadingDialog

LINE = "x,y\n3,7\n1,3\n2,5\n5,11\n4,100\n"


def shown(user, column):
    model = user.find("dataTable").model()
    return [model.index(row, column).data() for row in range(model.rowCount())]


def test_a_class_types_its_own_table_with_the_keyboard(user, qtbot):
    user.command("New empty table")
    grid = user.find("dataTable")
    grid.edit(grid.currentIndex())
    for text in ["1", "3", "2", "5", "3,5", "8"]:
        editor = next(e for e in grid.findChildren(QLineEdit) if e.isVisible())
        qtbot.keyClicks(editor, text)
        qtbot.keyClick(editor, Qt.Key.Key_Tab)
        user.settle()
    user.train()
    assert user.find("equationText").text() == "y = 2 × x + 1"
    assert user.find("rowsText").text() == "All 3 rows are used."
    user.command("Save the table as CSV", saves=user.folder / "ours.csv")
    assert "3.5,8" in (user.folder / "ours.csv").read_text(encoding="utf-8-sig")
    assert not user.window.isWindowModified()


def test_after_tab_enter_returns_to_the_first_column_and_adds_rows(user, qtbot):
    user.command("New empty table")
    grid = user.find("dataTable")
    grid.setCurrentIndex(grid.model().index(8, 0))
    for text, key in zip("123456", [Qt.Key.Key_Tab, Qt.Key.Key_Return] * 3, strict=True):
        qtbot.keyClicks(user.window.focusWidget(), text)
        qtbot.keyClick(user.window.focusWidget(), key)
        user.settle()
    assert (shown(user, 0)[8:], shown(user, 1)[8:]) == (["1", "3", "5", ""], ["2", "4", "6", ""])


def test_train_shows_the_columns_in_use_and_edits_reach_the_right_one(user):
    user.open("x,other,y\n1,9,3\n2,1,5\n3,5,7\n")
    model = user.find("dataTable").model()
    assert [model.headerData(j, Qt.Orientation.Horizontal) for j in range(model.columnCount())] == [
        "x",
        "◎ y",
    ]
    model.setData(model.index(0, 1), "4")
    assert [column.values[0] for column in user.workspace.table.columns] == [1, 9, 4]


def test_typed_labels_become_classes(user):
    user.window.show_mode("logistic")
    user.command("New empty table")
    for row, (x, label) in enumerate(zip("12345", ["no", "no", "yes", "no", "yes"], strict=True)):
        for column, text in enumerate((x, label)):
            user.find("dataTable").model().setData(user.find("dataTable").model().index(row, column), text)
            user.settle()
    assert user.workspace.model.target.classes == ("no", "yes")


def test_sorting_goes_up_down_and_back_and_edits_reach_the_right_row(user):
    path = user.open(LINE)
    grid = user.find("dataTable")
    for expected in ("12345", "54321", "31254", "12345"):
        grid.horizontalHeader().sectionClicked.emit(0)
        user.settle()
        assert shown(user, 0) == list(expected)
    user.train()
    grid.model().setData(grid.model().index(3, 1), "9")
    user.settle()
    assert user.workspace.table.column("y").values.tolist() == [7, 3, 5, 11, 9]
    assert user.find("equationText").text() == "y = 2 × x + 1"
    assert path.read_text() == LINE


@pytest.mark.parametrize("command", ["Exclude or include rows", "Delete rows"])
def test_dropping_an_outlier_with_undo_and_redo(user, command):
    user.open(LINE)
    user.train()
    pulled = user.find("equationText").text()
    user.find("dataTable").selectRow(4)
    user.command(command)
    assert user.find("equationText").text() == "y = 2 × x + 1" != pulled
    user.command("Undo")
    assert user.find("equationText").text() == pulled
    user.command("Redo")
    assert user.find("equationText").text() == "y = 2 × x + 1"


def test_a_renamed_column_stays_a_feature(user):
    user.open(LINE)
    user.command("Rename this column")
    dialog = user.window.findChild(QInputDialog)
    dialog.setTextValue("hours")
    dialog.accept()
    user.settle()
    assert user.workspace.spec.features == ("hours",) and "hours" in user.find("equationText").text()


def test_a_stray_cell_is_named_and_its_row_marked(user):
    user.open(LINE.replace("100", "about 9") + "6,13\n7,15\n")
    assert "about 9" in user.view("advice").notes.text()
    model = user.find("dataTable").model()
    assert ["skipped" in model.index(row, 0).data(Qt.ItemDataRole.ToolTipRole) for row in (3, 4)] == [
        False,
        True,
    ]


def test_pasted_cells_open_as_a_table_or_fill_the_grid(user, qtbot):
    QGuiApplication.clipboard().setText("a\tb\n1,5\t4\n2,5\t6\n3,5\t8\n")
    user.command("Paste as a new table")
    grid = user.find("dataTable")
    grid.setCurrentIndex(grid.model().index(2, 0))
    QGuiApplication.clipboard().setText("4\t9\n5\t11\n")
    qtbot.keyClick(grid, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    user.settle()
    assert shown(user, 0) == ["1.5", "2.5", "4", "5"] and shown(user, 1) == ["4", "6", "9", "11"]


def test_how_it_was_read_tells_and_changes_the_reading(user):
    user.open("Our trial\nroom;size;price\n1;1,5;30\n2;2,5;52\n1;3,5;69\n2;4,5;93\n")
    user.click(user.view("columns").reading)
    dialog = user.window.findChild(ReadingDialog)
    assert (dialog.choices["delimiter"].value, dialog.choices["decimal"].value) == (";", ",")
    assert "Our trial" in dialog.findings.toPlainText()
    user.choose(dialog.kind, "Labels")
    assert dialog.preview.cells.table.column("room").kind == "category"
    assert user.workspace.table.column("room").kind == "number"
    user.click(dialog.use)
    user.settle()
    assert user.workspace.table.column("room").levels == ("1", "2")


def test_a_slow_read_shows_progress_and_can_be_cancelled(user, monkeypatch):
    def endless(*_):
        while True:
            checkpoint(0.4)

    monkeypatch.setattr(opening, "read_table", endless)
    table, strip = user.workspace.table, user.window.banner.strip
    user.window.opening.open_file(user.folder / "huge.csv")
    user.wait_until(lambda: strip.bar.isVisible() and strip.bar.value() == 40)
    user.click(strip.cancel)
    user.settle()
    assert user.workspace.table is table and not strip.bar.isVisible()


def test_the_date_order_can_be_chosen_and_typed_dates_follow_it(user):
    user.open("day,y\n01/02/2024,0\n01/03/2024,29\n01/04/2024,60\n")
    user.click(user.view("columns").reading)
    dialog = user.window.findChild(ReadingDialog)
    for order, second in (("Month first", "2024-01-03"), ("Day first", "2024-03-01")):
        user.choose(dialog.choices["day_first"], order)
        assert dialog.preview.cells.table.column("day").text(1) == second
    user.click(dialog.use)
    user.settle()
    user.train()
    user.type(user.find("predictInput"), "11/02/2024")
    assert user.find("predictResult").text() == "10"


@pytest.mark.parametrize("types_meanwhile", [False, True])
def test_rows_of_a_large_table_are_deleted_on_the_worker(user, monkeypatch, types_meanwhile):
    may_go, delete = threading.Event(), editing.delete_rows
    monkeypatch.setattr(table_edits, "QUICK_CELLS", 0)
    monkeypatch.setattr(editing, "delete_rows", lambda *given: (may_go.wait(30), delete(*given))[1])
    user.open("x,y\n1,2\n2,5\n3,5\n4,9\n")
    grid = user.find("dataTable")
    grid.selectRow(1)
    grid.delete_rows()
    assert user.workspace.table.rows == 4
    if types_meanwhile:
        grid.cells.typed.emit(3, 0, "7")
    may_go.set()
    user.settle()
    assert user.workspace.table.column("x").values.tolist() == (
        [1, 2, 3, 7] if types_meanwhile else [1, 3, 4]
    )
    assert ("Try it again" in user.message) == types_meanwhile


def test_what_is_on_the_screen_follows_a_table_that_differs_in_one_cell(user):
    def is_up_to_date():
        viewport = user.find("dataTable").viewport()
        area = QRect(viewport.mapTo(user.window, QPoint()), viewport.size())
        on_screen = user.window.screen().grabWindow(user.window.winId()).copy(area).toImage()
        return on_screen == user.window.grab(area).toImage().convertToFormat(on_screen.format())

    user.open(LINE)
    user.find("dataTable").sort_by(1)
    user.settle()
    user.open(LINE.replace("5,11", "5,12"))
    assert shown(user, 1) == ["7", "3", "5", "12", "100"] and is_up_to_date()
    user.find("dataTable").sort_by(0)
    user.find("dataTable").cells.typed.emit(0, 1, "8")
    user.settle()
    assert shown(user, 1) == ["3", "5", "8", "100", "12"] and is_up_to_date()


def type_without_a_pause(user, keys):
    """Delivers every key before any other event, as a busy computer does."""
    for key in keys:
        named = {"\n": Qt.Key.Key_Return, "\t": Qt.Key.Key_Tab}
        user.qtbot.keyClick(user.window.focusWidget(), named.get(key, key))


def test_keys_typed_quickly_stay_in_their_cells(user):
    user.command("New empty table")
    type_without_a_pause(user, "37\n172\n5\n")
    user.settle()
    assert shown(user, 0)[:4] == ["37", "172", "5", ""]


@pytest.mark.parametrize("quick_cells", [0, table_edits.QUICK_CELLS])
def test_quick_typing_past_the_last_row_goes_into_new_rows(user, monkeypatch, quick_cells):
    monkeypatch.setattr(table_edits, "QUICK_CELLS", quick_cells)
    monkeypatch.setattr("gui.state.worker.Worker._left_of_frame", lambda _: 0)
    user.open(LINE)
    grid = user.find("dataTable")
    grid.setFocus()
    grid.setCurrentIndex(grid.model().index(4, 0))
    type_without_a_pause(user, "41\t42\n51\t52\t61\t62\n")
    user.settle()
    assert (shown(user, 0)[4:], shown(user, 1)[4:]) == (["41", "51", "61", ""], ["42", "52", "62", ""])


@pytest.mark.parametrize("keys_before_the_fit", ["", "4"])
def test_a_fit_that_arrives_during_typing_moves_no_cell(user, monkeypatch, keys_before_the_fit):
    """Train shows every column while there is no model, and only those in use once there is one."""
    user.open("x,other,y\n1,9,3\n2,1,5\n3,5,7\n")
    user.workspace.edit(lambda table: editing.set_cells(table, {(row, 2): "" for row in range(3)}))
    user.settle()
    grid = user.find("dataTable")
    assert user.workspace.error and grid.model().columnCount() == 3
    monkeypatch.setattr("gui.state.worker.Worker._left_of_frame", lambda _: 0)
    grid.setFocus()
    grid.setCurrentIndex(grid.model().index(0, 2))
    type_without_a_pause(user, "20\n30\n" + keys_before_the_fit)
    user.settle()
    assert user.workspace.error is None
    type_without_a_pause(user, "45\n".removeprefix(keys_before_the_fit))
    user.settle()
    assert user.workspace.table.column("y").values.tolist() == [20, 30, 45]
    user.find("trainButton").setFocus()
    user.settle()
    assert grid.model().columnCount() == 2
