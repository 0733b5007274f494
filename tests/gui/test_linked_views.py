"""Every view shows the same step, and the mouse on one reaches the others."""

import threading
from itertools import product

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent

from core.analysis.races import RACING_METHODS
from core.document import runs as building
from core.model.settings import LOSS_LABELS
from core.views.drawing.chart import Label
from core.views.drawing.lens import Lens
from gui.shell.mode_tab import stage
from tests.core.views.drawn import line

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
X, Y = np.array([1.0, 2]), np.array([300.0, 500])


def textbook_step(b, w, rate):
    errors = b + w * X - Y
    return b - rate * errors.mean(), w - rate * (errors * X).mean()


@pytest.fixture
def two_houses(user):
    user.sample("two-houses")
    user.click(user.view("training").scaled.tick)
    user.type(user.find("rateInput"), "0.1")
    return user


def places(plot, tag):
    mark = plot.as_drawn(plot.chart).tagged(tag)[0]
    return mark.xs, mark.ys


def drag(qtbot, plot, start, end):
    qtbot.mousePress(plot.viewport(), LEFT, pos=plot.pixel_at(*start).toPoint())
    qtbot.mouseMove(plot.viewport(), plot.pixel_at(*end).toPoint())
    qtbot.mouseRelease(plot.viewport(), LEFT, pos=plot.pixel_at(*end).toPoint())


def test_every_view_follows_the_timeline(two_houses, qtbot):
    user = two_houses
    user.type(user.find("predictInput"), "2")
    user.train()
    user.find("timeline").setValue(3)
    qtbot.keyClick(user.find("timeline"), Qt.Key.Key_Left)
    user.settle()
    b, w = textbook_step(*textbook_step(0, 0, 0.1), 0.1)
    xs, ys = places(user.find("fitPlot"), "model")
    assert ys == pytest.approx(b + w * xs)
    assert np.ravel(places(user.find("landscapePlot"), "now")) == pytest.approx([b, w])
    assert line(user.find("costPlot").chart, "cost").ys[-1] == pytest.approx(
        np.mean((b + w * X - Y) ** 2) / 2
    )
    assert user.find("equationText").text() == f"price = {w:g} × size + {b:g}"
    assert user.find("predictResult").text() == f"{b + 2 * w:g}"
    user.view("step")
    user.settle()
    assert user.find("workedUpdates").text().endswith(f"= {textbook_step(b, w, 0.1)[1]:.6g}")


def test_training_goes_on_from_the_timeline_with_a_new_rate(two_houses):
    user = two_houses
    user.train()
    user.find("timeline").setValue(1)
    user.type(user.find("rateInput"), "0.3")
    user.click(user.tab.bar.step)
    user.settle()
    assert user.workspace.step.theta == pytest.approx(textbook_step(*textbook_step(0, 0, 0.1), 0.3))


def test_the_landscape_previews_a_line_and_starts_there(two_houses, qtbot):
    user = two_houses
    user.tab.playback.set_full_speed(True)
    plot = user.find("landscapePlot")
    pixel = plot.pixel_at(250, 100).toPoint()
    b, w = plot.value_at(pixel.toPointF())
    qtbot.mouseMove(plot.viewport(), pixel + QPoint(3, 3))
    qtbot.mouseMove(plot.viewport(), pixel)
    user.wait_until(lambda: user.find("fitPlot").chart.tagged("preview"))
    xs, ys = places(user.find("fitPlot"), "preview")
    assert ys[:-1] == pytest.approx(b + w * xs[:-1])
    qtbot.mouseClick(plot.viewport(), LEFT, pos=pixel)
    user.settle()
    assert user.workspace.run.steps[0].theta == pytest.approx([b, w], abs=1e-6)
    assert user.find("equationText").text() == "price = 200 × size + 100"


def test_the_tangent_has_the_gradient_of_the_cost(two_houses):
    two_houses.choose(two_houses.view("landscape").look, "One parameter")
    xs, ys = places(two_houses.find("landscapePlot"), "tangent")
    assert np.diff(ys) / np.diff(xs) == pytest.approx(-(Y * X).mean())


def test_the_surface_turns(user, qtbot):
    user.choose(user.view("landscape").look, "Surface")
    surface = user.find("landscapePlot")
    before = surface.grab().toImage()
    qtbot.keyClick(surface, Qt.Key.Key_Right)
    assert surface.grab().toImage() != before


@pytest.mark.parametrize("loss", LOSS_LABELS)
def test_errors_are_drawn_as_squares_only_where_they_are_the_cost(user, loss):
    user.workspace.change_spec(loss=loss)
    fit = user.view("fit")
    user.click(fit.hand.line)
    assert fit.plot.chart.tagged("handles")
    assert bool(fit.plot.chart.tagged("squares")) == (loss == "squared")


