"""Cells as people and spreadsheets leave them, where only the whole column shows what they mean."""

import math
from datetime import date, time

import pytest

from core.analysis.warnings import problem_warnings
from core.data import editing
from core.data.display import cell_text
from core.data.read.reader import read_table, read_text
from core.data.typed import read_typed
from core.errors import UserError
from core.model.settings import Spec
from core.training.problem import prepare
from tests.core.data.test_notations import column_of, table_of, text_of
from tests.core.data.test_workbook import xlsx

NAN = math.nan


def said(column):
    return {finding.id.removeprefix("column.") for finding in column.findings}


def texts(column):
    return [column.text(row) for row in range(len(column.values))]


@pytest.fixture
def sheet_column(read):
    def sheet_column(cells, name="x"):
        sheet = {"A1": name, "B1": "y"}
        for row, cell in enumerate(cells, 2):
            sheet |= {f"A{row}": cell, f"B{row}": row * row % 7}
        return read(xlsx(Data=sheet)).columns[0]

    return sheet_column


@pytest.mark.parametrize(
    "cells",
    [
        "2019 Q2|2019 Q3|2020 Q1",
        "2019Q2|2019-Q3|2020:q1",
        "Q2 2019|Q3-2019|Q1/2020",
        "Q2'19|3Q19|Q1-20",
        "2nd quarter 2019|2019 Quarter 3|Qtr 1, 2020",
        "2 квартал 2019|III квартал 2019 г.|2020 1 кв",
        "2019年第二季度|2019年第三季度|2020年第一季度",
        "2019年2季度|2019年Q3|2020年第1季",
        "2019T2|T3 2019|1er trimestre de 2020",
        "2019M04|2019 Jul|2020M01",
    ],
)
def test_a_quarter_is_its_first_day(cells):
    column = column_of(cells)
    assert texts(column) == ["2019-04-01", "2019-07-01", "2020-01-01"]
    assert read_typed(column, "2021 Q4") == (date(2021, 10, 1) - date(1970, 1, 1)).days


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("0.52 ± 0.01|1.3±0.2|-2 +/- 1|4 +- .5|7", [0.52, 1.3, -2, 4, 7]),
        ("0,52 ± 0,01|1,3 ± 0,2", [0.52, 1.3]),
        ("(0.52 ± 0.01) m|1.3 ± 0.2 m|2 m ± 1 cm|50 ± 1 cm", [0.52, 1.3, 2, 0.5]),
        ("(5.2 ± 0.1)e-3|(1.5±0.2)×10^2|1.2e3 ± 1e1|9.81(12)|3 (±1)", [0.0052, 150, 1200, 9.81, 3]),
        ("1st|2nd|23rd|11TH|5", [1, 2, 23, 11, 5]),
        ("3rd floor|1st floor|12th floor|2nd floor", [3, 1, 12, 2]),
        ("1-й|2-я|3-е место|14-й этаж|5ый", [1, 2, 3, 14, 5]),
        ("1.º|2ª|3er|4to piso|9no", [1, 2, 3, 4, 9]),
        ("第1|第2名|第13名|第4层", [1, 2, 13, 4]),
        ("٦٫٦|١٢٫٢٥|١٬٢٣٤٫٥|۳٫۵|1٫234|٧", [6.6, 12.25, 1234.5, 3.5, 1.234, 7]),
        ("٤٨٪|٥٫٥٪", [48, 5.5]),
        ("0.42|48%|0.26|0.9|74%", [42, 48, 26, 90, 74]),
        ("0,42|48 %|1|35,5 %", [42, 48, 100, 35.5]),
        ("-0.04|3%|0.05|-2%", [-4, 3, 5, -2]),
        ("0.4%|0.7|1.1%|0.3%", [0.4, 0.7, 1.1, 0.3]),
        ("42|48%|26%", [42, 48, 26]),
    ],
    ids=lambda value: str(value)[:14],
)
def test_numbers(cells, values):
    assert column_of(cells).values.tolist() == pytest.approx(values)


