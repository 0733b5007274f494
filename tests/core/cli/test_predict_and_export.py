import json
from pathlib import Path

import pandas as pd
import pytest
import statsmodels.formula.api as smf

from core.files.project import save_project
from tests.core.files.made_up import whole_project


@pytest.mark.parametrize(
    ("command", "price", "is_outside"),
    [
        ("predict two.csv 1.2 --json", 340, False),
        ("predict two.csv --json -3", -500, True),
        ("predict --optimizer exact two.csv -1e3 --json", -199_900, True),
        ("predict --json -.5 --sample two-houses", 0, True),
        ("predict two.csv --json SIZE=1,5", 400, False),
    ],
)
def test_one_value_anywhere_among_the_options(lab, command, price, is_outside):
    found = lab(command).json
    assert found["prediction"] == pytest.approx(price, rel=1e-6, abs=1e-4)
    assert (found["outside_data"], found["low"], found["high"]) == (is_outside, None, None)


def test_the_interval_agrees_with_statsmodels_and_a_project_gives_the_same_digits(lab):
    reference = smf.ols("price ~ size + town", pd.read_csv("homes.csv")).fit()
    expected = reference.get_prediction(pd.DataFrame([{"size": 2, "town": "Oak"}])).summary_frame().iloc[0]
    found = lab("predict homes.csv town=oak --features size,town size=2 --json").json
    wanted = expected[["mean", "obs_ci_lower", "obs_ci_upper", "mean_ci_lower", "mean_ci_upper"]].tolist()
    assert [found[key] for key in ("prediction", "low", "high", "mean_low", "mean_high")] == pytest.approx(
        wanted
    )
    lab("fit homes.csv --features size,town --save p.dlab")
    Path("homes.csv").unlink()
    assert lab("predict p.dlab size=2 town=Oak --json").json == found


def test_probabilities_and_the_threshold(lab):
    command = "predict homes.csv --target sold --features size 2.9"
    found = lab(f"{command} --json").json
    assert found["prediction"] == "yes" and sum(found["probabilities"].values()) == pytest.approx(1)
    assert lab(f"{command} --threshold 0.999").out.startswith("Predicted sold: no")


def test_names_and_labels_that_hold_an_equals_sign(lab):
    Path("t.csv").write_text("a=b,a,y\n1,>=5,11\n2,<5,2\n3,<5,3\n5,>=5,15\n")
    assert lab("predict t.csv a=b=4 a=>=5 --json").json["prediction"] == pytest.approx(14)


@pytest.mark.parametrize("ending", ["eXit\n9\n", ""])
def test_the_prompt_asks_again_and_says_goodbye(lab, ending):
    status, out, _ = lab("predict two.csv", typed=f"big\n\nnan\n1.2\n1e308\n2\n{ending}")
    assert status == 0 and out.count("is not a number") == 2 and "no value" in out and "too large" in out
    assert out.count("Predicted") == 2 and "price: 340" in out and out.endswith("Goodbye.\n")


def test_the_prompt_asks_for_each_feature_and_keeps_json_clean(lab):
    typed = "2\nFir\nElm\n2023-05-01\n1\nexit\n"
    _, out, err = lab("predict homes.csv --features size,town,day --json", typed=typed)
    expected = lab("predict homes.csv --features size,town,day size=2 town=Elm day=2023-05-01 --json").json
    assert json.loads(out) == expected and "“Fir”" in err


def test_the_date_order_goes_from_the_option_through_a_project(lab):
    Path("old.csv").write_text("day,y\n01/02/2024,2\n01/03/2024,3\n01/04/2024,4\n")
    Path("new.csv").write_text("day\n02/01/2024\n")
    assert "date order" not in lab("fit old.csv --date-order mdy --optimizer exact --save p.dlab").out
    assert lab("predict p.dlab 02/01/2024 --json").json["prediction"] == pytest.approx(32)
    for option, day in (("", 32), ("--date-order dmy", 2)):
        lab(f"predict p.dlab --input new.csv --output out.csv {option}")
        assert pd.read_csv("out.csv").predicted_y[0] == pytest.approx(day)
    lab("fit old.csv --date-order ymd").assert_refused("dmy")


