"""Contrast, names, screen readers, the keyboard and large text."""

from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QAccessible, QColor
from PySide6.QtWidgets import QApplication, QTabWidget, QWidget

from core.views.drawing.colours import palette
from gui.plots.plot import Plot
from gui.shell.mode_tab import stage
from gui.shell.sizing import share_out
from gui.theme import BLUE, DARK, LIGHT, OUTLINE, WASHES, theme


def contrast(one, other):
    """As WCAG 2 defines it."""

    def luminance(colour):
        r, g, b = (
            c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in QColor(colour).getRgbF()[:3]
        )
        return 0.2126 * r + 0.7152 * g + 0.0722 * b

    darker, lighter = sorted(map(luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("c", [LIGHT, DARK], ids=lambda c: c.name)
def test_contrast_meets_wcag_aa(c):
    grounds = [c.card, c.window, *(c.washed(name) for name in WASHES if name != "border")]
    texts = [(ink, ground) for ink in (c.text, c.muted, c.accent) for ground in grounds]
    texts += [(ink, c.card) for ink in (c.model_text, c.bad, c.best)] + [(c.on_accent, c.accent)]
    assert [pair for pair in texts if contrast(*pair) < 4.5] == []
    marks = c.model, c.good, OUTLINE, BLUE, *palette(c.name).classes
    assert [ink for ink in marks if contrast(ink, c.card) < 3] == []


@pytest.mark.parametrize("name", ["light", "dark"])
def test_the_first_classes_stay_apart_under_deuteranopia(name):
    """The matrix is that of Machado, Oliveira and Fernandes (2009)."""
    seen = np.array([[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]])
    lights = np.array([QColor(colour).getRgbF()[:3] for colour in palette(name).classes[:4]]) ** 2.2
    colours = (lights @ seen.T).clip(0, 1) ** (1 / 2.2)
    assert min(np.linalg.norm(one - other) for one, other in combinations(colours, 2)) > 0.2


def test_every_control_has_a_name_and_a_tooltip_and_every_plot_a_description(user):
    lacking = set()
    for mode, tab in user.window.tabs.items():
        user.window.show_mode(mode)
        user.train()
        for id in (id for each in ("data", "train", "check") for id in stage(each).views if tab.has_view(id)):
            user.view(id)
            for widget in user.window.centralWidget().findChildren(QWidget):
                if (
                    not widget.isVisible()
                    or widget.focusProxy()
                    or not widget.focusPolicy() & Qt.FocusPolicy.TabFocus
                ):
                    continue
                if isinstance(widget, Plot):
                    is_described = len(widget.accessibleDescription()) > 10
                else:
                    is_described = widget.toolTip() or isinstance(widget, QTabWidget)
                if not (is_described and (widget.accessibleName() or isinstance(widget, QTabWidget))):
                    lacking.add((id, type(widget).__name__, widget.accessibleName()))
    assert lacking == set()


def test_the_coach_and_messages_are_announced_once(user, monkeypatch):
    heard = []
    monkeypatch.setattr(QAccessible, "updateAccessibility", lambda event: heard.append(event.message()))
    user.train()
    user.open("")
    assert sum(words.startswith("Converged") for words in heard) == 1 and "empty" in heard[-1]


def test_the_main_job_by_keyboard_alone(user, qtbot):
    user.tab.playback.set_full_speed(True)
    user.wait_until(lambda: QApplication.focusWidget() is user.find("trainButton"))
    qtbot.keyClick(QApplication.focusWidget(), Qt.Key.Key_Space)
    user.settle()
    visited = []
    while (focused := QApplication.focusWidget()) not in visited:
        visited.append(focused)
        if focused is user.find("predictInput"):
            qtbot.keyClicks(focused, "1200")
        qtbot.keyClick(focused, Qt.Key.Key_Tab)
    assert user.find("predictResult").text() and "Converged" in user.find("statusText").text()
    table, training = user.tab.view("table"), user.tab.view("training")
    in_order = [
        table.target.target,
        table.grid,
        user.find("fitPlot"),
        user.find("landscapePlot"),
        training.rate.slider,
    ]
    assert [widget for widget in visited if widget in in_order] == in_order
    assert {user.find("timeline"), table.features.add, *table.features.chips.chips} <= set(visited)


@pytest.mark.parametrize(("screen", "least"), [((1024, 768), 1.3), ((1920, 1080), 1.8)])
def test_presented_text_grows_with_the_screen(screen, least):
    assert share_out(*screen, text_size=1, presenting=True, has_side=False).scale >= least


def test_the_main_job_with_text_twice_as_large(user):
    user.window.resize(1366, 700)
    user.window.set_text_size(2)
    user.train()
    user.type(user.find("predictInput"), "1200")
    assert theme.scale == 2 and user.tab.shown_views == ("fit", "predict")
    assert not user.find("predictResult").visibleRegion().isEmpty()
    user.choose(user.tab.view("fit").heading, "Cost")
    assert user.find("costPlot").isVisible()


@pytest.mark.parametrize("command", ["Dark colours", "Larger text"])
def test_a_change_of_colours_or_size_looks_the_same_as_starting_with_it(launch, command):
    def stages(user):
        user.find("landscapePlot").hide()  # it keeps its contours when its shape changes only a little
        for id in ("train", "data"):
            user.window.show_stage(id)
            user.window.setFocus()
            user.settle()
            yield user.window.grab().toImage()

    first = launch()
    list(stages(first))
    first.command(command)
    changed = list(stages(first))
    first.leave()
    assert changed == list(stages(launch()))


def test_colours_and_text_size_are_remembered(launch):
    first = launch()
    first.command("Dark colours")
    first.command("Larger text")
    theme.colours, theme.scale = LIGHT, 1
    launch()
    assert (theme.colours, theme.scale) == (DARK, 1.1)


@pytest.mark.parametrize("damaged", ["{", '{"text_size": 1e9}', '{"recent": 3}', ["a", "b"]])
def test_damaged_settings_give_the_defaults(launch, damaged):
    QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "DescentLab", "window").setValue(
        "preferences", damaged
    )
    assert launch().window.preferences.text_size == theme.scale == 1
