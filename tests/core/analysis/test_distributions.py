import math

import pytest
from scipy import stats

from core.analysis.distributions import chi_squared_tail, critical_value, f_tail, two_sided

FREEDOMS = [1, 2, 3, 7, 30, 999, 10**6]


@pytest.mark.parametrize("df", [*FREEDOMS, math.inf])
def test_t(df):
    for t in (0, 1e-9, 0.3, -1, 1.7, 2, 8, 35, 1e5, math.inf):
        assert two_sided(t, df) == pytest.approx(2 * stats.t.sf(abs(t), df), rel=1e-7, abs=1e-300)
    for chance in (0.5, 0.05, 1e-7):
        assert critical_value(chance, df) == pytest.approx(stats.t.isf(chance / 2, df), rel=1e-8)
    assert math.isnan(two_sided(math.nan, df))


@pytest.mark.parametrize("extra", [1, 2, 5, 400])
def test_f_and_chi_squared(extra):
    for value in (0, 0.01, 0.9, 1, 1.1, 3, 50):
        for spare in FREEDOMS:
            expected = stats.f.sf(value, extra, spare)
            assert f_tail(value, extra, spare) == pytest.approx(expected, rel=1e-7, abs=1e-300)
        expected = stats.chi2.sf(value * extra, extra)
        assert chi_squared_tail(value * extra, extra) == pytest.approx(expected, rel=1e-9, abs=1e-300)
