"""Quantities as people write them: read, shown, and typed back."""

import math
from datetime import date

import pytest

from core.data import editing
from core.data.display import cell_text, shown, shown_amount, unit_name
from core.data.read.reader import read_table, read_text
from core.data.typed import how_read, read_typed, typed_number
from core.language import Region, in_use

NAN = math.nan
SPAIN = Region(",", ".", "{day:02}/{month:02}/{year:04}")
RUSSIA = Region(",", "\u00a0", "{day:02}.{month:02}.{year:04}")


def text_of(cells, name="x"):
    return "\n".join(
        [f"{name}\ty", *(f"{cell}\t{row * row % 7}" for row, cell in enumerate(cells.split("|")))]
    )


def table_of(cells, name="x"):
    return read_text(text_of(cells, name), "t")


def column_of(cells, name="x"):
    return table_of(cells, name).columns[0]


@pytest.mark.parametrize(
    ("cells", "values", "first"),
    [
        ("7:42|10:30|0:45.6|8 min", [7.7, 10.5, 0.76, 8], "7:42"),
        ("1:35:21|58:12|02:00:00", [95.35, 58.2, 120], "1:35:21"),
        ("1h 35m|2 hr 5 mins|45 min|2h|1h05", [95, 125, 45, 120, 65], "1:35:00"),
        ("58.2|1:03|57|1:00.6", [0.97, 1.05, 0.95, 1.01], "0:58.2"),
        ("3:45|3:52:30|4:01|4:10:00", [225, 232.5, 241, 250], "3:45:00"),
        ("1.71 kg|850 g|2 kg|40g|1.2 kg", [1.71, 0.85, 2, 0.04, 1.2], "1.71 kg"),
        ("5 years|6 months|1 yr", [5, 0.5, 1], "5 years"),
        ("6:30 /km|5:45 min/km|7:00/km|9:00 /mi", [6.5, 5.75, 7, NAN], "6:30/km"),
        ("7½|8|8 1/2|¾", [7.5, 8, 8.5, 0.75], "7.5"),
        ("12¹|13.5a|14.2 b|15|16|17", [12, 13.5, 14.2, 15, 16, 17], "12"),
        ("45 000 руб. в месяц|50 000 ₽/мес", [45_000, 50_000], "45,000 руб. в месяц"),
        ("7:30 pm|12:15 AM|6:00 a. m.", [19.5, 0.25, 6], "19:30"),
        ("5'7\"|6'|5′11″|5 ft 4 in|5’2.5”|5' 9''|170", [67, 72, 71, 64, 62.5, 69, NAN], "5′7″"),
        ("7 / 10|8/10|6.5 out of 10|9|12/20", [7, 8, 6.5, 9, NAN], "7/10"),
        ("263K|1.5M|2.26M|900|1.1B", [263e3, 1.5e6, 2.26e6, 900, 1.1e9], "263,000"),
        ("900|1.2k|800", [900, 1200, 800], "900"),
        ("45 Lakh|1.2 Cr|85 L|2 crores|60 lacs", [45e5, 1.2e7, 85e5, 2e7, 60e5], "4,500,000"),
        ("₹45 L|Rs. 1.2 Cr|₹12,50,000/-", [45e5, 1.2e7, 125e4], "₹4,500,000"),
        ("1,2 млн руб.|850 тыс. руб.|3 500 000 ₽", [1.2e6, 85e4, 35e5], "1,200,000 руб."),
        ("120万元|1.5亿元|8000元", [1.2e6, 1.5e8, 8000], "1,200,000 元"),
        ("$1,200/mo|$950 / month|$1,100 per month|$300/wk", [1200, 950, 1100, NAN], "$1,200/mo"),
        ("$2.50|$3|USD 4|€5", [2.5, 3, 4, NAN], "$2.50"),
        ("12,50 €|3,10 EUR|7 €", [12.5, 3.1, 7], "12.50 €"),
        ("70 kg|65kg|80 kgs|72 Kilograms|150 lb", [70, 65, 80, 72, 68.0388555], "70 kg"),
        ("850 sqft|900 sq ft|1,100 sq. ft.|700 ft²", [850, 900, 1100, 700], "850 sqft"),
        ("45 м²|60 кв. м|38 м2|52 м²", [45, 60, 38, 52], "45 м²"),
        ("3 cylinders|4 cyl|6 cylinders", [3, 4, 6], "3 cylinders"),
        ("170|165 cm|180|158|175|1.8 m", [170, 165, 180, 158, 175, 180], "170 cm"),
        ("2|3.5|500 g|4|1.5", [2, 3.5, NAN, 4, 1.5], "2"),
        ("300 K|295 K|310 K", [300, 295, 310], "300 K"),
        ("5 m|12 m|7|9 m", [5, 12, 7, 9], "5 m"),
        ("8.6%|9 %|12.5%", [8.6, 9, 12.5], "8.6%"),
        ("12.5*|13[1]|14 †|15 (p)|16.5 e|17 bp|:|18", [12.5, 13, 14, 15, 16.5, 17, NAN, 18], "12.5"),
        ("1990|2005|1987", [1990, 2005, 1987], "1990"),
    ],
    ids=lambda value: str(value)[:14],
)
def test_quantities(cells, values, first):
    column = column_of(cells)
    assert column.kind == "number"
    assert column.values.tolist() == pytest.approx(values, rel=1e-14, nan_ok=True)
    assert shown(column, column.values[0]) == first
    for row, value in enumerate(values):
        if not math.isnan(value):
            for text in (cells.split("|")[row], cell_text(column, row)):
                assert read_typed(column, text) == pytest.approx(value) or text.endswith(" L")


