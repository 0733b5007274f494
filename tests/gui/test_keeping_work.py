"""Projects, the question before work is lost, recovery, and exports."""

import csv
import json
import subprocess
import sys

import pytest
from PIL import Image
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox

Button = QMessageBox.StandardButton
TABLE = "size,price\n1,310\n2,490\n3,720\n4,880\n"


def edit(user, text="999"):
    model = user.find("dataTable").model()
    model.setData(model.index(0, 1), text)
    user.settle()


def test_a_project_brings_back_both_tabs_without_the_table(launch):
    user = launch()
    path = user.open(TABLE)
    edit(user, "305")
    user.train()
    user.command("Keep this run")
    user.find("timeline").setValue(7)
    user.type(user.find("predictInput"), "2.5")
    linear = user.tab.model.results.prediction.value
    user.sample("iris")
    user.train()
    equation = user.find("equationText").text()
    user.command("Notes")
    user.window.notes.editor.setPlainText("It <b>worked</b>.")
    user.command("Save the project", saves=user.folder / "ours")
    assert not user.window.isWindowModified()
    path.unlink()

    other = launch()
    other.open(user.folder / "ours.dlab")
    assert (
        other.find("equationText").text() == equation and other.window.document.notes == "It <b>worked</b>."
    )
    other.window.show_mode("linear")
    assert other.tab.model.results.prediction.value == linear
    assert other.workspace.position == 7 and other.workspace.runs == list(other.workspace.kept)
    assert not other.window.isWindowModified()


def test_a_run_that_one_click_makes_again_is_not_asked_about(user):
    user.train()
    assert user.window.close()


@pytest.mark.parametrize("leave", ["Quit", "New empty table"])
def test_cancel_keeps_edited_work(user, leave):
    edit(user)
    table = user.workspace.table
    user.command(leave)
    user.question.button(Button.Cancel).click()
    user.settle()
    assert user.window.isVisible() and user.workspace.table is table


def test_save_from_the_question_writes_and_then_closes(user):
    edit(user)
    user.command("Quit", saves=user.folder / "late.dlab")
    user.question.button(Button.Save).click()
    user.wait_until(user.window.isHidden)
    assert (user.folder / "late.dlab").exists()


def test_a_failed_save_says_so_and_closes_nothing(user):
    edit(user)
    user.command("Quit", saves=user.folder / "no such folder" / "late.dlab")
    user.question.button(Button.Save).click()
    user.settle()
    assert "late.dlab" in user.message and user.window.isVisible() and user.window.isWindowModified()


def test_saving_after_another_table_was_opened_does_not_replace_the_project_unasked(user):
    project = user.folder / "first.dlab"
    user.command("Save the project", saves=project)
    before = project.read_bytes()
    user.open(TABLE)
    user.command("Save the project", saves=user.folder / "second.dlab")
    assert project.read_bytes() == before and (user.folder / "second.dlab").exists()


def test_a_cut_project_is_refused(user):
    user.command("Save the project", saves=user.folder / "whole.dlab")
    table = user.workspace.table
    user.open((user.folder / "whole.dlab").read_bytes()[:-300], "cut.dlab")
    assert "cut.dlab" in user.message and user.workspace.table is table


def test_a_living_window_s_copy_is_not_offered_and_goes_on_a_clean_exit(launch):
    first = launch()
    edit(first)
    first.window.recovery.copy_now()
    first.settle()
    assert len(list((first.folder / "recovery").glob("*/*.dlab"))) == 1
    assert launch().message.strip() == ""
    first.window.close_without_asking()
    assert not list((first.folder / "recovery").iterdir())


CRASH = """
import os, sys, pathlib
from gui import app
from gui.files import recovery
recovery.recovery_folder = lambda: pathlib.Path(sys.argv[1])
window = app.open_window()
window.document.write_notes(sys.argv[2])
window.recovery.copy_now()
while not window.worker.is_idle:
    app._application().processEvents()
os._exit(9)
"""


def test_work_from_two_crashed_windows_is_offered_back(launch, tmp_path, pytestconfig):
    for notes in ("one", "two"):
        subprocess.run([sys.executable, "-c", CRASH, tmp_path / "recovery", notes], cwd=pytestconfig.rootpath)
    restored = []
    for user in (launch(), launch()):
        assert "did not close properly" in user.message
        user.click(user.window.banner.notice.buttons[0])
        user.settle()
        assert user.window.isWindowModified()
        restored.append(user.window.document.notes)
    assert sorted(restored) == ["one", "two"]


def test_exports(user):
    user.sample("two-houses")
    user.command("NumPy script", saves=user.folder / "early.py")
    assert "Press Train" in user.message
    user.train()
    for command, name in {
        "Report": "r.html",
        "NumPy script": "s.py",
        "Jupyter": "n.ipynb",
        "History": "h.csv",
        "Coefficients": "c.csv",
    }.items():
        user.command(command, saves=user.folder / name)
        assert name in user.message

    def read(name):
        return (user.folder / name).read_text(encoding="utf-8-sig")

    assert "<svg" in read("r.html") and json.loads(read("n.ipynb"))["cells"]
    assert len(read("h.csv").splitlines()) == len(user.workspace.run.steps) + 1 and "size" in read("c.csv")
    printed = subprocess.run([sys.executable, user.folder / "s.py"], capture_output=True, text=True).stdout
    assert "199.9999" in printed or "200" in printed


def test_predicting_a_file(user):
    user.sample("two-houses")
    user.train()
    (user.folder / "new.csv").write_text("SIZE,street\n1.2,a\n,b\n3,c\n")
    user.command("Predictions for a file", opens=user.folder / "new.csv", saves=user.folder / "out.csv")
    with (user.folder / "out.csv").open(encoding="utf-8-sig") as file:
        cells = [row["predicted_price"] for row in csv.DictReader(file)]
    assert [cell and round(float(cell), 3) for cell in cells] == [340, "", 700]


def test_pictures_are_sharp_and_show_the_model(user):
    user.train()
    plot = user.find("fitPlot")
    size = plot.width() * 3, plot.height() * 3
    user.window.exporting.copy_picture(plot)
    assert QGuiApplication.clipboard().image().size().toTuple() == size
    user.command("the large view", saves=user.folder / "fit.png")
    with Image.open(user.folder / "fit.png") as picture:
        assert (0xE0, 0x6A, 0x00) in {colour[:3] for _, colour in picture.getcolors(2**24)}


def test_the_animation_replays_the_run_and_leaves_the_step_as_it_was(user):
    user.train()
    position = user.workspace.position
    user.command("Animation", saves=user.folder / "run.gif")
    user.wait_until(lambda: "Saved. run.gif" in user.message)
    with Image.open(user.folder / "run.gif") as animation:
        assert animation.n_frames > 10
    assert user.workspace.position == position
