"""The coach's fixes, Improve and the ranges, from the command line."""

import runpy

import numpy as np
import pandas as pd
import pytest

from benchmarks.coach_tables import FAULTS


def write(folder, maker, rows):
    case = maker(np.random.default_rng(1), rows)
    frame = pd.DataFrame(case.columns)[:rows]
    for name in {"group", "subject"} & set(frame):
        frame[name] = "s" + frame[name].astype(str)
    frame.rename(columns={"x1": 'x, "one"'}).to_csv(folder / "made.csv", index=False)
    words = []
    for name, value in case.settings.items():
        value = (
            ['x, "one"'] if name == "features" and len(value) == 1 else [] if value is True else [str(value)]
        )
        words += [f"--{name.replace('_', '-')}", *value]
    return words


@pytest.mark.parametrize(
    "kind", sorted(set(FAULTS) - {"guessing", "unlike_test_rows", "fanning", "collinear", "time_series"})
)
def test_the_coachs_options_apply_its_fix(kind, lab, folder):
    words = write(folder, FAULTS[kind][0], 400)
    before = lab("fit made.csv --target y --json", *words).json["diagnosis"]
    after = lab("fit made.csv --target y --json", *words, *before["options"]).json["diagnosis"]
    assert before["options"] and kind in [before["kind"], *before["others"]]
    assert after["kind"] != before["kind"]


def test_improve_lists_options_that_repeat_each_rung(lab):
    command = "fit --sample boston --features RM --json"
    found = lab(command, "--improve").json
    assert len(found["improvements"]) > 1 and found["improvements"][-1]["unseen"] == found["unseen"]
    assert "B" not in found["features"]
    for rung in found["improvements"]:
        assert lab(command, *rung["options"]).json["unseen"] == rung["unseen"]


def test_improve_says_when_it_finds_nothing(lab):
    assert "none clearly lowered" in lab("fit --sample study-hours --improve").out


@pytest.mark.parametrize("loss", ["squared", "absolute", "huber", "poisson"])
def test_a_model_with_curves_is_saved_and_its_script_repeats_it(loss, lab, capsys):
    words = "--curves size --log-features size --terms size*age --features size,age --save c.dlab --json"
    found = lab(f"fit homes.csv --target price --loss {loss} {words}").json
    assert found["status"] == "converged" and found["train"]["r2"] > 0.5 and found["l2"] > 0
    assert lab("fit c.dlab --json").json["coefficients"] == found["coefficients"]
    assert lab("export c.dlab --script c.py --report c.html").status == 0
    repeated = runpy.run_path("c.py")["coefficients"]
    assert repeated == pytest.approx([*found["coefficients"].values()], rel=1e-4, abs=1e-6)


def test_a_predicted_files_columns_follow_the_level(lab, folder):
    lab("predict homes.csv --target price --level 90% --l2 1 --input homes.csv --output out.csv")
    assert {"low_90", "high_90"} <= set(pd.read_csv(folder / "out.csv"))


def test_an_error_that_chose_the_degree_is_not_the_unseen_one(lab, folder):
    ratios = []
    for seed in range(6):
        x, y = np.random.default_rng(seed).normal(size=(2, 20))
        pd.DataFrame({"x": x, "y": y}).to_csv(folder / "noise.csv", index=False)
        found = lab("fit noise.csv --degree auto --json").json
        ratios.append(found["unseen"]["rmse"] / found["cv"]["rmse"])
    assert np.mean(np.log(ratios)) > 0.02


def test_a_rare_label_that_is_always_yes_is_predicted_from_its_own_rows(lab, folder):
    rng = np.random.default_rng(2)
    age, role = rng.uniform(20, 60, 100), ["crew"] * 4 + ["a", "b"] * 48
    lived = np.where((np.arange(100) < 4) | (rng.random(100) < 0.15), "yes", "no")
    pd.DataFrame({"age": age, "role": role, "lived": lived}).to_csv(folder / "rare.csv", index=False)
    found = lab("predict rare.csv age=30 role=crew --json").json
    assert found["prediction"] == "yes" and found["probabilities"]["yes"] == pytest.approx(5 / 6)
    lab("predict rare.csv --input rare.csv --output out.csv")
    assert pd.read_csv(folder / "out.csv")["probability_yes"][0] == pytest.approx(5 / 6)


def test_a_typed_rate_keeps_redundant_terms_as_batch_descent_does(lab, folder):
    (folder / "three.csv").write_text("a,b,c,y\n1,2,5,10\n2,1,4,14\n4,3,1,25\n")
    typed, named = (lab(f"fit three.csv --rate 0.1 --json {more}").json for more in ("", "--optimizer batch"))
    assert typed["coefficients"] == named["coefficients"] and all(typed["coefficients"].values())


def test_a_backtick_in_a_name_is_doubled_in_a_term(lab, folder):
    (folder / "tick.csv").write_text("a`b,y\n" + "".join(f"{x},{x * x}\n" for x in (1, 3, 4, 7, 9)))
    assert lab("fit tick.csv --json --terms `a``b`^2").json["coefficients"]["a`b^2"] == pytest.approx(1)
