"""These cards are tables of the coefficients, the scores and the tests of significance."""

import textwrap
from collections.abc import Sequence
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent

from core.analysis.bootstrap import bootstrap_errors
from core.analysis.coefficients import INTERCEPT, Coefficient, coefficient_table, with_curves_folded
from core.analysis.scores import Scores
from core.analysis.significance import Fact, anova, facts, nested_facts, variance_inflation
from core.analysis.warnings import OVERDISPERSED
from core.model.model import Model
from core.table import label_key
from core.training.problem import Problem
from core.views.checking.tables import (
    anova_cells,
    explained_scores,
    fact_cells,
    other_models,
    scores_note,
    unseen_scores,
)
from core.views.description import Cells, Heading, cells_of, coefficient_columns, why_no_errors
from core.words import join_sentences, tr, trn
from gui.panels.view import Calculation, View
from gui.stages.check.plots import LevelControl, why_not_checked
from gui.state.tab_model import TabModel
from gui.theme import theme
from gui.widgets.controls import ENTER, tick
from gui.widgets.text import Text, as_tooltip
from gui.widgets.text_fields import search_field
from gui.widgets.text_table import Sort, TextTable, next_sort

# In a column narrower than this, a sentence takes many lines.
ROOM_FOR_SENTENCES = 260
# A short table spreads its rows over the card, by at most this much each.
MAX_PADDING = 40
# A longer heading of the ANOVA table takes two lines, to leave room for its long numbers.
HEADING_LETTERS = 11


class _ExplainedTable(TextTable):
    """Its card has a label below it, for a sentence on the selected row."""

    def __init__(self, name: str, tip: str) -> None:
        super().__init__(name, tip, spreads=True)
        self.sentence = Text()


AnyTable = TypeVar("AnyTable", bound=_ExplainedTable)


class SentenceTable(_ExplainedTable):
    """This table's last column holds sentences and takes the spare room.

    If they do not fit there, the column is hidden, and only the selected row's sentence is shown, below.
    """

    def __init__(self, name: str, tip: str) -> None:
        super().__init__(name, tip)
        self.setWordWrap(True)
        self.horizontalHeader().setMinimumSectionSize(1)
        self.selectionModel().currentRowChanged.connect(self.fit_to_room)

    def show_cells(self, cells: Cells, wordy: tuple[int, ...] = (0,)) -> None:
        # An empty column keeps the sentences clear of the numbers.
        header, *lines = ([*row[:-1], "", *row[-1:]] for row in cells)
        self.fill(header, lines, wordy=(*wordy, len(header) - 1))

    def fit_to_room(self) -> None:
        lines, room = self.texts.lines, self.maximumViewportSize()
        widths = [min(needed, round(0.33 * self.width())) for needed in self._needed[:-1]]
        # The scroll bar is left out of this choice, or its coming could undo it.
        has_sentences = self._fit_with_sentences([*widths, room.width() - sum(widths)], room.height())
        spare = max(0, self.viewport().width() - sum(widths))
        if has_sentences:
            widths.append(spare)
        else:
            widths = [width + spare // max(1, len(widths) - 1) for width in widths[:-1]]
        for column in range(len(self._needed)):
            self.setColumnHidden(column, column >= len(widths))
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)
        heights = [self._height_of(line, widths) for line in lines]
        padding = max(0, room.height() - sum(heights)) // max(1, len(lines))
        for row, height in enumerate(heights):
            self.setRowHeight(row, height + min(padding, theme.pixels(MAX_PADDING)))
        self._explain(bool(lines) and not has_sentences)

    def _fit_with_sentences(self, widths: list[int], height: int) -> bool:
        if widths[-1] < theme.pixels(ROOM_FOR_SENTENCES):
            return False
        # The label below then gives its room to the table.
        height += 0 if self.sentence.isHidden() else self.sentence.height()
        return sum(self._height_of(line, widths) for line in self.texts.lines) <= height

    def _explain(self, is_wanted: bool) -> None:
        if is_wanted and not self.currentIndex().isValid():
            self.selectRow(0)
        self.sentence.show_text(self.texts.lines[self.currentIndex().row()][-1] if is_wanted else "")

    def _height_of(self, cells: Sequence[str], widths: list[int]) -> int:
        boxes = (
            self.fontMetrics().boundingRect(0, 0, width - 8, 0, Qt.TextFlag.TextWordWrap, text)
            for width, text in zip(widths, cells, strict=False)
        )
        return max(box.height() for box in boxes) + 3

    def sizeHint(self) -> QSize:
        return QSize(200, 60)


