from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.data.editing import set_values
from core.data.read.reader import read_text
from core.views.drawing.svg import file_page, to_svg
from core.views.exploring import Survey, correlation_chart, correlations, pair_chart, pairs_chart
from core.views.points import row_places
from tests.core.files.made_up import homes, trained
from tests.core.views.drawn import line

TABLE = replace(set_values(homes(), 5, {"size": np.nan}), excluded=frozenset({0, 7}))
FRAME = pd.DataFrame({column.name: column.values for column in TABLE.columns}).drop([0, 7])


def test_two_numbers_are_a_scatter_of_the_rows_in_use():
    rows, xs, ys = row_places(pair_chart(Survey(TABLE, "price"), "age", "price", "town"))
    assert sorted(rows) == FRAME.index.tolist()
    np.testing.assert_array_equal([xs, ys], FRAME.loc[rows, ["age", "price"]].T)


def test_a_label_and_a_number_are_boxes():
    medians = line(pair_chart(Survey(TABLE, "price"), "town", "price"), "median")
    np.testing.assert_allclose(np.unique(medians.ys)[:-1], np.sort(FRAME.groupby("town").price.median()))


def test_two_labels_are_shares_by_group_and_each_bar_knows_its_rows():
    bars = pair_chart(Survey(TABLE, "sold"), "town", "sold", "grade").tagged("share")
    groups = FRAME.groupby(["town", "grade"])
    assert [bar.ys[1] for bar in bars] == pytest.approx(groups.sold.mean().tolist())
    assert [bar.rows.tolist() for bar in bars] == [group.index.tolist() for _, group in groups]


def test_classes_made_of_a_number_are_explored_as_classes():
    target = trained(TABLE, target="price", above=200.0, features=("age",)).run.problem.target
    chart = pair_chart(Survey(TABLE, "price", target), "town", "price")
    assert chart.y.label == "share with above 200"
    assert [bar.ys[1] for bar in chart.tagged("share")] == pytest.approx(
        (FRAME.price > 200).groupby(FRAME.town).mean().tolist()
    )


def test_correlations_are_those_of_pandas_and_a_cell_opens_its_pair():
    survey = Survey(TABLE, "price")
    found = correlations(survey)
    assert found.names[:2] == ("price", "size")
    np.testing.assert_allclose(found.values, FRAME[list(found.names)].corr(), atol=1e-12)
    chart = correlation_chart(survey, found, 3)
    assert found.pair_at(1.2, 1.9, 3) == (chart.x.levels[1], chart.y.levels[2]) == ("size", "price")


@pytest.mark.parametrize(
    "text", ["a,b,c\n1,,x\n", "a,b,c\n1,,x\n1,,y\n1,,x\n", "a,b,c\n1e300,0,\n-1e300,1e-300,\n0,0,z\n"]
)
def test_empty_constant_and_huge_columns_are_drawn(text):
    table = read_text(text, "t")
    survey = Survey(table, table.names[0])
    charts = [pair_chart(survey, across, up, table.names[-1]) for across in table.names for up in table.names]
    if len((found := correlations(survey, table.names)).names) > 1:
        charts += [correlation_chart(survey, found, 2), pairs_chart(survey, found, 2)]
    assert not any("nan" in to_svg(chart, file_page(400, 300)) for chart in charts)
