"""Labels keep a user's words as text, wrap any name, and are heard by a screen reader."""

import pytest
from PySide6.QtGui import QAccessible, QTextDocument
from PySide6.QtWidgets import QLabel

from gui.widgets.layout import column, finish_layouts, holding
from gui.widgets.text import Caption, Text

MARKUP = "<h1>R&D</h1> <br> a<b"


def test_markup_is_drawn_as_it_was_typed(qapp):
    label, drawn = Text(), QTextDocument()
    label.set_parts([(MARKUP, "strong"), (f" {MARKUP}", "")])
    drawn.setHtml(QLabel.text(label))
    assert drawn.toPlainText() == label.text() == f"{MARKUP} {MARKUP}"
    assert Text(MARKUP).heightForWidth(900) == Text("x").heightForWidth(900)
    assert Caption(MARKUP).sizeHint().height() == Caption("x").sizeHint().height()


def test_a_name_with_no_spaces_wraps_and_a_huge_one_is_cut_with_a_mark(qapp):
    line = Text("x").heightForWidth(200)
    assert (
        3 * line <= Text("x" * 100).heightForWidth(200) <= Text("x" * 30_000).heightForWidth(200) < 12 * line
    )
    assert QLabel.text(Text("x" * 30_000)).endswith("…")


def test_chinese_prose_is_not_taken_for_one_long_word(qapp):
    assert QLabel.text(Text("梯度下降，" * 100)) == "梯度下降，" * 100


@pytest.mark.parametrize(("width", "is_cut"), [(90, True), (600, False)])
def test_a_caption_marks_what_it_leaves_out(qtbot, width, is_cut):
    caption = Caption("the living area above the ground", elides=True)
    holder = holding(column(caption))
    qtbot.addWidget(holder)
    holder.setFixedWidth(width)
    holder.show()
    finish_layouts()
    assert QLabel.text(caption).endswith("…") == is_cut and "above the ground" in caption.toolTip()


def test_a_screen_reader_is_told_the_text_with_or_without_a_name(qapp):
    label, caption = Text("Converged."), Caption("step 3")
    label.setAccessibleName("Coach")
    label.setText("Diverged.")
    told = QAccessible.queryAccessibleInterface(label)
    assert [told.text(part) for part in (QAccessible.Text.Name, QAccessible.Text.Description)] == [
        "Coach",
        "Diverged.",
    ]
    assert QAccessible.queryAccessibleInterface(caption).text(QAccessible.Text.Name) == "step 3"
