"""Room for the plots and for every word, on every stage."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QHeaderView,
    QLabel,
    QMenu,
    QTabBar,
    QWidget,
)

from benchmarks.window_probe import plot_share
from core import language
from gui.panels.view import View
from gui.shell.mode_tab import stage
from gui.theme import theme
from gui.widgets.layout import Scroll, finish_layouts
from gui.widgets.text import Caption, Text

STAGES = ("data", "train", "check")
PLOTS = ("fitPlot", "costPlot", "landscapePlot")
NAMES = (
    *PLOTS,
    "dataTable",
    "timeline",
    "trainButton",
    "rateInput",
    "statusText",
    "equationText",
    "predictInput",
    "predictResult",
)


def visible(user, kind):
    return [widget for widget in user.window.centralWidget().findChildren(kind) if widget.isVisible()]


def holders(widget):
    while widget := widget.parentWidget():
        yield widget


def faults(user):
    finish_layouts()
    for area in visible(user, QAbstractScrollArea):
        if not isinstance(area, QHeaderView) and any(
            isinstance(one, QAbstractScrollArea) for one in holders(area)
        ):
            yield "scrolls inside a scrolling area", area.accessibleName()
        if area.verticalScrollBar().isVisible() and area.height() < 4 * area.fontMetrics().lineSpacing():
            yield "is a slit", next(one.id for one in holders(area) if isinstance(one, View))
    for widget in visible(user, QWidget):
        if isinstance(widget, Text):
            is_cut = widget.heightForWidth(widget.width()) > widget.height() + 1
        elif isinstance(widget, QLabel | QAbstractButton | QTabBar):
            is_cut = widget.width() < widget.sizeHint().width() - 2 and not (
                isinstance(widget, Caption) and widget.elides
            )
        else:
            continue
        holder = next((one for one in holders(widget) if isinstance(one, View | Scroll)), user.window)
        place = QRect(widget.mapTo(holder, QPoint()), widget.size())
        is_outside = place.right() > holder.width() or (
            place.bottom() > holder.height() and not isinstance(holder, Scroll)
        )
        if is_cut or is_outside:
            yield "is cut off", widget.accessibleName() or widget.text()


def resize(user, width, height):
    user.window.resize(width, height)
    user.settle()


def present(user, monkeypatch, *size):
    monkeypatch.setattr(user.window, "showFullScreen", lambda: user.window.resize(*size))
    user.qtbot.keyClick(user.window, Qt.Key.Key_F5)
    user.settle()


def test_plots_have_32_percent_of_the_first_screen_inside_their_axes(user):
    resize(user, 1366, 768)
    user.train()
    assert plot_share(user.window) >= 0.32 and user.find("dataTable").isVisible()


@pytest.mark.parametrize("size", [(1366, 768), (1024, 768)])
def test_present_shows_a_new_table_and_takes_typing(user, monkeypatch, size):
    present(user, monkeypatch, *size)
    user.command("New empty table")
    assert user.window.focusWidget() is user.find("dataTable") and list(faults(user)) == []
    for key in "1\t3\r2\t5\r":
        user.qtbot.keyClick(user.window.focusWidget(), key)
        user.settle()
    assert user.workspace.table.column("y").filled == 2
    assert user.find("dataTable").isVisible() and user.find("fitPlot").isVisible()


@pytest.mark.parametrize(
    ("size", "features"),
    [((1366, 728), 1), ((1366, 728), 40), ((1093, 560), 40), ((910, 450), 1), ("present", 40)],
)
def test_nothing_moves_through_a_run(user, wide, monkeypatch, size, features):
    def places():
        finish_layouts()
        parts = (*visible(user, View), *map(user.find, ("predictInput", "trainButton", "timeline")))
        return tuple((part.mapTo(user.window, QPoint()).toTuple(), part.size().toTuple()) for part in parts)

    present(user, monkeypatch, 1366, 768) if size == "present" else resize(user, *size)
    # The curve gives the coach much to say, and the typed value is far outside the data.
    user.open(wide.assign(price=np.exp(wide.price / 2000) * 1e9).to_csv(index=False))
    user.workspace.change_spec(features=tuple(wide.columns[40 - features : 40]))
    user.view("predict")
    user.find("predictInput").setText("900")
    user.settle()
    seen = {places()}
    user.tab.model.results.changed.connect(lambda: seen.add(places()))
    user.train()
    user.find("timeline").setValue(1)
    user.tab.bar.coach.say("A long verdict.", "It goes on. " * 40, offers=[("A long offer " * 4, print)] * 2)
    assert len(seen | {places()}) == 1 and user.find("predictResult").text()
    assert list(faults(user)) == [] and user.tab.bar.coach.more.isVisible()


@pytest.mark.parametrize("code", ["en", "ru", "es"])
def test_the_window_fits_a_small_laptop_at_150_percent(launch, code):
    language.use_language(code)
    user = launch()
    choice = user.tab.view("training").method.choice
    assert choice.width() >= choice.width_needed()
    resize(user, 910, 450)
    user.train()
    for id in STAGES:
        user.window.show_stage(id)
        user.settle()
        assert list(faults(user)) == [] and user.find("trainButton").isVisible()
        user.tab.focus_prediction()
        assert user.find("predictInput").isVisible()
    user.window.findChild(QMenu, "lessonsMenu").actions()[0].trigger()
    user.settle()
    assert list(faults(user)) == [] and user.window.size().toTuple() == (910, 450)


def test_present_gives_plots_45_percent_and_keeps_the_controls_of_a_demonstration(user, qtbot, monkeypatch):
    present(user, monkeypatch, 1366, 768)
    assert theme.scale > 1.2 and plot_share(user.window) >= 0.45 and list(faults(user)) == []
    shown = {widget.accessibleName() for widget in visible(user, QWidget)}
    assert {"Learning rate α", "Method", "Fit by hand", "Edit points", "Equation"} <= shown
    for key, step in ((Qt.Key.Key_PageDown, 1), (Qt.Key.Key_PageDown, 2), (Qt.Key.Key_PageUp, 1)):
        qtbot.keyClick(user.window, key)
        user.settle()
        assert user.workspace.position == step
    user.click(user.tab.view("cost").enlarge_button)
    assert user.tab.shown_views == ("cost",)
    for is_presenting in (True, False):
        qtbot.keyClick(user.window, Qt.Key.Key_Escape)
        assert user.window.is_presenting == is_presenting and len(user.tab.shown_views) > 1


@pytest.mark.parametrize(
    ("size", "text"), [((1366, 728), 1), ((1093, 560), 1), ((910, 450), 1), ((1366, 728), 2)]
)
def test_nothing_is_cut_off_or_scrolls_twice_with_forty_features(user, wide, size, text):
    resize(user, *size)
    user.window.set_text_size(text)
    user.open(wide.to_csv(index=False))
    user.click(user.view("columns").all_features)
    user.train()
    user.view("predict")
    user.type(user.find("predictInput"), "1")
    assert theme.scale == text and user.window.size().toTuple() == size
    found = {}
    for id in (id for each in STAGES for id in stage(each).views if user.tab.has_view(id)):
        user.view(id)
        found |= dict.fromkeys(faults(user), id)
        user.tab.close_view(id)
    assert found == {}


def test_a_stage_is_built_when_it_is_first_shown_and_the_public_names_are_always_there(user):
    for tab in user.window.tabs.values():
        assert [len(tab.findChildren(QWidget, name)) for name in NAMES] == [1] * len(NAMES)
        assert {view.id for view in tab.findChildren(View)} <= stage("train").views.keys()
    for id in STAGES:
        user.click(user.window.stages.buttons[id])
        assert set(user.tab.shown_views) & stage(id).views.keys() and user.find("trainButton").isVisible()
    assert [len(user.tab.findChildren(QWidget, name)) for name in NAMES] == [1] * len(NAMES)


def test_a_step_does_not_repaint_the_table(user, monkeypatch):
    user.train()
    user.find("timeline").setValue(2)
    user.settle()
    painted = []
    monkeypatch.setattr(user.find("dataTable").cells, "ground", lambda *cell: painted.append(cell))
    user.find("timeline").setValue(3)
    user.settle()
    assert painted == [] and user.workspace.position == 3


def test_a_card_fills_the_stage_and_goes_back(user):
    before, card = user.tab.shown_views, user.tab.view("landscape")
    user.click(card.enlarge_button)
    assert card.size() == user.tab.board.size() and not user.find("fitPlot").isVisible()
    user.click(card.enlarge_button)
    assert user.tab.shown_views == before


def test_more_moves_neither_the_model_nor_the_prediction(user):
    cards = [user.tab.view(id) for id in ("model", "predict")]
    before = [card.geometry() for card in cards]
    user.click(user.tab.view("training").more)
    assert (
        "settings" in user.tab.shown_views
        and [card.geometry() for card in cards if card.isVisible()] == before
    )
    user.click(user.tab.view("settings").done)
    assert user.find("dataTable").isVisible()


def test_named_cards_of_any_stage_can_be_shown_alone(user):
    user.window.show_only(["fit", "residuals"])
    assert user.tab.shown_views == ("fit", "residuals")
    assert user.find("timeline").isVisible() and not (
        user.find("statusText").isVisible() or user.window.stages.isVisible()
    )
    user.window.show_everything()
    assert user.find("dataTable").isVisible() and user.find("statusText").isVisible()


def test_a_name_of_30000_letters_leaves_the_window_as_it_is(user):
    user.open(f"{'w' * 30_000},price\n1,3\n2,5\n3,8\n4,9\n")
    user.train()
    user.type(user.find("predictInput"), "x")
    for id in STAGES:
        user.window.show_stage(id)
        user.settle()
        assert user.window.size().toTuple() == (1280, 720) and list(faults(user)) == []


def test_the_model_and_the_answer_do_not_scroll_at_any_height(user):
    user.sample("houses")
    user.workspace.change_spec(features=("size", "rooms"))
    user.train()
    user.type(user.find("predictInput"), "1500")
    said = set()
    for height in range(545, 760, 30):
        resize(user, 1092, height)
        assert not any(page.verticalScrollBar().isVisible() for page in visible(user, Scroll))
        said.add(user.tab.view("predict").reasons.words.text())
    details = user.tab.model.results.prediction.details
    assert details[0] in said and said <= {" ".join(details[:count]) for count in range(len(details) + 1)}


def test_a_few_scores_spread_over_their_card(user):
    resize(user, 1920, 1010)
    user.train()
    table = user.view("scores").table
    assert (
        table.verticalHeader().length() > 0.7 * table.height() and not table.verticalScrollBar().isVisible()
    )


def test_this_step_leaves_out_a_parameter_sooner_than_cut_its_numbers(user, wide):
    user.open(wide.to_csv(index=False))
    user.click(user.view("columns").all_features)
    for width, columns in ((1920, 9), (1092, 7)):
        resize(user, width, 700)
        rows = user.view("step").rows
        assert len(rows.lines[0]) == columns and QLabel.minimumSizeHint(rows).width() <= rows.width()


def test_a_small_projector_shows_every_score_and_the_meaning_of_the_selected_one(user, monkeypatch):
    present(user, monkeypatch, 1024, 768)
    user.train()
    table = user.view("scores").table
    assert table.verticalHeader().length() <= table.viewport().height()
    assert table.isColumnHidden(len(table.texts.header) - 1)
    assert table.sentence.isVisible() and table.sentence.text().startswith("Root mean squared error")
    table.selectRow(1)
    assert table.sentence.text().startswith("Mean absolute error")
    table.selectRow(3)  # its sentence takes two lines
    user.settle()
    assert table.verticalHeader().length() <= table.viewport().height()


def test_a_small_projector_shows_the_whole_interval_of_a_slope(user, monkeypatch):
    present(user, monkeypatch, 1024, 768)
    user.train()
    table = user.view("coefficients").table
    assert table.texts.header[-1] == "to" and table.horizontalHeader().length() <= table.viewport().width()


@pytest.mark.parametrize("sample", ["houses", "study-hours"])
def test_a_small_projector_shows_every_number_of_the_last_step(user, monkeypatch, sample):
    present(user, monkeypatch, 1024, 768)
    user.sample(sample)
    user.train()
    rows = user.view("step").rows
    assert len(rows.lines[0]) == 7 and QLabel.minimumSizeHint(rows).width() <= rows.width()


def test_a_small_projector_shows_the_whole_anova_table(user, monkeypatch):
    present(user, monkeypatch, 1024, 768)
    user.train()
    table, houses = user.view("anova").table, user.workspace.table
    price = houses.column("price").values
    assert table.horizontalHeader().length() <= table.viewport().width()
    assert float(table.texts.lines[2][2]) == pytest.approx(np.square(price - price.mean()).sum(), rel=1e-5)


@pytest.mark.parametrize(("size", "has_list"), [((910, 450), False), ((910, 700), True)])
def test_the_terms_start_at_the_top_of_their_card_and_are_listed_if_there_is_room(user, size, has_list):
    resize(user, *size)
    card = user.view("terms")
    assert card.first.mapTo(card, QPoint()).y() < 80 and card.terms.isVisible() == has_list


@pytest.mark.parametrize("size", [(910, 450), (1092, 560), (1366, 728)])
def test_the_range_is_never_left_out_for_want_of_room(user, wide, size):
    resize(user, *size)
    user.open(wide.to_csv(index=False))
    user.click(user.view("columns").all_features)
    user.train()
    for id in ("train", "check"):
        user.window.show_stage(id)
        user.type(user.find("predictInput"), "900")
        reasons = user.tab.view("predict").reasons
        assert user.tab.model.results.prediction.details[0] in reasons.words.text()
        assert reasons.words.isVisible() and reasons.words.height() <= reasons.height()


def test_a_wide_first_feature_still_shows_beside_the_target(user):
    user.open("long,x,y\n" + "".join(f"{10**13 + i * i},{i % 5},{1000 * i}\n" for i in range(20)))
    user.workspace.change_spec(features=("long", "x"))
    user.settle()
    table = user.find("dataTable")
    assert table.columnWidth(0) + table.columnWidth(1) <= table.viewport().width()


def test_lines_grow_with_the_scaling_of_the_screen(user):
    plot, thickness = user.find("fitPlot"), {}
    user.train()
    for ratio in (1, 3):
        image = QImage(plot.size() * ratio, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(ratio)
        plot.viewport().render(image)
        down = (image.pixelColor(image.width() // 6, y) for y in range(image.height()))
        thickness[ratio] = sum(colour.red() > colour.blue() + 100 for colour in down)
    assert thickness[3] > 2 * thickness[1] > 0


def test_error_against_degree_says_why_it_has_nothing_to_compare(user, wide):
    user.open(wide.to_csv(index=False))
    user.click(user.view("columns").all_features)
    user.train()
    card = user.view("degree")
    assert card.plot.message.startswith("A higher degree cannot be tried") and card.use_best.isHidden()
