"""Makes the manual's pictures with the app itself. Run it where there is a display."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtCore import QLocale, QSettings
from PySide6.QtWidgets import QApplication

from core.document.opening import sample_project
from core.files.animation import write_gif
from core.views.training.film import make_film
from gui.app import open_window
from gui.files import recovery
from gui.files.pictures import SECONDS_PER_FRAME, Filming
from gui.shell.main_window import MainWindow
from gui.stages.check.models import ModelList

MEDIA = Path(__file__).parents[1] / "docs" / "media"


def fresh_window(home: Path) -> MainWindow:
    """As on a first launch, whatever this computer's own settings are."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(home))
    recovery.recovery_folder = lambda: home / "recovery"
    QLocale.setDefault(QLocale.c())
    window = open_window()
    window.resize(1280, 720)
    window.set_scheme("light")
    return window


def wait_for(condition: Callable[[], object]) -> None:
    turns_since = 0
    while turns_since < 40:  # labels take a few turns of the event loop to find their size
        turns_since = turns_since + 1 if condition() else 0
        QApplication.processEvents()
        time.sleep(0.005)


def rest(window: MainWindow) -> None:
    wait_for(lambda: window.worker.is_idle and not window.tab.playback.is_playing)


def photograph(window: MainWindow, path: Path) -> None:
    rest(window)
    path.parent.mkdir(parents=True, exist_ok=True)
    window.grab().save(str(path))


def film(window: MainWindow) -> None:
    run, films = window.tab.workspace.run, list[list[np.ndarray]]()
    assert run is not None
    Filming(window, make_film(run, (), 0.5), films.append)
    wait_for(lambda: films)
    write_gif(films[0], MEDIA / "descent.gif", SECONDS_PER_FRAME)


def main(window: MainWindow) -> None:
    photograph(window, MEDIA / "start.png")
    window.tab.playback.train()
    window.tab.workspace.type_in("size", "1200")
    photograph(window, MEDIA / "train.png")
    film(window)

    window.document.start(sample_project("king-county"))
    window.tab.playback.train()
    rest(window)
    window.tab.show_view("models", "improve")
    rest(window)
    models = window.tab.findChild(ModelList)
    assert models is not None
    models.clicked.emit(models.model().index(len(models.lines) - 1, 0))
    rest(window)
    window.tab.workspace.type_in("sqft_living", "1500")
    photograph(window, MEDIA / "check.png")

    window.document.start(sample_project("penguins"))
    window.show_stage("data")
    photograph(window, MEDIA / "data.png")
    window.tab.playback.train()
    photograph(window, MEDIA / "logistic.png")
    window.close_without_asking()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(fresh_window(Path(folder)))
