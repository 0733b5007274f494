import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

from core import __version__
from core.document.project import Project, TabState
from core.files.project import load_project, save_project
from core.model.settings import Spec
from tests.core.files.made_up import homes, whole_project


def test_the_textbooks_run(lab):
    found = lab("fit two.csv --optimizer batch --scaling none --rate 0.01 --steps 1e4 --json").json
    assert (found["status"], found["optimizer"], found["rate"], found["steps"]) == (
        "step_limit",
        "batch",
        0.01,
        10_000,
    )
    assert (found["intercept"], found["coefficients"]["size"]) == pytest.approx(
        (100.011568, 199.992851), abs=1e-6
    )
    assert found["std_errors"] == {"intercept": None, "size": None}
    assert (found["test"], found["classes"], set(found["seconds"])) == (None, None, {"read", "fit"})


def test_json_agrees_with_statsmodels(lab):
    train, test = train_test_split(pd.read_csv("homes.csv"), test_size=0.25, random_state=7)
    reference = smf.ols("price ~ size + np.log(age) + town", train).fit()
    found = lab(
        "fit homes.csv --features size,AGE --features town --log-features age --test-size 25% --seed 7 --json"
    ).json
    names = {"size": "size", "log(age)": "np.log(age)", "town=Elm": "town[T.Elm]", "town=Oak": "town[T.Oak]"}
    assert found["coefficients"] == pytest.approx(
        {ours: reference.params[name] for ours, name in names.items()}
    )
    names["intercept"] = "Intercept"
    assert found["std_errors"] == pytest.approx({ours: reference.bse[name] for ours, name in names.items()})
    assert found["train"]["r2"] == pytest.approx(reference.rsquared)
    assert found["test"]["mae"] == pytest.approx((reference.predict(test) - test.price).abs().mean())
    assert (found["rows_used"], found["rows_skipped"], found["diagnosis"]["kind"]) == (60, 0, "converged")


def test_three_classes_are_keyed_by_class_first(lab):
    frame = pd.read_csv("homes.csv")
    reference = LogisticRegression(C=np.inf, tol=1e-12, solver="newton-cg").fit(frame[["size"]], frame.grade)
    found = lab("fit homes.csv --target grade --features size --json").json
    assert found["classes"] == ["low", "mid", "top"]
    for k, label in enumerate(found["classes"]):
        assert found["intercept"][label] == pytest.approx(reference.intercept_[k], rel=1e-5)
        assert found["coefficients"][label]["size"] == pytest.approx(reference.coef_[k, 0], rel=1e-5)
        assert set(found["std_errors"][label]) == {"intercept", "size"}


def test_a_left_out_term_has_no_error(lab):
    Path("t.csv").write_text("a,twice,y\n1,2,1\n2,4,3\n3,6,4\n,1,1\n5,10,4\n")
    found = lab("fit t.csv --json").json
    assert (found["coefficients"]["twice"], found["std_errors"]["twice"], found["rows_skipped"]) == (
        0,
        None,
        1,
    )
    assert any("twice" in warning for warning in found["warnings"])


def test_the_other_options_reach_the_model(lab):
    Path("t.txt").write_bytes(
        "junk|x\nné|a, b|y\n1|1,5|-3\n2|2|-1\n1|3|-1\n2|4|-3\n3|1|-1\n3|2|-3".encode("cp1252")
    )
    reading = "--encoding cp1252 --delimiter | --decimal , --header-row 2 --column-type né=category"
    method = "--optimizer minibatch --batch-size 2 --falling-rate --init random --steps 3"
    found = lab(
        f"fit t.txt {reading} {method} --above -2e0 --save p.dlab --json", "--features", 'né,"a, b"'
    ).json
    assert list(found["coefficients"]) == ["né=2", "né=3", "a, b"]
    assert found["classes"][1] == "above -2"
    plan = load_project(Path("p.dlab")).tabs["logistic"].run.plan
    assert (plan.batch_size, plan.method.init) == (2, "random") and plan.halves_after


def test_a_percent_sign_means_the_same_in_an_option_as_in_its_column(lab):
    Path("t.csv").write_text("x,y\n1,20%\n2,70%\n3,40%\n4,90%\n")
    assert lab("fit t.csv --above 50% --json").json["classes"][1] == "above 50"


def test_a_project_keeps_the_warnings_of_its_fit(lab):
    Path("t.csv").write_text("same,x,y\n1,1,2\n1,2,5\n1,3,5\n")
    warnings = lab("fit t.csv --save p.dlab --json").json["warnings"]
    assert "“same”" in warnings[0] and lab("fit p.dlab --json").json["warnings"] == warnings


def test_text(lab):
    status, out, _ = lab("fit two.csv")
    assert status == 0
    for words in (
        "price = 200 × size + 100",
        "R²",
        "no standard errors",
        "Converged",
        "best fit",
        "Warning:",
    ):
        assert words in out
    assert "p-value" in lab("fit homes.csv").out and "odds ratio" in lab("fit homes.csv --target sold").out


@pytest.mark.parametrize("rate", ["0.6", "1e300"])
def test_a_diverged_run(lab, rate):
    command = f"two.csv --scaling none --rate {rate}"
    result, text = lab(f"fit {command} --json"), lab(f"fit {command}")
    assert (result.status, result.json["status"], text.status) == (1, "diverged", 1)
    assert "rate" in result.json["warnings"][0] and "Diverged" in text.out and "price =" not in text.out
    assert lab(f"predict {command} 1.2 --json")[:2] == (1, "")


