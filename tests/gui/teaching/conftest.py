import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QWidget

from gui.teaching import session


class Student:
    """Takes lessons in the real window."""

    def __init__(self, user):
        self.user = user
        self.lessons = user.window.findChild(QMenu, "lessonsMenu").actions()

    @property
    def panel(self):
        return self.user.window.findChild(QWidget, "lessonPanel")

    def start(self, number):
        self.lessons[number - 1].trigger()
        self.user.settle()

    def press(self, button):
        self.user.click(button)
        self.user.settle()

    def guess(self, text):
        box = self.panel.guess
        if box.field.isVisible():
            self.user.type(box.field, text)
        else:
            self.press(next(c for c in box.choices if c.isVisible() and c.accessibleName().startswith(text)))

    def wait_for_the_explanation(self):
        self.user.wait_until(self.panel.explanation.isVisible)

    def wait_for_hint(self, words):
        self.user.wait_until(lambda: words in self.panel.to_do.text())
        assert not self.panel.next.isVisible()

    def have_it_done(self):
        self.user.choose(self.user.tab.transport.speed, "Full speed")
        self.press(self.panel.do_it)
        self.wait_for_the_explanation()

    def skip(self, steps):
        for _ in range(steps):
            self.have_it_done()
            self.press(self.panel.next)

    def click_at(self, plot, x, y):
        self.user.qtbot.mouseClick(
            plot.viewport(), Qt.MouseButton.LeftButton, pos=plot.pixel_at(x, y).toPoint()
        )
        self.user.settle()


@pytest.fixture
def student(user, monkeypatch):
    monkeypatch.setattr(session, "REST_MS", 5)
    return Student(user)
