"""The Predict card takes a value for each feature, gives the answer, and shows what each value adds to it."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QObject, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QHeaderView,
    QLineEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from core.analysis.contributions import Explanation, explain
from core.analysis.prediction import Prediction
from core.analysis.prediction_fields import Field, empty_fields, fields
from core.data.typed import how_read
from core.model.features import shown_level
from core.words import join_sentences, tr, trn
from gui.panels.rows_used import RowsUsed
from gui.panels.view import View
from gui.state.tab_model import TabModel
from gui.state.workspace import Workspace
from gui.theme import theme
from gui.widgets import text_fields
from gui.widgets.controls import Choice, LinkText, button, described
from gui.widgets.layout import Scroll, column, holding, row, set_tab_order
from gui.widgets.menus import open_under, popup_menu
from gui.widgets.text import Caption, Text, announce, as_tooltip, set_role, shortened
from gui.widgets.text_table import LEFT, NO_PARENT, RIGHT, Index, Role

MAX_FIELDS = 6
# At the normal size of text, the answer with its reasons and a field with its bar need these heights.
ANSWER_HEIGHT, FIELD_HEIGHT = 150, 48
LEAST_HEIGHT, SECOND_FIELD = 112, 36
NAME, VALUE, REMARK = range(3)
# The bars need this many lines for their heading and two of them.
LINES_FOR_BARS = 4
BAR_HEIGHT = 19


class PredictView(View):
    depends_on_neighbours = refreshes_unseen = True

    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        self.rows: list[FieldRow] = []
        self.all_fields: AllFields | None = None
        self._room = 1  # for so many fields
        self._field_rows = column(spacing=3)
        self.more = LinkText(self.enlarge_pressed.emit)
        self._few = holding(column(self._field_rows, self.more, spacing=3))
        self.fault = Text(role="error", name="predictFault")
        self.result = Text(role="answer", name="predictResult")
        self.result.setAccessibleName(tr("Prediction"))
        self.detail, self.outside = Text(role="muted"), Text(role="caution", name="predictNote")
        self.other_range = LinkText(self._switch_range)
        self.reasons, self.rows_used = Reasons(), RowsUsed(tab.workspace)
        tip = tr("Predict every row of another table.")
        self.file_button = button(tr("a file…"), tip, self._offer_files, "link")
        self.add_tools(self.file_button)
        answer = self._few, self.fault, self.result, self.outside, self.detail, (self.reasons, 1)
        page = Scroll(column(*answer, self.other_range, self.rows_used, spacing=3), keeps_width=True)
        self._sides: QBoxLayout = row((page, 2), spacing=24)
        self.add((self._sides, 1))
        self.lend_right_margin()
        self._add_row()
        self.rows[0].typed.setObjectName("predictInput")

    def heightForWidth(self, width: int) -> int:
        """Asks for room for a field or two, the answer and its range, whatever it is showing."""
        return theme.pixels(
            LEAST_HEIGHT + (SECOND_FIELD if len(self.workspace.spec.features or ()) > 1 else 0)
        )

    def hasHeightForWidth(self) -> bool:
        return True

    def focus_first(self) -> None:
        if self.all_fields and self.is_enlarged:
            self.all_fields.setFocus()
        else:
            self.rows[0].take_focus()

    def _offer_files(self) -> None:
        menu = popup_menu(self)
        menu.addAction(tr("Keep all its columns…"), partial(self.command_asked.emit, "predict_file"))
        menu.addAction(
            tr("Save only the ID column and the predictions…"),
            partial(self.command_asked.emit, "predict_ids"),
        )
        open_under(self.file_button, menu)

    def _switch_range(self) -> None:
        self.workspace.change_intervals(
            range="formula" if self.workspace.intervals.range == "auto" else "auto"
        )

    def _offer_other_range(self, prediction: Prediction | None) -> None:
        ranges, words = self.tab.results.ranges, ""
        has_room = self.height() > theme.pixels(ANSWER_HEIGHT + FIELD_HEIGHT)
        if prediction and ranges and ranges.inference and has_room and not self.is_quiet:
            is_textbook = self.workspace.intervals.range == "formula"
            words = tr("Default intervals") if is_textbook else tr("Textbook intervals")
        tip = tr(
            "The textbook's formulas assume that the errors have a normal distribution (a bell shape), "
            "with the same spread for all the rows."
        )
        self.other_range.offer(words, tip)

    def _add_row(self) -> None:
        self.rows.append(FieldRow(self.workspace.type_in, self._enter))
        self._field_rows.addWidget(self.rows[-1])

    def _enter(self) -> None:
        if self.tab.results.needs_training:
            self.tab.playback.train()
        elif self.result.text():
            announce(self.result, self.result.text())

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().height() != event.oldSize().height() and not self.tab.playback.is_playing:
            self.refresh()

    def refresh(self) -> None:
        workspace, results = self.workspace, self.tab.results
        problem = workspace.prepared.problem if workspace.prepared else None
        if problem is None and workspace.error is None:
            self._show_answer(None, tr("Calculating…"))  # the fields stay, and keep the focus
            return
        own = fields(problem) if problem else ()
        is_listed = self.is_enlarged and len(own) > MAX_FIELDS
        self._few.setVisible(bool(own) and not is_listed)
        self._list_all(own if is_listed else ())
        shown = self._show_fields(own)
        unseen = [(name, fault) for name, fault in results.faults.items() if is_listed or name not in shown]
        self.fault.set_parts(
            [(shortened(unseen[0][0]), "strong"), (f" {unseen[0][1]}", "")] if unseen else []
        )
        self.fault.setVisible(bool(unseen))
        use = self.rows_used.use
        is_told = "table" in self.neighbours or self.is_quiet
        self.rows_used.setVisible(use is not None and bool(use.why) and not is_told)
        prediction = results.prediction
        self._show_answer(prediction, self._caveat() if prediction else self._invitation(own), len(own) > 1)

    def _list_all(self, own: tuple[Field, ...]) -> None:
        if own and self.all_fields is None:
            self.all_fields = AllFields(self.workspace)
            self._sides.insertWidget(0, self.all_fields, 3)
        if self.all_fields:
            self.all_fields.show_fields(own)
            self.all_fields.setVisible(bool(own))

    def _show_fields(self, own: tuple[Field, ...]) -> set[str]:
        typed, faults = self.workspace.typed, self.tab.results.faults
        if not self.tab.playback.is_playing:
            self._room = int((self.height() / theme.scale - ANSWER_HEIGHT) // FIELD_HEIGHT)
        room = min(max(self._room, 1), MAX_FIELDS)
        shown = own if len(own) <= room + 1 else own[:room]
        while len(self.rows) < len(shown):
            self._add_row()
            set_tab_order([self])
        typed_in = {field.name: i for i, field in enumerate(shown) if not field.levels}
        first_typed = next(
            (typed_in[name] for name in self.workspace.spec.features or () if name in typed_in), 0
        )
        for i, line in enumerate(self.rows):
            line.setVisible(i < len(shown))
            line.typed.setObjectName("predictInput" if i == first_typed else "")
        for line, field in zip(self.rows, shown, strict=False):
            text, fault = typed.get(field.name, ""), faults.get(field.name)
            remark = how_read(field.column, text) if text.strip() and not (fault or field.levels) else ""
            line.show_field(field, text, str(fault or ""), remark)
        rest = own[len(shown) :]
        words = trn(
            "{count} more feature, set to a typical value",
            "{count} more features, set to typical values",
            len(rest),
        )
        if filled := self._count_filled(rest):
            words = trn(
                "{count} more feature ({filled} set by you)",
                "{count} more features ({filled} set by you)",
                len(rest),
                filled=filled,
            )
        self.more.offer(words if rest else "", tr("Show every field."))
        return {field.name for field in shown}

    def _count_filled(self, own: tuple[Field, ...]) -> int:
        filled = {name for name, text in self.workspace.typed.items() if text.strip()}
        return sum(field.name in filled and field.idle is None for field in own) if filled else 0

    def _show_answer(self, prediction: Prediction | None, detail: str, has_bars: bool = False) -> None:
        workspace = self.workspace
        self.result.show_text(prediction.text if prediction else "")
        set_role(self.result, "answer" if len(self.result.text()) < 16 else "long_answer")
        cautions = (*prediction.outside, *prediction.notes) if prediction else ()
        self.outside.show_text(join_sentences(cautions[: 5 if self.is_enlarged else 1]))
        self.detail.show_text(detail)
        self._offer_other_range(prediction)
        problem, model = workspace.prepared and workspace.prepared.problem, workspace.model
        if not (prediction and problem and model):
            self.reasons.show_reasons((), 0, None)
            return
        sentences = prediction.details if workspace.step.number and not detail else ()
        given, threshold = self.tab.results.given, workspace.threshold
        # For classes, the first sentence only repeats the answer.
        needed = 0 if prediction.probabilities else 1
        # A number's range allows for the empty fields, but a probability does not.
        if sentences and prediction.probabilities and empty_fields(problem, given):
            sentences, needed = (tr("This assumes a typical value in each empty field."), *sentences), 1
        self.result.setToolTip(as_tooltip(join_sentences(sentences)))
        self.reasons.show_reasons(
            sentences,
            needed,
            (lambda limit: explain(problem, model, given, threshold, limit)) if has_bars else None,
        )

    def _invitation(self, own: tuple[Field, ...]) -> str:
        target = shortened(self.workspace.spec.target or "")
        if not own:
            return tr("There is no model to predict with yet.")
        if self.tab.results.faults:
            return ""
        if self._count_filled(own):
            return tr("The model is not trained yet. Press Enter to train it.")
        if len(own) == 1:
            return tr(
                "Give a value for “{name}” to predict “{target}”.", name=shortened(own[0].name), target=target
            )
        return tr("Give a value for one or more features to predict “{target}”.", target=target)

    def _caveat(self) -> str:
        workspace = self.workspace
        if workspace.run and workspace.run.status == "diverged":
            return tr("This run diverges, so do not trust this prediction.")
        if not workspace.step.number:
            return tr("This prediction uses the parameters that you set.") if workspace.method.start else ""
        if not workspace.has_ended:
            return tr(
                "This is the prediction at step {step}. Training is not finished.", step=workspace.step.number
            )
        return ""


def label_options(field: Field) -> list[tuple[str, str]]:
    usual = tr("usual: {label}", label=field.usual_text)
    return [("", usual), *((level, shown_level(level)) for level in field.levels)]


class FieldRow(QWidget):
    def __init__(self, typed_in: Callable[[str, str], object], entered: Callable[[], object]) -> None:
        super().__init__()
        self.field: Field | None = None
        self._typed_in = typed_in
        self.name, self.remark = Caption(elides=True), Text(role="muted")
        self.typed = text_fields.Field(
            "",
            tr(
                "Type this feature's value. If you leave it empty, the prediction uses a typical value from "
                "the data."
            ),
        )
        self.typed.textChanged.connect(self._report)
        self.typed.returnPressed.connect(entered)
        self.labels = Choice(
            "",
            tr("Choose the label for which you want a prediction."),
            self._report,
            widest=130,
        )
        self.setLayout(column(row((self.name, 1), self.typed, self.labels), self.remark, spacing=1))

    def take_focus(self) -> None:
        (self.labels if self.typed.isHidden() else self.typed).setFocus()
        self.typed.selectAll()

    def _report(self, text: str) -> None:
        if self.field:
            self._typed_in(self.field.name, text)

    def show_field(self, field: Field, text: str, fault: str, remark: str) -> None:
        if field is not self.field:
            name = shortened(field.name)
            self.name.setText(f"{name} ({field.unit})" if field.unit and field.unit not in name else name)
            self.typed.setPlaceholderText("" if field.idle or field.levels else field.usual_text)
            self.typed.updateGeometry()
            self.labels.offer(label_options(field) if field.levels else ())
            for control in (self.typed, self.labels):
                control.setAccessibleName(name)
                control.setEnabled(field.idle is None)
                control.setVisible((control is self.labels) == bool(field.levels))
        self.field = None  # so that showing the text does not report it
        self.labels.show_value(text)
        if self.typed.text() != (text := "" if field.idle else text):
            self.typed.setText(text)
        self.field = field
        set_role(self.typed, "wrong" if fault else "")
        set_role(self.remark, "error" if fault else "muted")
        self.remark.show_text(fault or str(field.idle or remark))


class _Fields(QAbstractTableModel):
    def __init__(self, parent: QObject, workspace: Workspace) -> None:
        super().__init__(parent)
        self.workspace = workspace
        self.fields: tuple[Field, ...] = ()

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return len(self.fields)

    def columnCount(self, parent: Index = NO_PARENT) -> int:
        return 3

    def flags(self, index: Index) -> Qt.ItemFlag:
        is_open = index.column() == VALUE and self.fields[index.row()].idle is None
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable if is_open else super().flags(index)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return (tr("Feature"), tr("Your value"), tr("Usual value"))[section]
        return LEFT if role == Role.TextAlignmentRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        field = self.fields[index.row()]
        if role == Role.BackgroundRole and index.column() == VALUE and field.idle is None:
            return QColor(theme.colours.washed("tint"))
        if role == Role.ForegroundRole and index.column() == REMARK:
            return QColor(theme.colours.muted)
        if role == Role.ToolTipRole:
            return as_tooltip(str(field.idle or field.name))
        if role != Role.DisplayRole:
            return None
        if index.column() == VALUE:
            text = "" if field.idle else self.workspace.typed.get(field.name, "")
            return shown_level(text) if field.levels else text
        return shortened(field.name) if index.column() == NAME else str(field.idle or field.usual_text)


class _Editors(QStyledItemDelegate):
    """Makes editors that report each key, so that the answer follows the typing."""

    def __init__(self, parent: QObject, model: _Fields) -> None:
        super().__init__(parent)
        self._model = model

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        field, workspace = self._model.fields[index.row()], self._model.workspace
        text, name = workspace.typed.get(field.name, ""), shortened(field.name)

        def report(text: str) -> None:
            workspace.type_in(field.name, text)

        if field.levels:
            choice = Choice(
                name,
                tr("Choose the label for which you want a prediction."),
                report,
                label_options(field),
            )
            choice.show_value(text)
            choice.setParent(parent)
            return choice
        editor = QLineEdit(text, parent, placeholderText=field.usual_text)
        editor.setAccessibleName(name)
        editor.textChanged.connect(report)
        return editor

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        pass

    def setModelData(self, editor: QWidget, model: object, index: Index) -> None:
        pass


class AllFields(QTableView):
    """Lists every field, and is as quick with a thousand as with ten."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(showGrid=False)
        self.setTabKeyNavigation(False)
        described(
            self,
            tr("Every field"),
            tr("Type a value beside any feature. The most important features are at the top."),
        )
        self.fields = _Fields(self, workspace)
        self.setModel(self.fields)
        self.setItemDelegate(_Editors(self, self.fields))
        self.setEditTriggers(QTableView.EditTrigger.AllEditTriggers)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(REMARK, QHeaderView.ResizeMode.Stretch)

    def show_fields(self, fields: tuple[Field, ...]) -> None:
        if fields is not self.fields.fields:
            self.fields.beginResetModel()
            self.fields.fields = fields
            self.fields.endResetModel()
            self.verticalHeader().setDefaultSectionSize(theme.pixels(28))
            self.setColumnWidth(NAME, theme.pixels(170))
            self.setColumnWidth(VALUE, theme.pixels(130))
            for i, field in enumerate(fields):
                if field.idle:
                    self.setRowHeight(i, theme.pixels(56))
        self.viewport().update()