def test_control_characters_do_not_reach_the_terminal(lab):
    Path("t.csv").write_text(
        'a\x1b[2J,y\n1,"n\x07\no"\n2,yes\u202e\n3,"n\x07\no"\n4,yes\u202e\n', encoding="utf-8"
    )
    for command in ("fit t.csv", "fit t.csv --json", "fit t.csv --target z", "predict t.csv"):
        _, out, err = lab(f"{command} --header-row 1", typed="2\n")
        assert "[2J" in out + err and not set("\x1b\x07\u202e") & set(out + err)


def test_a_sample_brings_its_target(lab):
    found = lab("fit --sample penguins --json").json
    assert found["target"] == "species" and "island" in found["features"]
    assert "species" in lab("fit --sample penguins --target body_mass_g --json").json["features"]
    assert "two-houses" in lab("samples").out and "Licence" in lab("samples iris").out


def test_a_project_is_used_at_its_step_and_options_refit_it(lab):
    project = whole_project()
    save_project(project, Path("p.dlab"))
    linear = project.tabs["linear"]
    found = lab("fit p.dlab --tab linear --json").json
    assert (found["steps"], found["status"], found["optimizer"]) == (8, "step_limit", "adam")
    assert found["intercept"] == linear.run.problem.model(linear.run.steps[8].theta).coefficients[0, 0]
    assert found["diagnosis"]["kind"] != "stopped"
    assert lab("fit p.dlab --json").json["target"] == "sold"

    found = lab(
        "fit p.dlab --mode linear --drop day --optimizer exact --steps auto --save q.dlab --json"
    ).json
    assert (found["status"], found["features"], found["rows_skipped"]) == ("converged", ["size", "town"], 3)
    saved = load_project(Path("q.dlab"))
    assert (saved.notes, saved.current, len(saved.tabs)) == (project.notes, "linear", 2)
    assert lab("fit p.dlab --target size --json").json["mode"] == "linear"


def test_an_untrained_tab_gives_way_or_is_trained(lab):
    project, untrained = whole_project(), TabState(homes(), Spec(target="age"))
    save_project(replace(project, tabs=project.tabs | {"logistic": untrained}), Path("p.dlab"))
    assert lab("fit p.dlab --json").json["target"] == "price"
    save_project(Project({"linear": untrained}, "linear"), Path("p.dlab"))
    found = lab("fit p.dlab --json").json
    assert found["status"] == "converged" and "had not been trained" in found["warnings"][0]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("fti", "Did you mean fit?"),
        ("fti two.csv", "not a command"),
        ("--verbose", "not a command"),
        ("fit", "no data"),
        ("fit two.csv homes.csv", "not expected"),
        ("fit two.csv --sample iris", "not expected"),
        ("fit two.csv --rat 1", "--rat"),
        ("fit two.csv --rate", "--rate"),
        ("fit two.csv --rate -1e-3", "above 0"),
        ("fit two.csv --steps 1.5", "whole number"),
        ("fit two.csv --mode cubic", "logistic"),
        ("fit two.csv --threshold 1", "threshold"),
        ("fit two.csv --column-type size", "NAME=number"),
        ("fit two.csv --column-type sise=date", "sise"),
        ("fit two.csv --tab linear", "Only a project"),
        ("fit two.csv --save ./two.csv", "overwrite"),
        ("fit two.csv --save nowhere/p.dlab", "could not be saved"),
        ("fit --sample iris --decimal ,", "do not apply"),
        ("fit --sample irises", "iris"),
        ("fit none.csv", "no file"),
        ("fit .", "folder"),
        ("fit week1.toml", "is a lesson"),
        ("fit two.csv --start=1,2,3", "start"),
        ("fit two.csv --start=1,b", "“b”"),
        ("fit two.csv --steps 3 --epochs 3", "only one"),
        ("fit homes.csv --target sold --loss huber", "logistic"),
        ("fit homes.csv --target sold --loss squared", "logistic"),
        ("fit homes.csv --folds 61", "fold"),
        ("fit two.csv --folds many", "“many”"),
        ("fit two.csv --column double", "NAME=FORMULA"),
        ("fit two.csv --column a=__import__('os')", "__import__"),
        ("fit homes.csv --test-rows size>0", "every row"),
        ("fit homes.csv --test-rows size<0", "none of"),
        ("fit homes.csv --test-rows size>2 --test-size 0.2", "only one"),
        ("fit two.csv --test-file homes.csv --save homes.csv", "overwrite"),
        ("fit two.csv --language tlh", "“tlh”"),
    ],
)
def test_usage_errors(lab, command, words):
    lab(command).assert_refused(words)


def test_help_and_version(lab):
    assert lab("--version") == (0, f"descent-lab {__version__}\n", "")
    for command, words in (
        ("", "predict"),
        ("fit", "--rate"),
        ("predict", "--input"),
        ("export", "--report"),
    ):
        status, out, _ = lab(f"{command} --help")
        assert status == 0 and words in out


@pytest.mark.parametrize(("fault", "words"), [(MemoryError(), "memory"), (KeyError("x"), "KeyError")])
def test_an_unexpected_fault_is_one_sentence(lab, monkeypatch, fault, words):
    def fail(*_):
        raise fault

    monkeypatch.setattr("core.cli.source.fit", fail)
    status, _, err = lab("fit two.csv")
    assert (status, err.count("\n")) == (2, 1) and words in err


def test_a_file_or_nothing_opens_the_window(lab, monkeypatch):
    opened = []
    monkeypatch.setitem(
        sys.modules, "gui.app", SimpleNamespace(run_window=lambda path, language: opened.append(path) or 7)
    )
    Path("bare").touch()
    assert [lab(word).status for word in ("", "two.csv", "missing.dlab", "bare")] == [7] * 4
    assert opened == [None, Path("two.csv"), Path("missing.dlab"), Path("bare")]
