import io
import random
from dataclasses import replace
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from core.data.formulas import evaluate
from core.data.read.reader import read_table, read_text
from core.errors import UserError
from core.files.predictions import predict_file
from core.model.settings import Method
from core.progress import watched_by
from core.table import ReadOptions
from tests.core.files.made_up import homes, homes_text, read_csv, trained

DOUBLE = "size,price\n1000,2000\n2000,4000\n3000,6000\n"
SUM = "a,b,y\n1,0,1\n0,1,10\n1,1,11\n2,1,12\n"


@pytest.fixture
def predict(tmp_path):
    def run(state, content, delimiter=",", **arguments):
        if isinstance(state, str):
            state = trained(read_text(state, "training"), Method("exact"))
        source, output = tmp_path / "new.csv", tmp_path / "out.csv"
        source.write_bytes(content if isinstance(content, bytes) else content.encode())
        result = predict_file(state.run.problem, state.run.model, source, output, **arguments)
        header, *rows = read_csv(output, delimiter)
        assert all(len(row) == len(header) for row in rows)
        assert result.rows == len(rows)
        return dict(zip(header, zip(*rows, strict=True), strict=True)), result.summary

    return run


def numbers(cells):
    return [round(float(cell.replace(",", ".")), 6) if cell else None for cell in cells]


def test_predictions_and_intervals_agree_with_statsmodels(predict):
    old, new = (pd.read_csv(io.StringIO(homes_text(seed=seed))) for seed in (1, 2))
    for frame in (old, new):
        frame["days"] = (pd.to_datetime(frame.day) - pd.Timestamp(0)).dt.days
    reference = smf.ols("np.log(price) ~ np.log(size) + town + days", old).fit().get_prediction(new)
    expected = np.exp(reference.summary_frame()[["mean", "obs_ci_lower", "obs_ci_upper"]])
    state = trained(
        homes(), target="price", features=("size", "town", "day"), log_features=("size",), log_target=True
    )
    found, summary = predict(state, new.iloc[:, ::-1].rename(columns=str.upper).to_csv(index=False))
    columns = [numbers(found[name]) for name in ("predicted_price", "low_95", "high_95")]
    np.testing.assert_allclose(np.transpose(columns), expected, rtol=1e-7)
    rmse = np.sqrt(np.mean(np.log(expected["mean"] / new.price) ** 2))
    assert "60 of 60" in summary and f"RMSE {rmse:.4g}" in summary


def test_probabilities_and_the_threshold(predict):
    frame = pd.read_csv(io.StringIO(homes_text())).eval("hit = (sold == 'yes') * 1")
    chances = smf.logit("hit ~ size", frame).fit(disp=0).predict(frame)
    found, summary = predict(trained(homes(), target="sold", features=("size",)), homes_text(), threshold=0.7)
    np.testing.assert_allclose(numbers(found["probability_yes"]), chances, atol=1e-6)
    called = np.where(chances >= 0.7, "yes", "no")
    assert list(found["predicted_sold"]) == list(called)
    assert f"Accuracy {100 * np.mean(called == frame.sold):.3g}%" in summary


def test_cells_keep_their_text_but_a_formula_is_disarmed(predict):
    found, _ = predict(DOUBLE, 'id,when,note,size\n007,3 Feb 2024,"a,\nb","$1,500.00"\n008,NA,=1+1,-1.50\n')
    assert (found["id"], found["when"]) == (("007", "008"), ("3 Feb 2024", "NA"))
    assert (found["note_2"], found["size"]) == (("a,\nb", "'=1+1"), ("$1,500.00", "-1.50"))
    assert numbers(found["predicted_price"]) == [3000, -3]


def test_rows_that_cannot_be_predicted_keep_their_places(predict):
    text = "Title\na,b\n1,1\n,\n2,\nx,1\n\n3,1,9\n4\n5,1\n6,1\n7,1\n1e308,1e308\nTotal,9\n"
    found, summary = predict(SUM, text)
    assert found["a"] == ("1", "", "2", "x", "3", "4", "5", "6", "7", "1e308", "Total")
    assert found["b"][4] == "1,9"
    assert numbers(found["predicted_y"]) == [11, None, 12, 11, None, 14, 15, 16, 17, None, None]
    assert "7 of 11" in summary and "of 3 rows, in these columns: “b” (2) and “a” (1)" in summary
    assert [found["note"][row] for row in (0, 2)] == [
        "",
        "This row has no value for “b”, so the app used a typical value or the label “(blank)”.",
    ]
    assert (
        found["note"][5]
        == "This row has no value for “b”, so the app used a typical value or the label “(blank)”. "
        "Outside the range of the training data: “a”."
    )
    assert all(found["note"][row].startswith("No prediction") for row in (1, 4, 9, 10))