class Reasons(QWidget):
    """Fills the room under the answer with whole sentences and then bars."""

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
        """Shows the first `needed` sentences, even if the card must scroll, and what fits of the rest."""
        self._sentences, self._needed, self._explain = sentences, needed, explain
        self._fit_to_room()

    def _fit_to_room(self) -> None:
        for_bars = theme.pixels(BAR_HEIGHT) * LINES_FOR_BARS if self._explain else 0
        needed = min(self._needed, len(self._sentences))
        self.setMinimumHeight(self._show_first(needed))
        for count in range(len(self._sentences), needed - 1, -1):
            if (height := self._show_first(count)) <= self.height() - for_bars:
                break
        self.words.setGeometry(0, 0, self.width(), height)
        self.words.setVisible(bool(count))
        self.bars.setGeometry(0, height, self.width(), self.height() - height)
        self.bars.show_parts(self._explain)

    def _show_first(self, count: int) -> int:
        """Shows so many of the sentences, and returns their height."""
        self.words.setText(join_sentences(self._sentences[:count]))
        return self.words.heightForWidth(self.width()) if count else 0

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_to_room()


class Bars(QWidget):
    """Draws what each typed value adds to the answer. The last bar stands for all that do not fit."""

    def __init__(self) -> None:
        super().__init__()
        self._explain: Callable[[int], Explanation | None] | None = None

    def show_parts(self, explain: Callable[[int], Explanation | None] | None) -> None:
        """Shows the explanation that `explain` gives when it is told how many parts fit."""
        self._explain = explain
        vars(self).pop("explanation", None)
        self.update()

    @cached_property
    def explanation(self) -> Explanation | None:
        """It is worked out only when it is painted, since the card may be resized several times first."""
        explain, room = self._explain, self.height() // theme.pixels(BAR_HEIGHT) - 1
        found = explain(room) if explain and room > 0 else None
        if found and explain:  # the heading may have taken more than a line
            room = (self.height() - self._heading_height(found)) // theme.pixels(BAR_HEIGHT)
            found = found if len(found.parts) <= room else explain(room) if room > 0 else None
        lines = [found.typical_text, *(f"{part.name}: {part.text}" for part in found.parts)] if found else []
        described(self, tr("Why this answer"), "\n".join(lines))
        return found

    def _heading_height(self, found: Explanation) -> int:
        area, metrics = QRect(0, 0, self.width(), 0), QFontMetrics(theme.font(12))
        return metrics.boundingRect(area, Qt.TextFlag.TextWordWrap, found.typical_text).height() + 2

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (found := self.explanation):
            return
        colours, line, width = theme.colours, theme.pixels(BAR_HEIGHT), self.width()
        top = self._heading_height(found)
        with QPainter(self) as painter:
            painter.setFont(theme.font(12))
            metrics = painter.fontMetrics()
            longest = max((metrics.horizontalAdvance(shortened(p.name)) for p in found.parts), default=0)
            names = min(longest, 0.5 * width)
            amounts = max((metrics.horizontalAdvance(part.text) for part in found.parts), default=0)
            low = min([0.0, *(part.amount for part in found.parts)])
            high = max([0.0, *(part.amount for part in found.parts)])
            unit = max(0.0, width - names - amounts - 16) / (high - low or 1)
            zero = names + 8 - low * unit

            def write(text: str, y: float, room: float, alignment: Qt.AlignmentFlag, colour: str) -> None:
                painter.setPen(QColor(colour))
                fitting = metrics.elidedText(text, Qt.TextElideMode.ElideRight, round(room) + 1)
                painter.drawText(QRectF(0, y, width, line), alignment, fitting)

            painter.setPen(QColor(colours.muted))
            painter.drawText(QRectF(0, 0, width, top), Qt.TextFlag.TextWordWrap, found.typical_text)
            for i, part in enumerate(found.parts):
                write(shortened(part.name), top + i * line, names, LEFT, colours.text)
                write(part.text, top + i * line, amounts, RIGHT, colours.muted)
                bar = QRectF(zero, top + (i + 0.25) * line, part.amount * unit or 1, line / 2).normalized()
                painter.fillRect(bar, QColor(colours.model if part.amount >= 0 else colours.best))
