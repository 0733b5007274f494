"""Reading a plot, zooming it, log scales, and what a plot keeps in view."""

from dataclasses import replace

import numpy as np
import pytest

from core.analysis.landscape import make_landscape, opening_thetas
from core.analysis.sampling import sample_with_extremes
from core.model.settings import Method, Spec
from core.training.descend import descend
from core.training.problem import prepare
from core.training.run import start_run
from core.views.drawing.axis import Axis
from core.views.drawing.chart import DASHED, SOLID, Area, Chart, Line, Points
from core.views.drawing.layout import frame_of, lay_out
from core.views.drawing.lens import Lens, loggable_sides
from core.views.drawing.reading import read
from core.views.drawing.svg import file_page, to_svg
from core.views.exploring import Survey, pair_chart
from core.views.points import choose_shown_rows, row_places
from core.views.training.cost import cost_chart
from core.views.training.fit import fit_chart
from core.views.training.landscape import contour_chart, profile_chart
from core.views.training.moment import Moment
from core.views.training.scenes import default_scene
from tests.core.tables import table
from tests.core.views.drawn import line, words

PAGE = file_page(700, 400)
HEIGHT, SHOE = np.array([155.0, 160, 170, 175, 190]), np.array([36.0, 39, 40, 43, 44])


def shoes(rate=0.5, start=None, steps=8, **spec):
    problem = prepare(table(height=HEIGHT, shoe=SHOE), Spec(target="shoe", features=("height",), **spec))
    start = start and problem.start_at(np.array(start))
    descend(run := start_run(problem, Method("batch", rate=rate, steps=steps, start=start)))
    return run


def fit_of(run, step=None):
    return fit_chart(default_scene(choose_shown_rows(run.problem)), Moment(run, step))


def read_at(chart, x, y):
    frame = frame_of(chart, PAGE)
    return read(chart, frame, (float(frame.across(x)) + 1, float(frame.down(y)) + 1), 9).lines


def test_a_dot_tells_its_row_and_a_line_its_value():
    chart, best = fit_of(shoes(rate=1)), np.poly1d(np.polyfit(HEIGHT, SHOE, 1))
    assert read_at(chart, 160, 39) == ["row 2", "height: 160", "shoe: 39", f"predicted: {best(160):.4g}"]
    height, shoe = (float(text.split(": ")[1]) for text in read_at(chart, 182, best(182) + 0.1)[1:])
    assert shoe == pytest.approx(best(height), abs=0.02)


def test_a_dot_that_was_moved_apart_tells_its_own_cells():
    chart = pair_chart(Survey(table(x=np.arange(240) % 12, y=np.arange(240) % 3), "y"), "x", "y")
    rows, xs, ys = row_places(chart)
    assert xs[17] != 5 and rows[17] == 17
    frame = frame_of(chart, PAGE)
    pixel = float(frame.across(xs[17])), float(frame.down(ys[17]))
    assert read(chart, frame, pixel, 9).lines == ["row 18", "x: 5", "y: 2"]


def test_a_bar_tells_its_range_and_its_count():
    chart = pair_chart(Survey(table(x=np.arange(60) / 10), "x"), "x", "x")
    assert read_at(chart, 2.5, 4) == ["x: from 2 to 3", "10 rows"]


def test_the_cost_plots_tell_the_cost():
    run = shoes()
    assert read_at(cost_chart(Moment(run)), 0.2, 0) == [f"step: 0, cost: {np.mean(SHOE**2) / 2:.4g}"]
    chart = contour_chart(make_landscape(run.problem, (0, 1), run.steps[0].theta), Moment(run))
    assert chart.about_place(40, 0)[-1] == f"cost: {np.mean((SHOE - 40) ** 2) / 2:.4g}"


def test_a_zoom_holds_the_place_under_the_mouse_and_never_leaves_the_chart():
    chart = Chart("", Axis("x", 0, 100), Axis("y", 1, 10_000, "log"), [])
    lens = Lens().moved(chart, 2, about=(0.2, 0.5))
    assert np.ravel([axis.ends for axis in lens.window]) == pytest.approx([10, 60, 10, 1000])
    assert lens.moved(chart, by=(9, 0)).window[0].ends == pytest.approx([50, 100])
    assert lens.moved(chart, 0.1) == Lens()
    assert lens.carried_over(chart, replace(chart)) == lens
    assert lens.carried_over(chart, replace(chart, x=Axis("other", 0, 100))) == Lens()


