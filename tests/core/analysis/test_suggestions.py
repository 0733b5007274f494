import numpy as np
import pytest
import statsmodels.api as sm

from core.analysis.coach.suggestions import explained_share
from core.analysis.first_choices import first_spec
from core.data.samples import SAMPLES, load_sample
from core.engine.problem import prepare
from core.engine.settings import MODES
from tests.core.engine.tables import problem_of, random_rows, table


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("mode", MODES)
def test_every_sample_opens_ready_to_train_in_either_tab(name, mode):
    sample = load_sample(name)
    assert prepare(sample, first_spec(sample, mode)).is_linear == (mode == "linear")


def test_the_first_feature_is_the_most_telling():
    a, b, noise = np.random.default_rng(1).normal(size=(3, 100))
    assert first_spec(table(a=a, b=b, y=a - 3 * b + noise), "linear").features == ("b",)


def test_the_explained_share_is_r_squared_or_mcfaddens():
    x, y = random_rows(2)
    assert explained_share(problem_of(x, y)) == pytest.approx(sm.OLS(y, sm.add_constant(x)).fit().rsquared)
    peer = sm.Logit(y > 50, sm.add_constant(x)).fit(disp=0)
    assert explained_share(problem_of(x, y > 50)) == pytest.approx(peer.prsquared)
