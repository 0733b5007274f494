"""The cards that are tables: coefficients, scores and tests."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent

from core.analysis.checks.collinearity import variance_inflation
from core.analysis.checks.significance import Fact, facts
from core.analysis.coefficients import Coefficient, coefficient_table
from core.engine.model import Model
from core.engine.problem import Problem
from core.views.checking.tables import explained_scores, fact_cells
from core.views.description import Cells, explained_coefficients, why_no_errors
from core.words import tr
from gui.panels.calculation import Calculation
from gui.panels.view import View
from gui.stages.check.trained import why_not_checked
from gui.state.tab_model import TabModel
from gui.theme import theme
from gui.widgets.text import Text
from gui.widgets.text_table import TextTable


class SentenceTable(TextTable):
    """Its last column takes the spare room, and wraps."""

    def __init__(self, name: str, tip: str) -> None:
        super().__init__(name, tip)
        self._scale = theme.scale
        self.setWordWrap(True)
        self.horizontalHeader().setStretchLastSection(True)

    def show_cells(self, cells: Cells, wordy: tuple[int, ...] = (0,)) -> None:
        header, *lines = cells
        if (header, lines, theme.scale) != (self.texts.header, self.texts.lines, self._scale):
            self._scale = theme.scale
            self.fill(header, lines, wordy=(*wordy, len(header) - 1))
            self._share_out()

    def _share_out(self) -> None:
        """No column takes more than its share of the width, so nothing needs to be scrolled to."""
        count = len(self.texts.header)
        for column in range(count - 1):
            wanted = max(self.sizeHintForColumn(column), self.horizontalHeader().sectionSizeHint(column))
            self.setColumnWidth(column, min(wanted + theme.pixels(16), round(0.4 * self.width())))
        self.setColumnWidth(count - 1, 40)
        self.resizeRowsToContents()

    def sizeHint(self) -> QSize:
        return QSize(200, 60)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_out()


class _TableView(View):
    def __init__(self, tab: TabModel, table: TextTable) -> None:
        super().__init__(tab)
        self.table, self.note = table, Text(role="muted")
        self.add((table, 1000), self.note, None)

    def refresh(self) -> None:
        run, model, reason = self.workspace.run, self.workspace.model, why_not_checked(self.tab)
        self.table.setVisible(not reason)
        self.note.setText(self.fill(run.problem, model) if run and model and not reason else reason)

    def fill(self, problem: Problem, model: Model) -> str:
        """Returns what to say under the table."""
        raise NotImplementedError


class CoefficientsView(_TableView):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, TextTable(tr("Coefficients"), tr("Select a line to read what it means.")))
        self._coefficients: list[Coefficient] = []
        self._inflation = Calculation[dict[str, float | None]](self)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.sentence = Text()
        self.body.insertWidget(2, self.sentence)
        self.table.selectionModel().currentRowChanged.connect(self._tell)

    def refresh(self) -> None:
        self._coefficients = []
        super().refresh()
        self._tell()

    def fill(self, problem: Problem, model: Model) -> str:
        self._coefficients = table = coefficient_table(problem, model, self.tab.results.inference)
        inflation = (
            None if self.is_quiet else self._inflation.of(problem, lambda: variance_inflation(problem))
        )
        header, *lines = explained_coefficients(table, inflation)
        self.table.fill(header, lines, wordy=(*range(2 if table[0].label else 1), len(header) - 1))
        self.table.setColumnWidth(len(header) - 1, 40)  # it stretches
        caution = tr("A coefficient describes these rows. It does not show that one thing causes another.")
        return why_no_errors(problem, self.workspace.step.theta) or caution

    def _tell(self) -> None:
        line = self.table.currentIndex().row()
        chosen = self._coefficients[line:] if line >= 0 else []
        self.sentence.show_text(chosen[0].sentence if chosen else "")


class ScoresView(_TableView):
    table: SentenceTable

    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, SentenceTable(tr("Scores"), tr("Every score of the model at this step.")))

    def fill(self, problem: Problem, model: Model) -> str:
        if (judgement := self.tab.results.judgement) is None:
            return self.tab.absence
        self.table.show_cells(explained_scores(judgement.train, judgement.test))
        note = tr(
            "Scores of {target} at step {number}.",
            target=model.target.label,
            number=self.workspace.step.number,
        )
        return (
            f"{note} {tr('They are estimated from a sample while it moves.')}"
            if judgement.is_estimate
            else note
        )


class SignificanceView(_TableView):
    table: SentenceTable

    def __init__(self, tab: TabModel) -> None:
        super().__init__(
            tab, SentenceTable(tr("Tests"), tr("Whether the fit is better than chance would give."))
        )
        self._facts = Calculation[list[Fact]](self)

    def fill(self, problem: Problem, model: Model) -> str:
        theta = self.workspace.step.theta
        found = self._facts.of((problem, self.tab.results.is_at_optimum), lambda: facts(problem, theta))
        self.table.setVisible(bool(found))
        self.table.show_cells(fact_cells(found or []), wordy=(0, 1))
        return self._facts.absence if found is None else why_no_errors(problem, theta)
