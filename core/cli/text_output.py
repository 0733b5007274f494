"""Writes results as text for a terminal."""

import shlex
from typing import TYPE_CHECKING

from core.analysis.coach.run_diagnosis import closeness
from core.analysis.coach.verdicts import Diagnosis
from core.analysis.equation import Equation, equation_notes, equations
from core.analysis.held_out import error_name
from core.analysis.improve import no_gain_sentence
from core.analysis.significance import anova, facts
from core.cli.console import WIDTH, aligned, wrapped
from core.cli.source import Fitted
from core.formatting import number
from core.model.settings import SETTINGS
from core.views import description
from core.views.checking.tables import anova_cells
from core.words import join_sentences, tr

if TYPE_CHECKING:
    from core.analysis.prediction import Prediction

INDENT = "  "


def fit_lines(fitted: Fitted) -> list[str]:
    blocks = [_ladder(fitted), _heading(fitted)]
    if fitted.run.status != "diverged":  # its last numbers mean nothing
        blocks += _model_blocks(fitted)
    repeated = fitted.diagnosis.why
    blocks += [_coach(fitted), warning_lines([text for text in fitted.warnings if repeated not in text])]
    return [line for block in blocks if block for line in ("", *block)][1:]


def _ladder(fitted: Fitted) -> list[str]:
    if len(fitted.ladder) < 2:
        return wrapped(no_gain_sentence()) if fitted.ladder else []
    rows = [[rung.words or tr("Your starting model"), number(rung.unseen.error)] for rung in fitted.ladder]
    return aligned([[tr("Improve"), error_name(fitted.run.problem)], *rows])


def _heading(fitted: Fitted) -> list[str]:
    run, spec, row_use = fitted.run, fitted.run.problem.spec, fitted.run.problem.design.row_use
    rows = description.rows_sentence(run.problem)
    if row_use.other:
        rows += f" ({row_use.other_text}: --missing {row_use.other})"  # not shown
    lines = [description.title(run.problem), *wrapped(rows), *wrapped(description.method_sentence(run))]
    # Improve and curves bring in a penalty that nobody typed.
    lines += [SETTINGS[id].phrase(value) for id, value in spec.lambdas.items() if id not in fitted.tuned]
    if fitted.tuned:
        chosen = [f"--{name} {number(getattr(spec, name), 6)}" for name in fitted.tuned]
        lines.append(tr("Cross-validation chose {settings}.", settings=chosen))
    return [*lines, tr("Cost: {cost}", cost=number(run.last.cost, 6))]


def _model_blocks(fitted: Fitted) -> list[list[str]]:
    run = fitted.run
    formulas = [line for equation in equations(run.problem, run.model) for line in _equation_lines(equation)]
    level, variance = fitted.state.intervals.level, anova(run.problem, run.last.theta)
    coefficients, inference = description.coefficients_of(run, level)
    cells = description.cells_of(description.coefficient_columns(coefficients, inference))
    return [
        formulas + wrapped(join_sentences(equation_notes(run.model)), INDENT),
        aligned(description.score_cells(description.scores_of(run, fitted.state.threshold)))
        + _unseen(fitted),
        aligned(cells, text_columns=2 if coefficients[0].label else 1)
        + wrapped(description.withheld_sentence(run), INDENT),
        aligned(
            [[fact.name, fact.text] for fact in facts(run.problem, run.last.theta, level)], text_columns=2
        ),
        aligned(anova_cells(variance)) if variance else [],
    ]


def _unseen(fitted: Fitted) -> list[str]:
    """Gives the best fit's error on unseen rows. A run that stopped short shows it only on request."""
    unseen = fitted.cross_validation if fitted.run.status == "step_limit" else fitted.unseen
    return wrapped(description.unseen_sentence(unseen, fitted.state.threshold), INDENT) if unseen else []


def _coach(fitted: Fitted) -> list[str]:
    run, diagnosis = fitted.run, fitted.diagnosis
    near = closeness(run, len(run.steps) - 1)
    is_said = run.status == "diverged" or diagnosis.kind == "separated" or near in diagnosis.why
    lines = _verdict(fitted, diagnosis, "" if is_said else near)
    return lines + [line for other in diagnosis.others for line in _verdict(fitted, other)]


def _verdict(fitted: Fitted, diagnosis: Diagnosis, remark: str = "") -> list[str]:
    lines = wrapped(join_sentences([diagnosis.headline, diagnosis.why, remark]))
    if diagnosis.fix:
        lines += wrapped(tr("What may help: {fix}.", fix=diagnosis.fix.label), INDENT)
        lines.append(INDENT + shlex.join(fitted.options_for(diagnosis.fix)))
    if diagnosis.look and diagnosis.look.view == "improve":
        lines += wrapped(tr("--improve may find an even better model."), INDENT)
    return lines


def _equation_lines(equation: Equation) -> list[str]:
    """Breaks an equation into lines, only between its terms."""
    first, *rest = description.equation_pieces(equation)
    lines = [f"{INDENT}{first}"]
    for part in rest:
        if len(lines[-1]) + len(part) >= WIDTH:
            lines.append("     ")
        lines[-1] += f" {part}"
    return lines


def warning_lines(warnings: list[str]) -> list[str]:
    return [line for warning in warnings for line in wrapped(warning, tr("Warning:") + " ")]


def prediction_lines(target: str, prediction: "Prediction") -> list[str]:
    remarks = (*prediction.details, *prediction.outside, *prediction.notes)
    answer = tr("Predicted {target}: {answer}", target=target, answer=prediction.text)
    return [answer, *(line for remark in remarks for line in wrapped(remark, INDENT))]
