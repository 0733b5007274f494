"""What each step says in words: its right choice, counted from 1, and what must then be true of the run.

`t` gives a fact, as worked out by the oracle.
"""

import numpy as np
import pandas as pd
from pytest import approx
from scipy.stats import norm

from tests.gui.teaching.oracle import Experiment


def with_settings(t, **changes):
    return Experiment(t.now.settings | changes)


def is_same_line(t):
    return (t("slope"), t("intercept")) == approx((t("before.slope"), t("before.intercept")))


def distances(t):
    """Of the weight from its best value, with their signs, at each step."""
    return np.array(t.now.path)[:, 1] - t.now.optimum[1]


def crosses_at_every_step(t):
    return (distances(t)[1:] * distances(t)[:-1] < 0).all()


def bend(t):
    """Degrees between the first step and the straight way to the bottom."""
    step, way = t.now.path[1] - t.now.path[0], t.now.optimum - t.now.path[0]
    return np.degrees(np.arccos(min(1, step @ way / np.linalg.norm(step) / np.linalg.norm(way))))


def share_across(t):
    """Of the distance travelled, the share that goes across the valley."""
    along, across = np.abs(np.diff(t.now.path, axis=0) @ np.linalg.eigh(t.now.x.T @ t.now.x)[1]).sum(axis=0)
    return across / (along + across)


def falls_then_rises(t):
    errors = [with_settings(t, degree=degree, folds=10).fact("cv_error") for degree in (1, 2, 8)]
    return errors[0] > errors[1] < errors[2]


def width(run, size):
    return np.ptp(run.intervals(pd.DataFrame({"size": [size]})))


def true_share_inside(run, size):
    """Of all the houses of this size that the made-up table's rule could give."""
    low, high = norm(2 * size, 0.22 * 2 * size).cdf(run.intervals(pd.DataFrame({"size": [size]})))[:, 0]
    return high - low


def slopes_in_each_place(t):
    return [np.polyfit(rows["size"], rows.y, 1)[0] for _, rows in t.now.train.groupby("place")]


def changes_are_unrelated(t):
    changes = t.before.train.diff().dropna()
    return abs(changes.birds.corr(changes.y)) * len(changes) ** 0.5 < 2


def best_without_both_curves(t):
    return min(with_settings(t, curves=curves).fact("test_rmse") for curves in ([], ["age"], ["km"]))


