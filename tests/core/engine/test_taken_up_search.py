"""A search for the optimum that is taken up from saved steps ends at the true optimum all the same."""

import numpy as np
import pytest
import statsmodels.api as sm

from core.engine.problem import prepare
from core.engine.settings import Spec
from core.table import Column, Table


@pytest.mark.parametrize("rows", [200, 60_000])
@pytest.mark.parametrize("spoilt_by", [0, 0.5])
def test_the_last_saved_step_is_not_taken_on_trust(rows, spoilt_by):
    rng = np.random.default_rng(3)
    x = rng.normal(size=rows)
    y = (x + rng.logistic(size=rows) > 0.4).astype(float)
    table = Table("t", (Column("x", "number", x), Column("y", "number", y)))
    *early, last = prepare(table, Spec()).optimum.path
    problem = prepare(table, Spec(), walked=[*early, last._replace(theta=last.theta + spoilt_by)])
    expected = sm.Logit(y, sm.add_constant(x)).fit(disp=0).params
    assert problem.model(problem.optimum.theta).coefficients[0] == pytest.approx(expected, rel=1e-7)
    assert len(problem.optimum.path) > len(early)