def test_descent_takes_over_from_a_line_dragged_by_hand(two_houses, qtbot):
    user, plot = two_houses, two_houses.find("fitPlot")
    user.click(user.view("fit").hand.line)
    axes = plot.chart.x, plot.chart.y
    drag(qtbot, plot, (1.2, 0), (1.2, 200))
    user.settle()
    drag(qtbot, plot, (1.8, 0), (1.8, 440))
    user.settle()
    by_hand = user.workspace.step.theta
    assert by_hand[0] + by_hand[1] * np.array([1.2, 1.8]) == pytest.approx([200, 440], abs=4)
    assert (plot.chart.x, plot.chart.y) == axes
    assert plot.chart.tagged("squares") and not plot.chart.tagged("best")
    user.click(user.tab.bar.step)
    user.settle()
    assert user.workspace.step.theta == pytest.approx(textbook_step(*by_hand, 0.1))


def test_points_are_added_moved_deleted_and_brought_back(user, qtbot):
    user.sample("two-houses")
    user.train()
    plot = user.find("fitPlot")
    user.click(user.view("fit").hand.points)
    drag(qtbot, plot, (1.5, 200), (1.7, 100))
    user.settle()
    size, price = (column.values for column in user.workspace.table.columns)
    assert (size[2], price[2]) == pytest.approx((1.7, 100), rel=0.05)
    assert user.workspace.model.coefficients[0] == pytest.approx(np.polyfit(size, price, 1)[::-1])
    qtbot.mouseClick(plot.viewport(), RIGHT, pos=plot.pixel_at(1, 300).toPoint())
    user.settle()
    assert user.workspace.table.column("size").values.tolist() == [2, size[2]]
    user.command("Undo")
    user.command("Undo")
    assert user.workspace.table.rows == 2 and user.find("equationText").text() == "price = 200 × size + 100"


def test_a_point_selects_its_row_and_a_row_its_point(two_houses, qtbot):
    plot, grid = two_houses.find("fitPlot"), two_houses.find("dataTable")
    qtbot.mouseClick(plot.viewport(), LEFT, pos=plot.pixel_at(2, 500).toPoint())
    assert grid.selected_rows() == [1]
    grid.setCurrentIndex(grid.model().index(0, 1))
    assert np.ravel(places(plot, "selected")).tolist() == [1, 300]


def test_kept_runs_are_labelled_by_what_differs_and_drawn_at_the_same_step(two_houses):
    user = two_houses
    user.train()
    user.command("Keep this run")
    user.type(user.find("rateInput"), "0.02")
    user.train()
    user.find("timeline").setValue(1)
    b, w = textbook_step(0, 0, 0.1)
    xs, ys = places(user.find("fitPlot"), "kept")
    assert ys[:-1] == pytest.approx(b + w * xs[:-1])
    assert np.array(places(user.find("landscapePlot"), "kept"))[:, -1] == pytest.approx([b, w])
    assert len(places(user.find("costPlot"), "kept")[0]) == 2
    race = user.view("race")
    user.click(race.show_table)
    assert [cells[0] for cells in race.table.texts.lines] == ["rate 0.1", "rate 0.02"]
    assert [line(race.plot.chart, tag).label for tag in ("kept", "cost")] == ["rate 0.1", "rate 0.02"]


@pytest.mark.parametrize(
    ("mode", "race", "runs"),
    [("logistic", "rates", 5), ("linear", "methods", len(RACING_METHODS)), ("linear", "scaling", 2)],
)
def test_races(user, mode, race, runs):
    user.window.show_mode(mode)
    user.tab.playback.set_full_speed(True)
    user.view("race").races[race].trigger()
    user.settle()
    assert len(user.workspace.runs) == runs and user.workspace.run.status == "converged"
    assert len({f"{run.steps[0].cost:.9g}" for run in user.workspace.runs}) == 1
    assert not user.window.isWindowModified()


def test_the_threshold_moves_the_boundary_and_the_confusion_matrix(user):
    user.sample("study-hours")
    user.workspace.change_spec(features=user.workspace.table.names[:2])
    user.train()
    user.view("fit").threshold.slider.setValue(80)
    b, w1, w2 = user.workspace.model.coefficients[0]
    xs, ys = places(user.find("fitPlot"), "model")
    assert (b + w1 * xs + w2 * ys)[np.isfinite(xs)] == pytest.approx(np.log(4))
    hours, sleep, passed = (column.values for column in user.workspace.table.columns)
    called = b + w1 * hours + w2 * sleep >= np.log(4)
    labels = [mark.text for mark in user.view("confusion").plot.chart.marks if isinstance(mark, Label)]
    assert labels[::2] == [str(np.sum((passed == k) & (called == c))) for k in (0, 1) for c in (0, 1)]


