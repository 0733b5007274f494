"""A made-up language, 40% longer than English: nothing is left in English, and nothing is cut off."""

import os
import re

import pytest
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel, QLineEdit, QTabBar, QWidget

from core import language
from core.lessons.library import built_in_lessons
from gui.plots.canvas import Canvas
from gui.shell.mode_tab import stage
from gui.teaching import watcher
from gui.widgets.text import Caption
from scripts.translation.pseudo import PseudoCatalogue
from tests.gui.stages.test_layout import STAGES, faults, visible
from tests.gui.teaching.conftest import Student

PSEUDO = "pseudo"
LANGUAGES = [PSEUDO, *(language.languages() if os.environ.get("ALL_LANGUAGES") else ())]
# The same in every language: the app's name, keys, and what a formula is written in.
UNIVERSAL = {"Descent", "Lab", "Ctrl", "Shift", "log", "sqrt", "exp", "abs"}


@pytest.fixture(params=LANGUAGES)
def reader(request, launch):
    language.use_language(request.param)
    if request.param == PSEUDO:
        language.in_use.catalogue = PseudoCatalogue()
    user = launch()
    user.window.resize(1366, 728)
    return user


def drawn_texts(user):
    canvases = visible(user, Canvas)
    for canvas in canvases:
        if canvas._texts is None:
            canvas.grab()  # a plot lays its words out as it is painted
    return [text.text for canvas in canvases for text in canvas._texts or ()]


def all_texts(user):
    for widget in visible(user, QWidget):
        yield from (widget.accessibleName(), re.sub("<.*?>|&\\w+;", " ", widget.toolTip()))
        if isinstance(widget, QLabel | QAbstractButton):
            yield re.sub("<.*?>|&\\w+;", " ", widget.text())
        elif isinstance(widget, QLineEdit):
            yield widget.placeholderText()
        elif isinstance(widget, QComboBox):
            yield from map(widget.itemText, range(widget.count()))
        elif isinstance(widget, QTabBar):
            yield from map(widget.tabText, range(widget.count()))
    yield from drawn_texts(user)
    yield from (action.text() for action in user.commands())


def own_words(user):
    columns = user.workspace.table.columns
    return " ".join(
        [*(f"{c.name} {c.notation.unit}" for c in columns), *(one for c in columns for one in c.levels)]
    )


def whats_wrong(user):
    yield from faults(user)
    own = own_words(user)
    if language.in_use.language == PSEUDO:
        for text in all_texts(user):
            if [w for w in re.findall("[A-Za-z]{3,}", text) if w not in UNIVERSAL and w not in own]:
                yield "is in English", text
    captions = [QLabel.text(c) for c in visible(user, Caption) if QLabel.text(c) != c.text()]
    yield from (("is cut short", text) for text in [*captions, *drawn_texts(user)] if text.endswith("…"))


@pytest.mark.parametrize("sample", ["houses", "study-hours", "penguins"])
def test_every_card_of_every_stage(reader, sample):
    reader.sample(sample)
    if sample == "penguins":  # with every feature, its curves of error take seconds
        reader.workspace.change_spec(features=reader.workspace.spec.features[:1])
        reader.settle()
    found = dict.fromkeys(whats_wrong(reader), "untrained")
    reader.train()
    reader.type(reader.find("predictInput"), "5")
    for id in (id for each in STAGES for id in stage(each).views if reader.tab.has_view(id)):
        reader.view(id)
        found = dict.fromkeys(whats_wrong(reader), id) | found
        reader.tab.close_view(id)
    assert found == {}


def test_every_step_of_every_lesson(reader, monkeypatch):
    monkeypatch.setattr(watcher, "REST_MS", 5)
    student, found = Student(reader), {}
    for number, id in enumerate(built_in_lessons(), 1):
        student.start(number)
        while True:
            found = dict.fromkeys(whats_wrong(reader), id) | found
            if not student.panel.do_it.isVisible():  # the closing challenge
                break
            student.have_it_done()
            found = dict.fromkeys(whats_wrong(reader), id) | found
            student.go_on()
    assert found == {}
