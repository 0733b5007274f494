"""The equation at this step, what it says, and how well it does."""

from PySide6.QtWidgets import QGridLayout

from core.analysis.coach.diagnosis import closeness
from core.analysis.coefficients import Teller
from core.analysis.equation import Equation, equation_notes, equations
from core.analysis.scores import Scores, headline_scores
from core.engine.model import Model
from core.formatting import counted
from gui.panels.view import View
from gui.state.tab_model import TabModel
from gui.theme import theme
from gui.widgets.controls import button
from gui.widgets.layout import column, holding
from gui.widgets.score_text import score_text
from gui.widgets.text import Caption, Part, Text, set_role

SCORES_SHOWN = 3
# The Coefficients view has all of a longer equation.
MOST_PARTS = 4
_GLUE = "\N{NO-BREAK SPACE}"


def _equation_parts(equation: Equation, most: int) -> list[Part]:
    parts: list[Part] = [(f"{equation.left} =", "")]
    for i, (sign, size, term) in enumerate(equation.parts[:most]):
        lead = f" {sign}{_GLUE}" if i else " " if sign == "+" else " −"
        parts += [(lead, ""), (size, "model"), (term and f"{_GLUE}×{_GLUE}{term}", "")]
    return parts + ([(" + …", "")] if len(equation.parts) > most else [])


class ModelView(View):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        self._tab = tab
        self.equation = Text(role="large", name="equationText")
        self.equation.setAccessibleName("Equation")
        self.meaning, self.closeness = Text(role="muted"), Text(role="muted")
        self.warnings = Text(role="caution", name="warningsText")
        self._warnings_area = holding(column(self.warnings))
        self.warnings_button = button(
            "", "Show or hide what you should know about this fit.", self._toggle, "link"
        )
        self.warnings_button.setAccessibleName("Warnings")
        self._wants_warnings = False
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(1)
        self._cells = [
            [Caption(role="strong" if i and j else "muted", elides=j > 0) for j in range(SCORES_SHOWN + 1)]
            for i in range(3)
        ]
        for i, line in enumerate(self._cells):
            for j, cell in enumerate(line):
                grid.addWidget(cell, i, j)
                grid.setColumnStretch(j, j > 0)
        self.scores = holding(grid)
        self.add_tools(self.warnings_button)
        self._details = holding(column(self.meaning, self.closeness, self._warnings_area, spacing=4))
        self._equation_area = self.equation
        self.add(self._equation_area, self.scores, self._details)
        tab.results.changed.connect(self._refresh)
        theme.changed.connect(self._refresh)

    def _toggle(self) -> None:
        self._wants_warnings = not self._wants_warnings
        self._refresh()

    def _refresh(self) -> None:
        workspace, judgement = self._tab.workspace, self._tab.results.judgement
        run, model = workspace.run, workspace.model
        warnings = workspace.prepared.warnings if workspace.prepared else []
        self.warnings.setText("\n".join(f"• {warning}" for warning in warnings))
        self.warnings_button.setText(
            f"{'▾' if self._wants_warnings else '▸'} {counted(len(warnings), 'warning')}"
        )
        self.warnings_button.setVisible(bool(warnings) and not theme.presenting)
        self._warnings_area.setVisible(bool(warnings) and self._wants_warnings)
        self.scores.setVisible(judgement is not None)
        self._details.setVisible(judgement is not None and not theme.presenting)
        if run is None or model is None or judgement is None:
            self.equation.setText("No model yet." if workspace.error else "Working it out…")
            return
        parts: list[Part] = []
        lines = equations(run.problem, model)
        for equation in lines:
            parts += [
                ("\n" if parts else "", ""),
                *_equation_parts(equation, max(3, MOST_PARTS // len(lines))),
            ]
        set_role(self.equation, "" if len(model.theta) > 3 else "big" if theme.presenting else "large")
        self.equation.set_parts(parts)
        self.meaning.show_text(self._meaning(model))
        self.closeness.setText(f"At step {workspace.step.number:,}, {closeness(run, workspace.index)}.")
        self._show_scores(judgement.train, judgement.test, "≈" if judgement.is_estimate else "")

    def _meaning(self, model: Model) -> str:
        notes = equation_notes(model)
        if len(model.theta) == 2 and not model.target.classes:
            notes.insert(0, Teller(model).sentence(model.recipe.terms[0], float(model.coefficients[0, 1])))
        return " ".join(notes)

    def _show_scores(self, train: Scores, test: Scores | None, mark: str) -> None:
        names = list(headline_scores(train))[:SCORES_SHOWN]
        lines = [["", *names]]
        for label, scores in (("train", train), ("test", test)):
            values = headline_scores(scores) if scores else {}
            lines.append([label, *(mark + score_text(name, values.get(name)) for name in names)])
        for i, (cells, texts) in enumerate(zip(self._cells, lines, strict=True)):
            for j, (cell, text) in enumerate(zip(cells, texts, strict=True)):
                cell.setText(text)
                cell.setVisible(test is not None or (i < 2 and j > 0))
