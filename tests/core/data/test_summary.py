import statistics

import numpy as np
import pytest

from core.data.summary import Summary, sort_order, summarise
from core.table import Column


def numbers(*values):
    return Column("x", "number", np.array(values, float))


@pytest.mark.parametrize("scale", [1, 1e300, 1e-300])
def test_numbers(scale):
    summary = summarise(numbers(*(scale * x for x in (1, 2, np.nan, 9, 4))), numbers(3, 1, 5, 8, np.nan))
    assert (summary.count, summary.missing, summary.low, summary.high) == (4, 1, scale, 9 * scale)
    assert summary.mean / scale == pytest.approx(4)
    assert summary.sd / scale == pytest.approx(statistics.stdev([1, 2, 9, 4]))
    assert summary.correlation == pytest.approx(statistics.correlation([1, 2, 9], [3, 1, 8]))
    assert list(summary.histogram) == np.histogram([1, 2, 9, 4], 9 if scale == 1 else 3)[0].tolist()


def test_a_few_whole_numbers_have_a_bar_each():
    assert summarise(numbers(1, 3, 3, 4), None).histogram == (1, 0, 2, 1)


def test_none_where_it_means_nothing():
    labels = Column("c", "category", np.array([0.0, 2, 2, 1]), ("a", "b", "c"))
    assert summarise(labels, numbers(1, 2, 3, 4)) == Summary(4, 0, histogram=(1, 1, 2))
    assert summarise(numbers(np.nan), None) == Summary(0, 1)
    assert summarise(numbers(2, 2), numbers(1, 3)) == Summary(2, 0, 2, 0, 2, 2, (2,))


def test_missing_values_sort_last_both_ways():
    column = numbers(2, np.nan, 1, 2)
    assert sort_order(column, descending=False).tolist() == [2, 0, 3, 1]
    assert sort_order(column, descending=True).tolist() == [0, 3, 2, 1]
