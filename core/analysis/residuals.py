"""Each training row has a residual, which the diagnostic plots show beside its influence."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from core.analysis.inference import overdispersion
from core.analysis.influence import effective_parameters, externally_studentized, influence_on, residual_sd
from core.analysis.unusual import unusual_rows
from core.model.model import Model, row_scores
from core.model.rows import Rows
from core.table import Floats, Indices
from core.training.problem import Problem
from core.words import Message, Wording

SEPARATED = Wording(
    "influence.separated", "The classes are separated, so there is no best fit for a row to move."
)
NO_BEST_FIT = Wording("influence.no_best_fit", "There is no best fit for a row to move.")
OTHER_LOSS = Wording("influence.other_loss", "A row's influence on the fit cannot be measured for this loss.")
PERFECT = Wording("influence.perfect", "The fit is perfect, so there are no errors to compare.")
NOT_THERE = Wording(
    "influence.not_there", "A row's pull is measured at the best fit, and this step is not there."
)


@dataclass(frozen=True, eq=False)
class RowChecks:
    rows: Indices  # of the table
    # In the units that were fitted. With two classes, the positive one's chance and whether the row has it;
    # with more, the chance of the row's own class, and 1.
    fitted: Floats
    actual: Floats
    unusual: tuple[int, ...]
    # NaN for a row that has a term to itself. For classes, the standardized Pearson residual.
    studentized: Floats | None = None
    leverage: Floats | None = None
    cooks: Floats | None = None
    withheld: Message | None = None

    @property
    def residuals(self) -> Floats:
        return self.actual - self.fitted


@dataclass(frozen=True, eq=False)
class QQ:
    """These are the points of a Q-Q plot. Normal errors lie along observed = expected."""

    rows: Indices
    expected: Floats
    observed: Floats


def row_checks(problem: Problem, theta: Floats, limit: int | None = None) -> RowChecks:
    """Checks every training row, or a sample of about `limit` that includes the unusual ones."""
    unusual, rows = unusual_rows(problem).rows, problem.train
    if limit is not None and limit < len(rows):
        chosen = np.union1d(rows.sample(limit).table_rows(), np.array(unusual, np.intp))
        rows = Rows(rows.recipe, rows.all_inputs, rows.all_y, chosen)
    fitted, actual = fitted_and_actual(problem.model(theta), rows)
    if reason := _why_no_influence(problem, theta):
        return RowChecks(rows.table_rows(), fitted, actual, unusual, withheld=reason)
    found = influence_on(problem, rows)
    studentized, cooks = found.standardized, found.shift / effective_parameters(problem)
    if problem.is_least_squares:
        sigma, df_resid = residual_sd(problem)
        with np.errstate(divide="ignore", invalid="ignore"):
            studentized, cooks = externally_studentized(studentized / sigma, df_resid), cooks / sigma**2
    elif dispersion := overdispersion(problem):
        studentized, cooks = studentized / dispersion**0.5, cooks / dispersion
    return RowChecks(rows.table_rows(), fitted, actual, unusual, studentized, found.leverage, cooks)


def fitted_and_actual(model: Model, rows: Rows) -> tuple[Floats, Floats]:
    """Returns the fitted and actual values of any rows, as `RowChecks` has them."""
    scores, y = row_scores(model, rows), rows.y()
    if not model.target.classes:
        return model.loss.predict(scores[0]), y
    chances = model.chances_from(scores)
    if len(chances) == 2:
        return chances[1], y
    return chances[y.astype(np.intp), np.arange(len(y))], np.ones(len(y))


def _why_no_influence(problem: Problem, theta: Floats) -> Message | None:
    if problem.optimum.separated:
        return SEPARATED() if problem.target.classes else NO_BEST_FIT()
    if not problem.loss.is_likelihood:
        return OTHER_LOSS()
    if problem.design.perfect:
        return PERFECT()
    return None if problem.is_at_optimum(theta) else NOT_THERE()


def qq_points(checks: RowChecks) -> QQ:
    errors = checks.studentized
    if errors is None or not np.isfinite(errors).any():
        errors = checks.residuals - checks.residuals.mean()
        errors = errors / (errors.std() or 1.0)
    known = np.flatnonzero(np.isfinite(errors))
    order = known[np.argsort(errors[known], kind="stable")]
    shares = np.arange(1, len(order) + 1) / (len(order) + 1)
    return QQ(checks.rows[order], np.array(list(map(NormalDist().inv_cdf, shares.tolist()))), errors[order])
