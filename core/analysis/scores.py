"""Scores say how good a model's predictions are on a set of rows."""

import math
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from core.analysis.distributions import critical_value
from core.formatting import number, percent
from core.lecture.losses import ClassLoss
from core.model.model import Model, by_row, decide, row_scores
from core.model.rows import Rows, slices_of
from core.model.settings import USUAL_LEVEL
from core.progress import checkpoint
from core.table import Floats, Indices
from core.words import later, tr

LinearScoreId = Literal["r2", "rmse", "mse", "mae", "adjusted_r2"]
ClassScoreId = Literal["accuracy", "baseline", "log_loss", "auc", "precision", "recall", "f1"]
ScoreId = LinearScoreId | ClassScoreId

MAX_BINS, ROWS_IN_A_BIN = 10, 10

# The three that matter most come first.
LINEAR_SCORES: tuple[ScoreId, ...] = ("r2", "rmse", "mae", "adjusted_r2")
CLASS_SCORES: tuple[ScoreId, ...] = get_args(ClassScoreId)
SHARES: tuple[ScoreId, ...] = ("accuracy", "baseline", "precision", "recall")
NAMES_AND_MEANINGS: dict[ScoreId, tuple[str, str]] = {
    "r2": (
        later("R²"),
        later(
            "The share of the target's variation that the model explains. 1 is a perfect fit. 0 means "
            "that the model is no better than guessing the average."
        ),
    ),
    "rmse": (
        later("RMSE"),
        later("Root mean squared error: the typical size of an error. Lower is better."),
    ),
    "mse": (later("MSE"), later("The mean squared error, which is RMSE squared. Lower is better.")),
    "mae": (later("MAE"), later("Mean absolute error: the average size of an error. Lower is better.")),
    "adjusted_r2": (
        later("Adjusted R²"),
        later(
            "R² on the training rows, with a correction that lowers it more when the model has more terms."
        ),
    ),
    "accuracy": (later("Accuracy"), later("The share of rows whose class the model gets right.")),
    "baseline": (
        later("Majority"),
        later("The accuracy that you get if you always guess the most common class."),
    ),
    "log_loss": (
        later("Log loss"),
        later(
            "The log loss is large when the model gives the true class a low probability. Lower is better."
        ),
    ),
    "auc": (
        later("AUC"),
        later(
            "How often the model gives a row of the positive class a higher probability than a row of "
            "the other class. Random guessing gives an AUC of 0.5."
        ),
    ),
    "precision": (
        later("Precision"),
        later("Of the rows that the model puts in a class, the share that really belong to it."),
    ),
    "recall": (later("Recall"), later("Of the rows that belong to a class, the share that the model finds.")),
    "f1": (
        later("F1"),
        later("One score from 0 to 1 that is high only if both precision and recall are high."),
    ),
}


@dataclass(frozen=True)
class LinearScores:
    """These are in the units that were fitted, which for a log target are those of the log."""

    r2: float | None
    adjusted_r2: float | None
    rmse: float
    mae: float
    # With a log target, these are the scores of the predictions in the target's own units.
    unlogged: "LinearScores | None" = None

    @property
    def mse(self) -> float:
        return self.rmse * self.rmse


@dataclass(frozen=True, eq=False)
class ClassScores:
    """These are a classifier's scores. With three classes or more, some are means over the classes."""

    accuracy: float
    baseline: float  # the accuracy of always answering with the commonest class
    precision: float | None
    recall: float | None
    f1: float | None
    log_loss: float
    auc: float | None
    confusion: Indices  # actual × predicted


Scores = LinearScores | ClassScores


def score_rows(model: Model, rows: Rows, threshold: float = 0.5) -> Scores:
    return score(model, row_scores(model, rows), rows.y(), threshold)


@np.errstate(over="ignore", invalid="ignore")
def score(model: Model, scores: Floats, y: Floats, threshold: float = 0.5) -> Scores:
    """Scores some rows. `y` is as `Target.encode` gives it, with nothing missing."""
    if isinstance(model.loss, ClassLoss):
        return _class_scores(model.loss, scores, y, threshold)
    fitted = _linear_scores(model.loss.predict(scores[0]), y, len(model.theta))
    if not model.target.log:
        return fitted
    unlogged = _linear_scores(model.values_from(scores[0]), model.target.decode(y), len(model.theta))
    return replace(fitted, unlogged=unlogged)


def _linear_scores(predicted: Floats, y: Floats, parameters: int) -> LinearScores:
    errors, count = predicted - y, len(y)
    squares, total = float(errors @ errors), float(y.var()) * count
    r2 = 1 - squares / total if np.ptp(y) and total else None
    df_resid = count - parameters
    adjusted = 1 - (1 - r2) * (count - 1) / df_resid if r2 is not None and df_resid > 0 else None
    return LinearScores(r2, adjusted, math.sqrt(squares / count), float(np.abs(errors).mean()))


