"""The card: the fields that matter most, the answer, and what each typed value adds to it."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QMenu

from core.analysis.contributions import explain
from core.analysis.prediction import Prediction
from core.analysis.prediction_fields import Field, fields
from core.data.typed import how_read
from core.words import tr, trn
from gui.panels.predict.all_fields import AllFields
from gui.panels.predict.field_row import FieldRow
from gui.panels.predict.reasons import Reasons
from gui.panels.rows_used import RowsUsed
from gui.panels.view import View
from gui.state.tab_model import TabModel
from gui.theme import theme
from gui.widgets.controls import LinkText, button
from gui.widgets.layout import Scroll, column, holding, row, set_tab_order
from gui.widgets.text import Text, announce, as_tooltip, set_role, shortened

MAX_FIELDS = 6
# At the normal size of text: what the answer and its reasons need, and a field with its bar.
ANSWER_HEIGHT, FIELD_HEIGHT = 150, 48


class PredictView(View):
    minds_neighbours = True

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
        self.reasons, self.rows_used = Reasons(), RowsUsed(tab.workspace)
        tip = tr("Predict every row of another table.")
        self.file_button = button(tr("a file…"), tip, self._offer_files, "link")
        self.add_tools(self.file_button)
        answer = self._few, self.fault, self.result, self.outside, self.detail, (self.reasons, 1)
        self._sides: QBoxLayout = row((Scroll(column(*answer, self.rows_used, spacing=3)), 2), spacing=24)
        self.add((self._sides, 1))
        self._add_row()
        self.rows[0].typed.setObjectName("predictInput")

    def focus_first(self) -> None:
        if self.all_fields and self.is_enlarged:
            self.all_fields.setFocus()
        else:
            self.rows[0].take_focus()

    def _offer_files(self) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction(tr("Keep all its columns…"), partial(self.command_asked.emit, "predict_file"))
        menu.addAction(
            tr("Keep only an ID beside the prediction…"), partial(self.command_asked.emit, "predict_ids")
        )
        menu.popup(self.file_button.mapToGlobal(self.file_button.rect().bottomLeft()))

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

    def refresh_if_seen(self) -> None:
        """Also out of sight, because scripts read the answer on any stage."""
        self._is_stale = False
        self.refresh()

    def refresh(self) -> None:
        workspace, results = self.workspace, self.tab.results
        problem = workspace.prepared.problem if workspace.prepared else None
        if problem is None and workspace.error is None:
            self._show_answer(None, tr("Working it out…"))  # the fields stay, and keep the focus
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
        words = trn("{count} more, at its usual value", "{count} more, at their usual values", len(rest))
        if filled := self._count_filled(rest):
            words = trn(
                "{count} more ({filled} filled in)",
                "{count} more ({filled} filled in)",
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
        doubts = (*prediction.outside, *prediction.notes) if prediction else ()
        self.outside.show_text(" ".join(doubts[: 5 if self.is_enlarged else 1]))
        self.detail.show_text(detail)
        problem, model = workspace.prepared and workspace.prepared.problem, workspace.model
        if not (prediction and problem and model):
            self.reasons.show_reasons((), 0, None)
            return
        sentences = prediction.details if workspace.step.number and not detail else ()
        self.result.setToolTip(as_tooltip(" ".join(sentences)))
        given, threshold = self.tab.results.given, workspace.threshold
        self.reasons.show_reasons(
            sentences,
            0 if prediction.probabilities else 1,  # for classes the first sentence only repeats the answer
            (lambda most: explain(problem, model, given, threshold, most=most)) if has_bars else None,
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
        return tr("Give any of these values to predict “{target}”.", target=target)

    def _caveat(self) -> str:
        workspace = self.workspace
        if workspace.run and workspace.run.status == "diverged":
            return tr("This run diverges, so do not trust the answer.")
        if not workspace.step.number:
            return tr("This is for the parameters that you set.") if workspace.method.start else ""
        if not workspace.has_ended:
            return tr("So far, at step {step}. Training is not finished.", step=workspace.step.number)
        return ""
