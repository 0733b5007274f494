"""The labels lay out and paint their own text, so they are held to what Qt's own label does."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QLabel

from gui.widgets.layout import column, finish_layouts, holding, row
from gui.widgets.text import Caption, Text

SENTENCE = "The cost fell at every step, and the line has settled where no other does better. "


@pytest.fixture
def shown(qtbot):
    def show(layout, width=300):
        holder = holding(column(layout, None))
        qtbot.addWidget(holder)
        holder.resize(width, 600)
        holder.show()
        return holder

    return show


def plain_label(text):
    return QLabel(text, wordWrap=True, textFormat=Qt.TextFormat.PlainText)


@pytest.mark.parametrize("text", ["one line", SENTENCE * 3, "two\nlines", "<br><h1>a</h1>" * 2])
def test_text_is_as_tall_as_plain_text_is_in_qt(qapp, text):
    for width in (250, 400):
        assert Text(text).heightForWidth(width) == pytest.approx(plain_label(text).heightForWidth(width), 0.1)


def test_a_name_with_no_spaces_wraps(qapp):
    assert Text("x" * 200).heightForWidth(200) > 4 * Text("x").heightForWidth(200)


def test_text_gets_its_room_when_it_grows_and_when_the_window_narrows(shown):
    label = Text("short")
    holder = shown(label, 150)
    for width, text in (
        (900, "short"),
        (900, SENTENCE),
        (150, SENTENCE),
        (150, SENTENCE * 2),
        (150, "short"),
    ):
        holder.resize(width, 600)
        label.setText(text)
        finish_layouts()
        assert label.height() == Text(text).heightForWidth(width)


def test_a_caption_gets_its_room_when_it_grows(shown):
    caption = Caption("step 1")
    holder = shown(row(caption, None))
    for text in ("step 2", "step 1,000,000", "step 3"):
        caption.setText(text)
        finish_layouts()
        assert caption.width() == pytest.approx(holder.fontMetrics().horizontalAdvance(text), abs=2)


def test_a_screen_reader_is_told_the_text_with_or_without_a_name(qapp):
    label, caption = Text("Converged."), Caption("step 3")
    label.setAccessibleName("Coach")
    label.setText("Diverged.")
    told = QAccessible.queryAccessibleInterface(label)
    assert (told.text(QAccessible.Text.Name), told.text(QAccessible.Text.Description)) == (
        "Coach",
        "Diverged.",
    )
    assert QAccessible.queryAccessibleInterface(caption).text(QAccessible.Text.Name) == "step 3"
