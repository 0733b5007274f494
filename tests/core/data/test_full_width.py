"""A Chinese keyboard types full-width digits and marks."""

import pytest

from core.data.formulas import tokens
from core.data.samples import load_sample
from core.data.typed import read_typed, typed_number


@pytest.mark.parametrize("text", ["1200。5", "１２００．５", "1，200。5", "＋1200｡5", "1。2005e3"])
def test_a_typed_number_may_have_full_width_marks(text):
    assert typed_number(text) == read_typed(load_sample("houses").column("size"), text) == 1200.5


def test_a_formula_may_have_them_but_a_name_keeps_its_own():
    found = [token.text for token in tokens("（`ａ。`－1200。5）＊２")]
    assert found == ["(", "ａ。", "-", "1200.5", ")", "*", "2"]