CLAIMS = {
    "line-and-cost": {
        # The line through the first and last dots touches two, and the best line touches none.
        "good-line": (
            3,
            lambda t: t("cost") < 0.75 < Experiment(t.now.settings | {"start": [2, 2]}, 0).fact("cost"),
        ),
        "half-error": (
            2,
            lambda t: (2 * t("mae"), 4 * t("cost")) == approx((t("before.mae"), t("before.cost"))),
        ),
        "training": (
            1,
            lambda t: t("cost") > 0 and np.abs(t.now.x @ t.now.theta - t.now.y) == approx(t("mae")),
        ),
        "predict": (None, lambda t: t("prediction") == approx(t("slope") * t("typed") + t("intercept"))),
        "challenge": (2, lambda t: 0 <= t("gap") < 5),
    },
    "landscape": {
        "dot": (3, lambda t: t("cost") != t("before.cost")),
        "ring": (
            2,
            lambda t: t("cost") == approx(t("before.cost")) and t("slope") == approx(2 * t("best.slope")),
        ),
        "bowl": (3, lambda t: t("cost") == approx(t("best.cost"))),
        "new-start": (1, lambda t: is_same_line(t) and t("start.slope") != approx(0)),
        "challenge": (None, lambda t: t("gap") < 20),
    },
    "one-step": {
        "length": (3, lambda t: t("move_w") > 10 * t("rate")),
        "intercept": (None, lambda t: t("start.gradient_b") == np.mean([1 - 4, 3 - 8])),
        "second": (3, lambda t: 0 < t("move_w") < t.now.path[1][1]),
        "double": (None, lambda t: t("slope") == approx(2 * Experiment(t.before.settings, 1).fact("slope"))),
        "bottom": (3, lambda t: t("move_w") == t("cost") == 0),
        "challenge": (None, lambda t: t("cost") < 0.5),
    },
    "learning-rate": {
        "small": (2, lambda t: distances(t)[1:] == approx(distances(t)[:-1] / 2)),
        "large": (2, lambda t: crosses_at_every_step(t) and t("before.cost") < t("cost") < t("start.cost")),
        "too-large": (3, lambda t: crosses_at_every_step(t) and t("rises") == t("steps")),
        "race": (
            2,
            lambda t: (
                list(np.argsort([run.fact("cost") for run in t.others])) == [2, 3, 1, 0, 4]
                and t("run5.rises") == t("run5.steps")
            ),
        ),
        "level": (
            2,
            lambda t: t("gap") > 100 and t.now.cost_at(t.now.path[-5]) == approx(t("cost"), rel=0.01),
        ),
        "challenge": (None, lambda t: with_settings(t, rate=t("rate_limit") / 2, steps=1).fact("gap") < 1e-9),
    },
    "scaling": {
        "path": (2, lambda t: bend(t) > 45),
        "round": (1, lambda t: 5 * t("steps") < t("before.steps") and bend(t) < 0.01),
        "same-line": (2, is_same_line),
        "large-numbers": (3, lambda t: t("rate") > 1000 * t("rate_limit")),
        "challenge": (None, lambda t: t("cost") < 1),
    },
    "batches": {
        "batch": (3, lambda t: t("rows_per_step") == t("rows")),
        "stochastic": (None, lambda t: t("steps") == 2 * t("rows")),
        "contest": (2, lambda t: t("cost") < t("run1.cost") and t("run1.steps") == 1),
        "uphill": (1, lambda t: t("rises") > 10),
        "mini-batch": (1, lambda t: 3 * t("largest_rise") < t("before.largest_rise")),
        "challenge": (None, lambda t: t("gap") < 10),
    },
    "normal-equation": {
        "formula": (2, lambda t: is_same_line(t) and t("steps") == 1),
        "twice": (2, lambda t: t("left_out") == 1 and t("cost") == approx(t("before.cost"))),
        "few-rows": (3, lambda t: t("left_out") == 1 and is_same_line(t)),
        "newton": (2, lambda t: 2 < t("steps") < 10),
        "challenge": (
            None,
            lambda t: t("parameters") == t("rows") and with_settings(t, degree=3).fact("cost") > 0.1,
        ),
    },
    "overfitting": {
        "bend": (1, lambda t: t("rmse") < t("before.rmse")),
        "more-bends": (1, lambda t: t("rmse") < t("before.rmse")),
        "test": (3, lambda t: t("test_rmse") > 3 * t("rmse") and t("test_rows") == 3 * t("rows")),
        "by-degree": (
            2,
            lambda t: (
                falls_then_rises(t)
                and t("rmse") > t("before.rmse")
                and t("test_rmse") < t("before.test_rmse")
            ),
        ),
        "choose-degree": (
            None,
            lambda t: (
                [with_settings(t, degree=d).fact("test_rmse") < 7 for d in (1, 2, 3, 8)]
                == [False, False, True, False]
            ),
        ),
    },
    "penalties": {
        "small": (2, lambda t: t("rmse") > t("before.rmse") and t("test_rmse") < t("before.test_rmse")),
        "more-rows": (
            1,
            lambda t: t("rows") == 3 * t("before.rows") and t("test_rmse") < t("before.test_rmse"),
        ),
        "penalty": (
            3,
            lambda t: min(t("rmse"), t("test_rmse")) > t("before.test_rmse"),
        ),
        "challenge": (
            None,
            lambda t: t("test_rmse") < 27 < t("before.test_rmse") and t("rmse") > t("before.rmse"),
        ),
    },
    "sigmoid": {
        "line": (3, lambda t: t("prediction") > 1),
        "curve": (1, lambda t: 95 < t("chance") < 100),
        "regions": (2, lambda t: t("false_alarms") and t("misses")),
        "careful": (
            2,
            lambda t: t("false_alarms") < t("before.false_alarms") and t("misses") > t("before.misses"),
        ),
        "same-chance": (3, lambda t: 20 < t("chance") == t("before.chance") < 50),
        "challenge": (
            None,
            lambda t: (
                t("misses") < 3 <= t("before.misses") and t("before.false_alarms") < t("false_alarms") < 15
            ),
        ),
    },
    "real-houses": {
        "many-rows": (3, lambda t: t("mae") > 100_000),
        "outlier": (
            3,
            lambda t: 2_000 < t("slope") - t("before.slope") < 10_000 and t("highest") < t("before.highest"),
        ),
        "outside": (1, lambda t: t("prediction") < 0 and t("typed") < t("lowest")),
        "cause": (3, lambda t: t("slope:bedrooms") < 0 < t("before.slope")),
        "challenge": (None, lambda t: t("test_r2") > 0.63 > t("before.test_r2")),
    },
    "losses": {
        "pull": (2, lambda t: t("slope") < 0.6 and t("rows") == 7),
        "absolute": (1, lambda t: t("before.slope") < 0.3 and t("slope") > 0.85),
        "corner": (2, lambda t: abs(t("move_w")) == approx(t("rate")) and t("cost") > 0),
        "huber": (3, lambda t: t("before.slope") < 0.3 and t("slope") > 0.8),
        "challenge": (None, lambda t: t("slope") < 0),
    },
    "momentum": {
        "narrow": (2, lambda t: share_across(t) > 0.5 and t("gap") > 10),
        "momentum": (1, lambda t: t("gap") < t("before.gap") / 5),
        "uphill": (1, lambda t: t("rises") > 3),
        "adam": (
            3,
            lambda t: (
                abs(t("move_w")) == approx(abs(t("move_b"))) == t("rate")
                and abs(t("start.gradient_w")) > 2 * abs(t("start.gradient_b"))
            ),
        ),
        "challenge": (None, lambda t: t("gap") < 10),
    },
    "cross-validation": {
        "dice": (1, lambda t: t("rmse") < t("before.rmse")),
        "luck": (2, lambda t: t("before.test_rmse") > 1.5 * t("test_rmse")),
        "folds": (1, lambda t: t("cv_error") > t("rmse")),
        "dice-again": (3, lambda t: t("cv_error") > t("before.cv_error")),
        "challenge": (
            None,
            lambda t: t("cv_error") < 5.8 < t("before.cv_error") and t("rmse") > t("before.rmse"),
        ),
    },
    "messy-data": {
        "blanks": (None, lambda t: t("rows") == t("before.rows") - 10),
        "fill": (2, lambda t: t("rows") == 30),
        "units": (1, lambda t: t("slope") > 1.25 * t("before.slope") and round(3070 * 0.3048**2) == 285),
        "leak": (2, lambda t: t("rmse") < t("before.rmse") / 1000),
        "challenge": (None, lambda t: t("rmse") < 125_000 < t("before.rmse")),
    },
    "trust": {
        "formula": (
            3,
            lambda t: (
                t("low") < 0 < t.now.y.min()
                and true_share_inside(t.now, 35) > 0.999
                and width(t.now, 35) == approx(width(t.now, 180), rel=0.02)
            ),
        ),
        "fails": (
            1,
            lambda t: (
                t("inside") < 34
                and 0.95 * t("test_rows") == 38
                and t.now.test["size"].min() >= 160
                and true_share_inside(t.now, 180) < 0.85
            ),
        ),
        "holds": (
            2,
            lambda t: (
                width(t.now, 180) > 1.25 * width(with_settings(t, range="formula"), 180)
                and t("inside") >= 37
                and true_share_inside(t.now, 180) == approx(0.95, abs=0.02)
            ),
        ),
        "groups": (
            1,
            lambda t: t("before.slope") < 0 < min(t("slope:size"), *slopes_in_each_place(t)),
        ),
        "series": (
            3,
            lambda t: t("before.r2") > 0.8 and t("test_rmse") > 2.5 * t("rmse") and changes_are_unrelated(t),
        ),
        "challenge": (
            None,
            lambda t: 380 < t("high") < 400 and t("prediction") == approx(2 * t("typed"), rel=0.03),
        ),
    },
    "better-model": {
        "bend": (1, lambda t: t("rmse") < t("before.rmse") and t("test_rmse") < 0.7 * t("before.test_rmse")),
        "beyond": (
            2,
            lambda t: t("prediction") == t("before.prediction") and t("before.typed") == t("highest"),
        ),
        "improve": (1, lambda t: t("test_rmse") < t("before.test_rmse") / 2),
        "effects": (2, lambda t: t("test_rmse") == approx(t("before.test_rmse"), rel=0.02)),
        "challenge": (None, lambda t: t("test_rmse") < 13 < best_without_both_curves(t)),
    },
}