def test_nothing_is_filled_if_skipping_was_asked_for(predict):
    found, summary = predict(trained(read_text(SUM, "t"), Method("exact"), missing="skip"), "a,b\n1,1\n2,\n")
    assert numbers(found["predicted_y"]) == [11, None] and "“b”" in found["note"][1] and "1 of 2" in summary


def test_a_blank_is_predicted_as_the_training_blanks_were(predict):
    training = "a,b,y\n1,0,1\n0,1,10\n1,1,11\n2,1,12\n1,,101\n2,,102\n"
    assert numbers(predict(training, "a,b\n1.5,\n")[0]["predicted_y"]) == [101.5]


def test_a_submission_has_the_kept_columns_and_the_targets_own_name(predict, tmp_path):
    found, _ = predict(DOUBLE, 'Id,size,other\n"1,a",1500,x\n2,2500,y\n', keep=["id"])
    assert (list(found), found["Id"], numbers(found["price"])) == (
        ["Id", "price"],
        ("1,a", "2"),
        [3000, 5000],
    )
    found, _ = predict(
        trained(homes(), target="sold", features=("size",)), "id,size\n1,0\n2,9\n", keep=["id"]
    )
    assert found == {"id": ("1", "2"), "sold": ("no", "yes")}
    assert (tmp_path / "out.csv").read_bytes() == b"id,sold\r\n1,no\r\n2,yes\r\n"
    with pytest.raises(UserError, match="no column named “key”"):
        predict(DOUBLE, "size\n1\n", keep=["key"])


def test_a_competition_can_have_the_probability_instead_of_the_class(predict):
    frame = pd.read_csv(io.StringIO(homes_text())).eval("hit = (sold == 'yes') * 1")
    wanted = {"content": homes_text(), "keep": ["day"], "as_probability": True}
    found, summary = predict(trained(homes(), target="sold", features=("size",)), **wanted)
    assert list(found) == ["day", "sold"] and "probability of “yes”" in summary
    expected = smf.logit("hit ~ size", frame).fit(disp=0).predict(frame)
    np.testing.assert_allclose(numbers(found["sold"]), expected, atol=1e-6)

    found, _ = predict(trained(homes(), target="town", features=("size",)), **wanted)
    towns, frame["code"] = np.unique(frame.town, return_inverse=True)
    assert sorted(found) == sorted(["day", *towns]) and len(towns) > 2
    expected = smf.mnlogit("code ~ size", frame).fit(disp=0).predict(frame)
    np.testing.assert_allclose([numbers(found[town]) for town in towns], expected.T, atol=1e-5)

    with pytest.raises(UserError, match="predicts a number"):
        predict(DOUBLE, **wanted)


def test_the_summary_says_what_is_impossible_and_why_there_are_no_scores(predict):
    _, summary = predict(DOUBLE, "size\n-5\n1500\n")
    assert "1 prediction is negative" in summary and "no column “price”" in summary
    assert "no predicted row has a true value" in predict(DOUBLE, "size,price\n1500,\n1600,\n")[1]


def test_formula_columns_are_worked_out_from_the_files_own(predict):
    table = read_text("a,b,y\n1,2,1\n3,2,3\n8,4,4\n", "t")
    table = replace(table, columns=(*table.columns, evaluate("a / b", table, "ratio")))
    found, _ = predict(trained(table, Method("exact"), features=("ratio",)), "b,a\n2,2\n5,6\n")
    assert numbers(found["predicted_y"]) == [2, 2.4]


def test_a_column_that_is_out_of_the_model_is_not_needed(predict):
    training = "a,b,total,y\n1,0,1,1\n0,1,1,10\n1,1,2,11\n2,1,3,12\n3,2,5,23\n"
    assert numbers(predict(training, "a,b\n2,1\n")[0]["predicted_y"]) == [12]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("size\n1\n\n3\n\n\n", [2, None, 6]),
        ("size\n7", [14]),
        ("size\nabc\n4\n", [None, 8]),
        ("size\n1\n2\n3\n4\n10\n", [2, 4, 6, 8, 20]),
        ("1\n2\n", [2, 4]),
        ("name,size\nAda,?\nBo,?\n", [None, None]),
        ("size,\r\n1,\r\n2,\r\n", [2, 4]),
        ("size  other\n1  2\n 3  4\n", [2, 6]),
        ("a,b,size\n1,1,1\n2,2,2\n3,3,3\n4,4,4\n10,10,10\n", [2, 4, 6, 8, 20]),
    ],
)
def test_small_files(predict, text, expected):
    found, _ = predict(DOUBLE, text)
    assert numbers(found["predicted_price"]) == expected
    assert "" not in found


