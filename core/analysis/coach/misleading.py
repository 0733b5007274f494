"""Some numbers are right but easy to misread: an accuracy, a slope, or the error of rows that are alike."""

import math
from dataclasses import replace

import numpy as np

from core.analysis.coach.verdicts import Diagnosis, Fix, Look, offering, scores_look, show_me
from core.analysis.dependence import Dependence, are_alike_in_groups, dependence, may_be_subjects
from core.analysis.inference import infer
from core.analysis.judge import BEYOND_CHANCE, Trial, attempt
from core.analysis.moves import Better, Moves
from core.analysis.significance import HIGH_VIF, inflation
from core.data.name_hints import SUBJECTS
from core.formatting import percent
from core.training.problem import Problem
from core.words import join_sentences, later, tr

# The accuracy says nothing when the model makes this share of the mistakes that the commonest class would…
NEARLY_AS_MANY = 0.9
# …and it flatters when that class has this share of the rows.
COMMON = 0.6
# However alike the features, a coefficient this many standard errors from 0 can be read.
CLEAR = 4
# A slope reverses if it is this many standard errors from 0 on one side, and then on the other.
REVERSAL_Z = 2.5
# Groups that reverse a slope are sought in columns of up to this many labels.
MAX_GROUPS = 20


def majority(trial: Trial) -> Diagnosis | None:
    problem = trial.problem
    if not problem.target.classes:
        return None
    unseen, commonest = trial.unseen, int(problem.class_counts.argmax())
    accuracy, baseline = unseen.figures()["accuracy"], unseen.baseline
    if not COMMON <= baseline < 1 or 1 - accuracy < NEARLY_AS_MANY * (1 - baseline):
        return None
    scored = unseen.is_scored
    called, y = unseen.called()[scored], problem.train.y()[scored]
    why = tr(
        "The model is right for {accuracy} of unseen rows. But if you always answer “{label}”, you are "
        "right for {baseline} of them.",
        accuracy=percent(accuracy),
        label=problem.target.shown_classes[commonest],
        baseline=percent(baseline),
    )
    fix, act = None, tr("Judge the model by its recall and its AUC, not by its accuracy.")
    threshold = min(max(round(float(y.mean()), 2), 0.01), 0.99)
    if len(problem.target.classes) == 2 and _finds_more(y, called, moved := unseen.called(threshold)[scored]):
        label = tr("Move the threshold to {threshold}", threshold=threshold)
        fix = Fix(label, problem.spec, threshold=threshold)
        act = tr(
            "The model now finds {before} of the “{label}” rows. With the suggested change it finds "
            "{after} of them, but it also puts more rows in that class by mistake (false positives).",
            label=problem.target.shown_classes[1 - commonest],
            before=percent(float(np.mean(called[y != commonest] != commonest))),
            after=percent(float(np.mean(moved[y != commonest] != commonest))),
        )
    headline = tr("The accuracy is misleading.")
    return Diagnosis("majority", headline, join_sentences([why, act]), fix, scores_look())


def _finds_more(y: np.ndarray, before: np.ndarray, after: np.ndarray) -> bool:
    """Says whether the mean of the two classes' recalls rises by more than chance."""
    changes = [(after[y == k] == k).astype(float) - (before[y == k] == k) for k in (0, 1)]
    standard_error = math.sqrt(sum(change.var() / len(change) for change in changes))
    return bool(sum(change.mean() for change in changes) > BEYOND_CHANCE * standard_error)


def collinear(problem: Problem) -> Diagnosis | None:
    """Powers, products and the indicators of one label are alike by their nature, and are not judged."""
    terms = problem.recipe.terms
    in_products = {i for term in terms if len(term.parts) > 1 or term.is_of_a_curve for i in term.factors}
    alone = (j for j, term in enumerate(terms) if in_products.isdisjoint(term.factors))
    plain = [j for j in alone if not terms[j].is_indicator]
    if len(plain) < 2 or not (inference := infer(problem, problem.optimum.theta)):
        return None
    columns = problem.factor.triangle[:, plain] / problem.factor.deviations[plain]
    inflations = inflation(np.asarray(np.linalg.qr(columns, mode="r")))
    coefficients = problem.best_model.coefficients
    clearness = np.abs(coefficients / inference.std_errors).max(axis=0)[1:][plain]
    inflations[~(clearness < CLEAR)] = 0
    worst = int(inflations.argmax())
    if inflations[worst] <= HIGH_VIF:
        return None
    likeness = np.abs(columns[:, worst] @ columns)
    likeness[worst] = 0
    names = [problem.recipe.features[terms[j].factors[0]].name for j in plain]
    name, other = names[worst], names[likeness.argmax()]
    why = tr(
        "“{name}” can almost be calculated from the other features, so the model cannot separate its "
        "effect from their effects.",
        name=name,
    )
    if likeness.max() > 0.9:
        why = tr(
            "“{name}” and “{other}” are very strongly correlated, so the model cannot tell which one "
            "matters.",
            name=name,
            other=other,
        )
    act = tr(
        "You can use the predictions. If you want to interpret the coefficients, first remove “{name}” "
        "from the features.",
        name=name,
    )
    look = Look(tr("Show the coefficients"), "coefficients")
    headline = tr("Some features are strongly correlated.")
    return Diagnosis("collinear", headline, join_sentences([why, act]), look=look, tone="calm")


