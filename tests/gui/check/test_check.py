"""The Check stage, through the real window."""

import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget

from core.analysis import curves
from core.views.ids import CHECK_VIEWS
from gui.panels.view import PlotView
from gui.stages.check import choosing
from tests.core.files.made_up import homes_text
from tests.core.views.drawn import line


@pytest.fixture
def homes(user):
    user.open(homes_text())
    user.workspace.choose_target("price")
    user.workspace.change_spec(features=("size", "age"))
    user.tab.show_stage("train")
    user.train()
    return user


def click(user, plot, x, y):
    user.qtbot.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=plot.pixel_at(x, y).toPoint())
    user.settle()


@pytest.mark.parametrize(
    ("target", "loss"), [("price", "squared"), ("price", "poisson"), ("sold", "squared")]
)
def test_every_view_opens_by_its_id_and_shows_something(homes, target, loss):
    homes.workspace.choose_target(target)
    homes.workspace.change_spec(features=("size", "town"), loss=loss)
    homes.tab.show_stage("train")
    homes.train()
    for id in filter(homes.tab.has_view, CHECK_VIEWS):
        view = homes.view(id)
        if (id, loss) == ("anova", "poisson"):
            assert "only for least squares" in view.note.text()
            continue
        if id == "models":
            assert view.list.lines[0].unseen > 0
            continue
        assert view.plot.chart.marks if isinstance(view, PlotView) else view.table.texts.lines, id
        assert not view.grab().isNull()
        assert not isinstance(view, PlotView) or (
            view.plot.accessibleName() and view.plot.chart.description
        ), id


def test_p_values_that_cannot_be_trusted_say_so_where_they_are_shown(homes):
    for loss in ("squared", "poisson"):
        homes.workspace.change_spec(loss=loss)
        homes.train()
        for id in ("coefficients", "tests"):
            assert ("times as large" in homes.view(id).note.text()) == (loss == "poisson")


def test_an_untrained_model_is_not_scored_and_sureness_waits_for_the_optimum(user):
    view = user.view("coefficients")
    assert "Press Train" in view.note.text() and not view.table.isVisible()
    user.train()
    assert "p-value" in view.table.texts.header
    user.tab.playback.go_to(3)
    user.settle()
    assert "not reached the best fit" in view.note.text() and "p-value" not in view.table.texts.header


def test_a_click_on_a_curve_uses_that_value_and_trains_again(homes):
    view = homes.view("degree")
    curve = view.curve
    click(homes, view.plot, 3.1, float(view.plot.chart.y.value(0.5)))
    assert homes.workspace.spec.degree == 3 and homes.workspace.has_ended and view.curve is curve
    view = homes.view("penalty")
    homes.choose(view.penalty, "Lasso penalty λ")
    homes.click(view.use_best)
    homes.settle()
    unseen = line(view.plot.chart, "unseen")
    assert (homes.workspace.spec.l1, homes.workspace.spec.l2) == (unseen.xs[unseen.ys.argmin()], 0)
    assert homes.view("path").plot.chart.x.label == "Lasso penalty λ"


def test_a_curve_is_drawn_as_it_comes_and_can_be_cancelled(homes, monkeypatch):
    may_go, real = threading.Event(), choosing.error_curve

    def slowly(*given):
        for curve in real(*given):
            yield curve
            may_go.wait(30)

    monkeypatch.setattr(choosing, "error_curve", slowly)
    homes.tab.show_view("degree")
    view = homes.tab.view("degree")
    homes.wait_until(lambda: view.plot.chart)
    homes.click(view.validation.stop)
    may_go.set()
    homes.settle()
    assert np.isfinite(line(view.plot.chart, "unseen").ys).sum() == 1 and not view.use_best.isVisible()
    homes.click(view.validation.start)
    homes.settle()
    assert view.curve.done and not view.validation.start.isVisible()


def test_long_work_says_so_first(homes, monkeypatch):
    monkeypatch.setattr(curves, "seconds_to_fit", lambda *_: 300 / (10 * curves.SIZES))
    view = homes.view("rows")
    assert "5 minutes" in view.plot.message and view.curve is None
    homes.click(view.validation.start)
    homes.settle()
    assert view.curve.done


def test_folds_are_chosen_here_and_too_many_are_answered_in_place(homes):
    view = homes.view("folds")
    homes.choose(view.validation.folds.choice, "5")
    assert homes.workspace.spec.folds == len(view.plot.chart.y.levels) == 5
    homes.workspace.change_spec(folds=7)
    homes.settle()
    assert view.validation.folds.choice.currentText() == "7"
    homes.workspace.change_spec(folds=61)
    homes.settle()
    assert "cannot be split into 61 folds" in view.plot.message


def test_kept_models_are_compared_and_can_be_gone_back_to(homes):
    view = homes.view("models")
    homes.click(view.keep)
    homes.workspace.change_spec(features=("age",))
    homes.settle()
    kept, current = view.list.lines
    assert (kept.words, kept.remark, current.words) == ("A: size and age", "best on unseen rows", "B: age")
    view.list.setCurrentRow(0)
    homes.click(view.use)
    homes.settle()
    assert homes.workspace.spec.features == ("size", "age")


