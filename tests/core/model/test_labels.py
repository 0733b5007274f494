import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from core.analysis.inference import infer
from core.analysis.warnings import problem_warnings
from core.data.read.reader import read_text
from core.model.settings import Spec
from core.training.problem import prepare
from tests.core.tables import column, table


def said(problem):
    return " ".join(map(str, problem_warnings(problem)))


def passengers(rare):
    random = np.random.default_rng(5)
    age = random.uniform(1, 70, 300)
    deck = np.array(["lower", "upper"] * 150)
    lived = (random.logistic(size=300) + 1 - age / 30 + (deck == "upper") > 0).astype(int)
    deck[:rare], lived[:rare] = "crew", 1
    return age, deck, lived


@pytest.mark.parametrize("rare", [1, 4])
def test_a_rare_label_of_one_class_leaves_the_rest_their_inference(rare):
    age, deck, lived = passengers(rare)
    problem = prepare(table(age=age, deck=deck, lived=lived), Spec())
    peer = sm.Logit(lived[rare:], np.c_[np.ones(300), age, deck == "upper"][rare:]).fit(disp=0)
    assert problem.best_model.coefficients[0] == pytest.approx(peer.params, rel=1e-6)
    assert infer(problem, problem.optimum.theta).std_errors[0] == pytest.approx(peer.bse, rel=1e-6)
    assert "“crew”" in said(problem) and problem.design.row_use.used == problem.rows_used == 300 - rare


@pytest.mark.parametrize("spec", [Spec(l2=1), Spec(rare_labels="keep")])
def test_a_rare_label_can_be_kept(spec):
    age, deck, lived = passengers(1)
    assert prepare(table(age=age, deck=deck, lived=lived), spec).rows_used == 300


def test_a_common_label_of_one_class_is_separation_and_is_named():
    age, deck, lived = passengers(40)
    problem = prepare(table(age=age, deck=deck, lived=lived), Spec())
    assert problem.optimum.separated and problem.rows_used == 300 and "deck=crew" in said(problem)


def test_rare_blanks_of_one_class_keep_their_rows():
    age, deck, lived = passengers(2)
    frame = pd.DataFrame({"age": age, "deck": np.where(deck == "crew", "", deck), "lived": lived})
    problem = prepare(read_text(frame.to_csv(index=False), "t"), Spec(missing="fill"))
    assert problem.rows_used == 300 and not problem.optimum.separated
    assert [term.name for term in problem.design.all_terms] == ["age", "deck=upper"]


def test_the_rarer_of_very_many_labels_are_pooled():
    suburb = np.array([f"big {i % 3}" for i in range(60)] + [f"tiny {i}" for i in range(80)])
    y = np.random.default_rng(1).normal(size=140)
    rows, spec = table(suburb=suburb, y=y), Spec(features=("suburb",))
    problem = prepare(rows, spec)
    [feature] = problem.recipe.features
    assert feature.levels == ("big 0", "big 1", "big 2", "(other)") and "80 least common" in said(problem)
    new = feature.read(column("suburb", ["tiny 7", "never seen", "BIG 1"]))
    found = problem.best_model.values([new])
    assert found == pytest.approx([y[60:].mean(), y[60:].mean(), y[1:60:3].mean()])
    assert len(prepare(rows, Spec(features=("suburb",), rare_labels="keep")).design.all_terms) == 82


def test_labels_that_differ_in_case_keep_their_own_levels_and_classes():
    genes = ["TT", "Tt", "tt"] * 4
    [feature] = prepare(table(gene=genes, y=np.arange(12.0)), Spec()).recipe.features
    assert feature.read(column("gene", ["tt", "Tt"])).tolist() == [2, 1]
    problem = prepare(table(x=np.arange(12.0), gene=genes), Spec(positive="Tt"))
    assert problem.train.y().tolist() == [0, 1, 0] * 4


@pytest.mark.parametrize(
    ("spec", "levels"),
    [(Spec(), "abc"), (Spec(l2=1), "cab"), (Spec(l2=1, rare_labels="keep"), "abc")],
)
def test_under_a_penalty_a_rare_label_is_no_baseline(spec, levels):
    kinds = ["a"] + ["b"] * 5 + ["c"] * 11
    problem = prepare(table(kind=kinds, y=np.arange(17.0)), spec)
    assert problem.recipe.features[0].levels == tuple(levels)
    assert [levels[int(code)] for code in problem.train.inputs()[0]] == kinds
