"""Type a size, get a price."""

from functools import partial

from PySide6.QtWidgets import QSizePolicy, QWidget

from core.analysis.inference import why_withheld
from core.analysis.prediction import Prediction, input_text
from core.engine.design.terms import Feature
from core.formatting import listed, number, percent
from gui.panels.view import View
from gui.state.tab_model import TabModel
from gui.theme import theme
from gui.widgets.controls import Choice, button
from gui.widgets.layout import Scroll, column, follow_in_tab_order, holding, row
from gui.widgets.number_field import Field
from gui.widgets.text import Caption, Text, set_role

# Making a thousand fields at once would stall the window. The rest keep their typical values.
MOST_FIELDS = 100
TIP = "Type a value to predict for. Left empty, it is the average."


class PredictView(View):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.MinimumExpanding)
        self._tab = tab
        self._features: tuple[Feature, ...] = ()
        self.inputs: list[Field | Choice] = []
        # The first field outlives every change of model, and so do the focus and whatever holds it.
        self.first, self._first_name = Field("First feature", TIP), Caption(elides=True)
        self.first.setObjectName("predictInput")
        self.first.textChanged.connect(partial(self._typed, 0))
        self._first_row = holding(row((self._first_name, 1), self.first))
        self._others: QWidget | None = None
        self._fields = column(self._first_row, spacing=3)
        self.fault = Text(role="error", name="predictFault")
        self.result = Text(role="answer", name="predictResult")
        self.result.setAccessibleName("Prediction")
        self.detail, self.outside = Text(role="muted"), Text(role="caution", name="predictNote")
        self.file_button = button(
            "a file…",
            "Predict every row of another table.",
            lambda: self.command_asked.emit("predict_file"),
            "link",
        )
        self.add_tools(self.file_button)
        self._field_area = Scroll(self._fields)
        self.add(self._field_area, self.fault, self.result, self.outside, self.detail, None)
        tab.workspace.problem_changed.connect(self._show_fields)
        tab.results.changed.connect(self._refresh)
        theme.changed.connect(self._refresh)

    def focus_first(self) -> None:
        if self.inputs:
            self.inputs[0].setFocus()
            self.first.selectAll()

    def _typed(self, i: int, text: str) -> None:
        if i < len(self._features) and self._tab.workspace.typed.get(self._features[i].name, "") != text:
            self._tab.workspace.type_in(self._features[i].name, text)

    def _show_fields(self) -> None:
        workspace = self._tab.workspace
        self._field_area.setVisible(workspace.error is None)
        if workspace.prepared is None:
            return
        problem = workspace.prepared.problem
        if (features := problem.recipe.features[:MOST_FIELDS]) != self._features:
            self._make_fields(features)
        for feature, control, (_, typical, _) in zip(features, self.inputs, problem.extents, strict=False):
            shown = float(number(typical).replace(",", "")) if feature.kind == "number" else round(typical)
            control.setPlaceholderText(input_text(feature, shown))

    def _make_fields(self, features: tuple[Feature, ...]) -> None:
        self._features, self.inputs = features, []
        if self._others is not None:
            self._others.hide()
            self._others.deleteLater()
        self._first_row.setVisible(not features[0].levels)
        self._first_name.setText(features[0].name)
        self.first.setAccessibleName(features[0].name)
        rows = []
        for i, feature in enumerate(features):
            control: Field | Choice = self.first
            if feature.levels:
                options = [(level, level) for level in feature.levels]
                control = Choice(
                    feature.name, "Choose a label to predict for.", partial(self._typed, i), options
                )
                control.setFixedWidth(self.first.sizeHint().width())
            elif i:
                control = Field(feature.name, TIP)
                control.textChanged.connect(partial(self._typed, i))
            if control is not self.first:
                rows.append(row((Caption(feature.name, elides=True), 1), control))
            self.inputs.append(control)
        self._others = holding(column(*rows, spacing=3))
        self._fields.addWidget(self._others)
        self._others.setVisible(bool(rows))
        follow_in_tab_order(self.first, self._others)

    def _refresh(self) -> None:
        workspace, results = self._tab.workspace, self._tab.results
        for feature, control in zip(self._features, self.inputs, strict=True):
            text = workspace.typed.get(feature.name, "")
            if isinstance(control, Choice):
                control.show_value(text)
            else:
                set_role(control, "wrong" if feature.name in results.faults else "")
                if control.text() != text:
                    control.setText(text)
        self.file_button.setVisible(not theme.presenting)
        self.fault.show_text(" ".join(str(fault) for fault in list(results.faults.values())[:2]))
        prediction = results.prediction
        self.result.show_text(prediction.text if prediction else "")
        set_role(self.result, "answer" if len(self.result.text()) < 17 else "long_answer")
        self.outside.show_text(f"⚠ {prediction.outside[0]}" if prediction and prediction.outside else "")
        self.detail.show_text(self._detail(prediction) if prediction else self._invitation())

    def _invitation(self) -> str:
        workspace = self._tab.workspace
        if workspace.prepared is None:
            return "There is no model to predict with yet."
        if self._tab.results.faults:
            return ""
        what = self._features[0].name if len(self._features) == 1 else "any feature"
        return f"Give a value for {what} to predict {workspace.spec.target}."

    def _detail(self, prediction: Prediction) -> str:
        workspace = self._tab.workspace
        assert workspace.run is not None
        problem, step = workspace.run.problem, workspace.step
        text = f"Predicted {problem.target.name} at step {step.number:,}."
        if not step.number and not workspace.method.start:
            text = "The model has not been trained yet: press Train."
        elif workspace.run.status == "diverged":
            text += " This run diverges, so do not trust it."
        elif prediction.probabilities:
            likeliest = sorted(prediction.probabilities.items(), key=lambda pair: -pair[1])
            text += f" Chances: {listed([f'{label} {percent(p)}' for label, p in likeliest], 6)}."
        elif prediction.low is not None:
            text += f" 95% range: {number(prediction.low)} to {number(prediction.high)}."
        elif reason := why_withheld(problem, step.theta):
            text += f" No 95% range, because {reason}."
        if any(not workspace.typed.get(feature.name, "").strip() for feature in problem.recipe.features):
            text += " Empty fields count as typical."
        return text