@pytest.mark.parametrize("cells", ["1st|2nd|3rd|1st", "1st|2nd|3rd|4th|Ground", "Q1|Q2|Q3|Q4", "Nan|Ann|Max"])
def test_labels_lose_no_cell(cells):
    assert texts(column_of(cells)) == cells.split("|")


@pytest.mark.parametrize("names", ["1st,2nd,3rd", "10am,2pm,6pm", "2019 Q1,2019 Q2,2019 Q3"])
def test_such_words_are_still_names_above_numbers(names):
    assert read_text(f"{names}\n5,3,1\n2,8,4\n7,1,9\n", "t").names == tuple(names.split(","))


def test_a_point_is_a_missing_label_except_among_punctuation():
    assert texts(column_of("male|.|female|..|male")) == ["male", "", "female", "", "male"]
    assert column_of(".|!|.|!").levels == ("!", ".")


def test_percent_cells_beside_typed_percentages(sheet_column):
    column = sheet_column([0.42, "48%", 0.26, 0.34, 1])
    assert (column.values.tolist(), column.notation.unit) == ([42, 48, 26, 34, 100], "%")
    assert said(column) == {"fractions"}


def test_fractions_are_found_in_a_long_file_too(read_both_ways):
    rows = [f"{'48%' if row % 100 == 99 else 0.25},{row % 7}\n" for row in range(500)]
    assert set(read_both_ways("x,y\n" + "".join(rows)).columns[0].values) == {25, 48}


@pytest.mark.parametrize(
    ("name", "cells", "hours"),
    [
        ("bedtime", "22:30|01:45|00:00|23:15", [22.5, 25.75, 24, 23.25]),
        ("Went to bed", "10:30 PM|1 am|11pm|12:30 a.m.", [22.5, 25, 23, 24.5]),
        ("Bed time", "10:30|1:00|11:45|12:15", [10.5, 13, 11.75, 12.25]),
        ("Время отхода ко сну", "23:00|0:30|24:00", [23, 24.5, 24]),
        ("就寝时间", "23:00|0:30|2:00", [23, 24.5, 26]),
        ("Hora de acostarse", "23|0.5|22|1", [23, 24.5, 22, 25]),
        ("x", "22:30|23:00|0:15|21:45|1:00|23:30|22:00", [22.5, 23, 24.25, 21.75, 25, 23.5, 22]),
        ("song", "3:30|2:45|4:00|1:15|23:30|5:00|3:00", [3.5, 2.75, 4, 1.25, 23.5, 5, 3]),
        ("x", "0:30|6:00|12:00|18:00|21:00|22:00|23:00", [0.5, 6, 12, 18, 21, 22, 23]),
        ("x", "22|23|0|1|22|23|21", [22, 23, 0, 1, 22, 23, 21]),
    ],
)
def test_times_on_both_sides_of_midnight(name, cells, hours):
    column = column_of(cells, name)
    assert column.values.tolist() == hours
    assert [read_typed(column, cell) for cell in cells.split("|")] == hours
    assert [read_typed(column, cell_text(column, row)) for row in range(len(hours))] == hours


def test_a_workbook_s_bedtimes(sheet_column):
    column = sheet_column([time(22, 30), time(0, 45), time(23)], "bedtime")
    assert column.values.tolist() == [1350, 1485, 1380]
    assert read_typed(column, "1:00") == 1500
    assert "00:45 is 1,485" in str(column.findings[0])


