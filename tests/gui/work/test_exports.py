import csv
import json
import subprocess
import sys

import pytest
from PySide6.QtWidgets import QInputDialog

from tests.gui.work.doing import HOMES, take_offer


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
        "Each row": "e.csv",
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


def test_two_columns_for_a_competition(user):
    user.open(
        "size,Id,price\n" + "".join(f"{n * 7 % 11},{n},{100 + n * 7 % 11 * 20}\n" for n in range(1, 41))
    )
    user.train()
    source, output = user.folder / "new.csv", user.folder / "out.csv"
    source.write_text("size,Id\n1.5,41\n3,42\n")
    user.command("Predictions with only an ID", opens=source, saves=output)
    header, *rows = csv.reader(output.read_text(encoding="utf-8-sig").splitlines())
    assert header == ["Id", "price"]
    assert [float(cell) for row in rows for cell in row] == pytest.approx([41, 130, 42, 160])
    take_offer(user, "Use another column")
    user.window.findChild(QInputDialog).accept()
    user.settle()
    assert output.read_text(encoding="utf-8-sig").startswith("size,price")


def test_a_competition_can_have_the_probability(user):
    user.open("x,won\n" + "0,no\n0,no\n0,no\n0,yes\n1,no\n1,yes\n1,yes\n1,yes\n" * 3)
    user.train()
    source, output = user.folder / "new.csv", user.folder / "out.csv"
    source.write_text("Id,x\n7,0\n8,1\n")
    user.command("Predictions with only an ID", opens=source, saves=output)
    take_offer(user, "Save the probability instead")
    _, *rows = csv.reader(output.read_text().splitlines())
    assert [float(cell) for row in rows for cell in row] == pytest.approx([7, 0.25, 8, 0.75], abs=1e-4)
    take_offer(user, "Save the class instead")
    assert output.read_text().split() == ["Id,won", "7,no", "8,yes"]


def test_an_export_does_not_overwrite_the_table_that_is_open(user):
    path = user.open(HOMES)
    user.train()
    user.command("History", saves=path)
    assert path.read_text() == HOMES and "would overwrite" in user.message
