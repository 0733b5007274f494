import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.data.values.numbers import parse_typed, scan_in_groups, scan_number

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=500)

TYPED = {
    "12": 12, " +1.5 ": 1.5, ".5": 0.5, "3504.": 3504, "1,": 1, "0,01": 0.01, "1,2": 1.2, "0,435": 0.435,
    "1,200": 1200, "1.200": 1.2, "1234,567": 1234.567, "1,234,567.5": 1234567.5, "1.104,99": 1104.99,
    "1.234.567": 1234567, "1 234,5": 1234.5, "1\u202f234": 1234, "1’234.5": 1234.5, "12,34,567": 1234567,
    "$1,200": 1200, "-$5": -5, "$-5": -5, "12,50 €": 12.5, "CHF 7": 7, "8.6%": 8.6, "(350)": -350,
    "$(1,200.50)": -1200.5, "1e-3": 0.001, "1,5E+3": 1500, "1,234e3": 1234, "−4": -4, "１２．５": 12.5,
}  # fmt: skip


@pytest.mark.parametrize(("text", "value"), TYPED.items())
def test_typed_numbers(text, value):
    assert parse_typed(text) == value


@pytest.mark.parametrize(
    "text",
    [
        "",
        "nan",
        "inf",
        "1e999",
        "ten",
        "1.2k",
        "1,2,3",
        "1 2",
        "1_000",
        "--1",
        "(-1)",
        "10²",
        "1-2",
        "0x1",
    ],
)
def test_what_is_no_number(text):
    assert parse_typed(text) is None


@seeded
@given(st.floats(allow_nan=False, allow_infinity=False))
def test_every_float_reads_back_exactly(value):
    assert parse_typed(repr(value)) == value


@seeded
@given(st.text("0123456789.,' -+eE$%()k", max_size=12) | st.text("12.,", max_size=10) | st.text(max_size=8))
def test_any_text_gives_a_finite_number_or_none(text):
    value = parse_typed(text)
    assert value is None or math.isfinite(value)


DIGITS = r"[0-9]{1,5}([., '][0-9]{1,4}){0,2}(e[-+][0-9]{2})?"
WITH_AFFIXES = rf"(-|\$|Rs\.|\(|\.)?{DIGITS}( kg| m2|%|M€| lakh|\)|/10|\[1\]|-)?"


@seeded
@given(st.from_regex(WITH_AFFIXES, fullmatch=True), st.sampled_from(".,"))
def test_the_short_cut_agrees_with_the_full_rule(text, mark):
    cells = [text.translate(str.maketrans("123456789", "123456789"[k:] + "123456789"[:k])) for k in range(6)]
    groups = list(scan_in_groups(cells, mark))
    assert sorted(row for group in groups for row in group.rows) == list(range(6))
    for rows, first, values in groups:
        for row, value in zip(rows, values, strict=True):
            parsed = scan_number(cells[row])
            assert (parsed and (parsed.value(mark), *parsed[2:])) == (first and (value, *first[2:]))
