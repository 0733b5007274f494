"""What is said under the answer, in whatever room is left: whole sentences, and then the bars."""

from collections.abc import Callable, Sequence

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from core.analysis.contributions import Explanation
from gui.panels.predict.bars import LINE, Bars
from gui.theme import theme
from gui.widgets.text import Text

# The bars' heading and two bars.
LINES_FOR_BARS = 4


class Reasons(QWidget):
    """It asks for no room, so it never makes the card scroll."""

    def __init__(self) -> None:
        super().__init__()
        self.words, self.bars = Text(role="muted"), Bars()
        for part in (self.words, self.bars):
            part.setParent(self)
        self._sentences: Sequence[str] = ()
        self._needed = 0
        self._explain: Callable[[int], Explanation | None] | None = None

    def show_reasons(
        self, sentences: Sequence[str], needed: int, explain: Callable[[int], Explanation | None] | None
    ) -> None:
        """The first `needed` sentences matter more than the bars, and the others less."""
        self._sentences, self._needed, self._explain = sentences, needed, explain
        self._share_out()

    def _share_out(self) -> None:
        for_bars = theme.pixels(LINE) * LINES_FOR_BARS if self._explain else 0
        for count in range(len(self._sentences), -1, -1):
            self.words.setText(" ".join(self._sentences[:count]))
            height = self.words.heightForWidth(self.width()) if count else 0
            if height <= self.height() - for_bars * (count > self._needed):
                break
        self.words.setGeometry(0, 0, self.width(), height)
        self.bars.setGeometry(0, height, self.width(), self.height() - height)
        self.bars.show_parts(self._explain)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_out()
