from pathlib import Path

import pandas as pd
import pytest
import statsmodels.formula.api as smf


def test_a_folder_becomes_a_gradebook_and_stays_as_it_was(lab):
    Path("class").mkdir()
    lab("fit homes.csv --features size --save class/a.dlab")
    Path("class/cut.dlab").write_bytes(Path("class/a.dlab").read_bytes()[:200])
    before = {path: path.read_bytes() for path in Path("class").iterdir()}
    status, out, err = lab("mark class --output marks.csv")
    assert (status, "2 rows" in out, "cut.dlab" in err) == (0, True, True)
    marks = pd.read_csv("marks.csv").set_index("file")
    assert marks.train_r2["a.dlab"] == pytest.approx(
        smf.ols("price ~ size", pd.read_csv("homes.csv")).fit().rsquared
    )
    assert "damaged" in marks.problem["cut.dlab"]
    lab("mark class --output class/a.dlab").assert_refused("overwrite")
    assert {path: path.read_bytes() for path in Path("class").iterdir()} == before


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("mark", "mark hand-ins --output"),
        ("mark .", "mark hand-ins --output"),
        ("mark nowhere --output m.csv", "folder"),
        ("mark two.csv --output m.csv", "folder"),
    ],
)
def test_refusals(lab, command, words):
    lab(command).assert_refused(words)


def test_a_class_list_adds_ids_and_the_missing(lab):
    Path("class").mkdir()
    lab("fit homes.csv --features size --save class/A_Student.dlab")
    Path("list.csv").write_text("id,name\n007,Student A\n008,Student B\n")
    status, _, err = lab("mark class --roster list.csv --output marks.csv --feedback pages")
    marks = pd.read_csv("marks.csv", dtype=str, keep_default_na=False)
    assert marks[["id", "total", "problem"]].to_numpy().tolist() == [
        ["007", "0", ""],
        ["008", "", "Nothing was handed in."],
    ]
    assert (status, "Student B" in err) == (0, True)
    assert [path.name for path in Path("pages").iterdir()] == ["Student A 007.html"]
    lab("mark class --roster list.csv --output list.csv").assert_refused("overwrite")
    lab("mark class --roster homes.csv --output marks.csv").assert_refused("class list")
    lab("mark class --marks list.csv --output marks.csv").assert_refused("marks")