def test_later_times_follow_the_night_of_their_column(tmp_path):
    table = table_of("22:30|23:45|21:00", "bedtime")
    assert editing.set_cells(table, {(3, 0): "0:30"}).columns[0].values[3] == 24.5
    (path := tmp_path / "more.csv").write_text(text_of("01:00|02:30", "bedtime"))
    assert read_table(path, like=table).columns[0].values.tolist() == [25, 26.5]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("42.7|28.апр|14.сен|13.0|01.май|12.июн", [42.7, 28.4, 14.9, 13, 1.5, 12.6]),
        ("12-May|33.1|3-Feb|40.0", [12.5, 33.1, 3.2, 40]),
        ("35,2|12-dic|7-ene|41,9", [35.2, 12.12, 7.1, 41.9]),
        ("13.0|12.05.2024|03.02.2024|15.0", [13, 12.5, 3.2, 15]),
        ("май.75|13.25|05.ноя|14.5|12.май", [5.75, 13.25, 5.11, 14.5, NAN]),
    ],
)
def test_decimals_that_a_spreadsheet_turned_into_dates(cells, values):
    column = column_of(cells)
    assert column.values.tolist() == pytest.approx(values, nan_ok=True)
    assert "decimals_restored" in said(column) and ("decimals_lost" in said(column)) == (NAN in values)


def test_such_dates_in_a_workbook_and_as_their_serial_numbers(sheet_column):
    column = sheet_column([date(2024, 5, 12), "33.1", date(2024, 2, 3), "40.0", date(2024, 9, 30)])
    assert column.values.tolist() == [12.5, 33.1, 3.2, 40, 30.9]
    assert said(column_of("33.1|45424|40.5|45325|38")) == {"serials_among_decimals"}


@pytest.mark.parametrize("cells", ["2024-05-12|2024-06-01|0|2024-07-09|0", "2023-05-12|2024-06-02|1.5|2.5"])
def test_real_dates_beside_a_few_numbers_stay_dates(cells):
    assert "decimals_restored" not in said(column_of(cells))


DAYS = [date(2022, 1, 13), date(2022, 2, 10), date(2022, 2, 26), date(2022, 3, 4), date(2022, 3, 11)]
DAYS += [date(2022, 3, 30), date(2022, 4, 9), date(2022, 5, 5), date(2022, 5, 28)]


