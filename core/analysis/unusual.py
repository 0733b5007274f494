"""An influential row moves the fit far by itself. It may be a slip of units, a −999 or a stray total.

Two such rows hide each other from the usual measures. So every suspect is left out at once, and each is then
judged against the fit to the rest.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from core.analysis.distributions import critical_value
from core.analysis.influence import externally_studentized, influence_on, inverse_hessian_root, residual_sd
from core.errors import UserError
from core.model.features import picked
from core.model.model import by_row, row_scores
from core.model.rows import Rows
from core.model.split import Split
from core.progress import checkpoint
from core.table import Floats, Indices
from core.training.problem import Problem, once_per_problem, prepare

MIN_ROWS, MIN_DF_RESID = 6, 3
# More than this share of the rows are a group of their own, and nothing unusual.
LARGEST_SHARE = 0.15
# So are more rows than this, unless they share one value, as a code for “missing” does.
MAX_ROWS = 8
# How often a table of normal errors may have a row that looks too far from the fit to be chance.
FALSE_ALARMS = 0.01
# A value is stray at this many standard deviations of the others. Among positive ones, its log must be far
# too, since a skewed column has a long tail by nature.
STRAY, STRAY_LOG = 6, 4.5
# However many values lie this many standard deviations out, they are no natural group.
WILD = 100
ROWS_FOR_THE_SPREAD = 2_000
# Among more rows than this, only a stray value can move the fit far.
MAX_ROWS_LEFT_OUT = 20_000


@dataclass(frozen=True)
class Unusual:
    rows: tuple[int, ...] = ()  # of the table, the worst first
    # This is the column in which each of them has a stray value, if there is one.
    column: str | None = None


class _Strays(NamedTuple):
    column: str
    rows: Indices  # places among the training rows
    # This is true if they hold most of the column's variance, and so set its coefficient by themselves.
    rule_the_column: bool


@once_per_problem
@np.errstate(all="ignore")
def unusual_rows(problem: Problem) -> Unusual:
    train = problem.train
    if len(train) < MIN_ROWS or problem.design.perfect:
        return Unusual()
    strays = list(_stray_values(problem))
    is_suspect = np.zeros(len(train), bool)
    for found in (_far_from_the_fit(problem), *(stray.rows for stray in strays)):
        is_suspect[found] = True
    if not 0 < np.count_nonzero(is_suspect) <= max(1, 2 * LARGEST_SHARE * len(train)):
        return Unusual()
    suspects, rows = np.flatnonzero(is_suspect), train.table_rows()
    try:
        rest = prepare(problem.table, problem.spec, rows=Split(rows[~is_suspect], rows[suspects]))
    except UserError:
        return Unusual()
    if problem.is_least_squares:
        influences = _influence_on_least_squares(problem, rest, suspects, strays)
    else:
        influences = _influence_on_any_loss(problem, rest)
    influential = suspects[np.argsort(-influences, kind="stable")[: np.count_nonzero(influences)]]
    columns = (stray.column for stray in strays if len(influential) and set(influential) <= set(stray.rows))
    return Unusual(tuple(rows[influential].tolist()), next(columns, None))


def _far_enough(problem: Problem) -> float:
    """Returns how far the other rows' predictions must move, as summed squares over the errors' variance.

    That is a Cook's distance of 1, or less with very many terms; and enough to be seen among many rows.
    """
    return max(min(problem.parameter_count, 20), len(problem.train) / 200)


def _far_from_the_fit(problem: Problem) -> Indices:
    rows = len(problem.train)
    if not problem.is_least_squares or rows > MAX_ROWS_LEFT_OUT:
        return np.empty(0, np.intp)
    sigma, df_resid = residual_sd(problem)
    if df_resid <= MIN_DF_RESID:
        return np.empty(0, np.intp)
    found = influence_on(problem, problem.train)
    t = np.abs(externally_studentized(found.standardized / sigma, df_resid))
    is_far = t > critical_value(5 * FALSE_ALARMS / rows, df_resid - 1)
    influences = np.where(is_far, t**2 * np.maximum(found.leverage, _far_enough(problem) / df_resid), 0)
    worst = np.argsort(-influences)[:MAX_ROWS]
    return worst[influences[worst] > _far_enough(problem) / 2]


def _stray_values(problem: Problem) -> Iterator[_Strays]:
    train, features = problem.train, problem.recipe.features
    used = {part.feature for term in problem.recipe.terms for part in term.parts if part.level is None}
    columns = [(features[i].name, train.all_inputs[i], features[i].transform) for i in sorted(used)]
    if problem.is_least_squares:
        columns.insert(0, (problem.target.name, train.all_y, lambda values: values))
    few = train.table_rows(np.arange(0, len(train), len(train) // ROWS_FOR_THE_SPREAD + 1))
    for name, column, transform in columns:
        checkpoint()
        values = transform(picked(column, train.index))
        rows, share = _stray_among(values, np.sort(transform(column[few])))
        if 0 < len(rows) <= max(1, LARGEST_SHARE * len(train)) and share > 0.2:
            yield _Strays(name, rows, share > 0.85)


def _stray_among(values: Floats, sample: Floats) -> tuple[Indices, float]:
    """Returns the places of the values far from all the others, and their share of the variance."""
    low, middle, high = (sample[round(share * (len(sample) - 1))] for share in (0.2, 0.5, 0.8))
    limit = STRAY * (high - low) / 1.68  # as many standard deviations, if the values were normal
    if not limit and len(others := np.abs(sample[sample != middle] - middle)) >= 3:  # mostly one value
        limit = STRAY * np.sort(others)[len(others) // 2]
    if not limit or max(values.max() - middle, middle - values.min()) <= limit:
        return np.empty(0, np.intp), 0.0
    usual, far = sample[np.abs(sample - middle) <= limit], np.flatnonzero(np.abs(values - middle) > limit)
    distances = np.abs(values[far] - usual.mean()) / usual.std()
    is_stray = distances > STRAY
    if usual[0] >= 0:
        logs = np.log(usual[usual > 0])
        is_stray &= ~(np.abs(np.log(values[far]) - logs.mean()) < STRAY_LOG * logs.std())
    if np.count_nonzero(is_stray) > MAX_ROWS:
        is_stray &= distances > _beyond_the_crowd(distances[is_stray])
    squares = np.square(distances)
    return far[is_stray], float(squares[is_stray].sum() / (squares.sum() + len(values)))


def _beyond_the_crowd(distances: Floats) -> float:
    """Returns the distance past which a few values stand well apart even from the other far ones."""
    distinct = np.unique(distances)[::-1][: MAX_ROWS + 1]
    if len(distinct) <= 2 or distances.min() > WILD:
        return 0.0
    gaps = np.flatnonzero(distinct[:-1] > 3 * distinct[1:])
    return min(WILD, float(distinct[gaps[-1] + 1 if len(gaps) else 0]))


def _influence_on_least_squares(
    problem: Problem, rest: Problem, suspects: Indices, strays: list[_Strays]
) -> Floats:
    """Returns how far each suspect alone would move the fit to the rest, or 0 if it is cleared."""
    sigma, df_resid = residual_sd(rest)
    if df_resid < MIN_DF_RESID or rest.test is None:
        return np.zeros(len(suspects))
    terms = rest.scaler.apply(rest.recipe, rest.test.inputs())
    variance = np.square(inverse_hessian_root(rest).T @ terms).sum(axis=0)
    predicted = rest.optimum.theta @ terms
    least_sigma = max(sigma, 1e-9 * rest.factor.deviations[-1], 1e-100)
    sigmas = np.maximum(_residual_sd_near(rest, predicted), least_sigma)
    t = np.abs(rest.test.y() - predicted) / (sigmas * np.sqrt(1 + variance))
    # A row whose squared error equals all the others' together spoils every score, wherever it lies.
    influences = t**2 * np.maximum(variance / (1 + variance), _far_enough(problem) / df_resid)
    limits = np.full(len(suspects), critical_value(FALSE_ALARMS / len(problem.train), df_resid))
    rules = np.zeros(len(suspects), bool)
    for stray in strays:
        among = np.searchsorted(suspects, stray.rows)
        if stray.column != problem.target.name:  # chosen without a look at its error, so one test is enough
            limits[among] = critical_value(FALSE_ALARMS, df_resid)
            rules[among] |= stray.rule_the_column
    return np.where(rules | ((t > limits) & (influences > _far_enough(problem))), influences + 1e-9, 0)


def _residual_sd_near(problem: Problem, predicted: Floats) -> Floats:
    """Returns the residual SD of the quarter of the rows with the nearest predictions."""
    rows = problem.train.sample(ROWS_FOR_THE_SPREAD)
    theirs = row_scores(problem.best_model, rows)[0]
    order, count = np.argsort(theirs), math.ceil(len(rows) / 4)
    sums = np.append(0, np.cumsum(np.square(rows.y() - theirs)[order]))
    first = np.clip(np.searchsorted(theirs[order], predicted) - count // 2, 0, len(rows) - count)
    return np.sqrt((sums[first + count] - sums[first]) / count)


def _influence_on_any_loss(problem: Problem, rest: Problem) -> Floats:
    """Returns the loss of each suspect that the rest would get badly wrong, if together they harm the fit."""
    assert rest.test is not None
    usual = rest.train.sample(MAX_ROWS_LEFT_OUT)
    without, theirs = _fitted_errors(rest, usual), _fitted_errors(rest, rest.test)
    with_them = _fitted_errors(problem, replace(problem.train, index=usual.table_rows()))
    variance = 0.5 if problem.target.classes else without.mean()
    harm = len(rest.train) * (with_them.mean() - without.mean()) / variance
    return np.where((harm > _far_enough(problem)) & (theirs > 9 * variance), theirs, 0)


def _fitted_errors(problem: Problem, rows: Rows) -> Floats:
    """Returns each row's squared error or, where the loss is a likelihood, its loss."""
    loss, scores = problem.loss, by_row(row_scores(problem.best_model, rows))
    return loss.value(scores, rows.y()) if loss.is_likelihood else loss.judged_error(scores, rows.y())
