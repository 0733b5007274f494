"""Which columns become the target and the features, and what is said of those that may be no amounts."""

import numpy as np
import pandas as pd
import pytest

from core.analysis.warnings import problem_warnings
from core.data.read.reader import read_text
from core.model.defaults import default_features, default_target, why_no_feature
from core.model.settings import Spec
from core.training.problem import prepare

ROWS = 24
RUN = np.arange(1, ROWS + 1)
A, B, NOISE = np.random.default_rng(1).normal(size=(3, ROWS)).round(2)
YES_NO = np.where(A + NOISE > 0, "yes", "no")


def table_of(**columns):
    return read_text(pd.DataFrame(columns).to_csv(index=False), "t")


def said(table, **spec):
    return " ".join(map(str, problem_warnings(prepare(table, Spec(**spec)))))


@pytest.mark.parametrize(
    "name", ["n", "N", "X", "REGISTRO", "Folio", "seq", "lfd", "Запись", "行号", "idcode", "rec_no", "pump"]
)
def test_row_numbers_get_no_slope(name):
    assert default_features(table_of(**{name: RUN}, a=A, y=A + NOISE), "y") == ("a",)


def test_an_id_need_not_count_the_rows():
    assert default_features(table_of(a=A, idcode=RUN**2, y=A + NOISE), "y") == ("a",)


@pytest.mark.parametrize("name", ["day", "Week", "hours", "x", "месяц", "semana", "天数"])
def test_a_quantity_that_runs_1_2_3_keeps_its_slope_even_if_that_is_nil(name):
    table = table_of(**{name: RUN}, a=A, y=A + NOISE)
    assert (default_features(table, "y"), said(table)) == ((name, "a"), "")


@pytest.mark.parametrize(
    ("n", "y"), [(RUN, 1 / np.sqrt(RUN)), (RUN, 100 * A + RUN + NOISE), (10 * RUN, A + NOISE)]
)
def test_n_as_a_sample_size_keeps_its_slope(n, y):
    assert default_features(table_of(n=n, a=A, y=y.round(3)), "y") == ("n", "a")


def test_row_numbers_of_a_sorted_table_are_pointed_out():
    assert "only a row number" in said(table_of(n=RUN, a=A, y=np.sort(NOISE)))


def test_the_only_feature_keeps_its_slope():
    table = table_of(n=RUN, y=NOISE)
    assert (default_features(table, "y"), said(table)) == (("n",), "")


def test_emptiness_is_judged_among_the_rows_that_have_the_target():
    early, late = np.where(RUN <= 8, B, np.nan), np.where(RUN > 8, B, np.nan)
    names = [f"text {row}" if row <= 8 else "" for row in RUN]
    table = table_of(a=A, early=early, late=late, name=names, y=np.where(RUN <= 9, NOISE, np.nan))
    assert default_features(table, "y") == ("a", "early")
    assert "9 rows that have a value for “y”, only 1" in str(why_no_feature(table, table.column("late"), "y"))
    assert default_features(table, "a") == ("late",)


@pytest.mark.parametrize(
    ("name", "effects", "is_said"),
    [
        *((name, [0, 0, 0], True) for name in ("race", "Region code", "группа", "tipo de suelo", "民族")),
        ("v3", [0, 9, 0], True),
        ("v3", [0, 9, 18], False),
        ("bedrooms", [0, 0, 0], False),
        ("group size", [0, 0, 0], False),
    ],
)
def test_groups_coded_1_2_3(name, effects, is_said):
    table = table_of(**{name: RUN % 3 + 1}, a=A, y=np.take(effects, RUN % 3) + NOISE)
    words = said(table, target="y")
    assert ("may be codes for groups" in words or "IDs or codes" in words) == is_said


@pytest.mark.parametrize("name", ["count", "Freq", "n", "Частота", "frecuencia", "人数"])
def test_a_frequency_table_is_pointed_out(name):
    counts = {name: RUN * 7 % 31}
    assert f"“{name}” may be a frequency" in said(table_of(dose=(RUN + 1) // 2, bought=RUN % 2, **counts))
    assert "may count" not in said(table_of(dose=RUN % 3, bought=RUN % 2, **counts))


@pytest.mark.parametrize("name", ["Survived", "passed_exam", "Churn", "Сдал", "Aprobado", "是否通过"])
def test_an_event_is_the_target_wherever_it_stands(name):
    assert default_target(table_of(**{name: YES_NO}, a=A, income=B)).name == name


@pytest.mark.parametrize(
    ("names", "target"),
    [
        ("SalePrice,area,floor", "SalePrice"),
        ("wage,educ,exper", "wage"),
        ("Итоговая оценка,часы,сон", "Итоговая оценка"),
        ("nota final,horas,faltas", "nota final"),
        ("期末成绩,学习时间,睡眠", "期末成绩"),
        ("sales,sales_tax,staff", "sales"),
        ("sales,staff,profit", "profit"),
        ("previous score,hours,speed", "speed"),
        ("salary,age,savings", "savings"),
        ("passed,hours,speed", "speed"),
    ],
)
def test_an_amount_is_known_by_its_name(names, target):
    assert default_target(table_of(**dict(zip(names.split(","), (A, B, NOISE), strict=True)))).name == target


def test_a_guessed_target_is_said_to_be_one():
    table = table_of(a=A, b=B, c=NOISE)
    assert "guessed that you want to predict “c”" in said(table)
    assert said(table, target="c") == said(table_of(a=A, b=B, score=NOISE)) == said(table_of(a=A, b=B)) == ""
