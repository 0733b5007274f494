"""Choosing columns, building new ones, and choosing rows."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.formula.api as smf
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QInputDialog, QMenu

from gui.stages.data.column_list import KIND, NAME, NOTE, ROLE
from gui.widgets.text import Text


@pytest.fixture
def columns(user, flats):
    user.open(flats.to_csv(index=False))
    user.window.show_stage("data")
    return user.tab.view("columns")


def line(columns, name):
    model = columns.list.model()
    return next(model.index(i, NAME) for i in range(model.rowCount()) if model.index(i, NAME).data() == name)


def pick(user, columns, name, text):
    next(action for action in columns.menu_for(name).actions() if action.text() == text).trigger()
    user.settle()


def test_a_guessed_target_opens_in_data_with_its_question_and_a_settled_one_in_train(user, flats):
    user.open(flats.rename(columns={"rent": "paid"}).to_csv(index=False))
    columns = user.tab.view("columns")
    assert user.tab.stage == "data" and "guessed “paid”" in columns.question.text()
    user.choose(columns.target.target, "town")
    assert user.tab.objectName() == "logisticTab" and user.workspace.spec.target == "town"
    assert not user.view("columns").question.isVisible()
    user.train()
    assert user.tab.stage == "train"
    user.open("size,rooms,price\n1,1,3\n2,1,5\n3,2,8\n4,3,9\n", "named.csv")
    assert user.tab.stage == "train"


def test_a_column_is_mostly_empty_only_among_the_rows_that_have_the_target(user, flats):
    early = flats.index < 60
    user.open(flats.assign(area=flats.area.where(early), price=flats.rent.where(early)).to_csv(index=False))
    user.window.show_stage("data")
    columns = user.tab.view("columns")
    user.wait_until(lambda: line(columns, "area").siblingAtColumn(NOTE).data() == "70% blank")
    user.click(columns.all_features)
    assert "area" in user.workspace.spec.features
    user.choose(columns.target.target, "rent")
    assert line(columns, "area").siblingAtColumn(NOTE).data() == "Mostly empty"


def test_a_column_that_may_hold_coded_groups_says_so(user, flats):
    user.open(flats.assign(region=flats.index % 3 + 1).to_csv(index=False))
    user.window.show_stage("data")
    columns = user.tab.view("columns")
    columns.list.setCurrentIndex(line(columns, "region"))
    assert "may be codes for groups" in columns.about_column.text()


def test_each_column_shows_its_kind_blanks_and_reason_and_can_be_found_and_ticked(user, columns, qtbot):
    user.wait_until(lambda: line(columns, "age").siblingAtColumn(NOTE).data() == "40 blanks")
    assert line(columns, "town").siblingAtColumn(KIND).data().startswith("Labels (3)")
    columns.list.setCurrentIndex(line(columns, "Id"))
    assert "is a row ID" in columns.about_column.text()
    columns.list.setCurrentIndex(line(columns, "year"))
    user.wait_until(lambda: "From 2003 to 2005" in columns.about_column.text())
    qtbot.keyClicks(columns.search, "TOW")
    assert columns.list.model().rowCount() == 1
    box = columns.list.visualRect(line(columns, "town").siblingAtColumn(ROLE)).center()
    qtbot.mouseClick(columns.list.viewport(), Qt.MouseButton.LeftButton, pos=box)
    assert user.workspace.spec.features == ("area", "town")
    qtbot.keyClick(columns.list, Qt.Key.Key_Space)
    assert user.workspace.spec.features == ("area",)


def test_a_kind_and_the_logs_are_changed_in_place(user, columns, flats):
    pick(user, columns, "year", "Labels")
    pick(user, columns, "year", "Use it as a feature")
    pick(user, columns, "area", "Use its log")
    user.click(columns.log.tick)
    expected = smf.ols("np.log(rent) ~ np.log(area) + C(year)", flats).fit()
    user.train()
    assert np.exp(expected.fittedvalues.to_numpy()) == pytest.approx(
        user.workspace.model.values(user.workspace.run.problem.train.all_inputs), rel=1e-6
    )


def test_the_rows_used_are_beside_every_result_with_the_other_choice(user, columns):
    pick(user, columns, "age", "Use it as a feature")
    assert user.find("statusText").text().startswith("160 of 200 rows")
    for stage, card in (("train", "table"), ("check", "predict")):
        user.window.show_stage(stage)
        told = user.tab.view(card).findChild(Text, "rowsText")
        assert told.isVisible() and told.text().startswith("160 of 200 rows")
    user.click(user.tab.view("predict").rows_used.other)
    user.settle()
    assert len(user.workspace.run.problem.train) == 200 and told.text().startswith("All 200 rows")
    user.window.show_stage("data")
    user.offer(user.tab.bar.coach, "Skip blanks")
    assert len(user.workspace.run.problem.train) == 160


def test_a_formula_is_completed_previewed_corrected_and_used_for_predictions(user, columns, flats, qtbot):
    user.click(columns.new_column)
    form = user.tab.view("formula")
    qtbot.keyClicks(form.formula, "sqrt(are")
    assert not form.done.isEnabled() and form.remark.property("role") == "error"
    assert form.formula.completion.currentCompletion() == "area"
    form.formula.completion.activated.emit("area")
    qtbot.keyClicks(form.formula, ")")
    assert float(form.preview.texts.lines[0][-1]) == pytest.approx(flats.area[0] ** 0.5)
    form.name.setText("town")
    user.click(form.done)
    user.settle()
    assert form.isVisible() and "town" in form.remark.text() and len(user.workspace.table.columns) == 6
    form.name.setText("side")
    user.type(form.formula, "sqrt(area)")
    assert not form.isVisible() and user.workspace.spec.features == ("area", "side")
    user.train()
    user.type(user.find("predictInput"), "81")
    expected = smf.ols("rent ~ area + np.sqrt(area)", flats).fit().predict({"area": [81]})[0]
    assert user.tab.model.results.prediction.value == pytest.approx(expected, rel=1e-5)
    user.command("Undo")
    assert "side" not in user.workspace.table.names and user.workspace.spec.features == ("area",)


def test_a_slope_for_each_group(user, columns, flats):
    terms = user.view("terms")
    user.choose(terms.second, "× town")
    assert "own slope" in terms.meaning.text()
    user.click(terms.add_term)
    user.train()
    fitted = user.workspace.model.values(user.workspace.run.problem.train.all_inputs)
    assert fitted == pytest.approx(
        smf.ols("rent ~ area * town", flats).fit().fittedvalues.to_numpy(), rel=1e-6
    )


def test_test_rows_by_a_rule_and_from_a_file(user, columns, flats, monkeypatch):
    card = user.view("test_rows")
    user.type(card.rule.field, "yaer == 2005")
    assert "yaer" in card.rule.fault.text() and user.workspace.spec.test_rows is None
    user.type(card.rule.field, "year == 2005")
    assert len(user.workspace.run.problem.test) == (flats.year == 2005).sum()
    user.type(card.rule.field, "")
    flats[:17].to_csv(user.folder / "later.csv", index=False)
    user.answer_dialogs(opens=user.folder / "later.csv")
    user.click(card.choose_file)
    user.settle()
    assert "200 rows" in card.counts.text() and "17 rows" in card.counts.text()
    user.click(card.forget_file)
    user.settle()
    assert user.workspace.table.rows == 200 and user.workspace.run.problem.test is None


def test_rows_are_selected_together_in_a_sorted_grid_and_elsewhere(user, columns, flats):
    rows = user.view("grid")
    rows.grid.sort_by(1)
    user.settle()
    user.workspace.select_rows([3, 4, 90])
    assert sorted(rows.grid.selected_rows()) == [3, 4, 90] and rows.selected.text() == "3 rows selected"
    user.click(rows.exclude)
    user.settle()
    assert user.workspace.table.excluded == {3, 4, 90}
    rows.grid.selectRow(0)
    assert user.workspace.selected_rows == (flats.area.argmin(),)


def test_the_search_ends_with_its_file_and_a_screen_reader_hears_the_name(user, columns):
    assert line(columns, "town").siblingAtColumn(ROLE).data(Qt.ItemDataRole.AccessibleTextRole)[:4] == "town"
    columns.search.setText("town")
    user.open("a,b\n1,2\n2,5\n3,5\n", "other.csv")
    assert user.view("columns").list.model().rowCount() == 2


def test_a_baseline_label_is_chosen_in_the_columns_menu(user, columns, flats):
    user.workspace.change_spec(features=("town",))
    last = max(flats.town)
    labels = (menu := columns.menu_for("town")).findChild(QMenu)
    next(action for action in labels.actions() if action.text() == last).trigger()
    user.settle()
    assert labels in menu.children() and user.workspace.prepared.problem.recipe.features[0].levels[0] == last
    assert last in line(columns, "town").siblingAtColumn(NOTE).data()


def test_a_double_click_on_a_heading_renames_without_sorting(user, columns):
    header = user.view("grid").grid.horizontalHeader()
    header.sectionClicked.emit(0)
    header.sectionDoubleClicked.emit(0)
    assert user.workspace.looks.sort is None and user.window.findChild(QInputDialog).isVisible()


def test_predictions_are_sorted_by_residual_and_select_their_rows(user):
    user.open("x,y\n" + "".join(f"{x},{2 * x - 40 * (x == 7)}\n" for x in range(20)))
    assert "Press Train" in user.view("predictions").note.text()
    user.train()
    grid = user.view("predictions").grid
    grid.sort_by(grid.table.names.index("residual"))
    user.settle()
    grid.selectRow(0)
    assert user.workspace.selected_rows == (7,)
    user.workspace.edit(lambda table: replace(table, excluded=frozenset({19})))
    assert user.view("summary").table.texts.lines[0][:4] == ["x", "19", "0", "9"]


def test_offered_names_take_the_keys_but_not_the_next_click(user, columns, qtbot):
    field = user.view("formula").formula
    qtbot.keyClicks(field, "2*are")
    assert field.completion.popup().isVisible() and QApplication.activePopupWidget() is None
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Return):
        qtbot.keyClick(field, key)
    assert field.text() == "2*area" and field.isVisible() and not field.completion.popup().isVisible()
