import numpy as np
import pytest
from sklearn.model_selection import train_test_split

from core.analysis.first_choices import first_spec
from core.data.samples import SAMPLES, load_sample
from core.model.settings import MODES, Spec
from core.training.problem import prepare
from tests.core.tables import table, table_of


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("mode", MODES)
def test_every_sample_opens_ready_to_train_in_either_tab(name, mode):
    sample = load_sample(name)
    assert bool(prepare(sample, first_spec(sample, mode)).target.classes) == (mode == "logistic")


def test_the_first_feature_is_the_most_telling():
    a, b, noise = np.random.default_rng(1).normal(size=(3, 100))
    assert first_spec(table(a=a, b=b, y=a - 3 * b + noise), "linear").features == ("b",)
    assert first_spec(table(a=a, b=b, y=np.where(b + noise > 0, "p", "q")), "logistic").features == ("b",)


def test_luck_does_not_choose_the_first_feature():
    tables = (np.random.default_rng(seed).normal(size=(30, 21)) for seed in range(100))
    chosen = [first_spec(table_of(rows[:, 1:], rows[:, 0]), "linear").features for rows in tables]
    assert chosen.count(("x1",)) >= 96


def test_rows_that_may_be_held_out_have_no_say():
    a, b, c = np.random.default_rng(1).normal(size=(3, 100))
    for like, held_out in (
        (None, train_test_split(np.arange(100), test_size=0.5, random_state=42)[1]),
        (Spec(test_rows="a > 0"), a > 0),
    ):
        y = b.copy()
        y[held_out] = 100 * c[held_out]
        assert first_spec(table(a=a, c=c, b=b, y=y), "linear", like=like).features == ("b",)