def _class_scores(loss: ClassLoss, scores: Floats, y: Floats, threshold: float) -> ClassScores:
    classes = max(2, len(scores))
    probabilities, confusion = np.empty((classes, len(y))), np.zeros((classes, classes), np.intp)
    total_loss = 0.0
    for part in slices_of(len(y), 50_000 // classes):
        own = by_row(scores[:, part])
        probabilities[:, part] = loss.probabilities(own).T
        total_loss += float(loss.value(own, y[part]).sum())
        pairs = y[part].astype(np.intp) * classes + decide(probabilities[:, part], threshold)
        confusion += np.bincount(pairs, minlength=classes**2).reshape(classes, classes)
    judged = [1] if classes == 2 else list(range(classes))
    right, actual, called = np.diag(confusion), confusion.sum(axis=1), confusion.sum(axis=0)

    def mean_share(part: Indices, whole: Indices) -> float | None:
        # As in scikit-learn, a class that is never called counts as 0 in a mean over classes.
        return float(np.mean(part[judged] / np.maximum(whole[judged], 1))) if whole[judged].any() else None

    ranks = ranking(scores, probabilities)
    areas = [area for k in judged if (area := _auc(ranks[k], y == k)) is not None]
    return ClassScores(
        accuracy=float(right.sum() / len(y)),
        baseline=float(actual.max() / len(y)),
        precision=mean_share(right, called),
        recall=mean_share(right, actual),
        f1=mean_share(2 * right, actual + called),
        log_loss=total_loss / len(y),
        auc=float(np.mean(areas)) if areas else None,
        confusion=confusion,
    )


def ranking(scores: Floats, probabilities: Floats) -> Floats:
    """Returns what orders the rows for each class. A score still does when its chance has rounded to 1."""
    return np.broadcast_to(scores, probabilities.shape) if len(scores) == 1 else probabilities


def _auc(ranks: Floats, positive: np.ndarray) -> float | None:
    """Returns the chance that a positive row outranks a negative one, with ties counted half."""
    checkpoint()
    ours, theirs = np.sort(ranks.compress(positive)), np.sort(ranks.compress(~positive))
    if not (len(ours) and len(theirs)):
        return None
    checkpoint()
    beaten = np.searchsorted(theirs, ours)
    is_tied = theirs.take(beaten, mode="clip") == ours
    ties = np.searchsorted(theirs, ours[is_tied], "right") - beaten[is_tied]
    return float((beaten.sum() + ties.sum() / 2) / len(ours) / len(theirs))


def roc_curve(ranks: Floats, positive: np.ndarray) -> tuple[Floats, Floats]:
    """Returns the false and true positive rates, as the threshold falls past each distinct rank."""
    order = np.argsort(-ranks)
    ends = np.append(np.flatnonzero(np.diff(ranks[order])), len(ranks) - 1)
    hits = np.cumsum(positive[order])[ends]
    alarms = ends + 1 - hits
    return np.append(0, alarms / max(alarms[-1], 1)), np.append(0, hits / max(hits[-1], 1))


def score_values(scores: Scores, is_training: bool = True) -> dict[ScoreId, float | None]:
    """Adjusted R² allows for fitting the rows that are scored, so other rows have none."""
    ids = LINEAR_SCORES if isinstance(scores, LinearScores) else CLASS_SCORES
    return {id: getattr(scores, id) if is_training or id != "adjusted_r2" else None for id in ids}


def score_name(id: ScoreId) -> str:
    return tr(NAMES_AND_MEANINGS[id][0])


def score_meaning(id: ScoreId) -> str:
    return tr(NAMES_AND_MEANINGS[id][1])


def score_text(id: ScoreId, value: float | None) -> str:
    if id == "r2" and value is not None:
        value = round(value, 12) + 0.0  # a flat line's is 0, whatever the rounding errors
    return percent(value) if id in SHARES else number(value)


@dataclass(frozen=True, eq=False)
class Calibration:
    """A calibration plot has a point for each group of rows with like chances."""

    predicted: Floats  # their mean chance
    observed: Floats  # the share of them for which it came true
    counts: Indices
    # These are the ends of the Wilson interval of that share.
    low: Floats
    high: Floats


def calibration(model: Model, rows: Rows, level: float = USUAL_LEVEL) -> Calibration:
    """Groups the rows by the positive class's chance or, with more classes, by the highest chance."""
    chances, y = model.chances_from(row_scores(model, rows)), rows.y()
    if len(chances) == 2:
        chance, came_true = chances[1], y == 1
    else:
        chance, came_true = chances.max(axis=0), chances.argmax(axis=0) == y
    bins = min(MAX_BINS, max(2, len(y) // ROWS_IN_A_BIN))
    group = np.searchsorted(np.percentile(chance, np.linspace(0, 100, bins + 1))[1:-1], chance)
    counts = np.bincount(group)
    predicted, hits = (np.bincount(group, values)[counts > 0] for values in (chance, came_true))
    counts = counts[counts > 0]
    z = critical_value(1 - level)
    middle = (hits + z * z / 2) / (counts + z * z)
    half = z * np.sqrt(hits * (counts - hits) / counts + z * z / 4) / (counts + z * z)
    return Calibration(predicted / counts, hits / counts, counts, middle - half, middle + half)
