"""Some numbers are right but easy to misread: an accuracy, or the coefficients of collinear features."""

import math

import numpy as np

from core.analysis.coach.trials import BEYOND_CHANCE, Bench
from core.analysis.coach.verdicts import Diagnosis, Fix, Look
from core.analysis.inference import infer
from core.analysis.significance import HIGH_VIF, inflation
from core.formatting import percent
from core.model.model import decide
from core.words import tr

# The accuracy says nothing when the model makes this share of the mistakes that the commonest class would…
NEARLY_AS_MANY = 0.9
# …and it flatters when that class has this share of the rows.
COMMON = 0.6
# However alike the features, a coefficient this many standard errors from 0 can be read.
CLEAR = 4


def majority(bench: Bench) -> Diagnosis | None:
    problem = bench.current.problem
    if not problem.target.classes:
        return None
    scores = bench.current.unseen.scores
    known = np.isfinite(scores[0])
    chances, y = problem.best_model.chances_from(scores[:, known]), problem.train.y()[known]
    commonest, called = int(problem.class_counts.argmax()), decide(chances)
    accuracy, baseline = float(np.mean(called == y)), float(np.mean(y == commonest))
    if baseline < COMMON or 1 - accuracy < NEARLY_AS_MANY * (1 - baseline):
        return None
    why = tr(
        "It gets {accuracy} of unseen rows right, but always answering “{label}” gets {baseline}.",
        accuracy=percent(accuracy),
        label=problem.target.shown_classes[commonest],
        baseline=percent(baseline),
    )
    fix, act = None, tr("Judge it by its recall and its AUC instead.")
    threshold = min(max(round(float(y.mean()), 2), 0.01), 0.99)
    if len(chances) == 2 and _finds_more(y, called, moved := decide(chances, threshold)):
        fix = Fix(
            tr("Move the threshold to {threshold}", threshold=threshold), bench.spec, threshold=threshold
        )
        act = tr(
            "The suggested change finds {after} of the “{label}” rows instead of {before}, with more false "
            "alarms.",
            label=problem.target.shown_classes[1 - commonest],
            before=percent(float(np.mean(called[y != commonest] != commonest))),
            after=percent(float(np.mean(moved[y != commonest] != commonest))),
        )
    look = Look(tr("Show the scores"), "scores")
    return Diagnosis("majority", tr("The accuracy is misleading."), f"{why} {act}", fix, look)


def _finds_more(y: np.ndarray, before: np.ndarray, after: np.ndarray) -> bool:
    """Says whether the mean of the two classes' recalls rises by more than chance."""
    changes = [(after[y == k] == k).astype(float) - (before[y == k] == k) for k in (0, 1)]
    standard_error = math.sqrt(sum(change.var() / len(change) for change in changes))
    return bool(sum(change.mean() for change in changes) > BEYOND_CHANCE * standard_error)


def collinear(bench: Bench) -> Diagnosis | None:
    """Powers, products and the indicators of one label are alike by their nature, and are not judged."""
    problem, terms = bench.problem, bench.problem.recipe.terms
    in_products = {i for term in terms if len(term.parts) > 1 for i in term.factors}
    plain = [
        j for j, term in enumerate(terms) if not term.is_indicator and not in_products & set(term.factors)
    ]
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
    name, other = (
        problem.recipe.features[terms[plain[j]].factors[0]].name for j in (worst, likeness.argmax())
    )
    why = tr(
        "“{name}” can nearly be worked out from the others, so the model cannot tell which matters.",
        name=name,
    )
    if likeness.max() > 0.9:
        why = tr(
            "“{name}” and “{other}” say nearly the same, so the model cannot tell which matters.",
            name=name,
            other=other,
        )
    act = tr("You can use the predictions, but to read the coefficients, leave out “{name}”.", name=name)
    look = Look(tr("Show the coefficients"), "coefficients")
    return Diagnosis("collinear", tr("Some features are too alike."), f"{why} {act}", look=look)