def test_another_table_below_is_not_predicted_under_the_first_ones_names(predict):
    found, _ = predict(SUM, "a,b\n1,1\n2,1\n3,1\n4,1\n\nheight,weight\n5,5\n6,6\n")
    assert numbers(found["predicted_y"]) == [11, 12, 13, 14, None, None, None]


@pytest.mark.parametrize(("title", "line"), [("", 4), ("New houses\n", 5)])
def test_a_cell_that_is_no_number_is_named_with_or_without_a_title(predict, title, line):
    _, summary = predict(DOUBLE, f"{title}id,size\n1,5\n2,7\n3,oops\n4,9\n")
    assert f"“oops” on line {line}" in summary


def test_a_feature_that_comes_twice_is_named(predict):
    found, summary = predict(DOUBLE, "SIZE,SIZE\n1,5\n2,7\n")
    assert numbers(found["predicted_price"]) == [2, 4] and "named “size”" in summary


def test_labels_are_the_training_files(predict):
    table = read_text(
        "region,y\n" + "NA,1\nEU,2\n01,3\nEU,2\n" * 3, "t", ReadOptions(kinds={"region": "category"})
    )
    training = trained(table, Method("exact"))
    found, summary = predict(training, "id,region\n1,NA\n2, eu\n3,01\n4,Mars\n5,\n")
    assert numbers(found["predicted_y"]) == [1, 2, 3, 2, None]
    assert "1 row has a label that the model has not" in summary and "1 row has no prediction" in summary
    assert numbers(predict(training, "id,region\n1,01\n2,01\n")[0]["predicted_y"]) == [3, 3]


@pytest.mark.parametrize(
    ("training", "text", "expected"),
    [
        ("x;y\n1,5;3\n2.000,5;4.001\n", "x\n1.234\n2.345\n", [2468, 4690]),
        ("x;y\n1,5;3\n2.000,5;4.001\n", "x\n1.234\n2.5\n", [2.468, 5]),
        ("x;y\n1,5;3\n2.000,5;4.001\n", "id,x\n1,1.234\n", [2.468]),
        ("x;y\n1,5;3\n2.000,5;4.001\n", "x\n1,234\n2,345\n", [2.468, 4.69]),
        ("x\ty\n1.5\t3\n2.5\t5\n", "id\tx\n1\t1,234\n", [2468]),
    ],
)
def test_the_training_file_settles_only_a_doubtful_decimal_mark(predict, training, text, expected):
    delimiter = ";" if expected == [2.468, 4.69] else ","  # for decimal commas
    assert numbers(predict(training, text, delimiter)[0]["predicted_y"]) == expected


@pytest.mark.parametrize(
    ("taught", "cells", "day_first", "expected"),
    [
        ("%m/%d/%Y", "02/01/2024", None, [32]),
        ("%d/%m/%Y", "02/01/2024\n03/01/2024", None, [2, 3]),
        ("%d/%m/%Y", "01/02/2024\n01/03/2024\n?", None, [32, 61, None]),
        ("%m/%d/%Y", "02/01/2024\n25/01/2024", None, [2, 25]),
        ("%m/%d/%Y", "02/01/2024", True, [2]),
    ],
)
def test_the_training_file_settles_only_a_doubtful_date_order(predict, taught, cells, day_first, expected):
    rows = (f"{day:{taught}},{day.day_of_year}\n" for day in pd.date_range("2024-01-15", periods=3))
    found, summary = predict(
        "day,y\n" + "".join(rows), f"day\n{cells}\n", options=ReadOptions(day_first=day_first)
    )
    assert numbers(found["predicted_y"]) == expected and "date order" not in summary


@pytest.mark.parametrize("title", ["", "New days\n\n"])
def test_a_date_order_that_nothing_settles_is_named(predict, title):
    _, summary = predict(
        "day,y\n2024-01-15,1\n2024-01-16,2\n", f"{title}id,day\n1,02/01/2024\n2,03/01/2024\n"
    )
    assert "date order" in summary


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_copied_lines_are_the_same_as_rewritten_ones(predict, monkeypatch, delimiter):
    chance = random.Random(0)
    odd = [
        "",
        " a",
        "-",
        "-1-2",
        "=A1",
        '"=A1"',
        '"a,b;c"',
        '"a""b"',
        '"a\nb"',
        'a"b',
        '"a"b',
        "é",
        "1,2;3\t4",
    ]
    rows = [[chance.choice(odd) if row % 3 == 0 else "note", f"{row - 99}", "-1e5"] for row in range(200)]
    text = "".join(delimiter.join(cells) + "\r\n" for cells in [["note", "size", "other"], *rows])
    arguments = {"delimiter": ";" if delimiter == ";" else ",", "options": ReadOptions(delimiter=delimiter)}
    monkeypatch.setattr("core.files.predictions.batch_rows", lambda _: 2)
    copied = predict(DOUBLE, text, **arguments)
    monkeypatch.setattr("core.files.predictions.copied_rows.copied_strip", lambda *_: None)
    assert copied == predict(DOUBLE, text, **arguments)
    assert len(copied[0]["size"]) == 200


