import csv
import json
import subprocess
import sys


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
