"""The Model card gives the equation at this step and how well it does. Enlarged, it gives both in full."""

from PySide6.QtCore import Qt

from core.analysis.coach.run_diagnosis import closeness
from core.analysis.coefficients import Interpreter
from core.analysis.equation import Equation, equation_notes, equations
from core.analysis.scores import ClassScores, Scores, score_name, score_text, score_values
from core.data.display import shown_amount
from core.formatting import number, percent
from core.model.model import Model
from core.training.problem import Problem
from core.words import tr, trn
from gui.panels.view import View
from gui.state.prepared import Judgement
from gui.state.tab_model import TabModel
from gui.widgets.controls import button, relabel
from gui.widgets.layout import Scroll, column, row
from gui.widgets.text import Part, Text, set_role, shortened

# The equation may take this many characters in a low window, in a usual one, and enlarged.
BRIEF_LENGTH, USUAL_LENGTH, FULL_LENGTH = 60, 90, 2_500
_NO_BREAK_SPACE = "\N{NO-BREAK SPACE}"


def _equation_parts(lines: list[Equation], length: int) -> list[Part]:
    """Returns as much of the equations as fits, with … for the rest. The first term is always given."""
    parts: list[Part] = []
    for equation in lines:
        if parts and len(str(equation)) > length:
            return [*parts, (" …", "")]
        new_line = "\n" if parts else ""
        parts.append((f"{new_line}{shortened(equation.left)} =", ""))
        length -= len(parts[-1][0])
        for i, (sign, size, term) in enumerate(equation.parts):
            length -= len(size) + len(shortened(term)) + (6 if term else 0)
            if i and length < 0 and term:
                return [*parts, (" + …", "")]
            lead = f" {sign}{_NO_BREAK_SPACE}" if i else " " if sign == "+" else " −"
            parts += [
                (lead, ""),
                (size, "model"),
                (f"{_NO_BREAK_SPACE}×{_NO_BREAK_SPACE}" if size and term else "", ""),
                (shortened(term), ""),
            ]
    return parts


def _quality_sentence(problem: Problem, judgement: Judgement) -> str:
    scores, is_test = judgement.test or judgement.train, judgement.test is not None
    mark = "≈" if judgement.is_estimate else ""
    if isinstance(scores, ClassScores):
        share = mark + percent(scores.accuracy)
        if is_test:
            return tr("It is right about {share} of the test rows.", share=share)
        return tr("It is right about {share} of the rows.", share=share)
    if problem.target.log:
        error = mark + number(scores.rmse, 3)
        if is_test:
            return tr("On the test rows, the typical error of the log is {error}.", error=error)
        return tr("The typical error of the log is {error}.", error=error)
    error = mark + shown_amount(problem.table.column(problem.target.name), scores.rmse, 3)
    if is_test:
        return tr("On the test rows, the typical error is {error}.", error=error)
    return tr("The typical error is {error}.", error=error)


def _listed_scores(scores: Scores, is_training: bool) -> str:
    values = score_values(scores, is_training).items()
    return " · ".join(
        f"{score_name(id)} {score_text(id, value)}" for id, value in values if value is not None
    )


class ModelView(View):
    refreshes_unseen = True

    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        self.equation = Text(role="large", name="equationText")
        self.equation.setAccessibleName(tr("Equation"))
        self.quality, self.details = Text(role="muted"), Text(role="large")
        tip = tr("See its errors, coefficients and scores.")
        self.check = button(tr("Check this model"), tip, self._check, "link")
        tip = tr("See what you should know about the rows and columns of this model.")
        self.notes = button("", tip, lambda: self.ask_for("advice"), "link")
        self.add_tools(self.notes)
        texts = column(self.equation, self.quality, row(self.check, None), self.details, None, spacing=3)
        self._page = Scroll(texts)
        self.add((self._page, 1))
        self._tallest_for: object = None
        self._written: tuple[object, list[Equation]] = None, []

    def _check(self) -> None:
        self.ask_for("residuals" if self.workspace.mode == "linear" else "confusion")

    def refresh(self) -> None:
        workspace, judgement = self.workspace, self.tab.results.judgement
        run, model = workspace.run, workspace.model
        warnings = workspace.prepared.warnings if workspace.prepared else []
        relabel(self.notes, trn("{count} note", "{count} notes", len(warnings)))
        self.notes.setVisible(bool(warnings))
        is_usual = not (self.is_brief or self.is_quiet or self.is_enlarged)
        self.quality.setVisible(is_usual)
        self.check.setVisible(is_usual and workspace.error is None)
        self.details.setVisible(self.is_enlarged)
        # The card is as tall as its words. A scroll bar would narrow them, and so make itself needed.
        bar = Qt.ScrollBarPolicy
        self._page.setVerticalScrollBarPolicy(
            bar.ScrollBarAsNeeded if self.is_enlarged else bar.ScrollBarAlwaysOff
        )
        if run is None or model is None or judgement is None:
            self.equation.setText(tr("There is no model yet.") if workspace.error else tr("Working it out…"))
            for text in (self.quality, self.details):
                text.setText("")
            return
        length = FULL_LENGTH if self.is_enlarged else BRIEF_LENGTH if self.is_brief else USUAL_LENGTH
        set_role(self.equation, "big" if self.is_enlarged else "large" if len(model.theta) == 2 else "")
        self.equation.set_parts(_equation_parts(self._equations(run.problem, model), length))
        self._hold_height((run.problem, self.equation.width(), self.equation.font().pixelSize(), length))
        self.quality.setText(
            _quality_sentence(run.problem, judgement)
            if workspace.is_trained
            else tr("It is not trained yet.")
        )
        if self.is_enlarged:
            details = self._details(run.problem, model, judgement)
            self.details.setText("\n\n".join(["", *details, closeness(run, workspace.index)]))

    def _equations(self, problem: Problem, model: Model) -> list[Equation]:
        if self._written[0] is not self.workspace.step:
            self._written = self.workspace.step, equations(problem, model)
        return self._written[1]

    def _hold_height(self, of: object) -> None:
        """Keeps the equation from shrinking during a run, or the card below would jump about."""
        least = (
            self.equation.minimumHeight() if of == self._tallest_for and self.tab.playback.is_playing else 0
        )
        self._tallest_for = of
        self.equation.setMinimumHeight(0)
        if self.tab.playback.is_playing:
            self.equation.setMinimumHeight(max(least, self.equation.heightForWidth(self.equation.width())))

    def _details(self, problem: Problem, model: Model, judgement: Judgement) -> list[str]:
        lines = equation_notes(model)
        if len(model.theta) == 2 and not model.target.classes:
            lines.insert(
                0,
                Interpreter(problem, model).sentence(model.recipe.terms[0], float(model.coefficients[0, 1])),
            )
        lines.append(tr("On the training rows: {scores}", scores=_listed_scores(judgement.train, True)))
        if judgement.test:
            lines.append(tr("On the test rows: {scores}", scores=_listed_scores(judgement.test, False)))
        return lines
