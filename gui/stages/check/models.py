"""The Models card lists the models that Improve finds and those that the user keeps, each with its error."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from core.analysis.held_out import error_name
from core.analysis.improve import Rung, improve, no_gain_sentence, wait_sentence
from core.analysis.model_comparison import Comparison
from core.model.settings import differing
from core.training.problem import Problem
from core.training.run import Run
from core.views.checking.models import ModelLine, compared, distinct_models, ladder_lines, model_lines
from core.words import tr
from gui.panels.view import Calculation, View
from gui.stages.check.choosing import Validation
from gui.state.prepared import Prepared
from gui.state.tab_model import TabModel
from gui.theme import theme
from gui.widgets.controls import button, described, relabel
from gui.widgets.layout import holding, row
from gui.widgets.text import Text, as_tooltip
from gui.widgets.text_table import LEFT, RIGHT, Index

LINE_HEIGHT, MARGIN = 17, 5
# From this width, a line has room for its training error and its remark.
WIDE = 480
# A ladder is for one question: it goes when one of these settings changes.
QUESTION = {"target", "mode", "positive", "above", "test_size", "test_rows", "seed", "group", "order"}


class _Bars(QStyledItemDelegate):
    """Draws a model's words over a bar of its error on unseen rows."""

    def __init__(self, owner: "ModelList") -> None:
        super().__init__(owner)
        self._owner = owner

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(1, theme.pixels(2 * LINE_HEIGHT + MARGIN))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        lines, colours, margin = self._owner.lines, theme.colours, theme.pixels(MARGIN)
        line, area = lines[index.row()], option.rect.adjusted(margin, margin // 2, -margin, -margin // 2)
        above = QRect(area.left(), area.top(), area.width(), area.height() // 2)
        below, is_wide = above.translated(0, above.height()), area.width() > theme.pixels(WIDE)
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(colours.washed("tint")))
        font = theme.font(12)
        painter.setFont(font)
        room = max(painter.fontMetrics().horizontalAdvance(each.figures(is_wide)) for each in lines)
        painter.setPen(QColor(colours.muted))
        painter.drawText(below, RIGHT, line.figures(is_wide))
        share = (line.unseen or 0) / (max(each.unseen or 0 for each in lines) or 1)
        length = share * max(0, below.width() - room - 2 * margin)
        bar = QRectF(below.left(), below.top() + below.height() / 4, length, below.height() / 2)
        painter.fillRect(bar, QColor(colours.model if line.is_in_use else colours.best))
        font.setBold(line.is_in_use)
        painter.setFont(font)
        painter.setPen(QColor(colours.text))
        words = f"{line.words} · {line.remark}" if is_wide and line.remark else line.words
        words = painter.fontMetrics().elidedText(words, Qt.TextElideMode.ElideRight, above.width())
        painter.drawText(above, LEFT, words)
        painter.restore()


class ModelList(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.lines: Sequence[ModelLine] = ()
        described(self, tr("Models"), tr("Each model's error on unseen rows. A shorter bar is better."))
        self.setItemDelegate(_Bars(self))
        self.setFrameShape(QListWidget.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def sizeHint(self) -> QSize:
        return QSize(200, 60)

    def show_lines(self, lines: Sequence[ModelLine]) -> None:
        has_grown, self.lines = len(lines) > len(self.lines), lines
        while self.count() > len(lines):
            self.takeItem(self.count() - 1)
        for at, line in enumerate(lines):
            item = self.item(at) or QListWidgetItem(self)
            item.setText(line.sentence)  # for screen readers
            item.setToolTip(as_tooltip(line.sentence))
        if has_grown:
            self.scrollToBottom()
        self.viewport().update()


class ModelsView(View):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, tab.workspace.run_changed, tab.workspace.table_changed)
        self._models: list[list[Run]] = []
        self.ladder: tuple[Rung, ...] = ()
        self._start: Problem | None = None
        self._search = Calculation[tuple[Rung, ...]](self)
        self.validation = Validation[tuple[Comparison, str]](self)
        self.list, self.note = ModelList(), Text(role="muted")
        tip = tr("Search for a better model: more columns, a log, a penalty, curves and interactions.")
        self.improve = button(tr("Improve"), tip, self._improve_or_stop, "primary")
        self.improve.setObjectName("improveButton")
        tip = tr("Keep this model, to compare it with the next one.")
        self.keep = button(tr("Keep this model"), tip, tab.workspace.keep, "tool")
        self.use = button(tr("Use"), tr("Go back to the selected model."), self._use, "tool")
        self.remove = button(
            tr("Remove"), tr("Remove the selected model from the list of kept models."), self._remove, "tool"
        )
        self.add_tools(self.improve)
        waiting = self.validation.stop, self.validation.start
        self.add((self.list, 1), self.note, holding(row(self.keep, None, *waiting, self.use, self.remove)))
        self.list.itemSelectionChanged.connect(self._show_buttons)
        self.list.clicked.connect(self._use_rung)
        self.list.activated.connect(self._use_rung)

    def set_option(self, option: str) -> None:
        if option == "improve" and not self._search.is_running:
            self._improve_or_stop()

    def _improve_or_stop(self) -> None:
        if self._search.is_running:
            self._search.cancel()
        elif prepared := self.workspace.prepared:
            self._search.forget()
            self._start, self.ladder = prepared.problem, ()
            self.refresh_if_seen()

    def _use_rung(self, index: Index) -> None:
        if index.row() < len(self.ladder) and not self.list.lines[index.row()].is_in_use:
            method = replace(self.workspace.method, rate=None, start=None)
            self.workspace.apply(self.ladder[index.row()].unseen.problem.spec, method)
            self.tab.playback.train()

    @property
    def _selected(self) -> list[Run]:
        """Gives the kept runs of the selected model."""
        places = [index.row() - len(self.ladder) for index in self.list.selectedIndexes()]
        runs = self._models[places[0]] if places and 0 <= places[0] < len(self._models) else []
        return [run for run in runs if run in self.workspace.all_kept]

    def _use(self) -> None:
        self.workspace.use_kept(self._selected[-1])

    def _remove(self) -> None:
        self.workspace.remove_kept(*self._selected)

    def _show_buttons(self) -> None:
        for each in (self.use, self.remove):
            each.setVisible(bool(self._selected) and not self.is_quiet)
        self.keep.setVisible(not self._selected or self.is_quiet)
        self.keep.setEnabled(self.workspace.can_keep)
        self.improve.setEnabled(self.workspace.prepared is not None or self._search.is_running)
        relabel(self.improve, tr("Stop") if self._search.is_running else tr("Improve"))

    def _follow_search(self) -> None:
        """Takes up the rungs found so far. A finished ladder stays while the table and the question do."""
        start, workspace = self._start, self.workspace
        if start and (
            start.table is not workspace.table or _asks_another_question(start, workspace.prepared)
        ):
            self._search.forget()
            self._start, self.ladder = None, ()
        elif start and (not self.ladder or self._search.key is start):
            self.ladder = self._search.latest_of(start, lambda: improve(start)) or self.ladder

    def refresh(self) -> None:
        self._follow_search()
        run, validation, ladder = self.workspace.run, self.validation, self.ladder
        if run is None:
            self._models = []
            self.list.show_lines([replace(line, is_in_use=False) for line in self.list.lines[: len(ladder)]])
            self.note.setText(self.tab.placeholder)
            validation.stop.hide()
            validation.start.hide()
            self._show_buttons()
            return
        current, kept = run.problem, self.workspace.all_kept
        lines = ladder_lines(ladder, current)
        is_listed = any(line.is_in_use for line in lines) and run not in kept
        self._models = distinct_models([*kept, *([] if is_listed else [run])])
        problems = [current if run in runs else runs[0].problem for runs in self._models]
        comparison, sentence = None, ""
        if problems:
            found = validation.once_allowed(
                (current, *problems), current, None, lambda: [compared(problems, current)]
            )
            comparison, sentence = found or (None, validation.placeholder)
        validation.show_state(comparison is not None or not problems)
        self.list.show_lines([*lines, *model_lines(problems, current, comparison)])
        self.note.setToolTip(as_tooltip(sentence))
        self.note.setText(self._note(current, sentence if comparison is None or self.is_enlarged else ""))
        self._show_buttons()

    def _note(self, current: Problem, sentence: str) -> str:
        if self._search.is_running and self._start:
            return wait_sentence(self._start) or tr("Searching…")
        if self._search.error:
            return str(self._search.error)
        if len(self.ladder) > 1 and not any(line.is_in_use for line in self.list.lines[1 : len(self.ladder)]):
            return tr("Click a model to use it.")
        if len(self.ladder) == 1 and self.ladder[0].is_last:
            return no_gain_sentence()
        return sentence or tr("On unseen rows: {error}.", error=error_name(current))


def _asks_another_question(start: Problem, now: Prepared | None) -> bool:
    return now is not None and any(
        setting.id in QUESTION for setting in differing(start.spec, now.problem.spec)
    )
