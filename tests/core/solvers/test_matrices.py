import numpy as np
import pytest
from numpy.testing import assert_allclose

from core.model.factor import invert_upper, solve_upper


@pytest.mark.parametrize("width", [1, 9, 49, 121])
def test_against_plain_numpy_at_every_kind_of_width(width):
    rows = np.random.default_rng(width).normal(size=(width, 5_000))
    products = rows @ rows.T
    triangle = np.linalg.cholesky(products, upper=True)
    assert_allclose(invert_upper(triangle), np.linalg.inv(triangle), atol=1e-15)
    assert_allclose(triangle @ solve_upper(triangle, rows[:, 0]), rows[:, 0], atol=1e-12)
