"""The window: launch, stalls, frames and memory. Set ORANGE_PYTHON to a Python that has Orange to race it."""

import compileall
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.row import Row, alone, duration, megabytes, shape, versus
from benchmarks.tables import MODELS, csv_file, scratch
from core.formatting import number, percent
from gui.stages.train.hand_tools import LIVE_ROWS

LONGEST_STALL, A_FRAME, MOST_BYTES, MOST_IDLE = 0.1, 0.033, 500e6, 0.001

# Each program prints when its window has been painted. Orange's also print what they were asked to time.
OURS = """
import gc, os, pathlib
gc.disable()
from PySide6.QtCore import QSettings
from gui.files import recovery
QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, os.environ["XDG_CONFIG_HOME"])
recovery.recovery_folder = lambda: pathlib.Path(os.environ["XDG_DATA_HOME"])
from gui.app import open_window
window = open_window()
from PySide6.QtWidgets import QApplication
assert window.tab.workspace.run is not None
while not window.windowHandle().isExposed(): QApplication.processEvents()
QApplication.processEvents()
"""
EMPTY = """
from PySide6.QtWidgets import QApplication
import pyqtgraph
app = QApplication([])
window = pyqtgraph.PlotWidget()
window.show()
while not window.windowHandle().isExposed(): app.processEvents()
app.processEvents()
"""
ORANGE = """
from orangecontrib.educational.widgets.owgradientdescent import OWGradientDescent
from AnyQt.QtWidgets import QApplication
app = QApplication([])
window = OWGradientDescent()
window.show()
app.processEvents()
"""
ORANGE_TABLE = """
import sys, time, numpy, Orange.data
cells = numpy.loadtxt(sys.argv[1], delimiter=",", skiprows=1)
table = Orange.data.Table.from_numpy(None, cells[:, :-1], cells[:, -1])
start = time.perf_counter()
window.set_data(table)
window.handleNewSignals()
app.processEvents()
seconds = time.perf_counter() - start
"""
ORANGE_FIGURES = """
import json, resource
print(json.dumps([seconds, 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss]))
"""
END = "import os, sys; sys.stdout.flush(); os._exit(0)"


