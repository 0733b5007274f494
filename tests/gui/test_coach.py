"""The coach and its card, on a made-up class table with a slip of the finger and a row of averages."""

from PySide6.QtCore import Qt

HEIGHTS = [8.2, 17.5, 19.1, 10.4, 11.9, 24.8, 4.6, 168, 19.9, 17.2, 12.1, 22.6, 9.9, "died"]
WATER = [50, 125, 150, 75, 100, 200, 25, 100, 150, 125, 75, 175, 50, 100]
ROWS = "".join(f"{water},{height}\n" for water, height in zip(WATER, HEIGHTS, strict=True))
PLANTS = f"water,height\n{ROWS}Average,107,26.6\n"


def test_every_row_that_is_not_used_is_accounted_for(user):
    user.open(PLANTS)
    user.window.show_stage("data")
    said = user.find("statusText").text()
    assert "13 of 15 rows" in said and "left out 1 row" in said and "Skipped 1 row" in said


def test_training_and_esc_close_the_advice(user):
    user.open(PLANTS)
    user.view("advice")
    user.train()
    assert "fit" in user.tab.shown_views
    user.view("advice")
    user.qtbot.keyClick(user.window, Qt.Key.Key_Escape)
    assert "fit" in user.tab.shown_views


def test_a_wild_value_is_shown_where_it_can_be_corrected(user):
    user.open(PLANTS)
    user.train()
    assert "Neither figure counts this row" in user.find("statusText").text()
    user.offer(user.view("advice").notices[0], "Show the row")
    assert "grid" in user.tab.shown_views and user.workspace.selected_rows == (7,)


def test_read_only_work_offers_nothing_that_it_would_refuse(user):
    user.open(PLANTS)
    user.train()
    user.command("Save the project", saves=(path := user.folder / "plants.dlab"))
    user.window.opening.open_file(path, read_only=True)
    user.settle()
    buttons = user.view("advice").notices[0].buttons
    assert [each.accessibleName() for each in buttons if each.isVisible()] == ["Show the row"]
    assert not user.view("models").keep.isEnabled()
    assert not user.view("fit").hand.points.isVisible()
