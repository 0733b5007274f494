import math
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.data.values.dates import parse_typed_date

MARCH_19 = (date(2023, 3, 19) - date(1970, 1, 1)).days


@pytest.mark.parametrize(
    "text",
    [
        "2023-03-19",
        "2023/3/19",
        "19/03/2023",
        "3/19/23",
        "19.03.2023",
        "19 March 2023",
        "19-Mar-23",
        "Mar 19, 2023",
        "19. März 2023",
        "Sunday, March 19th, 2023",
        "2023年3月19日",
        "2023-03-19T00:00:00Z",
        "3/19/2023 12:00 AM",
    ],
)
def test_spellings(text):
    assert parse_typed_date(text) == MARCH_19


@pytest.mark.parametrize("text", ["2023-03-19 18:00:00", "19/3/2023 6:00 pm", "2023-03-19T23:30:00+05:30"])
def test_the_time_is_a_fraction_of_the_day(text):
    assert parse_typed_date(text) == MARCH_19 + 0.75


def test_an_ambiguous_date_needs_an_order():
    assert parse_typed_date("02/01/1970") is None
    assert parse_typed_date("02/01/1970", day_first=True) == 1
    assert parse_typed_date("02/01/1970", day_first=False) == 31
    assert parse_typed_date("02/02/1970") == 32


@pytest.mark.parametrize("text", ["", "2023-02-30", "13/13/2023", "12", "Room 12 2023", "2023-03-19 25:00"])
def test_what_is_no_date(text):
    assert parse_typed_date(text, day_first=True) is None


PARTS = [*"-/.: T+,", "0", "1", "12", "31", "99", "0000", "2024", "9999", "feb", "pm", "z", "٣"]


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(
    st.lists(st.sampled_from(PARTS), max_size=12).map("".join)
    | st.from_regex(r"\d{1,4}[-/]\d\d[-/]\d{1,4}( \d\d:\d\d(:\d\d)?([-+]\d{4})?)?", fullmatch=True)
)
def test_any_text_gives_a_finite_day_or_none(text):
    days = parse_typed_date(text, day_first=True)
    assert days is None or math.isfinite(days)
