"""The window: launch, stalls, frames and memory. Set ORANGE_PYTHON to a Python that has Orange to race it."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.row import Row, alone, duration, megabytes, shape, versus
from benchmarks.tables import LEVELS, csv_file, made_up, scratch
from core.formatting import number, percent

LONGEST_STALL, A_FRAME, MAX_BYTES, MAX_IDLE = 0.1, 0.033, 500e6, 0.001
MAX_NAMED = 4
LEAST_SHARES = {"the first screen": 0.32, "Present": 0.45}
# Each has a row of its own: the longest stall of the actions whose names have these words.
KINDS_OF_ACTION = {
    "training and the coach's verdict": "train at",
    "Improve": "Improve",
    "changing stage": "go to",
    "enlarging a pane": "enlarge",
    "changing theme": "theme",
    "changing the size of text": "text size",
    "an edit": "edit a cell",
    "an undo": "undo",
    "the check for unsaved work": "unsaved",
}

# Each program prints when its window has been painted. Orange's also print what they were asked to time.
OURS = """
import os, sys
if sys.platform != "linux":  # where Qt itself does not heed these variables
    import pathlib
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


def _probe(table: Path, *parts: str) -> dict[str, float]:
    """Each part is a method of window_probe.Probe."""
    return json.loads(_run(sys.executable, "-m", "benchmarks.window_probe", str(table), *parts))


def _launch(orange: str | None) -> Iterator[Row]:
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


def _room() -> Iterator[Row]:
    for screen, share in _of_kind(_probe(scratch("unused.csv"), "room"), "share").items():
        least, work = LEAST_SHARES[screen], f"window: inside the plots' axes, of {screen}"
        yield Row(work, "1366 × 768", percent(share), target=percent(least), met=share >= least)


def _show_and_hold(rows: int, orange: str | None) -> Iterator[Row]:
    size, table, turns = shape(rows, 2), csv_file(rows, 1, 0), range(2)
    ours = min(_probe(table, "show_loaded_table")["seconds: show"] for _ in turns)
    peak = _probe(table, "main_job")["peak bytes"]
    peer, ratio = "", None
    if orange:
        program = ORANGE + ORANGE_TABLE + ORANGE_FIGURES + END
        seconds, theirs = min(json.loads(_run(orange, "-c", program, str(table))) for _ in turns)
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
            f"under {megabytes(MAX_BYTES)}",
            peak < MAX_BYTES,
        )


def _of_kind(figures: dict[str, float], kind: str) -> dict[str, float]:
    return {name.partition(": ")[2]: value for name, value in figures.items() if name.startswith(f"{kind}: ")}


def _worst(work: str, size: str, times: dict[str, float], within: float) -> Row:
    """It names the slowest, and the next few that are over the target."""
    slowest, *others = sorted(times, key=times.__getitem__, reverse=True)
    over = [f"{name} {duration(times[name])}" for name in others if times[name] > within]
    names = [slowest, *over[:MAX_NAMED]] + [f"{len(over) - MAX_NAMED} more"] * (len(over) > MAX_NAMED)
    return alone(f"{work} ({'; '.join(names)})" if others else work, size, times[slowest], within)


def _use(name: str, size: str, table: Path, *parts: str) -> Iterator[Row]:
    figures, title = _probe(table, "main_job", "improving", *parts), f"window, {name}"
    stalls, frames = _of_kind(figures, "stall"), _of_kind(figures, "frame")
    for work, words in KINDS_OF_ACTION.items():
        if own := {action: seconds for action, seconds in stalls.items() if words in action}:
            yield _worst(f"{title}: longest stall in {work}", size, own, LONGEST_STALL)
    yield _worst(f"{title}: longest stall of {len(stalls)} actions", size, stalls, LONGEST_STALL)
    if frames:
        yield _worst(f"{title}: slowest answer of {len(frames)} gestures", size, frames, A_FRAME)
    if "long_run" in parts:
        rate = figures["frames a second"]
        yield Row(
            f"{title}: frames a second, worker flat out", size, number(rate, 2), target="30", met=rate >= 30
        )
        yield alone(f"{title}: Pause", size, figures["pause"], LONGEST_STALL)
    if "followed" in figures:
        yield alone(f"{title}: every view has followed a dragged point", size, figures["followed"])
    if "files" in parts:
        yield alone(f"{title}: Cancel", size, figures["cancel"], LONGEST_STALL)
        yield alone(f"{title}: the reader has stopped after Cancel", size, figures["stopped"])
    if "idle" in parts:
        idle = figures["idle"]
        yield Row(f"{title}: processor when idle", size, percent(idle), target="none", met=idle < MAX_IDLE)


def _like_ames(rows: int, features: int) -> Path:
    """Half of its features are categories, and some of them have blanks."""
    frame, path = made_up(rows, features, is_messy=True, is_skewed=True).frame, scratch("like-ames.csv")
    for name in frame.columns[2 : features // 2]:
        frame[name] = pd.qcut(frame[name], len(LEVELS), labels=LEVELS)
    frame.to_csv(path, index=False)
    return path


def measure(quick: bool) -> Iterator[Row]:
    orange, rows = os.environ.get("ORANGE_PYTHON"), 100_000 if quick else 1_000_000
    columns, cards = (200, ()) if quick else (1_000, ("cards",))
    all_of_it = ("gestures", "stages", *cards, "building", "long_run", "editing", "files", "racing", "lesson")
    yield from _launch(orange)
    yield from _room()
    yield from _show_and_hold(rows, orange)
    yield from _use("linear", shape(100, 10), csv_file(100, 10, 0), *all_of_it, "idle")
    yield from _use(
        "like Ames", shape(1_460, 80), _like_ames(1_460, 80), "stages", *cards, "building", "editing"
    )
    yield from _use("wide", shape(1_500, columns), csv_file(1_500, columns - 1, 0), "stages", *cards)
    yield from _use("linear", shape(rows, 10), csv_file(rows, 10, 0), *all_of_it)
    yield from _use("logistic", shape(rows, 10), csv_file(rows, 10, 2), "gestures", "stages", "long_run")