class _TableView(View, Generic[AnyTable]):
    def __init__(self, tab: TabModel, table: AnyTable) -> None:
        super().__init__(tab)
        self.table, self.note = table, Text(role="muted")
        self.add((table, 1000), table.sentence, self.note, None)

    def refresh(self) -> None:
        run, model, reason = self.workspace.run, self.workspace.model, why_not_checked(self.tab)
        self.table.setVisible(not reason)
        self.note.show_text(self.fill(run.problem, model) if run and model and not reason else reason)
        self.table.sentence.setVisible(bool(self.table.sentence.text()) and not self.table.isHidden())

    def fill(self, problem: Problem, model: Model) -> str:
        """Fills the table, and returns what to say under it."""
        raise NotImplementedError

    def _caveat_on_errors(self, problem: Problem) -> str:
        """Returns why the standard errors are missing or too small, or else an empty string."""
        warnings = self.workspace.prepared.warnings if self.workspace.prepared else []
        too_small = next((str(each) for each in warnings if each.id == OVERDISPERSED.id), "")
        return why_no_errors(problem, self.workspace.step.theta) or too_small


class _SortedTable(_ExplainedTable):
    """A click on a heading sorts this table upwards, then downwards, and then not at all."""

    sort_changed = Signal()
    opened = Signal()  # Space was pressed on a row

    def __init__(self, name: str, tip: str) -> None:
        super().__init__(name, tip)
        self._columns: Sequence[Heading] = ()
        self._sort: Sort = None
        self.horizontalHeader().setSectionsClickable(True)
        self.horizontalHeader().sectionClicked.connect(self.sort_by)

    def sort_by(self, section: int) -> None:
        self._sort = next_sort(self._sort, self._columns[section].name)
        self.sort_changed.emit()

    def show_lines(self, columns: Sequence[Heading], cells: Cells, lines: list[int]) -> list[int]:
        """Shows these of the lines, and returns them in the order that they have on screen."""
        self._columns, header = columns, list(cells[0])
        if self._sort and self._sort[0] in header:
            at, is_descending = header.index(self._sort[0]), self._sort[1]
            values = columns[at].values
            known = sorted((k for k in lines if values[k] is not None), key=values.__getitem__)
            lines = known[:: -1 if is_descending else 1] + [k for k in lines if values[k] is None]
            header[at] += " ▾" if is_descending else " ▴"
        wordy = [at for at, column in enumerate(columns) if column.written is str]
        self.fill(header, [cells[k + 1] for k in lines], wordy)
        return lines

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER and self.currentIndex().isValid():
            self.sort_by(self.currentIndex().column())
        elif event.key() == Qt.Key.Key_Space:
            self.opened.emit()
        else:
            super().keyPressEvent(event)


class _Listing(NamedTuple):
    coefficients: list[Coefficient]
    columns: list[Heading]
    cells: Cells


class CoefficientsView(_TableView[_SortedTable]):
    def __init__(self, tab: TabModel) -> None:
        tip = tr("Select a row to read what it means. Click a heading, or press Enter, to sort.")
        super().__init__(tab, _SortedTable(tr("Coefficients"), tip))
        self._listing = Calculation[_Listing](self)
        self._inflation = Calculation[dict[str, float | None]](self)
        self._bootstrap = Calculation[dict[tuple[str | None, str], float]](self)
        self._shown: list[Coefficient] = []
        self._selected: tuple[str | None, str] | None = None
        self._open_curves: set[str] = set()
        self.search = search_field(tr("Find a term"), self.refresh)
        self.search.setFixedWidth(theme.pixels(120))
        tip = tr(
            "Also estimate each standard error with the bootstrap, which fits the model to many random "
            "samples of the rows."
        )
        self.bootstrap = tick(tr("Bootstrap"), tip, lambda _: self.refresh())
        self.level, self.sentence = LevelControl(tab), self.table.sentence
        self.add_tools(self.search, self.bootstrap, self.level)
        self.table.sort_changed.connect(self.refresh)
        self.table.clicked.connect(self._open_or_close)
        self.table.opened.connect(self._open_or_close)
        self.table.selectionModel().currentRowChanged.connect(self._select)
        tab.workspace.table_changed.connect(self.search.clear)

    def fill(self, problem: Problem, model: Model) -> str:
        inference, inflation, errors = self.tab.results.inference, None, None
        if not self.is_quiet:
            inflation = self._inflation.of(problem, lambda: variance_inflation(problem))
        # The bootstrap measures the best fit, and says nothing of a step on the way to it.
        self.bootstrap.setEnabled(self.tab.results.is_at_optimum)
        if has_bootstrap := self.bootstrap.isChecked() and self.bootstrap.isEnabled():
            errors = self._bootstrap.of(problem, lambda: bootstrap_errors(problem))
        else:
            self._bootstrap.forget()

        open_curves = frozenset(self._open_curves)

        def listed() -> _Listing:
            coefficients = with_curves_folded(coefficient_table(problem, model, inference), open_curves)
            columns = coefficient_columns(coefficients, inference, inflation, errors)
            return _Listing(coefficients, columns, cells_of(columns))

        key = problem, model.theta.tobytes(), inference and inference.level, bool(inflation), bool(errors)
        listing = self._listing.of((key, open_curves), listed)
        # A long table takes a moment. Until then the old one is greyed, so that it keeps its place.
        self.table.setEnabled(listing is not None)
        if listing is not None:
            self._show(listing)
        slopes = model.coefficients[:, 1:]
        count = trn(
            "Coefficients that are not 0: {some} of {count}, not counting the intercept.",
            "Coefficients that are not 0: {some} of {count}, not counting the intercept.",
            len(slopes) * len(problem.design.all_terms),
            some=int((slopes != 0).sum()),
        )
        if has_bootstrap and errors is None:
            return join_sentences([count, self._bootstrap.placeholder])
        caution = tr(
            "A coefficient describes a pattern in the training rows. It does not show that one thing "
            "causes another."
        )
        caveat = "" if errors else self._caveat_on_errors(problem)
        self.note.setToolTip(as_tooltip(caution))
        return join_sentences([count, caveat or (caution if self.is_enlarged else "")])

    def _show(self, listing: _Listing) -> None:
        wanted, table = label_key(self.search.text()), self.table
        found = [k for k, line in enumerate(listing.coefficients) if wanted in label_key(line.shown_term)]
        section = max(0, table.currentIndex().column())
        self._shown = [
            listing.coefficients[k] for k in table.show_lines(listing.columns, listing.cells, found)
        ]
        keys = [(line.label, line.term) for line in self._shown]
        first = next((at for at, (_, term) in enumerate(keys) if term != INTERCEPT), 0)
        table.setAutoScroll(False)  # the selection follows its term, but the view stays where it is
        table.setCurrentIndex(
            table.texts.index(keys.index(self._selected) if self._selected in keys else first, section)
        )
        table.setAutoScroll(True)
        self._select()

    @property
    def _current(self) -> Coefficient | None:
        at = self.table.currentIndex().row()
        return self._shown[at] if 0 <= at < len(self._shown) else None

    def _open_or_close(self) -> None:
        if (line := self._current) and line.is_a_whole_curve:
            self._open_curves ^= {line.curve}
            self.refresh()

    def _select(self) -> None:
        if line := self._current:
            self._selected = line.label, line.term
        self.sentence.setText(
            line.sentence if line else tr("No term's name contains the text that you typed.")
        )


