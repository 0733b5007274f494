import subprocess
import sys

import pytest

from core.files.project import load_project


def test_all_rows_is_saved_and_reaches_the_script(lab, folder):
    # With its last row the table lies on y = 10 x + 1, and that row is named as a summary.
    (folder / "list.csv").write_text("name,x,y\nAnn,1,11\nBob,2,21\nCy,4,41\nClass average,7,71\n")
    assert lab("fit list.csv --json").json["rows_used"] == 3
    found = lab("fit list.csv --all-rows --json --save p.dlab").json
    assert (found["rows_used"], found["coefficients"]["x"]) == (4, pytest.approx(10))
    assert load_project(folder / "p.dlab").tabs["linear"].table.reading.used.all_rows
    assert lab("export p.dlab --script s.py").status == 0
    shown = "import runpy; print(runpy.run_path('s.py')['data'][:, 0].tolist())"
    assert "[1.0, 2.0, 4.0, 7.0]" in subprocess.check_output([sys.executable, "-c", shown], text=True)