def test_a_line_keeps_its_place_however_close_the_zoom():
    chart = Chart("", Axis("", 0, 1), Axis("", 0, 1), [Line([0, 1], [0.1, 0.7])])
    close = replace(chart, x=Axis("", 0.499, 0.502), y=Axis("", 0.399, 0.401))
    sheet = lay_out(close, PAGE)
    (drawn,), frame = sheet.marks, sheet.frame
    assert np.interp(frame.across(0.5), drawn.xs[-2:], drawn.ys[-2:]) == pytest.approx(frame.down(0.4))
    assert np.nanmax(np.abs(drawn.xs)) < 5 * PAGE.width


def test_a_log_scale_bends_a_straight_line_and_counts_the_rows_it_loses():
    x = np.append(np.geomspace(1, 1e4, 30), -5)
    chart = pair_chart(Survey(table(x=x, y=x - 500), "y"), "x", "y")
    assert loggable_sides(chart) == [0]
    seen = Lens(frozenset({0, 1})).applied(
        replace(chart, marks=[*chart.marks, Line([0, 1e4], [0, 5e3], tag="own")])
    )
    bent = line(seen, "own")
    assert (seen.x.scale, seen.y.scale) == ("log", "linear")
    assert bent.ys == pytest.approx(bent.xs / 2) and np.count_nonzero(bent.xs < 100) > 20
    assert "1 row with a value of 0 or less is not shown" in words(seen) and "x (log scale)" in to_svg(
        seen, PAGE
    )


def test_a_band_that_goes_below_zero_stays_whole_on_a_log_scale():
    chart = pair_chart(Survey(table(x=HEIGHT, y=SHOE), "y"), "x", "y")
    chart = replace(chart, marks=[Area([160, 180, 180, 160], [-5, 38, 42, 40])])
    (outline,) = lay_out(Lens(frozenset({1})).applied(chart), PAGE).marks
    assert np.isfinite(outline.ys).all()


def test_a_sample_keeps_every_row_that_lies_beyond_it():
    values = np.random.default_rng(0).standard_cauchy(5000)
    values[::7] = np.nan
    kept = sample_with_extremes(5000, 100, [values, np.full(5000, np.nan)])
    in_order = np.argsort(values)[: np.isfinite(values).sum()]
    assert {*in_order[:3], *in_order[-3:]} <= set(kept) and len(kept) < 500


def test_a_crowd_makes_a_small_svg_that_keeps_its_outlier():
    xs, ys = np.append(np.random.default_rng(0).normal(size=(2, 50_000)), [[19], [19]], axis=1)
    chart = Chart("", Axis("", -5, 20), Axis("", -5, 20), [Points(xs, ys, size=4)])
    source = to_svg(chart, PAGE)
    assert source.count("<circle") < 10_000 and f'cx="{frame_of(chart, PAGE).across(19):.1f}"' in source


def test_the_landscape_and_the_profile_frame_a_short_run_far_from_zero():
    run = shoes(start=(SHOE.mean(), 0))
    landscape, way = make_landscape(run.problem, (0, 1), opening_thetas(run)), run.problem.optimum.theta[1]
    for axis in (contour_chart(landscape, Moment(run)).y, profile_chart(landscape, Moment(run), 1).x):
        assert axis.low < 0 and axis.high - axis.low < 3 * way


def test_a_diverging_run_stays_in_view_for_its_first_swings():
    run = shoes(rate=2.3)
    landscape = make_landscape(run.problem, (0, 1), opening_thetas(run))
    for step in range(5):
        moment = Moment(run, step)
        charts = fit_of(run, step), contour_chart(landscape, moment), profile_chart(landscape, moment, 0)
        for chart, tag in zip(charts, ("model", "now", "now"), strict=True):
            (mark,) = chart.tagged(tag)
            shares = np.append(chart.x.share(mark.xs), chart.y.share(mark.ys))
            assert shares.min() >= 0 and shares.max() <= 1


def test_racers_differ_from_each_other_and_from_the_model_by_their_dashes():
    runs = [shoes(rate) for rate in (0.01, 0.03, 0.1, 0.3, 0.5, 1, 1.5)]
    dashes = [mark.dash for mark in cost_chart(Moment(runs[-1], None, runs[:-1])).tagged("kept")]
    assert len({SOLID, DASHED, *dashes}) == 8


def test_the_bars_of_each_class_carry_its_marker():
    survey = Survey(table(x=np.arange(60), group=np.arange(60) % 3), "x")
    marks = lay_out(pair_chart(survey, "x", "x", "group"), PAGE).marks
    assert {mark.shape for mark in marks if isinstance(mark, Points)} == {"circle", "triangle", "square"}


@pytest.mark.parametrize(
    ("spec", "is_said"), [({}, False), ({"l2": 1}, True), ({"l1": 1, "scaling": "none"}, False)]
)
def test_a_penalised_cost_says_that_it_is_on_scaled_weights(spec, is_said):
    assert any("scaled weights" in text for text in words(cost_chart(Moment(shoes(1e-6, **spec))))) == is_said
