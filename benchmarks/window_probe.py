"""Uses the real window on one table and prints what it timed, as JSON. It runs in a process of its own."""

import json
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import QEvent, QEventLoop, QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu, QWidget

from core.data.formulas import written_name
from core.data.messages import kind_name
from core.data.read.reader import read_table
from core.document.project import other_mode
from core.formatting import exact
from core.model.settings import Method
from core.model.terms import term_text
from gui.app import open_window
from gui.files import recovery
from gui.panels.controls import use_all_features
from gui.panels.status_strip import GOOD_NEWS_SECONDS
from gui.plots.plot import Plot
from gui.process import ended_by_ctrl_c
from gui.shell.mode_tab import stage
from gui.stages.stage import StageId
from gui.stages.train.hand_tools import LIVE_ROWS

Action = Callable[[], object]

BETWEEN_INPUTS_MS, INPUTS = 8, 30
# Work that goes on for longer is not waited for, since only its stalls are wanted.
SECONDS_FOR_A_CARD, SECONDS_FOR_A_STAGE, SECONDS_FOR_ANYTHING = 0.5, 2.0, 90.0
SECONDS_TO_IMPROVE = 20.0
STAGES: tuple[StageId, ...] = ("data", "check", "train")


class Probe:
    def __init__(self, table: Path) -> None:
        self.table = table
        QSettings.setPath(
            QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(table.parent / "settings")
        )
        recovery.recovery_folder = lambda: table.parent / "recovery"
        self.window = open_window()
        self.window.resize(1366, 728)
        self.figures: dict[str, float] = {}
        self._patience = SECONDS_FOR_ANYTHING
        self.lasting(lambda: None)

    def lasting(self, action: Action, until: Callable[[], bool] | None = None) -> tuple[float, float]:
        """Seconds until the window has finished, and the longest that it did not answer meanwhile."""
        window, loop = self.window, QEventLoop()
        beats = [time.perf_counter()]

        def beat() -> None:
            beats.append(time.perf_counter())
            is_still = window.worker.is_idle and not window.tab.playback.is_playing
            is_over = until() if until else is_still and window.tab.model.results.is_settled
            if (len(beats) > 3 and is_over) or beats[-1] > beats[0] + self._patience:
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
        for _ in range(INPUTS):
            due = time.perf_counter() + BETWEEN_INPUTS_MS / 1000
            mouse.start()
            loop.exec()
        self.figures[f"frame: {name}"] = statistics.quantiles(times, n=10)[-1]
        self.lasting(lambda: None)

    def room(self) -> None:
        """How much of a 1366 by 768 screen the first sample's plots have."""
        window = self.window
        self._train()
        self.lasting(partial(window.resize, 1366, 768))
        self.figures["share: the first screen"] = plot_share(window)
        window.is_presenting = True  # without filling this machine's own screen
        window.menuBar().hide()
        self.lasting(window.restyle)
        self.figures["share: Present"] = plot_share(window)

    def improving(self) -> None:
        """With the one feature that the table opened with. Training has timed the coach's verdict."""
        self._view("models")
        self._patience = SECONDS_TO_IMPROVE
        self.time("Improve", self._find("improveButton").click)
        self._patience = SECONDS_FOR_ANYTHING
        self.time("leave Improve", partial(self.window.show_stage, "train"))

    def main_job(self) -> None:
        window = self.window
        self.time("open the file", lambda: window.opening.open_file(self.table))
        assert window.tab.workspace.table.name == self.table.name, window.banner.notice.message.text()
        self.time("train at watch speed", window.tab.playback.train)
        self.time("type a value", lambda: self._find("predictInput").setText("1"))
        assert self._find("predictResult").text()
        self.figures["peak bytes"] = _peak_bytes()

    def _find(self, name: str) -> Any:
        return self.window.tab.findChild(QWidget, name)

    def _view(self, id: str) -> Any:
        self.lasting(partial(self.window.tab.show_view, id))
        return self.window.tab.view(id)

    def stages(self) -> None:
        """With every feature in use: each stage for the first time and again, and in each theme."""
        window, tab = self.window, self.window.tab
        self.time("use every feature", partial(use_all_features, tab.workspace))
        tab.playback.set_full_speed(True)
        self.time("train at full speed", tab.playback.train)
        tab.playback.set_full_speed(False)
        self._patience = SECONDS_FOR_A_STAGE
        for id in STAGES:
            self.time(f"go to {id}, first time", partial(window.show_stage, id))
        for id in STAGES:
            self.time(f"go to {id}, next time", partial(window.show_stage, id))
            for scheme in ("dark", "light"):
                self.time(f"{scheme} theme in {id}", partial(window.set_scheme, scheme))
        for size in (1.2, 1.0):
            self.time(f"text size {size}", partial(window.set_text_size, size))
        for mode in (other_mode(tab.workspace.mode), tab.workspace.mode):
            self.time(f"go to the {mode} tab", partial(window.show_mode, mode))
        self._patience = SECONDS_FOR_ANYTHING

    def cards(self) -> None:
        """Each of them, small and large."""
        tab, self._patience = self.window.tab, SECONDS_FOR_A_CARD
        for home in STAGES:
            for view in filter(tab.has_view, stage(home).views):
                self.time(f"open the {view} view", partial(tab.show_view, view))
                self.time(f"enlarge the {view} view", partial(tab.enlarge, view))
                self.time(f"close the {view} view", partial(tab.close_view, view))
        self._patience = SECONDS_FOR_ANYTHING
        self.lasting(lambda: None)

    def building(self) -> None:
        """What Data changes. Each is undone, so that the next starts from the same model."""
        window, workspace = self.window, self.window.tab.workspace
        own = next(
            c
            for c in workspace.table.columns
            if c.kind == "number" and c.name in (workspace.spec.features or ())
        )
        name, columns = written_name(own.name), self._view("columns")
        self.frames("search the columns", lambda i: columns.search.setText(own.name[: i % 3]))
        columns.search.clear()
        form = self._view("formula")
        self.frames("type a formula", lambda i: form.formula.setText(f"abs({name}) * {i}"))
        labels = next(a for a in columns.menu_for(own.name).actions() if a.text() == kind_name("category"))
        middle = exact(sum(own.bounds) / 2)
        changes: dict[str, Action] = {
            "add a formula column": form.done.click,
            "add a term": lambda: workspace.change_spec(terms=(term_text([own.name] * 2),)),
            "hold out rows by a rule": lambda: workspace.change_spec(test_rows=f"{name} > {middle}"),
            "fill the blanks": lambda: workspace.change_spec(missing="fill"),
            "use the L1 penalty": lambda: workspace.change_spec(l1=1.0),
            "change a kind": labels.trigger,
        }
        for title, change in changes.items():
            self.time(title, change)
            self.time(f"undo: {title}", window.document.undo)
        self.time(
            "select many rows", lambda: workspace.select_rows(range(0, min(workspace.table.rows, 4000), 2))
        )
        workspace.select_rows(())
        self._view("fit")

    def gestures(self) -> None:
        tab, playback = self.window.tab, self.window.tab.playback
        self._by_hand(self._view("fit"))
        tab.workspace.apply(tab.workspace.spec, Method())
        self._train()
        for view in ("step", "race", "surface", "profile", "settings", "fit"):
            self._view(view)
            self.frames(f"scrub the {view} view", lambda i: playback.go_to(i % 7))
            tab.close_view(view)
        self._train()
        self.frames("type a value", lambda i: self._find("predictInput").setText(str(i)))

    def _train(self) -> None:
        playback = self.window.tab.playback
        playback.set_full_speed(True)
        self.lasting(playback.train)
        playback.set_full_speed(False)

    def editing(self) -> None:
        window, grid = self.window, self.window.tab.grid
        self.time("sort", lambda: grid.sort_by(1))
        self.time("select every cell", grid.selectAll)
        grid.clearSelection()
        self.time("edit a cell", lambda: grid.cells.typed.emit(3, 1, "2.5"))
        self.time("check for unsaved work", lambda: window.document.is_unsaved)
        self.time("undo the edit", window.document.undo)
        self.time("add a row", grid.add_row)
        self.time("undo the new row", window.document.undo)
        for name, edit in (("exclude a row", grid.exclude_rows), ("delete a row", grid.delete_rows)):
            grid.selectRow(5)
            self.time(name, edit)
            self.time(f"undo: {name}", window.document.undo)

    def racing(self) -> None:
        workspace, playback = self.window.tab.workspace, self.window.tab.playback
        self.time("race five rates", lambda: playback.race("rates"))
        self.frames("scrub the race", lambda i: playback.go_to(i * len(workspace.longest.steps) // 21))

    def lesson(self) -> None:
        lessons = self.window.findChild(QMenu, "lessonsMenu")
        assert lessons is not None
        self.time("start a lesson", lessons.actions()[0].trigger)

    def idle(self) -> None:
        """The share of one core that the window takes when left alone, once its last message has gone."""
        loop = QEventLoop()
        for seconds in (GOOD_NEWS_SECONDS + 1, 3):
            used = time.process_time()
            QTimer.singleShot(1000 * seconds, loop.quit)
            with ended_by_ctrl_c(cast(QApplication, QApplication.instance())):
                loop.exec()
        self.figures["idle"] = (time.process_time() - used) / seconds

    def _by_hand(self, fit: Any) -> None:
        tab, plot, contours = self.window.tab, fit.plot, self._find("landscapePlot")
        self.frames(
            "hover",
            lambda i: contours.hovered.emit(contours.value_at(contours.area().center() * (1 + i / 50))),
        )
        contours.hovered.emit(None)
        fit.set_option("line")
        plot.pressed.emit(plot.area().center(), False)
        self.frames("drag the line", lambda i: plot.dragged.emit(plot.area().center() * (1 + i / 80)))
        plot.released.emit()
        if tab.workspace.table.rows <= LIVE_ROWS:
            self._train()
        fit.set_option("points")
        grip = plot.pixel_of(int(fit.scene.shown.table_rows[0]))
        plot.pressed.emit(grip, False)
        self.frames("drag a point", lambda i: plot.dragged.emit(grip * (1 + i / 80)))
        if tab.workspace.table.rows <= LIVE_ROWS:
            self.figures["followed"] = self.lasting(lambda: plot.dragged.emit(grip))[0]
        self.time("drop the point", plot.released.emit)
        fit.set_option("")

    def long_run(self) -> None:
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
        workspace.apply(workspace.spec, Method())
        self._train()

    def files(self) -> None:
        window, exporting, fit = self.window, self.window.exporting, self._view("fit")
        self.time("copy a picture", window.pictures.copy)
        for name, suffix, export in (
            ("save the project", ".dlab", window.saving.save_as),
            ("export the report", ".html", exporting.report),
            ("export the script", ".py", exporting.script),
            ("export the history", ".csv", exporting.history),
            ("export the animation", ".gif", lambda: window.pictures.animate(fit.scene)),
            ("save the table", ".csv", window.saving.save_table),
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


def plot_share(window: QWidget) -> float:
    """The share of the window that lies inside the axes of its plots."""
    window.grab()  # a plot lays out its axes as it is painted
    areas = [plot.area() for plot in window.findChildren(Plot) if plot.isVisible()]
    return sum(area.width() * area.height() for area in areas) / (window.width() * window.height())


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
