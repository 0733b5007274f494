"""The verdict on the model. benchmarks/coach.py measures its rates on many more tables."""

import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import KFold, cross_val_predict

from benchmarks.coach import simulate
from benchmarks.coach_tables import FAULTS, SOUND, line_through_a_curve, log_of_counts, rare_class, twins
from core.analysis.coach.review import review_model
from core.analysis.coach.run_diagnosis import diagnose
from core.analysis.held_out import held_out
from core.data.samples import load_sample
from core.formatting import number
from core.model.settings import Spec
from core.training.problem import prepare
from tests.core.tables import problem_of, random_rows, run_on, table, two_houses


def said(problem, **method):
    return diagnose(run_on(problem, **method), review=review_model(problem))


def made(maker, rows, **spec):
    case = maker(np.random.default_rng(1), rows)
    return prepare(case.table(rows), replace(case.spec, **spec))


@pytest.mark.parametrize("kind", FAULTS)
def test_each_fault_is_found_and_its_fix_helps(kind):
    maker, fewest = FAULTS[kind]
    tally = simulate((maker,), max(40, fewest), 10)
    assert tally.said[kind] >= 8
    assert tally.worse[kind] <= 1


@pytest.mark.parametrize("rows", [15, 40, 400])
def test_sound_tables_are_left_alone(rows):
    assert max(simulate(SOUND, rows, 48).said.values(), default=0) <= 3


def test_green_needs_a_converged_run_and_a_clean_review():
    problem = problem_of(*random_rows(1, strength=2))
    assert said(problem).tone == "good"
    assert diagnose(run_on(problem)).tone == said(problem, steps=2).tone == said(two_houses()).tone == "calm"


def test_the_run_comes_before_the_model():
    problem = made(line_through_a_curve, 40)
    found = said(problem, rate=5.0)
    assert (found.kind, found.others[0].kind) == ("diverged", "bending")
    assert said(problem).headline == "Converged. The residuals follow a curve."


def test_a_fix_says_by_how_much_it_helps_on_unseen_rows():
    problem = made(line_through_a_curve, 40, test_size=0.25)
    found, (x,), y = said(problem), problem.train.inputs(), problem.train.y()
    before, after = (
        root_mean_squared_error(
            y,
            cross_val_predict(
                LinearRegression(), np.column_stack(terms), y, cv=KFold(10, shuffle=True, random_state=42)
            ),
        )
        for terms in ([x], [x, x**2])
    )
    assert found.fix.spec.degree == 2
    assert f"from {number(before, 3)} to {number(after, 3)}" in found.why


def test_a_slip_is_named_and_no_curve_is_offered():
    height = np.array([158, 161, 163, 165, 166, 1.68, 170, 172, 174, 177, 180, 183, 187])
    weight = np.array([52, 57, 55, 61, 60, 63, 68, 66, 72, 71, 79, 78, 86])
    found = said(prepare(table(height=height, y=weight), Spec()))
    assert (found.kind, found.fix.exclude, found.look.rows, found.others) == ("unusual_rows", (5,), (5,), ())
    assert "row 6, the value of “height”" in found.why


def test_a_feature_that_gives_the_answer_away_is_named_and_never_offered():
    lag, other, today = np.random.default_rng(2).normal(size=(3, 300))
    data = table(lag=lag, other=other, today=today, y=today > 0)
    found = said(prepare(data, Spec()))
    assert (found.kind, found.fix.spec.features) == ("leakage", ("lag", "other"))
    found = said(prepare(data, Spec(features=("lag",))))
    assert (found.kind, found.fix) == ("guessing", None)


@pytest.mark.parametrize("spec", [{}, {"l2": 1}, {"features": ("points",)}])
def test_a_leak_is_named_although_the_other_features_do_well(spec):
    work, talent, luck = np.random.default_rng(5).normal(size=(3, 120))
    points = 2 * work + talent + 0.5 * luck
    found = said(prepare(table(work=work, talent=talent, points=points, y=points > 0), Spec(**spec)))
    assert (found.kind, found.fix.spec.features) == ("leakage", ("work", "talent"))


@pytest.mark.parametrize(
    "spec", [{}, {"positive": "setosa"}, {"positive": "setosa", "features": ("petal_length",)}]
)
def test_the_penalty_for_separated_classes_is_not_taken_back(spec):
    iris = load_sample("iris")
    found = said(prepare(iris, Spec(**spec)))
    assert found.kind == "separated"
    assert said(prepare(iris, found.fix.spec)).tone == "good"


def test_more_terms_than_rows_overfit_however_few_the_rows():
    assert said(two_houses(degree=2)).kind == "overfitting"
    assert said(problem_of(*random_rows(6, 3, features=4))).kind == "overfitting"


def test_more_features_never_cost_rows():
    a, b, noise = np.random.default_rng(3).normal(size=(3, 300))
    data = table(a=a, b=np.where(np.arange(300) < 40, np.nan, b), y=0.4 * a + b + 0.3 * noise)
    fix = said(prepare(data, Spec(features=("a",)))).fix
    assert "b" in fix.spec.features and prepare(data, fix.spec).rows_used == 300


