"""A table belongs to the class, not to a tab."""

import pytest

from tests.gui.work.doing import EXAMS, HOMES, LOANS, Button, answer, edit, keep, paste, show

# No column is named like an outcome, so the target is a guess.
LATE_LOANS = LOANS.replace("default", "late")


def tables(user):
    return [tab.workspace.table for tab in user.window.tabs.values()]


def test_an_opened_table_is_in_both_tabs_with_its_edits(user):
    user.open(LATE_LOANS)
    assert (user.workspace.spec.target, user.tab.stage) == ("income", "data")
    user.workspace.choose_target("late")
    user.settle()
    assert user.window.mode_tabs.currentWidget() is user.window.tabs["logistic"]
    assert (user.workspace.spec.target, user.workspace.spec.features) == ("late", ("balance",))
    user.window.show_stage("train")
    user.train()
    show(user, "linear")
    user.window.show_stage("train")
    model = user.find("dataTable").model()
    edit(user, "12345", column=model.columnCount() - 1)
    linear, logistic = tables(user)
    assert linear is logistic and any(12345 in column.values for column in linear.columns)
    assert user.workspace.spec.target == "income"
    show(user, "logistic")
    assert user.workspace.has_ended and user.workspace.run.problem.table is logistic


@pytest.mark.parametrize("text", [HOMES, "rooms,price,age\n1,2,3\n2,5,1\n3,5.5,7\n4,9,2\n"])
def test_a_table_whose_target_is_settled_goes_straight_to_train(user, text):
    user.window.show_stage("check")
    user.open(text)
    assert (user.workspace.spec.target, user.tab.stage) == ("price", "train")


def test_a_regression_file_after_a_logistic_one_is_a_regression(user):
    user.open(EXAMS)
    assert user.workspace.mode == "logistic"
    user.open("head,flow\n1,2.2\n2,3.1\n3,3.9\n4,4.4\n5,5.2\n6,5.6\n", "pump.csv")
    assert (user.workspace.mode, user.workspace.spec.above) == ("linear", None)
    assert [table.name for table in tables(user)] == ["pump.csv"] * 2


def test_the_other_tab_keeps_the_user_s_own_work(user):
    user.open(EXAMS, "exams.csv")
    keep(user, rate=0.5)
    user.open(HOMES, "homes.csv")
    assert [table.name for table in tables(user)] == [
        "homes.csv",
        "exams.csv",
    ] and "exams.csv" in user.message


def test_choosing_a_label_asks_before_it_replaces_the_only_copy_of_a_table(user):
    paste(user, EXAMS)
    user.workspace.change_method(rate=0.5)
    user.open(LATE_LOANS, "loans.csv")
    for button, name in ((Button.Cancel, "Pasted cells"), (Button.Discard, "loans.csv")):
        user.workspace.choose_target("late")
        answer(user, button)
        assert tables(user)[1].name == name


def test_a_typed_table_becomes_a_model_in_both_tabs(user):
    user.command("New empty table")
    for row, cells in enumerate([("1", "0"), ("2", "1"), ("3", "0"), ("4", "1"), ("5", "1")]):
        for column, text in enumerate(cells):
            edit(user, text, row, column)
    assert user.workspace.error is None and user.workspace.run.problem.rows_used == 5
    show(user, "logistic")
    assert user.workspace.model.target.classes == ("0", "1")