def reversed_slope(moves: Moves) -> Diagnosis | None:
    """Finds an unused column within whose groups a feature's slope has the other sign (Simpson's paradox)."""
    problem, terms = moves.problem, moves.problem.recipe.terms
    factors = [i for term in terms for i in term.factors]
    numbers = (j for j, term in enumerate(terms) if len(term.parts) == 1 and not term.is_indicator)
    slopes = [j for j in numbers if factors.count(terms[j].factors[0]) == 1]
    if problem.target.outputs > 1 or not slopes:
        return None
    found = []
    for column in (column for column in moves.unused if 1 < len(column.levels) <= MAX_GROUPS):
        before, after = (moves.screen.t_values(more)[slopes] for more in (None, moves.block_of(column)))
        strengths = np.where(before * after < 0, np.minimum(np.abs(before), np.abs(after)), 0)
        found.append((float(strengths.max()), slopes[int(strengths.argmax())], column))
    if not found:
        return None
    strength, j, column = max(found, key=lambda one: one[0])
    if strength < REVERSAL_Z or not (other := attempt(moves.trial, moves.adding([column]))):
        return None
    slope, gain = problem.best_model.coefficients[0, j + 1], other.gain_over(moves.trial.errors)
    within = dict(zip(other.problem.recipe.terms, other.problem.best_model.coefficients[0, 1:], strict=True))
    if not (slope * within.get(terms[j], 0) < 0 and gain.is_real(at_least=0)):
        return None
    why = later(
        "In all the rows together, “{target}” falls as “{name}” rises. But among rows with the same "
        "“{group}”, the two rise together."
    )
    if slope > 0:
        why = later(
            "In all the rows together, “{target}” rises as “{name}” rises. But among rows with the same "
            "“{group}”, it falls instead."
        )
    name = problem.recipe.features[terms[j].factors[0]].name
    why = tr(why, target=problem.target.name, name=name, group=column.name)
    adding = Better(tr("Add “{name}”", name=column.name), gain)
    headline = tr("A slope has the opposite sign inside groups of rows.")
    return offering(adding, "reversed_slope", headline, why, show_me("column", name))


def dependent_rows(moves: Moves, other_fix: Fix | None) -> Diagnosis | None:
    """Finds a series or repeated subjects. The fix changes how the error is measured."""
    problem, spec = moves.problem, moves.spec
    if spec.group or spec.order or not (found := dependence(problem) or _subjects_as_feature(problem)):
        return None
    # A curve that the model misses also makes neighbours' errors alike.
    mended = attempt(moves.trial, other_fix.spec) if other_fix and found.kind == "time_series" else None
    if mended and not dependence(mended.problem):
        return None
    if found.kind == "grouped_rows":
        headline = tr("Several rows are about the same person or thing.")
        why = tr(
            "Rows with the same value of “{name}” are similar. So for a new value of “{name}”, the "
            "model's error may be larger than the error shown.",
            name=found.column,
        )
        features = tuple(name for name in spec.features or () if name != found.column)
        fixed = replace(spec, group=found.column, features=features)
        label = tr("Group by “{name}” for testing", name=found.column)
    else:
        headline = tr("The rows are a time series.")
        why = tr(
            "Rows that are close in time have similar errors, so future errors may be larger than the "
            "error shown. Two time series often rise or fall together by chance."
        )
        if found.column is None:
            act = tr("Add a column of row numbers. Then you can test the model on later rows.")
            return Diagnosis(found.kind, headline, join_sentences([why, act]))
        fixed, label = (
            replace(spec, order=found.column),
            tr("Test on later rows, sorted by “{name}”", name=found.column),
        )
    return Diagnosis(found.kind, headline, why, Fix(label, fixed) if fixed.features else None)


def _subjects_as_feature(problem: Problem) -> Dependence | None:
    """Finds a feature that names the subjects, with which the model can say nothing of a new one."""
    rows = problem.train.sample(20_000)
    for column in map(problem.table.column, problem.spec.features or ()):
        is_subject = column.levels and column.name in SUBJECTS and may_be_subjects(column, rows.table_rows())
        if is_subject and are_alike_in_groups(rows.y(), column.values[rows.table_rows()]):
            return Dependence("grouped_rows", column.name)
    return None
