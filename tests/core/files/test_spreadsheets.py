import codecs
import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from core import language
from core.data.read.reader import read_table, read_text
from core.files.csv_output import copied_strip, text_strip
from core.files.spreadsheets import write_coefficients, write_history, write_rows, write_table
from core.model.settings import Method
from core.table import Reading
from tests.core.files.made_up import homes, homes_text, hostile_table, read_csv, trained


@pytest.mark.parametrize(
    "text",
    [
        homes_text(3000),
        'größe;when;note\n1,234;1.2.2024 10:30;"a,""b""\nc"\n'
        "-1e-300;13.2.2024;+\noops;;-\n2,5;1.1.1900;面积\n",
        "x,z,y\n1,10.0,\n,2.05,-0\noops,1e16,100\n3,,5e-324\n4,0.0001,7\n",
        "x\n1\n\n0.30000000000000004\n1e22\n",
    ],
    ids=["plain", "awkward", "gaps", "one column"],
)
def test_a_table_reads_back_equal(tmp_path, text):
    table, path = read_text(text, "t"), tmp_path / "table.csv"
    write_table(table, path)
    assert path.read_bytes().startswith(codecs.BOM_UTF8)
    for old, new in zip(table.columns, read_table(path).columns, strict=True):
        assert (old.name, old.kind, old.levels, old.strays) == (new.name, new.kind, new.levels, new.strays)
        np.testing.assert_array_equal(old.values, new.values)


@pytest.mark.parametrize("cell", ["=1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "-a", "＝1"])
def test_text_is_never_a_formula(cell):
    assert text_strip([["1", cell]]) == [f"1,'{cell}"]
    for line in (f"1,{cell}", f"{cell},1", f'1,"{cell}"'):
        assert copied_strip(f"1,-2\n{line}\n", ",", 2) is None


@pytest.mark.parametrize("cell", ["-3", "-1.5e-07", "+4", "-$3", "-", "a=b", "2024-01-02"])
def test_numbers_and_plain_text_are_left_alone(cell):
    assert text_strip([["=x", cell]]) == [f"'=x,{cell}"]


def test_no_export_holds_a_formula(tmp_path):
    state, path = trained(hostile_table(), l2=1.0), tmp_path / "out.csv"
    for write, what in (
        (write_table, state.table),
        (write_history, state.run),
        (write_coefficients, state.run),
    ):
        write(what, path)
        cells = [cell for row in read_csv(path) for cell in row]
        assert any(cell.startswith("'=HYPER") for cell in cells)
        assert not any(cell.startswith("=") for cell in cells)


@pytest.mark.parametrize(
    ("text", "delimiter", "half"),
    [("x;y\n1;0,5\n3;1,5\n", ";", "0,5"), ("x\ty\n1\t0,5\n3\t1,5\n", ";", "0,5"),
     ("x;y\n1;0.5\n3;1.5\n", ";", "0.5"), ("x\ty\n1\t0.5\n3\t1.5\n", ",", "0.5")],
)  # fmt: skip
def test_exports_have_the_tables_own_delimiter_and_mark(tmp_path, text, delimiter, half):
    state, path = trained(read_text(text, "t"), Method("batch", 0.2, 1), scaling="none"), tmp_path / "out.csv"
    write_table(state.table, path)
    assert read_csv(path, delimiter)[1] == ["1", half]
    for write, place in ((write_history, (2, 4)), (write_coefficients, (2, 1))):
        write(state.run, path)  # the slope after one step is 0.2 × (1 × 0.5 + 3 × 1.5) / 2
        cell = read_csv(path, delimiter)[place[0]][place[1]]
        assert half[1] in cell and float(cell.replace(",", ".")) == pytest.approx(0.5)


def test_the_history_holds_the_textbooks_steps(tmp_path):
    table = read_text("size,price\n1,300\n2,500\n", "t")
    write_history(trained(table, Method("batch", 0.01, 2), scaling="none").run, tmp_path / "history.csv")
    header, *rows = read_csv(tmp_path / "history.csv")
    assert header == ["step", "passes", "cost", "intercept", "size"]
    expected = [[0, 0, 85000, 0, 0], [1, 1, 79274.8125, 4, 6.5], [2, 2, 73935.30983, 7.8625, 12.7775]]
    np.testing.assert_allclose(np.array(rows, float), expected)


def test_coefficients_agree_with_statsmodels_and_follow_the_timeline(tmp_path):
    state, path = trained(homes(), target="price", features=("size", "age")), tmp_path / "coefficients.csv"
    reference = smf.ols("price ~ size + age", pd.read_csv(io.StringIO(homes_text()))).fit()
    write_coefficients(state.run, path)
    found = pd.read_csv(path, index_col="term")
    expected = np.column_stack([reference.params, reference.bse, reference.conf_int(), reference.pvalues])
    np.testing.assert_allclose(found.iloc[:, :5], expected, rtol=1e-5)
    write_coefficients(trained(homes(), Method(steps=0), target="price").run, path)
    found = pd.read_csv(path)
    assert not found.coefficient.any() and found.std_error.isna().all()


def test_each_rows_diagnostics_agree_with_statsmodels(tmp_path):
    table = replace(homes(), excluded=frozenset({0}))
    run = trained(table, target="price", features=("size", "age"), test_rows="age > 50").run
    write_rows(run, tmp_path / "rows.csv")
    frame = pd.read_csv(io.StringIO(homes_text()))[1:]
    peer = smf.ols("price ~ size + age", frame[frame.age <= 50]).fit()
    pull = peer.get_influence()
    expected = {
        "row": peer.resid.index + 1,
        "prediction": peer.fittedvalues,
        "residual": peer.resid,
        "studentized_residual": pull.resid_studentized_external,
        "leverage": pull.hat_matrix_diag,
        "cooks_distance": pull.cooks_distance[0],
    }
    found = pd.read_csv(tmp_path / "rows.csv")
    np.testing.assert_allclose(found.residual, frame.price - peer.predict(frame), rtol=1e-4)
    np.testing.assert_allclose(found[found.test == 0][list(expected)].T, list(expected.values()), rtol=1e-4)


def test_a_table_that_was_read_from_nowhere_follows_the_region(tmp_path):
    read = read_text("x,y\n1.5,2\n3,4\n", "table")
    language.use_region(language.Region(",", " "))
    for table, line in ((read, "1.5,2"), (replace(read, reading=Reading()), "1,5;2")):
        write_table(table, tmp_path / "out.csv")
        assert (tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines()[1] == line