@pytest.mark.parametrize("value", ["1,250", "1.25", "1.250"])
def test_a_typed_comma_is_the_tables_decimal_mark(lab, value):
    Path("t.csv").write_text("x;y\n1,5;3\n2,5;5\n")
    assert lab(f"predict t.csv {value} --json").json["prediction"] == pytest.approx(2.5)


def test_the_output_is_what_its_name_says(lab):
    command = "predict two.csv --input two.csv --output"
    lab(f"{command} out.XLSX").assert_refused(".csv")
    lab(f"{command} -").assert_refused("name of a file")
    for name, delimiter in (("out.tsv", "\t"), ("-1.csv", ",")):
        lab(f"{command} {name}")
        assert pd.read_csv(name, sep=delimiter).predicted_price.tolist() == pytest.approx([300, 500])


def test_a_file_is_predicted_and_reading_options_go_to_it_when_source_is_a_project(lab):
    lab("fit two.csv --save p.dlab")
    Path("new.csv").write_text("id|size\n1|1,200\n2|\n")
    found = lab("predict p.dlab --input new.csv --output out.csv --decimal , --json").json
    assert (found["rows"], found["predicted"]) == (2, 1)
    assert pd.read_csv("out.csv", sep=";", decimal=",").predicted_price.round(3).fillna(-1).tolist() == [
        340,
        -1,
    ]


def test_export_writes_each_file_for_the_chosen_tab(lab):
    save_project(whole_project(), Path("p.dlab"))
    outputs = "--report r.html --script s.py --notebook n.ipynb --history h.csv --coefficients c.csv"
    for tab, target, other in (("", "sold", "town=Elm"), ("--tab linear", "town=Elm", "sold")):
        assert lab(f"export p.dlab {tab} {outputs}").out.count("Wrote") == 5
        for name in ("s.py", "n.ipynb"):
            assert target in Path(name).read_text("utf-8") and other not in Path(name).read_text("utf-8")
    assert "Logistic" not in Path("r.html").read_text("utf-8")
    assert (len(pd.read_csv("h.csv")), len(pd.read_csv("c.csv"))) == (12, 5)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("predict two.csv big", "not a number"),
        ("predict two.csv 1 2", "more than one"),
        ("predict two.csv rooms=2", "not a feature"),
        ("predict homes.csv --features size,age 1 2", "NAME=VALUE"),
        ("predict homes.csv --features size,age size=1", "no value for age"),
        ("predict two.csv --input homes.csv", "used together"),
        ("predict two.csv 1 --input homes.csv --output o.csv", "not expected"),
        ("predict two.csv --input homes.csv --output two.csv", "overwrite"),
        ("predict two.csv --input homes.csv --output homes.csv", "overwrite"),
        ("predict homes.csv --input two.csv --output o.csv", "“age”"),
        ("predict two.csv --keep size", "--input"),
        ("export", "export work.dlab"),
        ("export two.csv --report r.html", "not a Descent Lab project"),
        ("export p.dlab", "nothing to write"),
        ("export p.dlab --report r.html --script p.dlab", "overwrite"),
        ("export p.dlab --report same --script same", "overwrite"),
        ("export p.dlab --tab logistic --script s.py", "no logistic tab"),
    ],
)
def test_refusals_change_no_file(lab, folder, command, words):
    lab("fit two.csv --save p.dlab")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    lab(command).assert_refused(words)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize(
    ("name", "answer"),
    [("Rent (€)", "€340"), ("mass [kg]", "340 kg"), ("price ($1000)", "340"), ("quiz (2)", "340")],
)
def test_a_unit_in_the_heading_reaches_the_answer(lab, name, answer):
    Path("t.csv").write_text(f"size,{name}\n1,300\n2,500\n", encoding="utf-8")
    assert lab("predict t.csv 1.2").out.splitlines()[0] == f"Predicted {name}: {answer}"
