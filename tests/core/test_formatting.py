import math

import pytest

from core import formatting


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0, "0"),
        (-0.0, "0"),
        (340.00001, "340"),
        (-1234567.8, "-1,234,568"),
        (0.00012346, "0.0001235"),
        (9.99996, "10"),
        (1.5e-12, "1.5e-12"),
        (9.99999e20, "1e21"),
        (5e-324, "4.941e-324"),
        (None, "–"),
        (math.nan, "–"),
        (-math.inf, "–"),
    ],
)
def test_number(value, text):
    assert formatting.number(value) == text


@pytest.mark.parametrize("value", [0.1 + 0.2, 1e22, -3.0, 1e-12, 123456789012345.0])
def test_exact_reads_back(value):
    assert float(formatting.exact(value)) == value
    assert not formatting.exact(value).endswith(".0")


def test_percent_never_claims_a_false_certainty():
    shares = [0, 1e-9, 0.1234, 0.5, 0.99999, 1, math.nan]
    assert list(map(formatting.percent, shares)) == ["0%", "<0.1%", "12.3%", "50%", ">99.9%", "100%", "–"]


def test_date():
    days = [0, -1, 19_723.5, 1e12, math.nan]
    assert list(map(formatting.date, days)) == ["1970-01-01", "1969-12-31", "2024-01-01 12:00:00", "–", "–"]


def test_lists():
    lists = [formatting.listed("abcde"[:n], most=3) for n in (0, 1, 2, 3, 5)]
    assert lists == ["", "a", "a and b", "a, b and c", "a, b, c and 2 more"]
