"""The Predict card."""

import pytest
import statsmodels.formula.api as smf
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit


def test_an_untrained_model_gives_no_number_and_enter_trains_it(user, qtbot):
    user.open("size,price\n1,$300\n2,$500\n3,$700\n")
    user.tab.playback.set_full_speed(True)
    qtbot.keyClicks(user.find("predictInput"), "1.5")
    assert user.find("predictResult").text() == "" and "Enter" in user.tab.view("predict").detail.text()
    qtbot.keyClick(user.find("predictInput"), Qt.Key.Key_Return)
    user.settle()
    assert user.find("predictResult").text() == "$400"
    user.workspace.change_spec(degree=2)
    user.settle()
    assert user.find("predictResult").text() == ""


def test_the_bars_add_up_to_the_answer(user, flats):
    user.open(flats.to_csv(index=False))
    user.workspace.change_spec(features=("area", "age", "town"))
    user.train()
    user.window.show_stage("check")
    card = user.view("predict")
    rows = {row.field.name: row for row in card.rows}
    assert card.rows[0].field.name == "area"
    user.type(rows["area"].typed, "120")
    user.type(rows["age"].typed, "10")
    user.choose(rows["town"].labels, "Oak")
    known = flats.dropna()
    fit, why = smf.ols("rent ~ area + age + town", known).fit(), card.reasons.bars.explanation
    amounts = {part.name: part.amount for part in why.parts}
    assert amounts["area"] == pytest.approx(fit.params["area"] * (120 - known.area.mean()), rel=1e-5)
    expected = fit.predict({"area": [120], "age": [10], "town": ["Oak"]})[0]
    assert why.typical + sum(amounts.values()) == pytest.approx(expected, rel=1e-6)


def test_the_fields_that_matter_come_first_and_the_rest_can_be_opened(user, wide, qtbot):
    user.open(wide.to_csv(index=False))
    user.click(user.view("columns").all_features)
    user.train()
    card = user.view("predict")
    shown = [row.field.name for row in card.rows if row.isVisible()]
    assert set(shown) < set(wide.columns[-9:]) and card.more.words.text().startswith(
        f"{40 - len(shown)} more"
    )
    user.click(card.more)
    every = card.all_fields
    assert every.model().rowCount() == 40
    every.setCurrentIndex(every.model().index(20, 1))
    qtbot.keyClicks(every.findChild(QLineEdit), "3")
    name = every.model().index(20, 0).data()
    assert user.workspace.typed[name] == "3" and user.find("predictResult").text()


def test_a_field_whose_term_is_out_of_the_model_says_so_and_takes_no_input(user):
    lines = [
        f"{a},{b},{a + b},{3 * a + b + a * b % 5}" for a, b in zip(range(12), [5, 1, 4, 9] * 3, strict=True)
    ]
    user.open("\n".join(["up,down,total,price", *lines]))
    user.workspace.change_spec(features=("up", "down", "total"))
    user.train()
    user.window.show_stage("check")
    idle = user.view("predict").rows[-1]
    assert idle.field.name == "total" and not idle.typed.isEnabled()
    assert idle.remark.isVisible() and "not in the model" in idle.remark.text()


def test_a_mistake_in_a_folded_field_names_the_field(user, wide):
    user.open(wide.to_csv(index=False))
    user.click(user.view("columns").all_features)
    user.train()
    user.workspace.type_in("measured_quantity_2", "many")
    user.settle()
    assert user.find("predictFault").text().startswith("measured_quantity_2 “many”")


def test_scripts_find_the_field_of_the_first_feature_in_either_tab(user):
    user.open(
        "age,size,price\n" + "".join(f"{i * 7 % 5},{i},{50 * i + i * 7 % 5 + i % 2}\n" for i in range(12))
    )
    assert all(len(tab.findChildren(QLineEdit, "predictInput")) == 1 for tab in user.window.tabs.values())
    user.workspace.change_spec(features=("age", "size"))
    user.train()
    assert user.tab.view("predict").rows[0].field.name == "size"
    assert user.find("predictInput").accessibleName() == "age"