def test_a_file_with_semicolons_is_answered_in_kind(predict):
    found, _ = predict(DOUBLE, "id;size\n1;1,25\n", delimiter=";")
    assert found["size"] == ("1,25",) and "," in found["predicted_price"][0]
    assert numbers(found["predicted_price"]) == [2.5]


def test_a_legacy_code_page_follows_the_training_file(predict, tmp_path):
    (tmp_path / "old.csv").write_bytes("ёж,y\n1,2\n2,4\n".encode("cp1251"))
    state = trained(read_table(tmp_path / "old.csv", ReadOptions(encoding="cp1251")), Method("exact"))
    assert numbers(predict(state, "ёж\n5\n".encode("cp1251"))[0]["predicted_y"]) == [10]


@pytest.mark.parametrize("text", ["3,1\n4,2\n", "3,1,13\n4,2,24\n"])
def test_files_without_headers_match_by_position(predict, text):
    assert numbers(predict(SUM.partition("\n")[2], text)[0]["predicted_y"]) == [13, 24]


def test_a_workbook(predict):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in (["id", "day", "size"], ["007", datetime(2024, 2, 1), 1.234], [], ["008", None, 2]):
        book.active.append(row)
    book.save(content)
    found, _ = predict(DOUBLE, content.getvalue())
    assert found["id"] == ("007", "", "008") and found["day"][0].startswith("2024-02-01")
    assert numbers(found["predicted_price"]) == [2.468, None, 4]


def test_earlier_predictions_are_kept_under_another_name(predict):
    found, _ = predict(DOUBLE, "size,predicted_price\n1,99\n")
    assert (numbers(found["predicted_price"]), found["predicted_price_2"]) == ([2], ("99",))


def test_a_large_file_keeps_rows_and_predictions_together(predict):
    odd = {12_000: '"two\nlines",7', 25_000: "x,1,2,3", 30_000: ",", 34_000: "x,oops"}
    text = "note,size\n" + "".join(odd.get(row, f"{'pad' * 30},{row}") + "\n" for row in range(40_000))
    state, shares = trained(read_text(DOUBLE, "t"), Method("exact")), []
    with watched_by(lambda share: share is None or shares.append(share)):
        found, _ = predict(state, text)
    assert shares == sorted(shares) and shares[-1] > 0.8
    expected = [2 * int(cell) if cell.isdigit() else None for cell in found["size"]]
    assert numbers(found["predicted_price"]) == expected
    assert (len(expected), expected.count(None)) == (40_000, 3)


def test_a_missing_column_is_named_and_the_input_is_never_overwritten(predict, tmp_path):
    with pytest.raises(UserError, match="no column named “b”"):
        predict(SUM, "a,c\n1,2\n")
    source, run = tmp_path / "new.csv", trained(read_text(SUM, "t"), features=("a",)).run
    with pytest.raises(UserError, match="overwrite"):
        predict_file(run.problem, run.model, source, source)
    assert list(tmp_path.iterdir()) == [source] and source.read_text() == "a,c\n1,2\n"


@pytest.mark.parametrize("features", [2, 8])
def test_the_range_of_a_row_with_blanks_still_holds(predict, features):
    rng = np.random.default_rng(3)
    old, new = (pd.DataFrame(rng.normal(size=(1500, features))).add_prefix("x") for _ in range(2))
    for frame in (old, new):
        frame["y"] = 5 * frame.sum(axis=1) + rng.normal(size=len(frame))
    is_blank = rng.random((len(new), features)) < 0.25
    is_blank[:, 0] = False
    new.iloc[:, :features] = new.iloc[:, :features].mask(is_blank)
    found, _ = predict(old.to_csv(index=False), new.to_csv(index=False))
    low, high = (np.array(numbers(found[name])) for name in ("low_95", "high_95"))
    holds, has_blank = new.y.between(low, high), is_blank.any(axis=1)
    assert holds[has_blank].mean() > 0.92 and 0.91 < holds[~has_blank].mean() < 0.99
    # One blank adds an error with a standard deviation of 5 to the noise, whose own is 1.
    only_x1 = is_blank[:, 1] & (is_blank.sum(axis=1) == 1)
    assert np.mean((high - low)[only_x1]) == pytest.approx(2 * 1.96 * np.hypot(5, 1), rel=0.15)
