"""Uses the real window on one table and prints what it timed, as JSON. It runs in a process of its own."""

import json
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import cast

from PySide6.QtCore import QEvent, QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu

from core.data.read.reader import read_table
from core.engine.settings import Method
from gui.app import open_window
from gui.interrupts import ended_by_ctrl_c
from gui.panels.fit_view import FitView
from gui.panels.status_strip import GOOD_NEWS_SECONDS

Action = Callable[[], object]

BETWEEN_INPUTS_MS = 8


class Probe:
    def __init__(self, table: Path) -> None:
        self.table = table
        self.window = open_window()
        self.window.resize(1280, 720)
        self.figures: dict[str, float] = {}
        self.lasting(lambda: None)

    def lasting(self, action: Action, until: Callable[[], bool] | None = None) -> tuple[float, float]:
        """Seconds until the window has finished, and the longest that it did not answer meanwhile."""
        window, loop = self.window, QEventLoop()
        beats = [time.perf_counter()]

        def beat() -> None:
            beats.append(time.perf_counter())
            is_still = window.worker.is_idle and not window.tab.playback.is_playing
            if len(beats) > 3 and (until() if until else is_still and window.tab.model.results.is_settled):
                loop.quit()

        pulse = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        pulse.timeout.connect(beat)
        pulse.start()
        action()
        loop.exec()
        pulse.stop()
        return beats[-1] - beats[0], max(b - a for a, b in pairwise(beats))

    def time(self, name: str, action: Action, until: Callable[[], bool] | None = None) -> None:
        self.figures[f"seconds: {name}"], self.figures[f"stall: {name}"] = self.lasting(action, until)

    def frames(self, name: str, action: Callable[[int], object]) -> None:
        """From when an input is due to the end of the repaint that answers it. Nine in ten are quicker."""
        times: list[float] = []
        loop, due = QEventLoop(), 0.0

        def arrive() -> None:
            action(1 + len(times) % 20)
            QApplication.sendPostedEvents(self.window, QEvent.Type.UpdateRequest)
            times.append(time.perf_counter() - due)
            loop.quit()

        mouse = QTimer(interval=BETWEEN_INPUTS_MS, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        mouse.timeout.connect(arrive)
        for _ in range(60):
            due = time.perf_counter() + BETWEEN_INPUTS_MS / 1000
            mouse.start()
            loop.exec()
        self.figures[f"frame: {name}"] = statistics.quantiles(times, n=10)[-1]
        self.lasting(lambda: None)

    def main_job(self) -> None:
        window = self.window
        self.time("open the file", lambda: window.opening.open_file(self.table))
        assert window.tab.workspace.table.name == self.table.name, window.banner.notice.message.text()
        window.tab.predict.first.setText("1")
        self.time("train at watch speed", window.tab.playback.train)
        assert "Converged" in window.tab.coach.message.text()
        self.figures["peak bytes"] = _peak_bytes()

    def the_rest(self) -> None:
        window, tab = self.window, self.window.tab
        workspace, playback = tab.workspace, tab.playback
        self.frames("scrub", lambda i: playback.go_to(i % 7))
        self._by_hand(tab.views.fit)
        self.time("tick every feature", tab.data.all_features.click)
        self._long_run()
        workspace.apply(workspace.spec, Method())
        self.lasting(playback.train)
        for title in tab.views.titles[::-1]:
            self.time(f"open the {title} view", partial(tab.views.show_view, title))
            self.frames(f"scrub the {title} view", lambda i: playback.go_to(i % 7))
        for look in ("surface", "profile", "contours"):
            self.lasting(partial(tab.landscape.show_look, look))
            self.frames(f"scrub the {look}", lambda i: playback.go_to(i % 7))
        self.lasting(playback.train)
        self.time("sort", lambda: tab.data.grid.sort_by(1))
        self.time("select every cell", tab.data.grid.selectAll)
        tab.data.grid.clearSelection()
        self._files()
        self.time("race five rates", lambda: tab.playback.race("rates"))
        self.frames("scrub the race", lambda i: playback.go_to(i * len(workspace.longest.steps) // 21))
        self.time("edit a cell", lambda: tab.data.grid.cells.typed.emit(3, 1, "2.5"))
        grid = tab.data.grid
        self.time("add a row", grid.add_row)
        for name, edit in (("exclude a row", grid.exclude_rows), ("delete a row", grid.delete_rows)):
            grid.selectRow(5)
            self.time(name, edit)
        self.time("undo", workspace.undo)
        self.time("change the theme", lambda: window.set_scheme("dark"))
        window.set_scheme("system")
        self._idle()
        lessons = window.findChild(QMenu, "lessonsMenu")
        assert lessons is not None
        self.time("start a lesson", lessons.actions()[0].trigger)

    def _idle(self) -> None:
        """The share of one core that the window takes when left alone, once its last message has gone."""
        loop = QEventLoop()
        for seconds in (GOOD_NEWS_SECONDS + 1, 3):
            used = time.process_time()
            QTimer.singleShot(1000 * seconds, loop.quit)
            with ended_by_ctrl_c(cast(QApplication, QApplication.instance())):
                loop.exec()
        self.figures["idle"] = (time.process_time() - used) / seconds

    def _by_hand(self, fit: FitView) -> None:
        tab = self.window.tab
        contours = tab.landscape.contours
        self.frames(
            "hover",
            lambda i: contours.hovered.emit(contours.value_at(contours.area().center() * (1 + i / 50))),
        )
        contours.hovered.emit(None)
        fit.tools.choose("line")
        fit.plot.pressed.emit(fit.plot.area().center(), False)
        self.frames("drag the line", lambda i: fit.plot.dragged.emit(fit.plot.area().center() * (1 + i / 80)))
        fit.plot.released.emit()
        if tab.workspace.table.rows <= 5_000:
            self.lasting(tab.playback.train)
        fit.tools.choose("points")
        assert fit.plot.points is not None
        grip = fit.plot.pixel_at(fit.plot.points[0][0], fit.plot.points[1][0])
        fit.plot.pressed.emit(grip, False)
        self.frames("drag a point", lambda i: fit.plot.dragged.emit(grip * (1 + i / 80)))
        self.figures["followed"] = self.lasting(lambda: fit.plot.dragged.emit(grip))[0]
        self.time("drop the point", fit.plot.released.emit)
        fit.tools.choose("")

    def _long_run(self) -> None:
        """One that keeps the worker flat out while the window animates."""
        workspace, playback = self.window.tab.workspace, self.window.tab.playback
        self.lasting(lambda: workspace.change_method(rate=1e-5, steps=10_000_000))
        shown: list[float] = []
        workspace.step_changed.connect(note := lambda: shown.append(time.perf_counter()))
        start = time.perf_counter()
        self.time("train without end", playback.train, lambda: time.perf_counter() > start + 4)
        workspace.step_changed.disconnect(note)
        # The first steps are held on screen on purpose, so the rate is taken after them.
        self.figures["frames a second"] = sum(moment > start + 2 for moment in shown) / 2
        self.figures["pause"] = self.lasting(
            playback.pause, lambda: not workspace.worker.is_busy((playback, "descend"))
        )[0]
        self.lasting(lambda: None)

    def _files(self) -> None:
        window, exporting = self.window, self.window.exporting
        for name, suffix, export in (
            ("save the project", ".dlab", window.saving.save_as),
            ("export the report", ".html", exporting.report),
            ("export the script", ".py", exporting.script),
            ("export the history", ".csv", exporting.history),
            ("export a picture", ".png", lambda: exporting.picture(window.tab.views.current.picture)),
            ("export the animation", ".gif", lambda: exporting.animation(window.tab.plots)),
            ("save the table", ".csv", exporting.table),
            ("predict the file", ".csv", exporting.predictions),
        ):
            path = self.table.with_name(f"{self.table.stem} {name}{suffix}")
            path.unlink(missing_ok=True)
            _answer_dialogs(self.table, path)
            self.time(name, export, lambda path=path: path.exists() and not window.worker.is_writing)  # type: ignore[misc]
        project = self.table.with_name(f"{self.table.stem} save the project.dlab")
        self.time("open the project", lambda: window.opening.open_file(project))
        window.opening.open_file(self.table)
        strip = window.banner.strip
        self.lasting(lambda: None, lambda: strip.cancel.isVisible() or window.worker.is_idle)
        self.figures["cancel"] = self.lasting(strip.cancel.click, strip.cancel.isHidden)[0]
        self.figures["stopped"] = self.figures["cancel"] + self.lasting(lambda: None)[0]

    def show_loaded_table(self) -> None:
        table, workspace = read_table(self.table), self.window.tab.workspace
        self.time(
            "show",
            lambda: self.window.opening.open_table(lambda: table),
            lambda: workspace.table is table and workspace.run is not None,
        )


def _answer_dialogs(opens: Path, saves: Path) -> None:
    for dialog, path in (("getOpenFileName", opens), ("getSaveFileName", saves)):
        setattr(QFileDialog, dialog, lambda *_, path=path: (str(path), ""))


def _peak_bytes() -> float:
    """Known on Linux only."""
    status = Path("/proc/self/status")
    lines = status.read_text().splitlines() if status.exists() else []
    return next((1024.0 * int(line.split()[1]) for line in lines if line.startswith("VmHWM")), 0.0)


if __name__ == "__main__":
    probe = Probe(Path(sys.argv[1]))
    for part in sys.argv[2:]:
        getattr(probe, part)()
    print(json.dumps(probe.figures))
    probe.window.close_without_asking()
