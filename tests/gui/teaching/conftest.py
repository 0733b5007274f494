import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLineEdit, QMenu, QSlider

from gui.plots.plot import Plot
from gui.teaching import watcher
from gui.teaching.menus import Teaching


class Student:
    """Takes lessons in the real window. It finds things by id and position, so it can use any language."""

    def __init__(self, user):
        self.user, self.window = user, user.window
        self.window.resize(1366, 730)
        self.teaching = self.window.findChild(Teaching)
        self.lessons = self.window.findChild(QMenu, "lessonsMenu").actions()
        for tab in self.window.tabs.values():
            tab.playback.set_full_speed(True)

    @property
    def panel(self):
        return self.teaching.classroom.panel

    @property
    def session(self):
        return self.teaching.classroom.session

    @property
    def work(self):
        return self.window.document.coursework

    def settle(self):
        self.user.wait_until(lambda: self.window.worker.is_idle and not self.user.tab.playback.is_playing)

    def wait_for_the_step(self):
        self.user.wait_until(lambda: self.window.worker.is_idle and self.session.attempt)

    def start(self, number):
        self.lessons[number - 1].trigger()
        self.wait_for_the_step()

    def press(self, button):
        self.user.click(button)
        self.settle()

    def type(self, field, text):
        assert field.isVisible() and field.isEnabled()
        field.setText(text)
        self.user.qtbot.keyClick(field, Qt.Key.Key_Return)
        self.settle()

    def guess(self, answer):
        """A choice by its position from 1, or a typed text."""
        if isinstance(answer, int):
            self.press(self.panel.guess.choices[answer - 1])
        else:
            self.type(self.panel.guess.field, answer)

    def set(self, control, value):
        """With the control that the lesson shows beside its words."""
        shown = self.panel.controls.shown[control]
        if field := shown.findChild(QLineEdit):
            self.type(field, str(value))
        elif choice := shown.findChild(QComboBox):
            place = [own for own, _ in choice._options].index(value)
            choice.setCurrentIndex(place)
        elif slider := shown.findChild(QSlider):
            slider.setValue(value)
        else:
            self.user.click(shown.findChild(QAbstractButton) or shown)
        self.settle()

    def train(self):
        self.press(self.user.tab.bar.train)

    def plot(self, id):
        return next(plot for plot in self.user.tab.view(id).findChildren(Plot) if plot.isVisible())

    def drag(self, id, start, end):
        plot, mouse = self.plot(id), self.user.qtbot
        start, end = (plot.pixel_at(*point).toPoint() for point in (start, end))
        mouse.mousePress(plot.viewport(), Qt.MouseButton.LeftButton, pos=start)
        if end != start:
            mouse.mouseMove(plot.viewport(), end)
        mouse.mouseRelease(plot.viewport(), Qt.MouseButton.LeftButton, pos=end)
        self.settle()

    def wait_for_the_explanation(self):
        self.user.wait_until(self.panel.explanation.isVisible)

    def wait_for_hint(self, words):
        self.user.wait_until(lambda: words in self.panel.to_do.text())
        assert not self.panel.explanation.isVisible()

    def have_it_done(self):
        self.press(self.panel.do_it)
        self.wait_for_the_explanation()

    def go_on(self):
        self.press(self.panel.next)

    def skip(self, steps):
        for _ in range(steps):
            self.have_it_done()
            self.go_on()


@pytest.fixture
def enrol(launch, monkeypatch):
    """Opens a window for another student each time it is called."""
    monkeypatch.setattr(watcher, "REST_MS", 5)
    return lambda: Student(launch())


@pytest.fixture
def student(enrol):
    return enrol()
