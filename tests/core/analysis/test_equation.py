import numpy as np
import pytest

from core.analysis.equation import equations
from tests.core.tables import problem_of, random_rows, run_on, two_houses


def written(run):
    return [str(equation) for equation in equations(run.problem, run.model)]


def worked_out(equation, x):
    text = equation.split(" = ")[1]
    for shown, typed in {",": "", "−": "-", "×": "*", "^": "**"}.items():
        text = text.replace(shown, typed)
    return eval(text, {f"x{j + 1}": column for j, column in enumerate(x.T)})


def test_round_numbers_stay_round():
    assert written(run_on(two_houses())) == ["price = 200 × size + 100"]
    assert written(run_on(two_houses(), steps=0)) == ["price = 0 × size + 0"]


def test_rounding_noise_is_shown_as_zero():
    x = np.arange(1.0, 9)[:, None]
    assert written(run_on(problem_of(x, -2.5 * x[:, 0], degree=2))) == ["y = −2.5 × x1 + 0 × x1^2 + 0"]


def test_every_coefficient_gets_the_same_few_digits():
    x = np.array([[1000.0, 3], [2000, 2], [3000, 5], [1500, 4]])
    run = run_on(problem_of(x, x @ [139.210674, -8738.019] + 89597.91))
    assert written(run) == ["y = 139.21 × x1 − 8,738 × x2 + 89,598"]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    ("offset", "degree", "unit"), [(0, 1, 1), (2000, 3, 1), (9, 6, 1e-12), (1e9, 1, 1e14)]
)
def test_the_equation_gives_the_predictions(seed, offset, degree, unit):
    x, y = random_rows(seed, features=2 if degree < 6 else 1)
    x = offset + 5 * x / x.std(axis=0)
    run = run_on(problem_of(x, y * unit, degree=degree))
    predictions = run.model.values(list(x.T))
    misses = worked_out(written(run)[0], x) - predictions
    assert np.sqrt(np.mean(misses**2)) < 1e-4 * np.sqrt(np.mean(predictions**2))


@pytest.mark.parametrize("classes", [2, 3])
def test_each_class_has_an_equation_for_its_score(classes):
    x, y = random_rows(7, classes=classes)
    run = run_on(problem_of(x + 1000, y))
    scores = [worked_out(equation, x + 1000) for equation in written(run)]
    assert np.abs(scores - run.model.scores(list(x.T + 1000))).max() < 5e-3
    assert written(run)[-1].startswith(f"score({classes - 1}) = ")
