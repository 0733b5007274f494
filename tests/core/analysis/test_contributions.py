import numpy as np
import pytest

from core.analysis.contributions import explain
from core.analysis.prediction import predict
from core.analysis.prediction_fields import feature_values
from core.model.settings import Spec
from core.training.problem import prepare
from tests.core.tables import table

A, B, C, NOISE = np.random.default_rng(4).normal(size=(4, 80))


def fitted(rows, **spec):
    problem = prepare(rows, Spec(**spec))
    return problem, problem.best_model


def test_a_part_is_the_slope_times_the_distance_from_the_usual():
    y = 100 + 2 * A - 5 * B + C
    found = explain(*fitted(table(a=A, b=B, c=C, y=y)), {"a": A.mean() + 1, "b": B.mean() + 2})
    assert found.typical == pytest.approx(y.mean())
    assert [(part.name, part.text) for part in found.parts] == [("b", "−10"), ("a", "+2")]


def test_a_product_is_shared_evenly():
    a, b = A - A.mean(), B - B.mean()
    found = explain(*fitted(table(a=a, b=b, y=a * b), terms=("a*b",)), {"a": 2, "b": 3})
    assert [part.amount for part in found.parts] == pytest.approx([3, 3])


@pytest.mark.parametrize(
    ("y", "spec"),
    [
        (np.exp(A + B + NOISE), {"log_target": True, "degree": 3}),
        ((A + B + NOISE > 0) * 1, {}),
        (np.array(["p", "q", "r"])[np.digitize(A + NOISE, [-1, 1])], {}),
    ],
)
def test_the_parts_add_up_to_the_answer(y, spec):
    problem, model = fitted(table(a=A, b=B, c=C, g=["u", "v"] * 40, y=y), **spec)
    given = {"a": -1.5, "b": 0.4, "g": 1.0}
    answer, found = (
        predict(problem, model, feature_values(problem, given)),
        explain(problem, model, given, limit=2),
    )
    assert found.parts[1].name == "2 others"
    expected = answer.probabilities[answer.value] if answer.probabilities else answer.value
    assert found.typical + sum(part.amount for part in found.parts) == pytest.approx(expected)