def test_improve_grows_a_ladder_whose_rung_is_one_step_of_undo(user, qtbot):
    user.sample("penguins")
    user.command("Use this table in the other tab")
    user.window.findChild(QTabWidget, "modeTabs").setCurrentIndex(0)
    user.workspace.choose_target("body_mass_g")
    user.settle()
    before, view = user.workspace.spec, user.view("models")
    user.tab.playback.set_full_speed(True)
    user.click(view.improve)
    user.settle()
    first, *_, best = view.list.lines
    assert first.is_in_use and best.unseen < 0.9 * first.unseen and view.improve.text() == "Improve"
    place = view.list.visualItemRect(view.list.item(len(view.ladder) - 1)).center()
    qtbot.mouseClick(view.list.viewport(), Qt.MouseButton.LeftButton, pos=place)
    user.settle()
    assert (
        user.workspace.has_ended
        and view.list.lines[-1].is_in_use
        and len(view.list.lines) == len(view.ladder)
    )
    assert user.tab.model.results.verdict.unseen.error == pytest.approx(best.unseen)
    user.command("Undo")
    assert user.workspace.spec == before


def test_a_curve_is_one_entry_one_field_and_one_row_that_opens(user):
    user.workspace.change_spec(curves=("size",))
    user.settle()
    user.train()
    assert user.find("equationText").text().startswith("price = curve(size)") and user.workspace.spec.l2 > 0
    view = user.view("coefficients")
    assert [line[0] for line in view.table.texts.lines] == ["intercept", "▸ curve(size)"]
    view.table.opened.emit()
    user.settle()
    assert view.table.texts.lines[2][0].startswith("size[")


def test_a_labelled_row_can_be_clicked(user):
    user.open("x,y\n" + "".join(f"{x},{2 * x + x % 3}\n" for x in range(30)) + "40,-300\n")
    user.train()
    plot = user.view("leverage").plot
    flagged = plot.chart.tagged("unusual")[0]
    click(user, plot, flagged.xs[0], flagged.ys[0])
    assert user.workspace.selected_rows == (30,)
    errors = user.view("residuals").plot
    assert errors.as_drawn(errors.chart).tagged("selected")


def test_refits_are_drawn_one_after_another(user):
    view, seen = user.view("bootstrap"), set()
    user.click(view.again)
    user.wait_until(lambda: seen.add(view.drawn) or view.drawn >= 4)
    assert {1, 2, 3} <= seen and "standard error" in view.plot.chart.keys[0].text


def test_check_opens_on_the_errors_and_the_effects_and_a_click_opens_one(homes):
    homes.tab.show_stage("check")
    homes.settle()
    assert set(homes.tab.shown_views) == {"actual", "effects", "scores", "predict", "models"}
    homes.wait_until(lambda: "unseen rows" in homes.tab.view("scores").table.texts.header)
    view = homes.tab.view("effects")
    click(homes, view.plot, *view.plot.chart.x.value([0.8]), *view.plot.chart.y.value([0.2]))
    assert view.option == view.plot.chart.x.label == "age"


def test_one_kind_of_penalty_takes_the_place_of_the_other(homes):
    unpenalised = homes.tab.model.results.judgement.train.rmse
    homes.workspace.change_spec(l2=500.0)
    view = homes.view("penalty")
    homes.choose(view.penalty, "Lasso penalty λ")
    assert "instead of the ridge" in view.plot.chart.keys[0].text
    assert view.curve.training[0] == pytest.approx(unpenalised, rel=1e-4)
    homes.click(view.use_best)
    assert homes.workspace.spec.l1 and not homes.workspace.spec.l2


def test_coefficients_are_sorted_searched_and_bootstrapped_at_any_level(homes):
    view = homes.view("coefficients")
    texts = view.table.texts
    assert "“size”" in view.sentence.text() and "2 of 2" in view.note.text()
    view.table.sort_by(1)
    assert [line[0] for line in texts.lines] == ["age", "size", "intercept"]
    assert view.table.currentIndex().row() == 1
    homes.type(view.search, "AG")
    assert len(texts.lines) == 1 and "“age”" in view.sentence.text()
    homes.type(view.level.field, "80")
    homes.click(view.bootstrap)
    homes.settle()
    cells = dict(zip(texts.header, texts.lines[0], strict=True))
    assert "80% from" in cells
    assert float(cells["bootstrap std. error"]) == pytest.approx(float(cells["std. error"]), rel=0.3)
    homes.type(view.level.field, "100")
    assert homes.workspace.intervals.level == 0.8 and "50 to 99.9" in view.level.fault.text()


def test_a_kept_model_is_tested_against_the_one_in_use(homes):
    homes.workspace.keep()
    homes.workspace.change_spec(features=("size", "age", "town"))
    homes.train()
    assert homes.view("tests").table.texts.lines[0][1].startswith("F(2, 55) = ")