def test_a_split_marks_test_points_and_shows_both_curves(user):
    user.workspace.change_spec(test_size=0.25)
    user.train()
    assert {mark.hollow: len(mark.xs) for mark in user.find("fitPlot").chart.tagged("rows")} == {
        False: 120,
        True: 40,
    }
    assert user.find("costPlot").chart.tagged("test")


def test_a_new_run_starts_at_its_own_step_wherever_a_kept_one_led_the_timeline(two_houses):
    user, seen = two_houses, []
    user.train()
    user.command("Keep this run")
    user.click(user.tab.bar.reset)
    user.settle()
    user.find("timeline").setValue(50)
    user.workspace.step_changed.connect(lambda: seen.append(user.workspace.position))
    user.train()
    assert seen[0] == 0


def held_back(monkeypatch, name):
    """Makes the builder's `name` wait until the event that this returns is set."""
    may_go, real = threading.Event(), getattr(building, name)
    monkeypatch.setattr(building, name, lambda *given: (may_go.wait(30), real(*given))[1])
    return may_go


@pytest.fixture
def may_fit(two_houses, qtbot, monkeypatch):
    """The dearer house is picked up from a finished fit, and every new fit waits for this event."""
    user, plot = two_houses, two_houses.find("fitPlot")
    user.train()
    user.click(user.view("fit").hand.points)
    event = held_back(monkeypatch, "prepare")
    qtbot.mousePress(plot.viewport(), LEFT, pos=plot.pixel_at(2, 500).toPoint())
    return event


def test_a_slow_fit_follows_a_dragged_point_without_blanking_the_plots(two_houses, may_fit):
    user, plot = two_houses, two_houses.find("fitPlot")
    for price in (450, 400, 350):
        plot.dragged.emit(plot.pixel_at(2, price))
        assert plot.pointer == pytest.approx([2, price])
        assert not any(user.find(name).message for name in ("fitPlot", "costPlot", "landscapePlot"))
    may_fit.set()
    user.wait_until(lambda: user.find("equationText").text() == "price = 50 × size + 250")
    plot.released.emit()
    user.settle()
    assert plot.pointer is None
    user.command("Undo")
    assert user.workspace.table.column("price").values.tolist() == [300, 500]


def test_a_point_let_go_before_its_fit_is_ready_stays_where_it_was_put(two_houses, may_fit):
    user, plot = two_houses, two_houses.find("fitPlot")
    for price in (450, 400):
        plot.dragged.emit(plot.pixel_at(2, price))
    plot.released.emit()
    may_fit.set()
    user.settle()
    assert user.find("equationText").text() == "price = 100 × size + 200"
    user.command("Undo")
    assert user.workspace.table.column("price").values.tolist() == [300, 500]


def test_a_new_point_dragged_before_its_first_fit_stays_where_it_was_put(two_houses, qtbot, monkeypatch):
    user, plot = two_houses, two_houses.find("fitPlot")
    user.train()
    user.click(user.view("fit").hand.points)
    may_fit = held_back(monkeypatch, "prepare")
    drag(qtbot, plot, (1.5, 200), (1.7, 100))
    may_fit.set()
    user.settle()
    assert [column.values[2] for column in user.workspace.table.columns] == pytest.approx(
        [1.7, 100], rel=0.05
    )


def test_a_slow_cost_follows_a_dragged_line_to_where_the_hand_stops(two_houses, qtbot, monkeypatch):
    user, plot = two_houses, two_houses.find("fitPlot")
    user.click(user.view("fit").hand.line)
    may_start = held_back(monkeypatch, "start_run")
    qtbot.mousePress(plot.viewport(), LEFT, pos=plot.pixel_at(1.8, 100).toPoint())
    for price in (200, 300):
        plot.dragged.emit(plot.pixel_at(1.8, price))
    may_start.set()
    user.wait_until(lambda: user.workspace.step.theta @ [1, 1.8] == pytest.approx(300))
    assert user.workspace.step.theta @ [1, 1.2] == pytest.approx(0, abs=1e-9)
    plot.released.emit()


def from_menu(plot, text):
    next(action for action in plot.menu().actions() if action.text().startswith(text)).trigger()


def turn_wheel(plot, pixel, notches):
    plain = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    plot.wheelEvent(QWheelEvent(pixel, pixel, QPoint(), QPoint(0, 120 * notches), *plain, False))


def test_the_fit_plot_shows_its_extras_only_when_they_are_switched_on(user):
    def extras():
        return {mark.tag for mark in plot.chart.marks} & {"band", "trail", "best"}

    plot = user.find("fitPlot")
    assert extras() == set() and plot.menu_button.isVisible()
    from_menu(plot, "Best possible")
    assert extras() == {"best"}
    user.train()
    assert extras() == set()
    from_menu(plot, "Bands")
    from_menu(plot, "Earlier lines")
    assert extras() == {"band", "trail"}
    from_menu(plot, "Bands")
    assert extras() == {"trail"}


