import numpy as np
import pytest

from gui.panels.reading import ReadingDialog


def test_each_encoding_shows_the_names_as_it_would_read_them(user):
    content = "Εμβαδόν;Τιμή\n1;2\n2;5\n3;7\n".encode("cp1253")
    user.open(content)
    user.click(user.view("columns").reading)
    dialog = user.window.findChild(ReadingDialog)
    encoding = dialog.choices["encoding"]
    assert encoding.currentText() == "Greek: Εμβαδόν, Τιμή"
    names = content.decode("cp1251").splitlines()[0].split(";")
    user.choose(encoding, f"Cyrillic: {', '.join(names)}")
    user.wait_until(lambda: dialog.preview.cells.table.names == tuple(names))
    assert encoding.findText("Greek: Εμβαδόν, Τιμή") >= 0


def class_list(last_row="Zoe,3,61"):
    """Makes up 15 pupils. The fifth one's hours are the sum of those above."""
    hours = [1, 0, 2, 1, 4, 3, 5, 2, 0, 4, 1, 5, 3, 2]
    rows = [f"Pupil {chr(65 + n)},{each},{40 + 7 * each + n % 3}" for n, each in enumerate(hours)]
    return "\n".join(["name,hours,mark", *rows, last_row, ""])


@pytest.mark.parametrize("last_row", ["Zoe,3,61", "Max,2,55"])
def test_a_class_list_trains_on_all_its_rows(user, last_row):
    text = class_list(last_row)
    user.open(text)
    user.train()
    user.type(user.find("predictInput"), "3")
    hours, marks = np.array([line.split(",")[1:] for line in text.splitlines()[1:]], float).T
    assert user.view("table").rows.count.text() == "All 15 rows are used."
    assert not user.view("table").guesses.isVisible()
    predicted = float(user.find("predictResult").text().split()[0])
    assert predicted == pytest.approx(np.polyval(np.polyfit(hours, marks, 1), 3), abs=0.06)


def test_one_click_lists_the_lines_left_out_and_another_reads_them(user):
    user.open(class_list() + "Class average,2.4,57.7\nOut of,5,100\n")
    card = user.view("table")
    assert card.rows.count.text() == "15 of 17 rows are used."
    user.click(card.guesses.left_out)
    dialog = user.window.findChild(ReadingDialog)
    assert "Line 17 (“Class average”)" in dialog.findings.toPlainText()
    user.click(dialog.all_rows)
    user.wait_until(lambda: user.workspace.table.rows == 17)
    user.settle()
    assert card.rows.count.text() == "All 17 rows are used."
    assert not card.guesses.left_out.isVisible()


def test_one_click_leaves_out_a_row_in_doubt(user):
    user.open(class_list("Max,5,77"))
    card = user.view("table")
    assert card.rows.count.text() == "All 15 rows are used."
    user.click(card.guesses.doubtful)
    user.settle()
    assert (card.rows.count.text(), user.workspace.table.excluded) == ("14 of 15 rows are used.", {14})
    assert not card.guesses.doubtful.isVisible()


def test_a_guessed_code_page_is_in_sight(user):
    user.open("Площадь;Цена\n1;2\n2;5\n3;7\n".encode("cp1251"))
    link = user.view("table").guesses.encoding
    assert "Cyrillic" in link.words.text()
    user.click(link)
    assert user.window.findChild(ReadingDialog).choices["encoding"].value == "cp1251"
