from dataclasses import replace

import numpy as np
import pytest

from core.analysis.landscape import default_axes
from core.analysis.races import race
from core.analysis.ranges import make_ranges
from core.data.editing import add_formula
from core.data.read.reader import read_text
from core.model.settings import Intervals, Method
from core.training.descend import descend
from core.views.drawing.chart import Area, Image
from core.views.points import choose_shown_rows, row_places
from core.views.training.bands import bands_of
from core.views.training.by_hand import cells_at, has_editable_points
from core.views.training.cost import cost_chart
from core.views.training.fit import fit_chart
from core.views.training.moment import Moment
from core.views.training.scenes import default_scene
from tests.core.files.made_up import homes, trained
from tests.core.views.drawn import line, words


def run_of(table, method=None, **spec):
    return trained(read_text(table, "t") if isinstance(table, str) else table, method, **spec).run


def fit_of(run, position=None, threshold=0.5, **options):
    scene = default_scene(choose_shown_rows(run.problem))
    return fit_chart(scene, Moment(run, position, threshold=threshold), **options)


@pytest.mark.parametrize(
    "spec",
    [
        {"target": "price", "features": ("size",)},
        {"target": "price", "features": ("size", "age")},
        {"target": "sold", "features": ("size", "age", "town")},
        {"target": "grade", "features": ("size", "age")},
    ],
)
def test_axes_hold_still_through_a_run(spec):
    run = run_of(homes(), **spec)
    for draw in (fit_of, lambda run, position: cost_chart(Moment(run, position))):
        charts = [draw(run, position) for position in (0, 1, 5, None)]
        assert len({(chart.x, chart.y, tuple(chart.keys)) for chart in charts}) == 1


def test_the_cost_axis_holds_still_while_a_line_is_set_by_hand():
    runs = [run_of("x,y\n1,3\n2,5\n3,8\n", Method(steps=0, start=start)) for start in ((1, 1), (0.4, 2.4))]
    first, second = (cost_chart(Moment(run)) for run in runs)
    assert first.y == second.y and line(second, "cost").ys[0] < 0.1 * line(first, "cost").ys[0]


def test_with_a_target_far_from_zero_the_line_is_in_sight_from_the_start():
    run = run_of("height,shoe\n160,38\n170,40\n175,41\n185,44\n", target="shoe")
    for position in (0, 1, 2, 5):
        chart = fit_of(run, position)
        assert chart.y.low <= line(chart, "model").ys.min()
    assert fit_of(run).y.low > 30  # and in the end the data is not squashed


def test_lines_are_labelled_in_the_plot_and_axes_carry_units():
    chart = fit_of(run_of("size,price\n1 kg,$30\n2 kg,$50\n3 kg,$80\n"), 3)
    assert {"step 3", "best possible", "size (kg)", "price ($)"} <= set(words(chart))
    assert "best possible" not in words(chart.without("best"))


def test_rounding_noise_is_drawn_as_zero():
    run = run_of("x,y\n1,300.1\n2,500.3\n", Method("batch", 1.0, 3), mode="linear")
    assert line(cost_chart(Moment(run)), "cost").ys[1:].tolist() == [0] * run.last.number
    assert not any("e-" in text or "e−2" in text for text in words(cost_chart(Moment(run), log=True)))


def test_points_that_coincide_are_spread_and_stay_near_their_values():
    run = run_of("class,lived\n" + "".join(f"{1 + k % 3},{int(k % 7 < 3)}\n" for k in range(300)))
    rows, xs, ys = row_places(fit_of(run))
    assert len(set(zip(xs, ys, strict=True))) == 300
    assert (xs.round() == 1 + rows % 3).all() and (ys.round() == (rows % 7 < 3)).all()


def test_the_threshold_is_labelled_regions_are_shaded_and_mistakes_are_marked():
    run = run_of(homes(), target="sold", features=("size",))
    chart, size = fit_of(run, threshold=0.7), homes().column("size").values
    intercept, slope = run.model.coefficients[0]
    border = (np.log(0.7 / 0.3) - intercept) / slope
    wrong = np.flatnonzero((size >= border) != homes().column("sold").values)
    assert chart.tagged("mistakes")[0].xs.tolist() == size[wrong].tolist()
    assert [dots.shape for dots in chart.dots] == ["circle", "triangle"]
    regions = next(mark for mark in chart.marks if isinstance(mark, Image))
    assert regions.which.mean() == pytest.approx(1 - chart.x.share(border), abs=0.01)
    assert "threshold 70%" in words(chart)