def test_the_mouse_reads_zooms_pans_and_goes_back(two_houses, qtbot):
    plot = two_houses.find("fitPlot")
    whole, house = plot.frame.x, plot.pixel_at(2, 500)
    qtbot.mouseMove(plot.viewport(), house.toPoint())
    two_houses.wait_until(lambda: plot.reading.lines[:3] == ["row 2", "size: 2", "price: 500"])
    turn_wheel(plot, house, 3)
    close = plot.frame.x
    assert np.ptp(close.ends) == pytest.approx(np.ptp(whole.ends) / 1.3**3) and plot.row_at(house) == 1
    drag(qtbot, plot, (1.6, 450), (1.9, 450))
    assert plot.frame.x.low == pytest.approx(close.low - 0.3, abs=0.02)
    assert not two_houses.workspace.selected_rows
    qtbot.mouseDClick(plot.viewport(), LEFT, pos=plot.area().center().toPoint())
    assert plot.frame.x == whole


def test_the_keyboard_reads_zooms_pans_and_goes_back(two_houses, qtbot):
    plot = two_houses.find("fitPlot")
    whole = plot.frame.x
    qtbot.keyClicks(plot, "++")
    close = plot.frame.x
    qtbot.keyClick(plot, Qt.Key.Key_Right, Qt.KeyboardModifier.ShiftModifier)
    assert whole.low < close.low < plot.frame.x.low
    qtbot.keyClicks(plot, "0")
    qtbot.keyClick(plot, Qt.Key.Key_Up)
    assert plot.frame.x == whole and plot.reading.lines[0] == "size: 1.5"


def test_a_double_click_leaves_a_zoomed_landscape_without_starting_there(two_houses, qtbot):
    plot = two_houses.find("landscapePlot")
    turn_wheel(plot, plot.area().center(), 2)
    qtbot.mouseClick(plot.viewport(), LEFT, pos=plot.area().center().toPoint())
    qtbot.mouseDClick(plot.viewport(), LEFT, pos=plot.area().center().toPoint())
    qtbot.wait(600)
    assert plot.lens.window is None and two_houses.workspace.method.start is None


def test_a_log_scale_lasts_through_training_but_not_into_another_table(user):
    plot = user.find("fitPlot")
    from_menu(plot, "Log scale on the y")
    user.train()
    assert (plot.frame.x.scale, plot.frame.y.scale) == ("linear", "log")
    user.sample("king-county")
    assert plot.frame.y.scale == "linear"
    assert sum(len(dots.rows) for dots in plot.chart.dots) == user.workspace.table.rows


def test_the_handle_that_the_keyboard_moves_is_marked(two_houses, qtbot):
    plot = two_houses.find("fitPlot")
    two_houses.click(two_houses.view("fit").hand.line)
    assert not plot.as_drawn(plot.chart).tagged("focus")
    plot.setFocus()
    for key, x in ((Qt.Key.Key_Right, 1.8), (Qt.Key.Key_Left, 1.2)):
        qtbot.keyClick(plot, key)
        assert places(plot, "focus")[0] == pytest.approx([x])


@pytest.mark.parametrize("sample", ["houses", "penguins"])
def test_every_plot_can_be_read_all_over_when_zoomed_and_on_log_scales(user, sample):
    user.sample(sample)
    user.workspace.change_spec(features=(*user.workspace.spec.features, user.workspace.table.names[1]))
    user.settle()
    user.train()
    for id in (
        id for each in ("data", "train", "check") for id in stage(each).views if user.tab.has_view(id)
    ):
        plot = getattr(user.view(id), "plot", None)
        if plot is None or plot.chart is None:
            continue
        for lens in (Lens(), Lens(frozenset({0, 1})), Lens().moved(plot.chart, 1000, (0.9, 0.1))):
            plot.look_through(lens)
            area, told = plot.area(), []
            for across, down in product((0, 0.3, 0.5, 1), repeat=2):
                plot.rest_at(area.topLeft() + QPointF(across * area.width(), down * area.height()))
                told += plot.reading.lines
            plot.viewport().repaint()
            assert told or lens.window, id


def test_a_pointer_that_a_log_scale_has_no_place_for_is_neither_drawn_nor_clicked(user, qtlog):
    plot, chosen = user.find("fitPlot"), []
    plot.chosen.connect(lambda *place: chosen.append(place))
    plot.rows_selected.connect(chosen.append)
    plot.show_pointer((2000, -5000))
    plot.look_through(Lens(frozenset({0, 1})))
    plot.grab()
    user.qtbot.keyClick(plot, Qt.Key.Key_Return)
    assert chosen == [] and plot.reading.lines == [] and qtlog.records == []