@pytest.mark.parametrize(
    "cells",
    [
        "1Fam|1Fam|1Fam|1Fam|1Fam|1Fam|1Fam|1Fam|1Fam|1Fam|1Fam|Duplex",
        "4WD|2WD|4WD|2WD",
        "1Story|2Story|1.5Fin|2Story|SLvl",
        "5k|10k|half-marathon|5k|10k|half-marathon|5k|5k|10k",
        "5k|800m|5k|1500m|800m|1500m",
        "3G|4G|5G|4G|5G|4G",
        "720p|1080p|720p|1080p",
        "2|4|more|2|4|more|2|4|more",
        "0|1|2|" * 9 + "3+|3+",
        "12a|30f|7b|18c|22a|9d|14e|3f|27b|5c|19a|11d|25e|16b",
        "6-2|6-4|7-5|6-2",
        "50:50|60:40|70:30|60:40",
        "120/80|135/90|118/76|140/85",
        "12 Oak St|7 Elm Rd|45 Mill Ln|3 High Ave",
    ],
)
def test_labels_that_start_with_a_digit(cells):
    assert column_of(cells).levels == tuple(sorted(set(cells.split("|"))))


def test_a_roster_s_heights():
    column = column_of("6-2|5-11|7-0", "Height")
    assert (column.values.tolist(), read_typed(column, "6-5")) == ([74, 71, 84], 77)


def test_a_rating_stays_a_number_beside_absences():
    assert column_of("1|2|3|absent|" * 5 + "2").kind == "number"


@pytest.mark.parametrize(
    ("cells", "levels", "finding"),
    [
        ("Y|yes|N|no|Yes|yes|no", ("no", "yes"), "merged"),
        ("да|Нет|ДА|нет|да|нет|1", ("да", "нет"), "merged"),
        ("Sí|si|No|Sí", ("No", "Sí"), "merged"),
        ("M|Male|female|F|Male|m", ("Male", "female"), "merged"),
        ("North|NORTH|North|south", ("North", "south"), "merged"),
        ("X|Y|Z|N", ("N", "X", "Y", "Z"), None),
        ("A|B|Absent|Present|A", ("A", "Absent", "B", "Present"), None),
        ("TT|Tt|tt|TT|TT|TT", ("TT", "Tt", "tt"), "kept_apart"),
        ("AABB|aabb|AaBb|AABB", ("AABB", "AaBb", "aabb"), "kept_apart"),
        ("Co|CO|Co|CO", ("CO", "Co"), "kept_apart"),
    ],
)
def test_labels_are_merged_only_if_plainly_one_word(cells, levels, finding):
    column = column_of(cells)
    assert column.levels == levels
    assert [each.id for each in column.findings][:1] == ([f"column.{finding}"] if finding else [])


@pytest.mark.parametrize(
    ("name", "cells", "first"),
    [
        ("x", "20141013T000000|20150225T000000", date(2014, 10, 13)),
        ("x", "20141013 00:00:00|20150225 12:30:00", date(2014, 10, 13)),
        ("sale_date", "20141013|20150225", date(2014, 10, 13)),
        ("Fecha de venta", "44931|44973.5", date(2023, 1, 5)),
        ("x", "19 марта 2023 г.|1 янв. 2024", date(2023, 3, 19)),
        ("x", "19 de marzo de 2023|dic 2023", date(2023, 3, 19)),
        ("x", "21/06/28|26/10/67|17/05/49|15/12/52", date(1928, 6, 21)),
        ("x", "21/06/98|26/10/03|17/05/11", date(1998, 6, 21)),
        ("x", "21/06/48|26/10/72|17/05/99|13/01/05", date(1948, 6, 21)),
    ],
)
def test_dates(name, cells, first):
    column = column_of(cells, name)
    assert (column.kind, column.values[0]) == ("date", (first - date(1970, 1, 1)).days)
    assert column.bounds[1] - column.bounds[0] < 60 * 366


@pytest.mark.parametrize("name", ["steps per day", "sales_to_date", "x"])
def test_numbers_are_dates_only_if_named_so(name):
    assert column_of("44931|44973", name).kind == "number"


