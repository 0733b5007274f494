"""The real window, with its settings and recovery copies in a temporary folder."""

import os
from pathlib import Path

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QMenu, QMessageBox, QWidget

from gui.files import recovery
from gui.shell.main_window import MainWindow

PATIENCE_MS = 30_000

if os.name == "nt":  # where Qt finds no fonts by itself when there is no display
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ.get("WINDIR", "C:/Windows"), "Fonts")))


class User:
    """Does to the window what a person would."""

    def __init__(self, qtbot, monkeypatch, folder):
        self.qtbot, self.folder, self._monkeypatch = qtbot, folder, monkeypatch
        self.window = MainWindow()
        self.window.resize(1280, 720)
        self.window.show()
        self.window.activateWindow()
        self.settle()

    @property
    def tab(self):
        return self.window.tab

    @property
    def workspace(self):
        return self.tab.workspace

    @property
    def message(self):
        banner = self.window.banner
        return banner.notice.message.text() + banner.strip.caption.text()

    @property
    def question(self):
        return next((box for box in self.window.findChildren(QMessageBox) if box.isVisible()), None)

    def find(self, name):
        return self.tab.findChild(QWidget, name)

    def wait_until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def settle(self):
        def is_still():
            return self.window.worker.is_idle and not self.tab.playback.is_playing

        self.wait_until(lambda: is_still() and self.tab.model.results.is_settled)
        self.qtbot.wait(20)
        self.wait_until(is_still)

    def click(self, widget):
        assert widget.isVisible() and widget.isEnabled()
        widget.click()

    def type(self, field, text):
        assert field.isVisible() and field.isEnabled()
        field.setText(text)
        self.qtbot.keyClick(field, Qt.Key.Key_Return)
        self.settle()

    def choose(self, choice, text):
        assert choice.isVisible() and choice.findText(text) >= 0
        choice.setCurrentIndex(choice.findText(text))
        self.settle()

    def menus(self):
        """Not by QAction.menu(), which fails in PySide 6.10."""
        return self.window.menuBar().findChildren(QMenu)

    def commands(self):
        menus = self.menus()
        openers = {menu.menuAction() for menu in menus}
        return [a for menu in menus for a in menu.actions() if not (a.isSeparator() or a in openers)]

    def view(self, id):
        """The card, once it is on show."""
        self.tab.show_view(id)
        self.settle()
        return self.tab.view(id)

    def offer(self, notice, text):
        """Presses one of the buttons of the coach or of a message."""
        self.click(next(b for b in notice.buttons if b.isVisible() and b.accessibleName().startswith(text)))
        self.settle()

    def answer_dialogs(self, opens=None, saves=None):
        for name, path in (("getOpenFileName", opens), ("getSaveFileName", saves)):
            self._monkeypatch.setattr(QFileDialog, name, lambda *_, path=path: (str(path or ""), ""))

    def command(self, text, *, opens=None, saves=None):
        """A menu command, with the answers to its file dialogs."""
        self.answer_dialogs(opens, saves)
        next(a for a in self.commands() if a.text().replace("&", "").startswith(text)).trigger()
        self.settle()

    def open(self, content, name="table.csv"):
        path = content if isinstance(content, Path) else self.folder / name
        if path is not content:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        self.command("Open…", opens=path)
        return path

    def sample(self, name):
        self.window.opening.open_sample(name)
        self.settle()

    def train(self):
        self.tab.playback.set_full_speed(True)
        self.click(self.find("trainButton"))
        self.settle()

    def leave(self):
        if self.window is not None:
            # Again and again, because a file that fails to be written keeps the window open.
            self.wait_until(lambda: self.window.isHidden() or self.window.close_without_asking())
            self.window.deleteLater()
            QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            self.window = None


@pytest.fixture(autouse=True)
def own_settings(monkeypatch, tmp_path):
    """No test reads or writes those of the person who runs it."""
    for scope in (QSettings.Scope.UserScope, QSettings.Scope.SystemScope):
        QSettings.setPath(QSettings.Format.IniFormat, scope, str(tmp_path / "settings"))
    monkeypatch.setattr(recovery, "recovery_folder", lambda: tmp_path / "recovery")


@pytest.fixture
def launch(qtbot, qapp, monkeypatch, tmp_path):
    """Opens a window each time it is called."""
    if qapp.style().name() != "fusion":
        qapp.setStyle("Fusion")
    users = []

    def open_window():
        users.append(User(qtbot, monkeypatch, tmp_path))
        return users[-1]

    yield open_window
    for each in users:
        each.leave()


@pytest.fixture
def user(launch):
    return launch()
