"""This card shows the update rule, and works it through with the numbers of the step on show."""

from functools import lru_cache
from threading import Lock

from PySide6.QtCore import QByteArray, QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QSizePolicy, QWidget

from core.analysis.worked_step import WorkedStep, work_step
from core.words import join_sentences, tr
from gui.panels.view import View
from gui.state.tab_model import TabModel
from gui.theme import theme
from gui.widgets.layout import Scroll, column
from gui.widgets.text import Caption, SmallTable, Text, shortened

# At the normal size of text, each column needs this much more room than its text. The card's margins, its
# scroll bar and the rows' numbers need this much.
CELL_ROOM, MARGINS = 14, 75
# ziamath reads its font through one shared cursor, and two jobs may typeset at once.
_typesetting = Lock()


class StepView(View):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        self.step_title, self.formula = Caption(role="strong", elides=True), Formula()
        self.rows = SmallTable(tr("The first few rows, and how much each one adds to the gradient."))
        self.updates, self.notes = Text(role="strong", name="workedUpdates"), Text(role="muted")
        self._problem: object = None  # a step of the same one may stay until the next is worked out
        parts = column(self.step_title, self.formula, self.rows, self.updates, self.notes, None)
        self.add((Scroll(parts, keeps_width=True), 1))

    def refresh(self) -> None:
        run, worker = self.workspace.run, self.workspace.worker
        if run is None:
            worker.cancel((self, "work"))
            self._clear()
            return
        index = self.workspace.index

        def work() -> tuple[WorkedStep, str]:
            worked = work_step(run, index)
            return worked, typeset(worked.formula)

        worker.submit((self, "work"), work, self._show)
        if worker.is_busy((self, "work")) and run.problem is not self._problem:
            self._clear()
        self._problem = run.problem

    def _clear(self) -> None:
        self.step_title.setText("")
        self.formula.show_svg("")
        self.rows.fill([], [])
        self.updates.setText("")
        self.notes.setText(self.tab.placeholder)

    def _show(self, result: tuple[WorkedStep, str]) -> None:
        worked, svg = result
        self.step_title.setText(worked.title)
        self.formula.show_svg(svg)
        self.formula.setAccessibleDescription(" ".join(worked.updates))
        header, *lines = self._fitting([worked.header, *worked.lines], len(worked.updates))
        self.rows.fill(header, lines)
        self.updates.setText("\n".join(worked.updates))
        self.notes.setText(join_sentences(worked.notes))

    def _fitting(self, cells: list[list[str]], parameters: int) -> list[list[str]]:
        """Drops the columns of the last parameters, if the card is too narrow for them."""
        measure, room = self.rows.fontMetrics().horizontalAdvance, self.width() - theme.pixels(MARGINS)
        for last in range(parameters - 1, 1, -1):
            columns = list(zip(*cells, strict=True))[1:]
            words = [(*shortened(name).split(), *rest) for name, *rest in columns]
            if sum(max(map(measure, own)) + theme.pixels(CELL_ROOM) for own in words) > room:
                cells = [line[:last] + line[last + 1 : -1] for line in cells]
        return cells

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self.refresh_if_seen()


@lru_cache(maxsize=64)
def typeset(latex: str) -> str:
    """Returns the formula as SVG. The first call loads a font, so it belongs on the worker."""
    import ziamath

    ziamath.config.svg2 = False  # Qt reads SVG 1.1
    with _typesetting:
        return str(ziamath.Latex(latex, size=17, inline=True, color="black").svg())


class Formula(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._svg = ""
        self._picture = QSvgRenderer(self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setAccessibleName(tr("The update rule"))
        theme.changed.connect(self._load)

    def show_svg(self, svg: str) -> None:
        if svg != self._svg:
            self._svg = svg
            self._load()

    def _load(self) -> None:
        if self._svg:
            self._picture.load(QByteArray(self._svg.replace("black", theme.colours.text).encode()))
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(100, theme.pixels(34))

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._svg:
            return
        size = self._picture.viewBoxF().size()
        scale = min(theme.scale * 1.1, self.width() / size.width(), self.height() / size.height())
        width, height = size.width() * scale, size.height() * scale
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._picture.render(painter, QRectF(0, (self.height() - height) / 2, width, height))