class ScoresView(_TableView[SentenceTable]):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, SentenceTable(tr("Scores"), tr("Every score of the model at this step.")))
        self._unseen = Calculation[Scores](self)

    def fill(self, problem: Problem, model: Model) -> str:
        results, threshold = self.tab.results, self.workspace.threshold
        if (judgement := results.judgement) is None:
            return self.tab.placeholder
        unseen = results.verdict.unseen if results.verdict and results.is_at_optimum else None
        scores = None
        if unseen:
            scores = self._unseen.of((unseen, threshold), partial(unseen_scores, unseen, threshold))
        self.table.show_cells(explained_scores(problem, judgement.train, scores, judgement.test))
        notes = [scores_note(problem, unseen)]
        if not self.workspace.has_ended:
            notes.append(tr("These scores are for step {number}.", number=self.workspace.step.number))
        if judgement.is_estimate:
            notes.append(tr("During training, the scores are estimated from a sample of the rows."))
        return join_sentences(notes)


class SignificanceView(_TableView[SentenceTable]):
    def __init__(self, tab: TabModel) -> None:
        tip = tr("These tests say whether the model fits better than it would by luck alone.")
        super().__init__(tab, SentenceTable(tr("Tests"), tip))
        self._facts = Calculation[list[Fact]](self)
        self.add_tools(LevelControl(tab))
        tab.workspace.run_changed.connect(self.refresh_if_seen)

    def fill(self, problem: Problem, model: Model) -> str:
        workspace, is_at_optimum = self.workspace, self.tab.results.is_at_optimum
        level = workspace.intervals.level
        others = other_models(workspace.all_kept, workspace.run) if workspace.run and is_at_optimum else []
        found = self._facts.of(
            (problem, is_at_optimum, level, *others),
            lambda: nested_facts(problem, others, level) + facts(problem, model.theta, level),
        )
        self.table.setVisible(bool(found))
        self.table.show_cells(fact_cells(found or []), wordy=(0, 1))
        hint = (
            ""
            if others
            else tr(
                "To test whether a feature helps, keep this model for comparison and then add the feature."
            )
        )
        return self._facts.placeholder if found is None else self._caveat_on_errors(problem) or hint


class AnovaView(_TableView[_ExplainedTable]):
    def __init__(self, tab: TabModel) -> None:
        tip = tr("How much of the target's variation the model explains, and how much is left.")
        super().__init__(tab, _ExplainedTable(tr("ANOVA"), tip))

    def fill(self, problem: Problem, model: Model) -> str:
        found = anova(problem, model.theta)
        self.table.setVisible(found is not None)
        if found is None:
            return why_no_errors(problem, model.theta) or tr("The ANOVA table is only for least squares.")
        header, *lines = anova_cells(found, self.is_brief)
        self.table.fill(
            [textwrap.fill(name, HEADING_LETTERS, break_long_words=False) for name in header], lines
        )
        return tr("The analysis of variance of {target}, on the training rows.", target=problem.target.label)
