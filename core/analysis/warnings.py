"""Everything that someone who relies on a run should be told."""

from core.analysis.coach.diagnosis import diagnose
from core.engine.problem import Problem
from core.engine.run import Run
from core.formatting import percent

RARE_CLASS = 0.1


def problem_warnings(problem: Problem) -> list[str]:
    used = [problem.target.name, *(feature.name for feature in problem.recipe.features)]
    notes = [note for name in used for note in problem.table.column(name).notes]
    warnings = [*problem.table.reading.warnings, *notes, *problem.design.warnings]
    if problem.perfect:
        warnings.append(
            "The best fit is perfect: it passes through every training row. Either there are no more rows "
            "than parameters, or the target was worked out from the features."
        )
    if problem.optimum.separated:
        warnings.append(
            "The classes are separated, for some or all of the rows, so no best fit exists. The model can "
            "classify, but its coefficients and chances are too sure. A penalty gives a best fit."
        )
    if not problem.is_linear:
        shares = problem.class_counts / len(problem.train)
        if shares.min() < RARE_CLASS * 2 / len(shares):
            warnings.append(
                f"The classes are very unequal: “{problem.target.classes[shares.argmin()]}” is "
                f"{percent(shares.min())} of the rows, and always guessing the commonest is right "
                f"{percent(shares.max())} of the time. Judge the model by recall and precision, not accuracy."
            )
    return warnings


def run_warnings(run: Run) -> list[str]:
    warnings = problem_warnings(run.problem)
    if run.status == "diverged":
        warnings.append(f"The run diverged. {diagnose(run).why} Use a smaller rate.")
    elif run.status == "step_limit":
        warnings.append("The run stopped before it reached the optimum.")
    return warnings
