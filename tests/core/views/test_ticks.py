from itertools import pairwise

import numpy as np
import pytest

from core.language import Region, in_use
from core.views.drawing.axis import Axis, named, span
from core.views.drawing.frame import ticks


def texts(axis, pixels=400):
    return [text for _, text in ticks(axis, pixels, lambda text: 7 * len(text) + 30)]


@pytest.mark.parametrize(
    ("axis", "expected"),
    [
        (Axis("", 0, 10), "0 2 4 6 8 10"),
        (Axis("", -1, 1), "−1.0 −0.5 0 0.5 1.0"),
        (Axis("", 1865, 2015), "1900 1950 2000"),
        (Axis("", 500, 4100), "1,000 2,000 3,000 4,000"),
        (Axis("", 0, 1.6e6), "0 500k 1M 1.5M"),
        (Axis("", 0.5, 3.5, kind="whole"), "1 2 3"),
        (Axis("", -0.1, 1.1, kind="share"), "0% 20% 40% 60% 80% 100%"),
        (Axis("", 0.09, 1100, "log"), "0.1 1 10 100 1,000"),
        (Axis("", 0, 20_000, "log1p"), "0 10 100 1,000 10k"),
        (Axis("", 16_000, 17_200, kind="date"), "2014 2015 2016 2017"),
    ],
)
def test_what_ticks_say(axis, expected):
    assert " ".join(texts(axis)) == expected


def test_a_language_may_count_in_ten_thousands(monkeypatch):
    own = {"3": "4", "{number}k": "{number}万", "{number}M": "{number}亿"}
    monkeypatch.setattr(in_use.catalogue, "pgettext", lambda _, text: own.get(text, text))
    assert texts(Axis("", 0, 16_000), 300) == ["0", "5,000", "1万", "1.5万"]
    assert texts(Axis("", 0, 1.6e8), 300) == ["0", "5,000万", "1亿", "1.5亿"]


def test_a_log_axis_says_so():
    assert Axis("cost", 1, 10, "log").title == Axis("cost", 0, 10, "log1p").title == "cost (log scale)"
    assert Axis("cost", 1, 10).title == "cost"


def test_ticks_follow_the_region(monkeypatch):
    monkeypatch.setattr(in_use, "region", Region(",", "."))
    assert texts(Axis("", 2500, 2501.1), 250) == ["2.500,0", "2.500,5", "2.501,0"]


def test_any_axis_has_at_least_two_ticks_that_differ_and_lie_on_it():
    random = np.random.default_rng(0)
    for _ in range(600):
        low = 10 ** random.uniform(-30, 30)
        values = [low, low * (1 + 10 ** random.uniform(-11, 12))]
        axis = span("", values, scale=random.choice(["linear", "log"]))
        found = ticks(axis, random.uniform(20, 900), lambda text: 7 * len(text) + 30)
        assert len({text for _, text in found}) == len(found) >= 2, axis
        assert all(-1e-3 <= share <= 1.001 for share in axis.share([value for value, _ in found])), axis
        assert all(one < other for (one, _), (other, _) in pairwise(found))


def test_labels_thin_out_when_there_is_no_room():
    axis = named("", tuple("abcdefgh"))
    assert texts(axis, 400) == list("abcdefgh") and texts(axis, 150) == list("aceg")


def test_an_axis_that_reaches_out_keeps_a_margin_at_its_other_end():
    axis = span("time", [2.5, 3.9]).reaching(0)
    assert axis.share([0, 3.9]).tolist() == pytest.approx([1 / 22, 21 / 22])