def _run(python: str, *arguments: str) -> str:
    settings = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(scratch("settings")))
    if sys.platform == "linux" and not os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}:
        settings["QT_QPA_PLATFORM"] = "offscreen"
    done = subprocess.run([python, *arguments], env=os.environ | settings, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return done.stdout


def _probe(rows: int, features: int, classes: int, *parts: str) -> dict[str, float]:
    table = str(csv_file(rows, features, classes))
    return json.loads(_run(sys.executable, "-m", "benchmarks.window_probe", table, *parts))


def _launch(orange: str | None) -> Iterator[Row]:
    for package in ("core", "gui"):  # as on any launch but the first, and as the peers' files are
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    programs = [(sys.executable, OURS), (sys.executable, EMPTY), *([(orange, ORANGE)] if orange else [])]
    times: list[list[float]] = [[] for _ in programs]
    for _ in range(5):
        for own, (python, program) in zip(times, programs, strict=True):
            start = time.perf_counter()
            _run(python, "-c", program + END)
            own.append(time.perf_counter() - start)
    row = partial(versus, "window: launch", "first sample", min(times[0]))
    yield row("an empty window with one plot", min(times[1]), 1 / 1.5)
    if orange:
        yield row("Orange's descent widget", min(times[2]), 2)


def _show_and_hold(rows: int, orange: str | None) -> Iterator[Row]:
    size, turns = shape(rows, 2), range(3)
    ours = min(_probe(rows, 1, 0, "show_loaded_table")["seconds: show"] for _ in turns)
    peak = _probe(rows, 1, 0, "main_job")["peak bytes"]
    peer, ratio = "", None
    if orange:
        program = ORANGE + ORANGE_TABLE + ORANGE_FIGURES + END
        seconds, theirs = min(
            json.loads(_run(orange, "-c", program, str(csv_file(rows, 1, 0)))) for _ in turns
        )
        yield versus("window: show a loaded table", size, ours, "Orange", seconds, 20)
        peer, ratio = f"{megabytes(theirs)}, Orange", theirs / peak if peak else None
    else:
        yield alone("window: show a loaded table", size, ours)
    if peak:
        yield Row(
            "window: peak memory",
            size,
            megabytes(peak),
            peer,
            ratio,
            f"under {megabytes(MOST_BYTES)}",
            peak < MOST_BYTES,
        )


def _of_kind(figures: dict[str, float], kind: str) -> dict[str, float]:
    return {name.partition(": ")[2]: value for name, value in figures.items() if name.startswith(f"{kind}: ")}


def _moves(title: str, size: str, stalls: dict[str, float]) -> Iterator[Row]:
    for work, word in (
        ("changing stage", "go to"),
        ("enlarging a pane", "enlarge"),
        ("changing theme", "theme"),
    ):
        worst = max((name for name in stalls if word in name), key=stalls.__getitem__)
        yield alone(f"{title}: longest stall in {work} ({worst})", size, stalls[worst], LONGEST_STALL)


def _wide(rows: int, features: int) -> Iterator[Row]:
    stalls, size = (
        _of_kind(_probe(rows, features, 0, "main_job", "moving_about", "building"), "stall"),
        shape(rows, features),
    )
    worst = max(stalls, key=stalls.__getitem__)
    yield from _moves("window, wide", size, stalls)
    yield alone(
        f"window, wide: longest stall of {len(stalls)} actions ({worst})", size, stalls[worst], LONGEST_STALL
    )


def _use(model: str, rows: int, in_detail: bool) -> Iterator[Row]:
    figures, size = _probe(rows, 10, MODELS[model], "main_job", "the_rest"), shape(rows, 10)

    stalls, frames = _of_kind(figures, "stall"), _of_kind(figures, "frame")
    worst, slowest = max(stalls, key=stalls.__getitem__), max(frames, key=frames.__getitem__)
    yield alone(
        f"window, {model}: longest stall while training", size, stalls["train at watch speed"], LONGEST_STALL
    )
    yield alone(
        f"window, {model}: longest stall of {len(stalls)} actions ({worst})",
        size,
        stalls[worst],
        LONGEST_STALL,
    )
    yield alone(
        f"window, {model}: slowest answer of {len(frames)} gestures ({slowest})",
        size,
        frames[slowest],
        A_FRAME,
    )
    yield from _moves(f"window, {model}", size, stalls)
    rate = figures["frames a second"]
    yield Row(
        f"window, {model}: frames a second, worker flat out",
        size,
        number(rate, 2),
        target="30",
        met=rate >= 30,
    )
    yield alone(
        f"window, {model}: Pause or Cancel", size, max(figures["pause"], figures["cancel"]), LONGEST_STALL
    )
    if rows <= LIVE_ROWS:
        yield alone(f"window, {model}: every view has followed a dragged point", size, figures["followed"])
    if in_detail:
        yield alone("window: the reader has stopped after Cancel", size, figures["stopped"])
        idle = figures["idle"]
        yield Row("window: processor when idle", size, percent(idle), target="none", met=idle < MOST_IDLE)
        for name, seconds in _of_kind(figures, "seconds").items():
            if (
                not name.startswith(("train", "undo:", "go to"))
                and not name.endswith("view")
                and "theme" not in name
            ):
                figure = f"{duration(seconds)}; stall {duration(stalls[name])}"
                yield Row(
                    f"window, {model}: {name}",
                    size,
                    figure,
                    target="stall under 100 ms",
                    met=stalls[name] <= LONGEST_STALL,
                )


def measure(quick: bool) -> Iterator[Row]:
    orange, largest = os.environ.get("ORANGE_PYTHON"), 100_000 if quick else 1_000_000
    yield from _launch(orange)
    for rows in (largest // 10, largest):
        yield from _show_and_hold(rows, orange)
    yield from _wide(1_460, 80)
    yield from _wide(1_500, 999)
    for model in MODELS:
        for rows in (largest,) if quick else (100, 10_000, largest):
            yield from _use(model, rows, in_detail=rows == largest and model == "linear")
