"""The Model card gives the equation at this step and how well it does. Enlarged, it gives both in full."""

from collections.abc import Mapping

from PySide6.QtCore import Qt

from core.analysis.coach.run_diagnosis import closeness
from core.analysis.coefficients import Interpreter
from core.analysis.equation import Equation, equation_notes, equations
from core.analysis.judge import amount
from core.analysis.scores import ClassScores, ScoreId, Scores, score_name, score_text, score_values
from core.formatting import percent
from core.model.model import Model
from core.model.redundancy import target_is_constant
from core.training.problem import Problem
from core.views.columns import correlation_text
from core.words import tr, trn
from gui.panels.view import View
from gui.state.prepared import Judgement
from gui.state.tab_model import TabModel
from gui.theme import TEXT_SIZES
from gui.widgets.controls import button, described, relabel
from gui.widgets.layout import Scroll, column, row
from gui.widgets.text import Caption, FittedText, Part, Text, shortened

# So many characters of the equation are written, in the pane and enlarged.
USUAL_LENGTH, FULL_LENGTH = 130, 2_500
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


def _quality_sentence(problem: Problem, judgement: Judgement, unseen: Mapping[ScoreId, float] | None) -> str:
    """Quotes the test rows, or else the unseen rows as the coach does, or else the training rows."""
    scores, figures = judgement.test or judgement.train, None if judgement.test else unseen
    mark = "≈" if judgement.is_estimate and not figures else ""
    if isinstance(scores, ClassScores):
        share = mark + percent(figures["accuracy"] if figures else scores.accuracy)
        if judgement.test:
            return tr("The model is right for {share} of the test rows.", share=share)
        if figures:
            return tr("The model is right for {share} of unseen rows.", share=share)
        return tr("The model is right for {share} of the rows.", share=share)
    error = mark + amount(problem, figures["rmse"] if figures else (scores.unlogged or scores).rmse)
    if judgement.test:
        return tr("On the test rows, the typical error is {error}.", error=error)
    if figures:
        return tr("On unseen rows, the typical error is {error}.", error=error)
    return tr("The typical error is {error}.", error=error)


def _r_text(problem: Problem) -> str:
    """Gives Pearson's r of a straight line's two variables, over the training rows."""
    if problem.target.classes or len(problem.recipe.terms) != 1 or target_is_constant(problem.factor):
        return ""
    x, y = (problem.factor.triangle / problem.factor.deviations).T
    return f"r = {correlation_text(float(x @ y), 3)}"  # not shown


def _listed_scores(scores: Scores, is_training: bool) -> str:
    values = score_values(scores, is_training).items()
    return " · ".join(
        f"{score_name(id)} {score_text(id, value)}" for id, value in values if value is not None
    )


class ModelView(View):
    depends_on_neighbours = refreshes_unseen = True

    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        self.equation = FittedText(name="equationText")
        self.equation.setAccessibleName(tr("Equation"))
        self.quality, self.details = FittedText(role="muted"), Text(role="large")
        tip = tr(
            "The correlation is a number from −1 to 1. If it is near 0, the points do not follow a "
            "straight line."
        )
        self.correlation = described(Caption(role="muted"), "", tip)
        tip = tr("See the model's errors, coefficients and scores.")
        self.check = button(tr("Check this model"), tip, self._check, "link")
        tip = tr("Read notes about the rows and columns that this model uses or leaves out.")
        self.notes = button("", tip, lambda: self.ask_for("advice"), "link")
        self.add_tools(self.correlation, self.notes)
        texts = column(self.equation, self.quality, row(self.check, None), self.details, None, spacing=3)
        self._page = Scroll(texts)
        self.add((self._page, 1))
        self._written: tuple[object, list[Equation]] = None, []

    def _check(self) -> None:
        self.ask_for("residuals" if self.workspace.mode == "linear" else "confusion")

    def refresh(self) -> None:
        workspace, judgement = self.workspace, self.tab.results.judgement
        run, model = workspace.run, workspace.model
        warnings = workspace.prepared.warnings if workspace.prepared else []
        relabel(self.notes, trn("{count} note", "{count} notes", len(warnings)))
        self.notes.setVisible(bool(warnings))
        self.correlation.setText(_r_text(run.problem) if run and not self.hides_answers else "")
        # Above another card, it keeps one height through a run.
        is_alone = self.is_enlarged or not (self.is_quiet or "predict" in self.neighbours)
        sizes = ("big",) if self.is_enlarged else ("large", "body")
        self.equation.keep_room(0 if is_alone else 3, *(TEXT_SIZES[size] for size in sizes))
        self.quality.keep_room(0 if is_alone else 2, TEXT_SIZES["small"])
        is_usual = not (self.is_quiet or self.is_enlarged) and (is_alone or not self.is_brief)
        self.quality.setVisible(is_usual)
        self.check.setVisible(is_usual and workspace.error is None)
        self.details.setVisible(self.is_enlarged)
        # The card is as tall as its words. A scroll bar would narrow them, and so make itself needed.
        bar = Qt.ScrollBarPolicy
        self._page.setVerticalScrollBarPolicy(
            bar.ScrollBarAsNeeded if self.is_enlarged else bar.ScrollBarAlwaysOff
        )
        if run is None or model is None or judgement is None:
            self.equation.setText(tr("There is no model yet.") if workspace.error else tr("Calculating…"))
            for text in (self.quality, self.details):
                text.setText("")
            return
        length = FULL_LENGTH if self.is_enlarged else USUAL_LENGTH
        self.equation.set_parts(_equation_parts(self._equations(run.problem, model), length))
        self.quality.setText(
            _quality_sentence(run.problem, judgement, self.tab.results.unseen)
            if workspace.is_trained
            else tr("The model is not trained yet.")
        )
        if self.is_enlarged:
            details = self._details(run.problem, model, judgement)
            self.details.setText("\n\n".join(["", *details, closeness(run, workspace.index)]))

    def _equations(self, problem: Problem, model: Model) -> list[Equation]:
        if self._written[0] is not self.workspace.step:
            self._written = self.workspace.step, equations(problem, model)
        return self._written[1]

    def _details(self, problem: Problem, model: Model, judgement: Judgement) -> list[str]:
        lines = equation_notes(model)
        if len(model.theta) == 2 and not model.target.classes:
            term, slope = model.recipe.terms[0], float(model.coefficients[0, 1])
            lines.insert(0, Interpreter(problem, model).sentence(term, slope))
        lines.append(tr("On the training rows: {scores}", scores=_listed_scores(judgement.train, True)))
        if judgement.test:
            lines.append(tr("On the test rows: {scores}", scores=_listed_scores(judgement.test, False)))
        return lines
