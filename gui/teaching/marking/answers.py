"""Shows the answers in the open project, beside its tabs."""

from collections.abc import Callable

from core.words import tr
from gui.state.document import Document
from gui.teaching.marking.pages import Reader, student_page
from gui.teaching.parts import SidePanel
from gui.teaching.side import Side
from gui.theme import theme
from gui.widgets.controls import button
from gui.widgets.layout import row
from gui.widgets.text import Caption


class AnswersPanel(SidePanel):
    def __init__(self, document: Document, side: Side, show_marks: Callable[[], object]) -> None:
        super().__init__("answersPanel")
        self._document, self._side = document, side
        self.reader = Reader(tr("Answers"))
        close = button(tr("Close"), tr("Hide the answers."), self.shut, "link")
        self.back = button(
            tr("Back to the class"), tr("Show the table of all the students."), show_marks, "primary"
        )
        self.lay_out(
            row(Caption(tr("Answers"), "strong"), None, close), (self.reader, 1), row(self.back, None)
        )
        for signal in (document.changed, theme.changed):
            signal.connect(self._refresh)

    def open(self) -> None:
        self._side.open(self)
        self._refresh()

    def shut(self) -> None:
        self._side.shut(self)

    def _refresh(self) -> None:
        if not self.isHidden():
            self.back.setVisible(self._document.is_read_only)
            self.reader.show_page(student_page(self._document.coursework, self._document.notes))
