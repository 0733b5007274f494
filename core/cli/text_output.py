"""Results as text for a terminal."""

from core.analysis.coach.diagnosis import closeness
from core.analysis.equation import Equation, equation_notes, equations
from core.analysis.prediction import Prediction
from core.cli.console import WIDTH, aligned, wrapped
from core.cli.source import Fitted
from core.formatting import number, percent
from core.views import description


def fit_lines(fitted: Fitted) -> list[str]:
    run, problem = fitted.run, fitted.run.problem
    diagnosis = fitted.diagnosis
    blocks = [
        [
            description.title(problem),
            description.rows_sentence(problem),
            f"{description.method_sentence(run)}; cost {number(run.last.cost, 6)}",
        ]
    ]
    if run.status != "diverged":  # its last numbers mean nothing
        blocks += _model_blocks(fitted)
    coach = wrapped(f"{diagnosis.headline} {diagnosis.why}")
    if run.status != "diverged" and (near := closeness(run, len(run.steps) - 1)) not in diagnosis.why:
        coach += wrapped(f"How close: {near}.")
    if diagnosis.fix:
        coach += wrapped(f"{diagnosis.fix.label}.", "What may help: ")
    blocks += [coach, warning_lines([text for text in fitted.warnings if diagnosis.why not in text])]
    return [line for block in blocks if block for line in ("", *block)][1:]


def _model_blocks(fitted: Fitted) -> list[list[str]]:
    run = fitted.run
    formulas = [line for equation in equations(run.problem, run.model) for line in _equation_lines(equation)]
    coefficients = description.coefficients_of(run)
    return [
        formulas + wrapped(" ".join(equation_notes(run.model)), "  "),
        aligned(description.score_cells(description.scores_of(run, fitted.state.threshold))),
        aligned(description.coefficient_cells(coefficients), text_columns=2 if coefficients[0].label else 1)
        + wrapped(description.withheld_sentence(run), "  "),
    ]


def _equation_lines(equation: Equation) -> list[str]:
    """Broken only between terms."""
    first, *rest = description.equation_pieces(equation)
    lines = [f"  {first}"]
    for part in rest:
        if len(lines[-1]) + len(part) >= WIDTH:
            lines.append("     ")
        lines[-1] += f" {part}"
    return lines


def warning_lines(warnings: list[str]) -> list[str]:
    return [line for warning in warnings for line in wrapped(warning, "Warning: ")]


def prediction_lines(target: str, prediction: Prediction) -> list[str]:
    lines = [f"Predicted {target}: {prediction.text}"]
    if prediction.low is not None:
        lines.append(
            f"  95% prediction interval: {number(prediction.low, 5)} to {number(prediction.high, 5)}"
        )
    if prediction.probabilities:
        lines += aligned([[label, percent(chance)] for label, chance in prediction.probabilities.items()])
    return lines + [f"  {sentence}" for sentence in prediction.outside]