def test_a_curve_through_every_point_overfits():
    x = np.arange(10.0)[:, None]
    found = said(problem_of(x, 2 * x[:, 0] + np.sin(x[:, 0] ** 2), degree=9))
    assert (found.kind, found.fix.spec.degree) == ("overfitting", 1)


def test_moving_the_threshold_answers_the_majority_verdict():
    problem = made(rare_class, 400)
    run, review = run_on(problem), review_model(problem)
    found = diagnose(run, review=review)
    assert found.kind == "majority"
    assert diagnose(run, review=review, threshold=found.fix.threshold).kind != "majority"


def test_no_fix_for_king_countys_sizes_raises_the_rmse():
    houses = load_sample("king-county")
    review = review_model(prepare(houses, Spec(features=("sqft_living",))))
    errors = [held_out(prepare(houses, found.fix.spec)).error for found in review.findings if found.fix]
    assert errors and max(errors) < review.unseen.error


@pytest.mark.parametrize(
    "spec", [{"loss": "huber"}, {"loss": "absolute"}, {"l1": 1}, {"l1": 1, "l2": 1}, {"keep_redundant": True}]
)
def test_every_kind_of_cost_is_judged(spec):
    assert review_model(made(line_through_a_curve, 60, **spec)).findings[0].kind == "bending"
    x, y = random_rows(4, 60, strength=2)
    assert review_model(problem_of(np.column_stack([x, x[:, 0] + x[:, 1]]), y, **spec)).is_sound


def test_a_large_tables_figures_are_of_all_its_rows_in_any_order():
    x, y = random_rows(3, 30_000, features=1, strength=3)
    unseen = cross_val_predict(LinearRegression(), x, y, cv=KFold(10, shuffle=True, random_state=42))
    explained = 1 - np.mean((unseen - y) ** 2) / y.var()
    for order in (np.arange(len(y)), np.argsort(y)):
        (found,) = review_model(problem_of(x[order], y[order])).findings
        assert found.kind == "weak"
        assert float(re.search(r"only ([\d.]+)%", found.why)[1]) == pytest.approx(100 * explained, abs=0.06)


def test_the_group_that_reverses_a_slope_is_named():
    spec = Spec(target="bill_depth_mm", features=("flipper_length_mm",))
    found = said(prepare(load_sample("penguins"), spec))
    assert (found.kind, found.fix.spec.features[-1]) == ("reversed_slope", "species")
    assert "falls as “flipper_length_mm” rises." in found.why
    assert "with the same “species”, the two rise together" in found.why


@pytest.mark.parametrize("kind", ["sum", "product", "recoded"])
def test_columns_that_together_give_the_answer_are_named(kind):
    a, b, other = np.random.default_rng(6).uniform(5, 50, (3, 80))
    y = {
        "sum": (a + b).round(),
        "product": (a * b).round(),
        "recoded": np.where(a > 30, "x", np.where(b > 30, "y", "z")),
    }
    if kind == "recoded":
        a, b = y[kind] == "x", y[kind] == "y"
    found = said(prepare(table(a=a.round(1) if kind == "sum" else a, other=other, b=b, y=y[kind]), Spec()))
    assert (found.kind, found.fix.spec.features) == ("leakage", ("other",))
    assert "“a” and “b”" in found.why


def test_logs_are_tried_before_rows_are_deleted():
    rng = np.random.default_rng(8)
    body = np.exp(rng.uniform(-3, 6, 40) + 4 * (np.arange(40) < 2))
    found = said(prepare(table(body=body, y=body**0.75 * rng.lognormal(0, 0.4, 40)), Spec()))
    assert found.fix.spec.log_target and found.fix.spec.log_features and not found.fix.exclude


def test_many_wild_targets_are_named():
    x, y = random_rows(5, 3_000, features=1, strength=3)
    y[:12] = np.resize([6e4, 8e4, 9e4, 99_999], 12)
    assert sorted(said(problem_of(x, y)).fix.exclude) == list(range(12))


def test_degree_8_on_12_rows_is_never_green():
    x = np.linspace(0, 1, 12)
    assert said(problem_of(x[:, None], np.sin(6 * x), degree=8)).kind == "overfitting"


def test_collinearity_alone_leaves_the_coach_green():
    found = said(made(twins, 400))
    assert (found.kind, found.tone, found.others[0].kind) == ("converged", "good", "collinear")


def test_a_log_that_loses_the_zeros_is_offered_the_poisson_loss():
    found = said(made(log_of_counts, 200))
    assert (found.kind, found.fix.spec.loss, found.fix.spec.log_target) == ("lost_rows", "poisson", False)


def test_a_group_whose_counts_are_all_zero_is_named():
    site, counts = np.repeat(["bank", "field", "wood"], 6), [0] * 6 + [3, 1, 0, 4, 2, 5, 7, 9, 4, 6, 8, 5]
    found = said(prepare(table(site=site, moths=counts), Spec(loss="poisson")))
    assert "“moths” is 0 in every row with the label “bank” in “site”" in found.why and found.fix.spec.l2


def test_one_useless_model_is_not_offered_in_place_of_another():
    rng = np.random.default_rng(0)
    for _ in range(40):
        noise = table(x=rng.lognormal(0, 1.5, 15), y=rng.normal(100, 10, 15))
        findings = review_model(prepare(noise, Spec())).findings
        assert not any(each.fix for each in findings if each.kind == "guessing")