def test_each_group_has_its_own_line():
    rows = "".join(
        f"{x},{group},{slope * x + 10}\n" for x in range(8) for group, slope in (("a", 1), ("b", 3))
    )
    chart = fit_of(run_of("x,group,y\n" + rows, terms=("x*group",), target="y"))
    slopes = {mark.label: np.polyfit(mark.xs, mark.ys, 1)[0] for mark in chart.tagged("model")}
    assert slopes == pytest.approx({"a": 1, "b": 3})


def test_the_bands_are_those_of_statsmodels():
    import statsmodels.api as sm

    run = run_of(homes(), target="price", features=("size",))
    ranges = make_ranges(run.problem, run.last.theta)
    chart = fit_of(run, bands=bands_of(ranges, Intervals(range="formula"), ranges.inference))
    rows, mean = (mark for mark in chart.tagged("band") if isinstance(mark, Area))
    fitted = sm.OLS(homes().column("price").values, sm.add_constant(homes().column("size").values)).fit()
    expected = fitted.get_prediction([1, rows.xs[0]]).summary_frame().iloc[0]
    assert [rows.ys[0], rows.ys[-1], mean.ys[0], mean.ys[-1]] == pytest.approx(
        expected[["obs_ci_lower", "obs_ci_upper", "mean_ci_lower", "mean_ci_upper"]].tolist()
    )


def test_the_cost_can_be_counted_in_epochs():
    run = run_of(homes(), Method("minibatch", 0.05, 30, batch_size=20), target="price", features=("size",))
    chart = cost_chart(Moment(run), epochs=True)
    assert chart.x.label == "epoch" and line(chart, "cost").xs[[3, -1]].tolist() == [1, 10]


def test_a_hand_over_is_marked_once_it_is_reached():
    first = run_of(homes(), Method("batch", 0.01, 5), target="price", features=("size",))
    run = first.branch(5, replace(first.plan.method, optimizer="adam", steps=20))
    descend(run)
    mark = line(cost_chart(Moment(run)), "hand-over")
    assert (mark.label, mark.xs.tolist()) == ("Adam", [5, 5])
    assert not cost_chart(Moment(run, 3)).tagged("hand-over")


def test_every_curve_of_a_race_is_named():
    runs = race("rates", run_of(homes(), target="price", features=("size",)))
    names = [text for text in words(cost_chart(Moment(runs[0], None, runs))) if text.startswith("rate ")]
    assert len(set(names)) == 5


def test_points_can_be_placed_beside_blanks_but_not_in_a_formula():
    table = add_formula(read_text("x,y\n1,2\n,3\n3,5\n4,9\n6,9\n", "t"), "double", "2 * x")
    scenes = [
        default_scene(choose_shown_rows(run_of(table, target="y", features=(name,), missing="fill").problem))
        for name in ("x", "double")
    ]
    assert cells_at(scenes[0], 2.34567, 4.0) == {"x": 2.35, "y": 4.0}
    assert [has_editable_points(scene) for scene in scenes] == [True, False]


def test_the_landscape_opens_on_plain_terms_before_the_pieces_of_a_curve():
    rows = "".join(f"{k},{k % 7},{k % 11},{(k - 90) ** 2 + k % 7 + k % 11}\n" for k in range(200))
    problem = run_of("x,a,b,y\n" + rows, features=("x", "a", "b"), curves=("x",)).problem
    assert [problem.recipe.terms[axis - 1].name for axis in default_axes(problem)] == ["a", "b"]


def test_a_plot_whose_points_have_all_flown_off_says_so():
    run = run_of(homes(), Method("batch", rate=9), target="price", features=("size", "age"))
    has_note = ["outside the plot" in str(fit_of(run, at).marks) for at in (0, run.last.number)]
    assert has_note == [False, True]
