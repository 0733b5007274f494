import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

from core.analysis.worked_step import work_step
from core.engine.descent import advance
from tests.core.engine.tables import KINDS, METHODS, problem_of, random_rows, run_on, two_houses


def on_a_calculator(text):
    for shown, typed in {",": "", "−": "-", "×": "*", "÷": "/"}.items():
        text = text.replace(shown, typed)
    return eval(re.sub(r"√([\d.e-]+)", r"\1 ** 0.5", text))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("optimizer", METHODS)
@pytest.mark.parametrize(("l2", "falling"), [(0, False), (3, True)])
def test_it_is_the_engines_step(kind, optimizer, l2, falling):
    problem = problem_of(*random_rows(1, 70, classes=KINDS[kind]), l2=l2)
    run = run_on(problem, optimizer=optimizer, steps=270, falling_rate=falling, init="random")
    for index in (0, 1, 2, 69, len(run.steps) - 3, len(run.steps) - 1):
        engine = advance(run.branch(index), 1)
        # A run that stops here has no next step to copy.
        for worked in (work_step(run, index), work_step(run.branch(index), index)):
            assert_allclose(worked.new_theta, engine.theta, rtol=1e-11, atol=1e-13)
            for update, new in zip(worked.updates, engine.theta, strict=False):
                for sum_shown in update.split("← ")[-1].split(" = "):
                    assert on_a_calculator(sum_shown) == pytest.approx(new, rel=1e-4, abs=1e-5), update


def test_the_lectures_first_step():
    worked = work_step(run_on(two_houses(scaling="none"), rate=0.01, steps=1), 0)
    assert worked.lines == [
        ["1", "1", "300", "0", "-300", "-300", "-300"],
        ["2", "2", "500", "0", "-500", "-500", "-1,000"],
        ["sum of 2 rows", "", "", "", "", "-800", "-1,300"],
        ["g = sum ÷ 2", "", "", "", "", "-400", "-650"],
    ]
    assert worked.updates == ["b ← 0 − 0.01 × (-400) = 4", "w ← 0 − 0.01 × (-650) = 6.5"]


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("optimizer", ["batch", "minibatch"])
def test_the_rows_shares_add_up_to_the_sum(classes, optimizer):
    y = np.array([0, 1, 2]) % classes if classes else np.array([3.0, 1, 8])
    problem = problem_of(np.array([[1.0], [2], [4]]), y, l2=2)
    *rows, total, _ = work_step(run_on(problem, optimizer=optimizer, batch_size=2, steps=4), 2).lines
    for column in (-2, -1):
        shares = sum(on_a_calculator(row[column]) for row in rows)
        assert shares == pytest.approx(on_a_calculator(total[column]), abs=1e-4)
