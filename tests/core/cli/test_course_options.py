"""The options for building, testing and choosing a model, against statsmodels and scikit-learn."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.linear_model import Lasso, Ridge
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from statsmodels.stats.outliers_influence import variance_inflation_factor

from core.model.settings import SETTINGS
from tests.core.files.made_up import homes_text

FIT = "fit homes.csv --features size,age --json"


@pytest.fixture
def homes(folder):
    return pd.read_csv("homes.csv")


def unseen_rmse(frame, penalty, folds):
    model, cut = make_pipeline(StandardScaler(), Ridge(penalty)), KFold(folds, shuffle=True, random_state=42)
    predicted = cross_val_predict(model, frame[["size", "age"]], frame.price, cv=cut)
    return np.sqrt(np.mean((predicted - frame.price) ** 2))


def test_the_tests_of_a_linear_model(lab, homes):
    found, reference = lab(FIT).json, smf.ols("price ~ size + age", homes).fit()
    assert found["p_values"] == pytest.approx(
        reference.pvalues.rename({"Intercept": "intercept"}).to_dict(), rel=1e-5, abs=0
    )
    assert found["f_test"] == pytest.approx({"f": reference.fvalue, "p": reference.f_pvalue}, rel=1e-6, abs=0)
    assert (found["aic"], found["bic"]) == pytest.approx((reference.aic, reference.bic))
    assert found["vif"]["age"] == pytest.approx(variance_inflation_factor(reference.model.exog, 2))
    assert (found["cv"], found["methods"], found["unusual_rows"]) == (None, ["batch"], [])
    penalised = lab(f"{FIT} --l2 5").json
    assert (penalised["f_test"], penalised["aic"], penalised["p_values"]["age"]) == (None, None, None)


def test_the_tests_of_a_logistic_model(lab, homes):
    found = lab(f"{FIT} --target sold").json
    reference = smf.logit("I(1 * (sold == 'yes')) ~ size + age", homes).fit(disp=False)
    assert (found["aic"], found["likelihood_test"]["p"]) == pytest.approx(
        (reference.aic, reference.llr_pvalue)
    )
    assert found["train"]["baseline"] == pytest.approx(homes.sold.value_counts(normalize=True).max())


def test_cross_validation_and_the_penalty_that_it_chooses(lab, homes):
    assert lab(f"{FIT} --l2 3 --folds 5").json["cv"] == pytest.approx(
        {"folds": 5, "rmse": unseen_rmse(homes, 3, 5)}
    )
    assert lab(f"{FIT} --folds loo").json["cv"] == pytest.approx(
        {"folds": 60, "rmse": unseen_rmse(homes, 0, 60)}
    )
    chosen = lab(f"{FIT} --l2 auto --save p.dlab").json
    assert chosen["cv"] == pytest.approx({"folds": 10, "rmse": unseen_rmse(homes, chosen["l2"], 10)})
    assert chosen["cv"]["rmse"] <= 1.001 * min(unseen_rmse(homes, l2, 10) for l2 in (0.01, 0.1, 1, 10))
    saved = lab("fit p.dlab --json").json
    assert (saved["l2"], saved["cv"]) == (chosen["l2"], chosen["cv"])
    assert "chose --degree" in lab("fit homes.csv --features size --degree auto").out


def test_the_lasso(lab, homes):
    scaled = StandardScaler().fit(homes[["size", "age"]])
    reference = Lasso(900 / 60, tol=1e-12).fit(scaled.transform(homes[["size", "age"]]), homes.price)
    found = lab(f"{FIT} --l1 900").json["coefficients"]
    assert found["age"] == 0 and list(found.values()) == pytest.approx(reference.coef_ / scaled.scale_)


def test_a_typed_start_and_epochs(lab, homes):
    errors = -1 + 2 * homes["size"] + 0.5 * homes.age - homes.price
    for start in ("--start=-1,2,0.5", "--start -1;2;0,5"):
        assert lab(f"{FIT} {start} --steps 0").json["cost"] == pytest.approx((errors**2).mean() / 2)
    assert lab(f"{FIT} --optimizer minibatch --batch-size 25 --epochs 4").json["steps"] == 12


def test_a_formula_and_a_term_are_worked_out_again_when_predicting(lab, homes):
    reference = smf.ols("price ~ size + I(size / (age + 1)) + size:town", homes).fit()
    lab("fit homes.csv --column newness=size/(age+1) --features size,newness --terms size*town --save p.dlab")
    row = pd.DataFrame([{"size": 2, "age": 9, "town": "Elm"}])
    found = lab("predict p.dlab size=2 age=9 town=Elm --json").json
    assert found["prediction"] == pytest.approx(reference.predict(row)[0])


def test_test_rows_by_a_rule_or_from_a_file(lab, homes):
    Path("later.csv").write_text(homes_text(20, seed=2))
    old = homes.age > 40
    for option, train, test in (
        ("--test-rows age>40", homes[~old], homes[old]),
        ("--test-file later.csv", homes, pd.read_csv("later.csv")),
    ):
        reference = smf.ols("price ~ size + age", train).fit()
        found = lab(f"{FIT} {option} --save p.dlab").json
        assert found["test"]["mae"] == pytest.approx((reference.predict(test) - test.price).abs().mean())
        assert lab("fit p.dlab --json").json["test"] == found["test"]
        assert lab("fit p.dlab --test-size 0 --json").json["test"] is None


def test_the_heading_names_a_test_file_and_a_penalty_that_was_not_typed(lab, homes):
    Path("later.csv").write_text(homes_text(20, seed=2))
    command = "fit homes.csv --features size,age --curves size --test-file later.csv"
    heading = lab(command).out.partition("Cost")[0]
    assert "80 rows of homes.csv and later.csv" in heading
    assert SETTINGS["l2"].phrase(lab(f"{command} --json").json["l2"]) in heading


def test_blanks_are_skipped_or_filled_and_the_other_way_is_named(lab, homes):
    homes.assign(age=homes.age.where(homes.index >= 6)).to_csv("homes.csv", index=False)
    assert [lab(f"{FIT} --missing {way}").json["rows_used"] for way in ("auto", "skip", "fill")] == [
        54,
        54,
        60,
    ]
    assert lab(FIT).json["missing"] == "skip"
    text = " ".join(lab("fit homes.csv --features size,age").out.split())
    assert "54 of 60 rows" in text and "--missing fill" in text


def test_a_submission_has_two_columns(lab, homes):
    lab("predict homes.csv --features size --input homes.csv --output out.csv --keep day")
    written, reference = pd.read_csv("out.csv"), smf.ols("price ~ size", homes).fit()
    assert list(written) == ["day", "price"] and list(written.day) == list(homes.day)
    assert list(written.price) == pytest.approx(list(reference.fittedvalues))


def test_a_slip_of_units_is_named_by_its_row(lab, homes):
    homes.loc[11, "size"] *= 100
    homes.to_csv("homes.csv", index=False)
    found = lab(f"{FIT} --save p.dlab").json
    assert (found["unusual_rows"], found["diagnosis"]["kind"]) == ([12], "unusual_rows")
    lab("export p.dlab --rows rows.csv")
    influence = smf.ols("price ~ size + age", homes).fit().get_influence()
    assert list(pd.read_csv("rows.csv").leverage) == pytest.approx(list(influence.hat_matrix_diag))


def test_a_value_that_the_model_cannot_use_is_not_passed_over_in_silence(lab, homes):
    homes.assign(total=homes["size"] + homes.age).to_csv("homes.csv", index=False)
    command = "predict homes.csv --features size,age,total size=1 age=2 --json"
    assert "“total” is not in the model" in lab(f"{command} total=9").json["warnings"][0]
    assert lab(command).status == 0


def test_a_piped_byte_order_mark(lab):
    assert "price: 340" in lab("predict two.csv", typed="\ufeff1.2\n").out


def test_a_formula_without_a_result_is_not_called_missing(lab, homes):
    found = lab("fit homes.csv --column k=sqrt(age-4) --features size,k --save p.dlab --json").json
    assert f"“k” has no result in {(homes.age < 4).sum()} row" in found["warnings"][0]
    Path("new.csv").write_text("size,age\n1,2\n1,\n")
    lab("predict p.dlab --input new.csv --output out.csv --missing fill")
    impossible, blank = pd.read_csv("out.csv").note
    assert "cannot be calculated" in impossible and "no value" not in impossible and "no value" in blank


def test_a_delta_means_the_huber_loss(lab):
    assert (
        lab(f"{FIT} --huber-delta 2").json["cost"] == lab(f"{FIT} --loss huber --huber-delta 2").json["cost"]
    )
    lab(f"{FIT} --loss absolute --huber-delta 2").assert_refused("Huber")


def test_a_rare_label_in_a_class_sized_table_leaves_the_other_errors(lab, homes):
    frame = homes[:40].assign(town=["Ash", "Elm"] * 20)
    frame.loc[frame.index[frame.sold == "yes"][:3], "town"] = "Odd"
    frame.to_csv("homes.csv", index=False)
    found = lab("fit homes.csv --target sold --features size,town --json").json
    reference = smf.logit("I(1 * (sold == 'yes')) ~ size + town", frame[frame.town != "Odd"]).fit(disp=False)
    assert found["std_errors"]["size"] == pytest.approx(reference.bse["size"], rel=1e-5)
    assert "“Odd”" in " ".join(found["warnings"])


def test_a_file_that_lacks_the_real_target_gets_a_hint(lab, homes):
    homes.drop(columns="sold").to_csv("new.csv", index=False)
    lab("predict homes.csv --input new.csv --output out.csv").assert_refused("make it the target")
