"""What only a whole process shows: how it starts and ends."""

import os
import subprocess
import sys
from unittest.mock import Mock

import pytest

DRIVER = """
import os, signal, sys
sockets = []
# On Windows, Python asks for the computer's own name, which opens nothing.
is_network = lambda event: event.startswith(("socket.", "urllib.")) and event != "socket.gethostname"
sys.addaudithook(lambda event, _: is_network(event) and sockets.append(event))
from pathlib import Path
from PySide6.QtCore import QLocale, QSettings, QTimer
from PySide6.QtWidgets import QApplication, QTabWidget, QWidget
import main
from gui import process
from gui.files import recovery

QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, {home!r})
recovery.recovery_folder = lambda: Path({home!r}, "recovery")
process.crash_log_path = lambda: Path({home!r}, "data", "crash.log")
QLocale.setDefault(QLocale.c())
app = QApplication([])

def play():
    window = next(w for w in app.topLevelWidgets() if w.findChild(QTabWidget, "modeTabs"))
    tab = window.findChild(QTabWidget, "modeTabs").currentWidget()
    for _ in scenario(window, tab):
        yield

{scenario}

steps = play()
timer = QTimer(interval=10)
timer.timeout.connect(lambda: next(steps, None))
timer.start()
status = main.main(sys.argv[1:])
print("sockets", sockets)
sys.exit(status)
"""


@pytest.fixture
def run(tmp_path, pytestconfig):
    def run(scenario, *arguments, home=tmp_path):
        command = [sys.executable, "-c", DRIVER.format(scenario=scenario, home=str(home)), *arguments]
        return subprocess.run(
            command,
            cwd=pytestconfig.rootpath,
            capture_output=True,
            text=True,
            timeout=120,
        )

    return run


def test_a_named_table_opens_in_its_tab_and_no_socket_is_made(run, tmp_path):
    (tmp_path / "t.csv").write_text("hours,passed\n1,no\n2,no\n3,yes\n4,no\n5,yes\n6,yes\n")
    done = run(
        """
def scenario(window, tab):
    while window.tab.workspace.table.name != "t.csv":
        yield
    tab = window.tab
    tab.playback.set_full_speed(True)
    tab.findChild(QWidget, "trainButton").click()
    while "Converged" not in tab.findChild(QWidget, "statusText").text():
        yield
    for stage in ("data", "check", "train"):
        window.show_stage(stage)
        while not window.worker.is_idle:
            yield
    window.saving.save_to(tab.workspace.source.with_suffix(".dlab"))
    print(tab.objectName(), "PySide6.QtNetwork" in sys.modules)
    window.close()
""",
        str(tmp_path / "t.csv"),
    )
    assert (done.returncode, done.stdout) == (0, "logisticTab False\nsockets []\n"), done.stderr
    assert (tmp_path / "t.dlab").exists()


def test_closing_in_mid_run_ends_cleanly_though_nothing_can_be_stored(run, tmp_path):
    (tmp_path / "not a folder").touch()
    done = run(
        """
def scenario(window, tab):
    window.set_scheme("dark")
    window.document.write_notes("x")
    while "No recovery copy" not in window.banner.notice.message.text():
        yield
    tab.workspace.change_method(rate=1e-9, steps=100_000_000)
    tab.playback.train()
    while tab.workspace.position < 5:
        yield
    window.close_without_asking()
""",
        home=tmp_path / "not a folder",
    )
    assert done.returncode == 0 and "Traceback" not in done.stderr


def test_an_unexpected_error_offers_to_save_and_ctrl_c_keeps_unsaved_work(run, tmp_path):
    done = run("""
def scenario(window, tab):
    window.document.write_notes("x")
    QTimer.singleShot(0, lambda: 1 / 0)
    while "went wrong" not in window.banner.notice.message.text():
        yield
    print(window.banner.notice.buttons[0].text())
    signal.raise_signal(signal.SIGINT)
""")
    assert done.returncode == 130 and "Save my work" in done.stdout and "KeyboardInterrupt" not in done.stderr
    assert list(tmp_path.rglob("work.dlab"))


def test_a_native_crash_is_added_to_a_log_whose_oldest_part_is_dropped(run, tmp_path, monkeypatch):
    for name in ("PYTHONFAULTHANDLER", "PYTHONDEVMODE"):
        monkeypatch.delenv(name, raising=False)
    log = tmp_path / "data" / "crash.log"
    log.parent.mkdir()
    log.write_text("oldest\n" + "older\n" * 100_000 + "last week\n")
    done = run("""
def scenario(window, tab):
    yield
    import faulthandler
    faulthandler._sigabrt()  # as the C library does on a damaged heap, but without a core file
""")
    before, _, trace = log.read_text().partition("last week\n")
    assert done.returncode != 0 and "Fatal Python error" in trace and "in scenario" in trace
    assert before.endswith("older\n") and "oldest" not in before and len(before) < 100_000


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display")
def test_no_display_gets_one_plain_sentence(pytestconfig):
    bare = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")}
    done = subprocess.run(
        [sys.executable, "main.py"], cwd=pytestconfig.rootpath, env=bare, capture_output=True, text=True
    )
    assert done.returncode == 2 and "no display" in done.stderr and done.stderr.count("\n") == 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux needs system libraries")
@pytest.mark.parametrize(("manager", "named"), [("apt-get", "libabsent0"), ("pacman", "libabsent.so.0")])
def test_a_missing_library_is_named(monkeypatch, capsys, manager, named):
    from gui import app

    monkeypatch.setattr("gui.system_libraries.LIBRARIES", {"libabsent.so.0": "libabsent0"})
    monkeypatch.setattr("shutil.which", lambda name: name == manager)
    monkeypatch.setattr(app, "_prepare_for_qt", Mock())
    monkeypatch.setattr(app, "_application", Mock(side_effect=ImportError("no Qt")))
    assert app.run_window() == 2
    assert named in capsys.readouterr().err