@pytest.mark.parametrize("pattern", ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y"])
def test_dates_that_a_spreadsheet_swapped_are_swapped_back(sheet_column, pattern):
    column = sheet_column([d.strftime(pattern) if d.day > 12 else date(d.year, d.day, d.month) for d in DAYS])
    assert (texts(column), said(column)) == (list(map(str, DAYS)), {"swapped_back"})


def test_dates_that_are_partly_text_but_right_are_left_alone(sheet_column):
    column = sheet_column([d.strftime("%d/%m/%Y") if d.day > 12 else d for d in DAYS])
    assert (texts(column), said(column)) == (list(map(str, DAYS)), set())


def test_months_that_became_the_days_of_january_are_pointed_out(sheet_column):
    months = [date(year, month, 1) for year in range(2018, 2023) for month in range(1, 13)]
    assert said(sheet_column([date(d.year, 1, d.month) for d in months])) == {"maybe_swapped"}
    assert said(sheet_column(months[:12])) == set()


@pytest.mark.parametrize(
    ("cells", "is_code"),
    [
        ("1|2|99|3|5|4|99", True),
        ("1|2|98|3|99|4", True),
        ("1|2|9|3|9|4|9", True),
        ("3|-9|1|2|-9|0|-9", True),
        ("12.5|99|7|18|99", True),
        ("45|99|72|88|99", False),
        ("1|2|9|3|4", False),
        ("-1|0|1|-1|1|-1|2", False),
        ("3|17|99|1|8", False),
    ],
)
def test_a_code_for_no_answer_is_pointed_out_and_kept(cells, is_code):
    column = column_of(cells)
    assert ("missing_code" in said(column), column.has_missing) == (is_code, False)


@pytest.mark.parametrize(
    "name",
    ["minutes to fall asleep", "Time to fall asleep", "Phone before bedtime (min)", "Время засыпания, мин"],
)
def test_minutes_around_bedtime_are_no_times_of_day(read, name):
    minutes = [5, 20, 2, 15, 25, 5, 20, 3]
    table = read(f"{name};mark\n" + "".join(f"{each};{60 + row}\n" for row, each in enumerate(minutes)))
    assert table.columns[0].values.tolist() == minutes


def test_a_quantity_whose_effect_rises_and_falls_is_no_row_number(read):
    rows = "".join(f"{angle},{5 + angle % 3},{100 - (angle - 10.5) ** 2}\n" for angle in range(1, 21))
    assert read("angle,mass,distance\n" + rows).column("angle").is_feature


@pytest.mark.parametrize(
    ("name", "cells", "days"),
    [
        ("x", "11.2021|12.2021|01.2022|10.2022", "2021-11-01|2021-12-01|2022-01-01|2022-10-01"),
        ("Month", "202111|202112|202201", "2021-11-01|2021-12-01|2022-01-01"),
        ("x", "2023-W52|2024-W01|2024W09", "2023-12-25|2024-01-01|2024-02-26"),
    ],
)
def test_months_and_weeks_in_digits_are_dates(name, cells, days):
    expected = [(date.fromisoformat(day) - date(1970, 1, 1)).days for day in days.split("|")]
    column = column_of(cells, name)
    assert (column.kind, column.values.tolist()) == ("date", expected)


@pytest.mark.parametrize(
    ("name", "cells"),
    [("x", "202111|202112|202201"), ("x", "1.2021|2.2021|3.2021|4.7519"), ("day", "1.5|2.05|3.1|4.01")],
)
def test_numbers_that_only_resemble_dates_stay_numbers(name, cells):
    assert column_of(cells, name).values.tolist() == [float(cell) for cell in cells.split("|")]


@pytest.mark.parametrize(
    "cells", ["20-Feb|21-Feb|3-Mar|4-Mar", "Feb 20|Mar 3|Mar 4", "20.02|21.02|03.03|04.03"]
)
def test_dates_with_no_year_are_named_as_such(cells):
    with pytest.raises(UserError, match="dates have no year: “date”"):
        prepare(table_of(cells, "date"), Spec())


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("7 lb 4 oz|6lb 8oz|9 lbs|12 oz", [7.25, 6.5, 9, 0.75]),
        ("10 st 4 lb|9st 13lb|150 lb", [144, 139, 150]),
        ("Fr. 2’148.–|Fr. 980.50|Fr. 12", [2148, 980.5, 12]),
        ("£5|£7.50|80p|£12", [5, 7.5, 0.8, 12]),
        ("$5|50¢|$2|75c", [5, 0.5, 2, 0.75]),
    ],
)
def test_weights_and_money_in_two_units_are_read_in_the_larger(cells, values):
    assert column_of(cells).values.tolist() == values


def test_cells_that_are_not_numbers_are_not_called_missing(read):
    text = "x,y\n1,3 big 1\n2,4 big 1\n3,5 big 2\n"
    with pytest.raises(UserError, match="No cell of “y” can be read"):
        prepare(read(text, kinds={"y": "number"}), Spec(target="y"))
    with pytest.raises(UserError, match="cannot be read as numbers or dates: “y”"):
        prepare(read(text, kinds={"y": "number"}), Spec(target="x"))
    assert "“y” was read as labels" in str(problem_warnings(prepare(read(text), Spec(target="y")))[0])


def test_years_under_no_name_are_not_row_numbers(read):
    rows = "".join(f"{2000 + k},{k * k % 7},{3 * k + k % 2}\n" for k in range(9))
    assert read(",a,y\n" + rows).columns[0].role == "feature"


@pytest.mark.parametrize(
    ("cells", "may_be_zero"),
    [("1|None|2|3|none|1", True), ("1|None|0|3|2", False), ("-1.5|None|2|3|4", False), ("1|NA|2|3|4", False)],
)
def test_none_is_questioned_where_it_may_stand_for_zero(cells, may_be_zero):
    column = column_of(cells)
    assert math.isnan(column.values[1])
    assert ("none_as_missing" in said(column)) == may_be_zero