def test_amounts_and_axes():
    price, year = column_of("$350,000|$1,200,000"), column_of("1990|2005", "yr_built")
    assert (shown_amount(price, -1234.4), unit_name(price)) == ("-$1,234", "$")
    assert (shown(year, 2003.4), shown_amount(year, 1500)) == ("2003", "1,500")
    assert (unit_name(column_of("5 kg|6 kg")), unit_name(column_of("5'1|6'0"))) == ("kg", "inches")


def test_new_rows_are_read_as_the_models_were(tmp_path):
    def new(training, cells):
        (tmp_path / "new.tsv").write_text(text_of(cells), encoding="utf-8")
        column = read_table(tmp_path / "new.tsv", like=table_of(training)).columns[0]
        return [column.text(row) for row in range(len(column.values))]

    assert new("263K|1.5M", "300K|20K") == ["300000", "20000"]
    assert new("1500|800", "400 m|200 m") == ["400", "200"]
    assert new("5k|10k|half|half|half|half", "5k|10k") == ["5k", "10k"]
    assert new("5'1|6'0", "67|5'0") == ["67", "60"]
    assert new("1,5|2.000,5", "1.234|2.345") == ["1234", "2345"]
    assert new("EU|NA|EU", "NA|NA|NA") == ["NA"] * 3
    assert new("yes|no|yes", "Y|N|TRUE") == ["yes", "no", "yes"]
    assert new("19/03/2023|20/04/2023", "01/02/2024|01/03/2024") == ["2024-02-01", "2024-03-01"]


@pytest.mark.parametrize(
    ("cells", "typed", "value"),
    [
        ("115,6|80,2", "1,250", 1.25),
        ("900,5|2.400,0", "1,250", 1.25),
        ("120.000 €|145.500 €", "155.000", 155_000),
        ("115,6|80,2", "2.5", 2.5),
        ("1.5|2.5", "1,250", 1250),
        ("12 kg|14 kg", "15 kgs", 15),
        ("12 kg|14 kg|9 kg", "15 l", NAN),
        ("7:42|8:10", "9:30", 9.5),
        ("900|800", "1.2k", 1200),
        ("1.7|1.6|1.9|1.8", "180 m", NAN),
    ],
)
@pytest.mark.parametrize("rows", [1, 600])
def test_a_typed_cell_is_read_as_its_column_was(cells, typed, value, rows):
    table = table_of("|".join([cells] * rows))
    for block in ({(0, 0): typed}, {(0, 0): typed, (table.rows, 0): typed}):
        edited = editing.set_cells(table, block).columns[0]
        assert edited.values[:2].tolist() == pytest.approx([value, table.columns[0].values[1]], nan_ok=True)


@pytest.mark.parametrize("region", [Region(), SPAIN, RUSSIA])
@pytest.mark.parametrize(
    "cells", ["1.234|0.5|2.25", "1,234|0,5|2,25", "1234|900|2500", "7:42.5|8:00", "13/02/2024|01/02/2024"]
)
def test_what_is_shown_can_be_typed_back(monkeypatch, region, cells):
    monkeypatch.setattr(in_use, "region", region)
    table = table_of(cells)
    column = table.columns[0]
    for row, value in enumerate(column.values):
        assert editing.set_cells(table, {(row, 0): cell_text(column, row)}).columns[0].values[row] == value
        assert read_typed(column, shown(column, value)) == pytest.approx(value, abs=0.01)


def test_a_value_with_two_meanings_is_spelled_out(monkeypatch):
    assert (typed_number("1,770"), how_read(None, "1,770")) == (1770, "“1,770” was read as 1770.")
    assert how_read(None, "1.77") == ""
    monkeypatch.setattr(in_use, "region", SPAIN)
    assert (typed_number("1,775"), how_read(None, "1,775")) == (1.775, "“1,775” was read as 1,7750.")
    assert "day 1 of month 2, 2024" in how_read(column_of("2024-01-05|2024-03-01"), "01/02/2024")


def test_notations_in_a_large_file(read_both_ways):
    rows = [
        f'{n % 50}:{n % 60:02},"${1000 * n:,}",{n}{"KM"[n % 2]},{n}.5{" p" * (n > 650)}' for n in range(700)
    ]
    table = read_both_ways("\n".join(["time,price,fans,share", *rows]))
    assert [column.values[699] for column in table.columns] == [49.65, 699_000, 699e6, 699.5]


@pytest.mark.parametrize(("region", "value"), [(Region(), 1.125), (RUSSIA, 1.125), (SPAIN, 1125)])
def test_a_point_parts_thousands_only_where_the_region_does(monkeypatch, region, value):
    monkeypatch.setattr(in_use, "region", region)
    table = editing.set_cells(editing.empty_table(), {(0, 0): "1.125", (1, 0): "2.250"})
    assert typed_number("1.125") == read_typed(table_of("1|2").columns[0], "1.125") == value
    assert table.columns[0].values[0] == value
