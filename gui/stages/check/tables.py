"""These cards are tables of the coefficients, the scores and the tests of significance."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent

from core.analysis.coefficients import coefficient_table
from core.analysis.significance import Fact, facts, variance_inflation
from core.analysis.warnings import OVERDISPERSED
from core.model.model import Model
from core.training.problem import Problem
from core.views.checking.tables import explained_scores, fact_cells
from core.views.description import Cells, explained_coefficients, unseen_sentence, why_no_errors
from core.words import tr
from gui.panels.view import Calculation, View
from gui.stages.check.plots import why_not_checked
from gui.state.tab_model import TabModel
from gui.theme import theme
from gui.widgets.text import Text
from gui.widgets.text_table import TextTable

MAX_WRAPPED_ROWS = 35
# A short table spreads its rows over the card, by at most this much each.
MAX_PADDING = 40


class SentenceTable(TextTable):
    """This table's last column holds sentences and takes the spare room. It wraps unless the table
    is long.
    """

    def __init__(self, name: str, tip: str) -> None:
        super().__init__(name, tip)
        self._scale = theme.scale
        self._wanted: list[int] = []
        self.horizontalHeader().setMinimumSectionSize(1)

    def show_cells(self, cells: Cells, wordy: tuple[int, ...] = (0,)) -> None:
        # An empty column keeps the sentences clear of the numbers.
        header, *lines = ([*row[:-1], "", *row[-1:]] for row in cells)
        if (header, lines, theme.scale) != (self.texts.header, self.texts.lines, self._scale):
            self._scale = theme.scale
            self._wanted = [self._width_of(column, header, lines) for column in range(len(header) - 1)]
            self.fill(header, lines, wordy=(*wordy, len(header) - 1))
            self._fit_to_room()

    def _width_of(self, column: int, header: list[str], lines: Cells) -> int:
        longest = sorted((line[column] for line in (header, *lines)), key=len)[-3:]
        return round(1.1 * max(map(self.fontMetrics().horizontalAdvance, longest))) + theme.pixels(14)

    def _fit_to_room(self) -> None:
        lines, metrics = self.texts.lines, self.fontMetrics()
        widths = [min(wanted, round(0.4 * self.width())) for wanted in self._wanted]
        widths.append(max(theme.pixels(120), self.viewport().width() - sum(widths)))
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)
        self.setWordWrap(len(lines) <= MAX_WRAPPED_ROWS)
        heights = []
        for line in lines[:MAX_WRAPPED_ROWS]:
            boxes = (
                metrics.boundingRect(0, 0, width - 10, 0, Qt.TextFlag.TextWordWrap, text)
                for width, text in zip(widths, line, strict=True)
            )
            height = max(box.height() for box in boxes) + 3 if self.wordWrap() else 0
            heights.append(max(height, theme.pixels(21)))
        spare = max(0, self.maximumViewportSize().height() - sum(heights)) // max(1, len(lines))
        for index, height in enumerate(heights):
            self.setRowHeight(index, height + min(spare, theme.pixels(MAX_PADDING)))

    def sizeHint(self) -> QSize:
        return QSize(200, 60)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_to_room()


class _TableView(View):
    def __init__(self, tab: TabModel, name: str, tip: str) -> None:
        super().__init__(tab)
        self.table, self.note = SentenceTable(name, tip), Text(role="muted")
        self.add((self.table, 1000), self.note, None)

    def refresh(self) -> None:
        run, model, reason = self.workspace.run, self.workspace.model, why_not_checked(self.tab)
        self.table.setVisible(not reason)
        self.note.show_text(self.fill(run.problem, model) if run and model and not reason else reason)

    def fill(self, problem: Problem, model: Model) -> str:
        """Fills the table, and returns what to say under it."""
        raise NotImplementedError

    def _caveat_on_errors(self, problem: Problem) -> str:
        """Returns why the standard errors are missing or too small, or else an empty string."""
        warnings = self.workspace.prepared.warnings if self.workspace.prepared else []
        too_small = next((str(each) for each in warnings if each.id == OVERDISPERSED.id), "")
        return why_no_errors(problem, self.workspace.step.theta) or too_small


class CoefficientsView(_TableView):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, tr("Coefficients"), tr("Each coefficient, how sure it is, and what it means."))
        self._cells = Calculation[Cells](self)
        self._inflation = Calculation[dict[str, float | None]](self)
        self.sentence = Text()
        self.body.insertWidget(2, self.sentence)
        self.table.selectionModel().currentRowChanged.connect(self._show_whole_sentence)

    def refresh(self) -> None:
        super().refresh()
        self._show_whole_sentence()

    def fill(self, problem: Problem, model: Model) -> str:
        theta, inference = self.workspace.step.theta, self.tab.results.inference
        inflation = (
            None if self.is_quiet else self._inflation.of(problem, lambda: variance_inflation(problem))
        )
        cells = self._cells.of(
            (problem, theta.tobytes(), inference, bool(inflation)),
            lambda: explained_coefficients(coefficient_table(problem, model, inference), inflation),
        )
        # A long table takes a moment. Until then the old one is greyed, so that it keeps its place.
        self.table.setEnabled(cells is not None)
        if cells is not None:
            self.table.show_cells(cells, (0, 1) if model.target.outputs > 1 else (0,))
        caution = tr("A coefficient describes these rows. It does not show that one thing causes another.")
        return self._caveat_on_errors(problem) or caution

    def _show_whole_sentence(self) -> None:
        """Shows the selected sentence whole, because a long table cuts its sentences short."""
        table, line = self.table, self.table.currentIndex().row()
        is_cut = line >= 0 and not table.wordWrap() and not table.isHidden()
        self.sentence.show_text(table.texts.lines[line][-1] if is_cut else "")


class ScoresView(_TableView):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, tr("Scores"), tr("Every score of the model at this step."))

    def fill(self, problem: Problem, model: Model) -> str:
        if (judgement := self.tab.results.judgement) is None:
            return self.tab.placeholder
        self.table.show_cells(explained_scores(judgement.train, judgement.test))
        notes = []
        if model.target.log:
            notes.append(tr("These are scores of {target}.", target=model.target.label))
        if not self.workspace.has_ended:
            notes.append(tr("They are for step {number}.", number=self.workspace.step.number))
        if judgement.is_estimate:
            notes.append(tr("They are estimated from a sample while it moves."))
        verdict = self.tab.results.verdict
        if verdict and verdict.unseen and self.tab.results.is_at_optimum:
            notes.append(unseen_sentence(verdict.unseen, self.workspace.threshold))
        return " ".join(filter(None, notes))


class SignificanceView(_TableView):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, tr("Tests"), tr("Whether the fit is better than chance would give."))
        self._facts = Calculation[list[Fact]](self)

    def fill(self, problem: Problem, model: Model) -> str:
        theta = self.workspace.step.theta
        found = self._facts.of((problem, self.tab.results.is_at_optimum), lambda: facts(problem, theta))
        self.table.setVisible(bool(found))
        self.table.show_cells(fact_cells(found or []), wordy=(0, 1))
        return self._facts.placeholder if found is None else self._caveat_on_errors(problem)
