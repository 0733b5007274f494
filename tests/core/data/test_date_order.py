import pytest

from core.data.editing import set_cells

OPEN = "when,y\n01/02/2024,1\n02/02/2024,2\n03/02/2024,4\n"


@pytest.mark.parametrize(("day_first", "first"), [(True, "2024-02-01"), (False, "2024-01-02")])
def test_the_option_settles_an_open_order(read, day_first, first):
    table = read(OPEN, day_first=day_first)
    assert table.columns[0].text(0) == first
    assert table.reading.used.day_first is day_first
    assert not table.columns[0].findings


def test_a_guess_is_named_and_recorded(read):
    table = read(OPEN)
    assert table.reading.used.day_first is True
    assert "is 2024-02-01" in str(table.columns[0].findings[0])


def test_a_column_that_proves_its_order_keeps_it(read):
    table = read(OPEN + "19/02/2024,5\n", day_first=False)
    assert table.columns[0].text(0) == "2024-02-01"
    assert table.reading.used.day_first is True


def test_another_column_settles_the_order(read):
    table = read("start,end\n01/02/2024,03/19/2024\n02/02/2024,03/20/2024\n03/02/2024,03/21/2024\n")
    assert table.columns[0].text(0) == "2024-01-02"
    assert table.reading.used.day_first is False


def test_the_option_settles_a_column_that_contradicts_itself(read):
    content = "when,y\n02/03/2024,1\n13/01/2024,2\n14/01/2024,3\n01/15/2024,4\n"
    assert "month first" in str(read(content).columns[0].findings[0])
    assert read(content, day_first=False).columns[0].text(0) == "2024-02-03"


def test_year_month_day_shows_no_order(read):
    assert read("when,y\n2024-02-01,1\n2024-02-02,2\n").reading.used.day_first is None


@pytest.mark.parametrize(("day_first", "typed"), [(True, "2024-06-05"), (False, "2024-05-06")])
def test_a_date_typed_in_a_cell_follows_the_file(read, day_first, typed):
    table = set_cells(read(OPEN, day_first=day_first), {(0, 0): "05/06/2024"})
    assert table.columns[0].text(0) == typed
