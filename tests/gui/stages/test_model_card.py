"""The Model card's r and typical error."""

import re

import numpy as np
import pytest


def amount_in(text):
    return float(re.search(r"error is \$?([\d,.]*\d)", text)[1].replace(",", ""))


def test_the_first_screen_has_one_typical_error(user):
    user.train()
    said = {amount_in(text.text()) for text in (user.tab.view("model").quality, user.find("statusText"))}
    assert said == {round(user.tab.model.results.verdict.unseen.error)}


def test_the_error_of_a_logged_target_is_in_its_own_units(user):
    user.workspace.change_spec(log_target=True)
    user.settle()
    user.train()
    user.find("timeline").setValue(3)
    size, price = (user.workspace.table.column(name).values for name in ("size", "price"))
    error = np.sqrt(np.mean((user.workspace.model.values([size]) - price) ** 2))
    assert amount_in(user.tab.view("model").quality.text()) == pytest.approx(error, abs=1)


def test_r_stands_beside_an_equation_of_one_feature(user):
    user.open("x,y,z\n1,9,1\n2,5,0\n3,6,4\n4,1,2\n")
    user.workspace.change_spec(target="y", features=("x",))
    shown = user.view("model").correlation
    assert shown.text() == f"r = −{-np.corrcoef([1, 2, 3, 4], [9, 5, 6, 1])[0, 1]:.3f}"
    user.workspace.change_spec(features=("x", "z"))
    user.settle()
    assert shown.text() == ""
