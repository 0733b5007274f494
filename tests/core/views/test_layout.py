from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest

from core.views.drawing.axis import Axis, named
from core.views.drawing.chart import Area, Bar, Chart, Key, Label, Line, Points, Squares
from core.views.drawing.layout import lay_out
from core.views.drawing.svg import file_page, to_svg
from core.views.points import with_selection
from tests.core.views.drawn import SVG, values_in_svg

X, Y = Axis("x", 0, 10), Axis("y", -1, 1)
PAGE = file_page(480, 320)


def outline(text):
    width = PAGE.measure(text.text, text.size, text.bold)
    left = text.x - text.anchor * width
    return left, text.y - text.size / 2, left + width, text.y + text.size / 2


def test_a_line_in_svg_lies_where_its_ticks_say():
    chart = Chart("t", X, Y, [Line([0, 10, np.nan, 5], [-1, 0.8, 0, 0.25], tag="own")])
    xs, ys = values_in_svg(to_svg(chart, PAGE), "own")
    np.testing.assert_allclose([xs, ys], [[0, 10, 5], [-1, 0.8, 0.25]], atol=0.01)


def test_the_labels_of_lines_that_coincide_stay_inside_and_clear_of_each_other():
    lines = [Line([0, 10], [0.9, 0.95], label=f"a rather long name {k}") for k in range(5)]
    sheet = lay_out(Chart("t", X, Y, [*lines, Label(10, 1, text="corner")]), PAGE)
    boxes, area = [outline(text) for text in sheet.texts if text.bold], sheet.frame.area
    assert len(boxes) >= 5
    assert all(
        area.left <= a and area.top <= b and c <= area.right and d <= area.bottom for a, b, c, d in boxes
    )
    assert not any(
        p[0] < q[2] and q[0] < p[2] and p[1] < q[3] and q[1] < p[3] for p, q in combinations(boxes, 2)
    )


def test_any_text_stays_text_and_is_cut_with_a_mark():
    hostile = "<script>\x00&" + "long " * 6000
    chart = Chart(
        hostile, named(hostile, (hostile, "b")), Y, [Line([0, 1], [0, 1], label=hostile)], [Key(hostile)]
    )
    texts = [text.text for text in ElementTree.fromstring(to_svg(chart, PAGE)).iter(f"{SVG}text")]
    own = [text for text in texts if text.startswith("<script>")]
    assert len(own) == 4 and all(text.endswith("…") and len(text) < 120 for text in own)


def test_an_error_is_a_square_on_the_page_and_stays_inside_it():
    sheet = lay_out(Chart("t", X, Y, [Squares([9.5], [[-0.5], [0.5]])]), PAGE)
    square = next(mark for mark in sheet.marks if isinstance(mark, Area))
    assert (
        np.ptp(square.xs[:4])
        == pytest.approx(np.ptp(square.ys[:4]))
        == pytest.approx(sheet.frame.area.height / 2)
    )
    assert np.nanmax(square.xs) <= sheet.frame.area.right


def test_a_selection_rings_its_points_and_fills_its_share_of_a_bar():
    rows = np.array([3, 5, 8, 9])
    chart = Chart(
        "t", X, Y, [Points([1, 2, 3, 4], [0, 0, 0, 0], rows=rows), Bar([0, 1], [0, 0.8], rows=rows)]
    )
    ring, part = with_selection(chart, np.array([8, 20])).tagged("selected")
    assert ring.xs.tolist() == [3] and part.ys.tolist() == [0, 0.2]


@pytest.mark.parametrize("height", range(150, 260, 10))
def test_a_long_title_up_the_side_stays_clear_of_the_key(height):
    page = file_page(480, height)
    sheet = lay_out(Chart("t", X, Axis("chance of Survived = 1", 0, 1), [], [Key("a remark")]), page)
    titles = [text for text in sheet.texts if text.turn]
    assert " ".join(text.text for text in titles) == "chance of Survived = 1"
    for text in titles:
        half = page.measure(text.text, text.size, False) / 2
        assert sheet.frame.area.top <= text.y - half and text.y + half <= height


def test_a_long_title_along_the_bottom_takes_two_lines_below_the_ticks():
    title = "change in the result when the feature rises by one standard deviation"
    sheet = lay_out(Chart("t", Axis(title, 0, 1), Y, []), file_page(300, 200))
    *ticks, upper, lower = sorted((text for text in sheet.texts if not text.turn), key=lambda text: text.y)
    assert f"{upper.text} {lower.text}" == title
    assert outline(ticks[-1])[3] <= outline(upper)[1] and outline(lower)[3] <= 200
