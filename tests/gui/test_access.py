"""Contrast, names, the keyboard, and room for every word."""

import pytest
from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QSlider,
    QTabBar,
    QWidget,
)

from gui.plots.base import Plot
from gui.shell.room import share_out
from gui.theme import DARK, LIGHT, theme
from gui.widgets.text import Text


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
    grounds = [c.card, c.window, c.tint, c.model_tint, c.good_tint, c.bad_tint]
    texts = [(ink, ground) for ink in (c.text, c.muted, c.accent) for ground in grounds]
    texts += [(ink, c.card) for ink in (c.model_text, c.bad, c.best)] + [
        (c.on_accent, c.accent),
        (c.good, c.window),
    ]
    assert [pair for pair in texts if contrast(*pair) < 4.5] == []
    assert [ink for ink in (c.model, c.outline, c.good, *c.classes) if contrast(ink, c.card) < 3] == []


def every_view(user):
    for mode, tab in user.window.tabs.items():
        user.window.show_mode(mode)
        for title in tab.views.titles:
            tab.views.show_view(title)
            user.settle()
            yield f"{mode} {title}"


def test_every_control_has_a_name_and_a_tooltip_and_every_plot_a_description(user):
    for tab in user.window.tabs.values():
        tab.training.show_more(True)
    for view in every_view(user):
        for widget in user.window.centralWidget().findChildren(QWidget):
            is_control = isinstance(
                widget, QAbstractButton | QComboBox | QLineEdit | QSlider | QAbstractItemView
            )
            if (
                not widget.isVisible()
                or isinstance(widget, QHeaderView)
                or widget.objectName().startswith("qt_")
            ):
                continue
            if is_control:
                assert widget.accessibleName() and widget.toolTip(), (view, widget)
            if isinstance(widget, Plot):
                assert widget.accessibleName() and len(widget.accessibleDescription()) > 30, (view, widget)


def cut_short(root):
    for widget in root.findChildren(QWidget):
        if not widget.isVisible():
            continue
        if isinstance(widget, Text):
            if widget.heightForWidth(widget.width()) > widget.height() + 1:
                yield widget.text()
        elif isinstance(widget, QLabel | QAbstractButton) and widget.width() < widget.sizeHint().width() - 2:
            if widget is not root.window().banner.strip.caption:
                yield widget.text()
        elif isinstance(widget, QTabBar) and widget.width() < widget.sizeHint().width():
            yield widget.tabText(0)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_nothing_is_cut_short_at_1280_by_720(user, scheme):
    user.window.set_scheme(scheme)
    for mode in user.window.tabs:
        user.window.show_mode(mode)
        user.train()
        user.type(user.find("predictInput"), "5")
    for view in every_view(user):
        assert user.window.size().toTuple() == (1280, 720)
        assert list(cut_short(user.window.centralWidget())) == [], view


def test_thirty_long_names_do_not_widen_the_window(user):
    names = [f"{'a_very_long_column_name_' * 4}{i}" for i in range(30)]
    rows = [",".join(str((i * j * j + i**3) % 97) for j in range(1, 31)) for i in range(1, 60)]
    user.open("\n".join([",".join(names), *rows]))
    user.click(user.tab.data.all_features)
    user.train()
    assert user.window.size().toTuple() == (1280, 720) and user.window.minimumSizeHint().width() <= 1280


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
    tab = user.tab
    assert {tab.data.target, tab.data.features, tab.data.grid, tab.views.tabs, tab.training.slider} <= set(
        visited
    )
    assert {user.find(name) for name in ("fitPlot", "landscapePlot", "timeline")} <= set(visited)


def test_one_key_presents_and_escape_leaves(user, qtbot):
    qtbot.keyClick(user.window, Qt.Key.Key_F5)
    user.settle()
    assert user.window.isFullScreen() and theme.presenting
    assert not user.find("dataTable").isVisible() and not user.tab.training.isVisible()
    assert all(
        user.find(name).isVisible() for name in ("fitPlot", "equationText", "trainButton", "predictInput")
    )
    qtbot.keyClick(user.window, Qt.Key.Key_Escape)
    user.settle()
    assert user.find("dataTable").isVisible() and theme.scale == 1


@pytest.mark.parametrize(("screen", "least"), [((1024, 768), 1.3), ((1920, 1080), 1.8)])
def test_presented_text_grows_with_the_screen(screen, least):
    assert share_out(*screen, text_size=1, presenting=True, has_side=False, wants_data=None).scale >= least


def test_the_largest_text_is_held_to_what_fits(user):
    user.window.set_text_size(2)
    user.train()
    assert theme.scale > 1.3 and list(cut_short(user.window.centralWidget())) == []
    user.click(user.window.data_button)
    user.settle()
    assert user.find("dataTable").isVisible() and list(cut_short(user.window.centralWidget())) == []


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
