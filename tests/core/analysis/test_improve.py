"""Curves, and the search that uses them. benchmarks/improve.py measures it on published tables."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.coach_tables import line, pure_noise
from benchmarks.improve import ladder_of
from core.analysis.equation import equations
from core.analysis.held_out import held_out
from core.model.settings import Spec
from core.training.problem import prepare
from tests.core.tables import table

RNG = np.random.default_rng(11)
A, B, C, NOISE = RNG.uniform(-2, 2, (4, 1_500))
Y = 20 + 4 * np.sin(2 * A) + 2 * A * B + 3 * B + NOISE / 2


@pytest.mark.parametrize("classes", [False, True])
def test_a_curve_is_a_penalised_fit_of_its_ramps_and_is_level_beyond_the_data(classes):
    y = Y > 20 if classes else Y
    problem = prepare(table(a=A, b=B, y=y), Spec(curves=("a",), l2=2))
    knots = problem.recipe.features[0].knots
    x = np.column_stack([*(np.clip(A, low, high) for low, high in itertools.pairwise(knots)), B])
    peer = make_pipeline(StandardScaler(), LogisticRegression(C=0.5, tol=1e-10) if classes else Ridge(2))
    method = "decision_function" if classes else "predict"
    assert_allclose(problem.best_model.scores([A, B])[0], getattr(peer.fit(x, y), method)(x), atol=1e-4)
    unseen = cross_val_predict(peer, x, y, cv=KFold(10, shuffle=True, random_state=42), method=method)
    assert_allclose(held_out(problem).scores[0], unseen, atol=1e-4)
    assert np.ptp(problem.best_model.scores([np.array([2.0, 1e9]), np.zeros(2)])) == 0
    assert [term for _, _, term in equations(problem, problem.best_model)[0].parts] == ["curve(a)", "b", ""]


def test_it_climbs_to_the_true_error_and_states_it_truly():
    ladder = ladder_of(prepare(table(a=A, b=B, c=C, y=Y), Spec(features=("a",), test_size=0.4)))
    spec, errors = ladder[-1].unseen.problem.spec, [rung.unseen.error for rung in ladder]
    assert "a" in spec.curves and {"a*b", "b*a"} & set(spec.terms) and errors == sorted(errors, reverse=True)
    assert ladder[-1].test == pytest.approx(np.std(NOISE / 2), rel=0.15)
    assert ladder[-1].test == pytest.approx(errors[-1], rel=0.07)


def test_a_column_that_a_bend_was_hiding_is_added_after_the_curve():
    a, b, noise = A[:150], B[:150], NOISE[:150]
    ladder = ladder_of(prepare(table(a=a, b=b, y=20 * np.abs(a) + 2 * b + noise / 2), Spec(features=("a",))))
    assert [rung.unseen.problem.spec.features for rung in ladder[1:3]] == [("a",), ("a", "b")]


def test_it_never_sees_the_test_rows():
    spec = Spec(features=("a",), test_size=0.3)
    spoiled = Y.copy()
    spoiled[prepare(table(a=A, b=B, y=Y), spec).test.index] = 1
    first, second = (ladder_of(prepare(table(a=A, b=B, y=y), spec))[-1].unseen for y in (Y, spoiled))
    assert first.problem.spec == second.problem.spec and first.error == second.error


def test_it_adds_no_leak_no_dropped_column_and_costs_no_rows():
    gappy = np.where(C > 1.5, np.nan, B)
    data = table(a=A, b=gappy, logged=np.log(Y).round(2), part=C, rest=Y - C, barred=A * B, y=Y)
    best = ladder_of(prepare(data, Spec(features=("a",), drop=("barred",))))[-1].unseen.problem
    assert best.spec.features == ("a", "b") and best.rows_used == len(Y)


def test_a_postal_code_is_used_as_labels():
    area = RNG.integers(30, size=len(A))
    data = table(a=A, zip=(98_000 + area).astype(str), y=A + 3 * np.sin(area**2) + NOISE)
    data = replace(data, columns=(data.columns[0], replace(data.columns[1], role="code"), data.columns[2]))
    assert ladder_of(prepare(data, Spec()))[1].words == "Add “zip”"


@pytest.mark.parametrize("maker", [pure_noise, line])
def test_noise_and_a_true_line_keep_the_plain_model(maker):
    cases = (maker(np.random.default_rng(seed), 80) for seed in range(40))
    assert sum(len(ladder_of(prepare(case.table(80), case.spec))) > 1 for case in cases) <= 2
