import numpy as np
import pytest
from sklearn import datasets

from core.data.samples import SAMPLES, load_sample
from core.errors import UserError


@pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
def test_each_sample_is_clean_and_described(sample):
    table = load_sample(sample.name)
    assert table.name == sample.title
    assert {sample.target, *sample.features, *sample.drop} <= set(table.names)
    assert (table.column(sample.target).kind == "category") == (sample.mode == "logistic")
    assert all(f"\n{name}: " in table.about for name in (*table.names, "Source", "Licence"))
    assert not table.reading.findings
    assert not any(column.reason or column.findings for column in table.columns)


@pytest.mark.parametrize(
    ("name", "load"), [("iris", datasets.load_iris), ("breast-cancer", datasets.load_breast_cancer)]
)
def test_samples_equal_their_source(name, load):
    values = np.column_stack([column.values for column in load_sample(name).columns[:-1]])
    np.testing.assert_array_equal(values, load().data)


def test_an_unknown_name_lists_the_samples():
    with pytest.raises(UserError, match="two-houses"):
        load_sample("three-houses")
