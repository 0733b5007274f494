"""Each training row has a residual, which the diagnostic plots show beside its influence."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any

import numpy as np

from core.analysis.inference import overdispersion
from core.analysis.influence import effective_parameters, externally_studentized, influence_on, residual_sd
from core.analysis.sampling import sample_with_extremes
from core.analysis.unusual import unusual_rows
from core.data.read.names import unique_names
from core.model.model import Model, decide, row_scores
from core.model.rows import Rows, Selection
from core.table import Column, Floats, Indices, Table
from core.training.problem import Problem
from core.words import Message, Wording, tr

NO_BEST_FIT = Wording(
    "influence.no_best_fit", "There is no best fit, so a row's influence cannot be measured."
)
OTHER_LOSS = Wording("influence.other_loss", "A row's influence on the fit cannot be measured for this loss.")
PERFECT = Wording("influence.perfect", "The fit is perfect, so there are no errors to compare.")
NOT_THERE = Wording(
    "influence.not_there", "A row's influence is measured at the best fit, and training has not reached it."
)


@dataclass(frozen=True, eq=False)
class RowChecks:
    rows: Indices  # of the table
    # These are in the units that were fitted. With two classes, they are the positive one's chance and
    # whether the row has it. With more, they are the chance of the row's own class, and 1.
    fitted: Floats
    actual: Floats
    unusual: tuple[int, ...]
    # This is NaN for a row that has a term to itself. For classes, it is the standardized Pearson residual.
    studentized: Floats | None = None
    leverage: Floats | None = None
    cooks: Floats | None = None
    withheld: Message | None = None
    # A sample has more than its share of extremes, so it keeps each residual's rank among all the rows.
    shares_below: Floats | None = None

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
    """Checks every training row. A `limit` keeps a sample of that size, and the rows that stand out."""
    unusual, rows, reason = unusual_rows(problem).rows, problem.train, _why_no_influence(problem, theta)
    fitted, actual = fitted_and_actual(problem.model(theta), rows)
    figures = {"fitted": fitted, "actual": actual} | ({} if reason else _influence_figures(problem))

    def checks_of(which: Selection) -> RowChecks:
        own: dict[str, Any] = {name: values[which] for name, values in figures.items()}
        return RowChecks(rows.table_rows()[which], unusual=unusual, withheld=reason, **own)

    checks = checks_of(slice(None))
    if limit is None or limit >= len(rows):
        return checks
    kept = sample_with_extremes(len(rows), limit, figures.values())
    kept = np.union1d(kept, np.flatnonzero(np.isin(checks.rows, unusual)))
    errors = _scaled_residuals(checks)
    in_order = np.sort(errors[np.isfinite(errors)])
    shares = np.searchsorted(in_order, errors[kept], "right") / (len(in_order) + 1)
    return replace(checks_of(kept), shares_below=shares)


@np.errstate(divide="ignore", invalid="ignore")
def _influence_figures(problem: Problem) -> dict[str, Floats]:
    found = influence_on(problem, problem.train)
    studentized, cooks = found.standardized, found.shift / effective_parameters(problem)
    if problem.is_least_squares:
        sigma, df_resid = residual_sd(problem)
        studentized, cooks = externally_studentized(studentized / sigma, df_resid), cooks / sigma**2
    elif dispersion := overdispersion(problem):
        studentized, cooks = studentized / dispersion**0.5, cooks / dispersion
    return {"studentized": studentized, "leverage": found.leverage, "cooks": cooks}


def fitted_and_actual(model: Model, rows: Rows) -> tuple[Floats, Floats]:
    """Returns the fitted and actual values of any rows, as `RowChecks` has them."""
    scores, y = row_scores(model, rows), rows.y()
    if not model.target.classes:
        return model.loss.predict(scores[0]), y
    chances = model.chances_from(scores)
    if len(chances) == 2:
        return chances[1], y
    return chances[y.astype(np.intp), np.arange(len(y))], np.ones(len(y))


def with_predictions(problem: Problem, model: Model, threshold: float) -> Table:
    """Returns the table with each used row's prediction and residual, after the target."""
    table, classes = problem.table, model.target.shown_classes
    target = table.column(model.target.name)
    predicted, chances, residuals = np.full((3, table.rows), np.nan)
    for rows in filter(None, (problem.train, problem.test)):
        at, scores = rows.table_rows(), row_scores(model, rows)
        if classes:
            predicted[at] = decide(model.chances_from(scores), threshold)
            chances[at], actual = fitted_and_actual(model, rows)
            residuals[at] = actual - chances[at]
        else:
            predicted[at] = model.values_from(scores[0])
            residuals[at] = target.values[at] - predicted[at]
    added = [Column(tr("predicted"), "category" if classes else "number", predicted, classes)]
    if len(classes) == 2:
        added.append(Column(tr("probability of {label}", label=classes[1]), "number", chances))
    elif classes:
        added.append(Column(tr("probability of its actual class"), "number", chances))
    added.append(Column(tr("residual"), "number", residuals))
    names = unique_names([*table.names, *(column.name for column in added)])[0][len(table.names) :]
    added = [replace(c, name=name, values=_rounded(c.values)) for c, name in zip(added, names, strict=True)]
    used = [table.column(feature.name) for feature in model.recipe.features]
    return replace(table, columns=tuple(dict.fromkeys([target, *added, *used, *table.columns])))


def _rounded(values: Floats) -> Floats:
    """Rounds to the fifth digit of a value of the usual size, since a grid shows every digit."""
    sizes = np.abs(values[np.isfinite(values)])
    usual = float(np.median(sizes)) if len(sizes) else 0.0
    return values.round(min(12, max(0, 4 - math.floor(math.log10(usual or 1))))) + 0.0


def _why_no_influence(problem: Problem, theta: Floats) -> Message | None:
    if problem.optimum.separated:
        return NO_BEST_FIT()
    if not problem.loss.is_likelihood:
        return OTHER_LOSS()
    if problem.design.perfect:
        return PERFECT()
    return None if problem.is_at_optimum(theta) else NOT_THERE()


def _scaled_residuals(checks: RowChecks) -> Floats:
    errors = checks.studentized
    if errors is None or not np.isfinite(errors).any():
        errors = checks.residuals - checks.residuals.mean()
        errors = errors / (errors.std() or 1.0)
    return errors


def qq_points(checks: RowChecks) -> QQ:
    errors = _scaled_residuals(checks)
    known = np.flatnonzero(np.isfinite(errors))
    order = known[np.argsort(errors[known], kind="stable")]
    shares = np.arange(1, len(order) + 1) / (len(order) + 1)
    shares = shares if checks.shares_below is None else checks.shares_below[order]
    return QQ(checks.rows[order], np.array(list(map(NormalDist().inv_cdf, shares.tolist()))), errors[order])
