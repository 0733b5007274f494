"""Makes the README's screenshot and animation with the app itself. Run it where there is a display."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication

from core.files.animation import write_gif
from gui.app import open_window
from gui.files.exporting import SECONDS_PER_FRAME
from gui.files.pictures import Filming

MEDIA = Path(__file__).parents[1] / "docs" / "media"


def wait_for(condition: Callable[[], object]) -> None:
    turns_since = 0
    while turns_since < 20:  # labels take a few turns of the event loop to find their size
        turns_since += bool(condition())
        QApplication.processEvents()
        time.sleep(0.005)


def main() -> None:
    MEDIA.mkdir(exist_ok=True)
    window = open_window()
    window.preferences.scheme, window.preferences.text_size = "light", 1.0
    window.resize(1280, 720)
    window.restyle()
    tab = window.tab
    tab.predict.first.setText("1200")
    tab.playback.train()
    wait_for(lambda: not tab.playback.is_playing and tab.model.results.is_settled)
    window.grab().save(str(MEDIA / "window.png"))

    films: list[list[np.ndarray] | None] = []
    Filming(tab.workspace, tab, films.append)
    wait_for(lambda: films)
    write_gif(films[0] or [], MEDIA / "descent.gif", SECONDS_PER_FRAME)
    window.close()


if __name__ == "__main__":
    main()
