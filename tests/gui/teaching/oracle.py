"""What a lesson's numbers should be, from its raw TOML and CSV. It uses none of the app's code."""

import io
import math
import tomllib
from functools import cache, cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import optimize, special
from sklearn import metrics
from sklearn.linear_model import LinearRegression, LogisticRegression, QuantileRegressor, Ridge
from sklearn.model_selection import KFold, LeaveOneOut, cross_val_predict, train_test_split
from sklearn.preprocessing import PolynomialFeatures

from resources import FOLDER

SAMPLES = tomllib.loads((FOLDER / "samples" / "samples.toml").read_text(encoding="utf-8"))
# "Converged" is every coefficient within this share of the optimum's.
CLOSE_ENOUGH = 2e-8
# Curves have this ridge penalty, unless another is given.
SMOOTHING = 2


@cache
def sample_rows(name):
    return pd.read_csv(FOLDER / "samples" / f"{name}.csv")


def overlaid(base, over):
    of_a_table = {"sample", "table", "features", "target", "held_out"}
    replaced = of_a_table if {"sample", "table"} & over.keys() else set()
    return {name: value for name, value in base.items() if name not in replaced} | over


def changed(settings, change):
    return settings | change | {"cells": settings.get("cells", []) + change.get("cells", [])}


def knots_of(values):
    """A curve has the cube root of the rows as pieces, between quantiles that crowd towards the ends."""
    shares = np.linspace(0, 1, round(len(values) ** (1 / 3)) + 1)[1:-1]
    inside = values[values.between(values.min(), values.max(), "neither")]
    inner = np.quantile(inside, (shares + np.sin(np.pi / 2 * shares) ** 2) / 2, method="nearest")
    return [values.min(), *inner, values.max()]


class Experiment:
    """A run with these settings, after `steps` updates or at its end."""

    def __init__(self, settings, steps=None):
        self.settings = settings
        self.rate, self.threshold = settings.get("rate"), settings.get("threshold", 0.5)
        self.degree = settings.get("degree", 1)
        self.penalty = settings.get("penalty", SMOOTHING if settings.get("curves") else 0)
        self.method, self.loss = settings.get("method", "batch"), settings.get("loss", "squared")
        self._read()
        self.optimum = self._optimum()
        start = settings.get("start", [0] * self.parameters)
        start = np.array([self.y.mean()] + [0] * self.kept if isinstance(start, str) else start, float)
        self.path = [np.append(start[0] + start[1:] @ self.centre, start[1:] * self.spread)]
        self.status = None
        if steps is None and "epochs" in settings:
            steps = settings["epochs"] * self.steps_per_epoch
        self._descend(settings.get("steps") if steps is None else steps)
        self.theta, self.steps = self.path[-1], len(self.path) - 1

    def _frame(self):
        settings = self.settings
        if "table" in settings:
            frame = pd.read_csv(io.StringIO(settings["table"]))
            for name in frame.select_dtypes(exclude="number"):  # of two labels
                frame[name] = frame[name] == frame[name].max()
            frame = frame.astype(float)
            features, target = frame.columns[:-1], settings.get("target", frame.columns[-1])
        else:
            frame, sample = sample_rows(settings["sample"]), SAMPLES[settings["sample"]]
            features, target = sample["features"], sample["target"]
        for cell in settings.get("cells", []):
            frame.loc[cell["row"] - 1, cell["column"]] = cell["value"]
        frame, features = (
            frame.drop([row - 1 for row in settings.get("exclude", [])]),
            settings.get("features", features),
        )
        self.is_logistic = not pd.api.types.is_numeric_dtype(frame[target])
        self.names = list(features)
        frame = (
            frame[self.names]
            .assign(y=frame[target] == "yes" if self.is_logistic else frame[target])
            .astype(float)
        )
        self.features = len(self.names)
        if settings.get("missing") != "fill":
            return frame.dropna()
        blanks = frame.isna().loc[:, frame.isna().any()].add_suffix(" blank").astype(float)
        self.names += list(blanks)
        return frame.fillna(frame.median()).join(blanks)

    def _read(self):
        settings, frame = self.settings, self._frame()
        self.train, self.test = frame, frame[:0]
        if share := settings.get("test_size"):
            # A table in time order is sorted already.
            self.train, self.test = train_test_split(
                frame, test_size=share, random_state=settings.get("seed", 42), shuffle="order" not in settings
            )
        if held_out := [row - 1 for row in settings.get("held_out", [])]:
            self.train, self.test = frame.drop(held_out), frame.loc[held_out]
        self.knots = {name: knots_of(self.train[name]) for name in settings.get("curves", [])}
        self.rows, self.test_rows = len(self.train), len(self.test)
        self.powers = PolynomialFeatures(self.degree, include_bias=False)
        terms = self.powers.fit_transform(self.in_pieces(self.train))
        self.kept = np.linalg.matrix_rank((terms - terms.mean(axis=0)) / terms.std(axis=0))
        self.left_out, self.parameters = terms.shape[1] - self.kept, self.kept + 1
        self.centre, self.spread = terms.mean(axis=0)[: self.kept], terms.std(axis=0)[: self.kept]
        if settings.get("scaling") == "none":
            self.centre, self.spread = np.zeros(self.kept), np.ones(self.kept)
        self.x, self.y = self.scaled(self.train), self.train.y.to_numpy()
        sizes = {"sgd": 1, "minibatch": min(self.rows, settings.get("batch_size", 32))}
        self.rows_per_step = sizes.get(self.method, self.rows)
        self.steps_per_epoch = math.ceil(self.rows / self.rows_per_step)

    def in_pieces(self, frame):
        knots = {name: self.knots.get(name, [-np.inf, np.inf]) for name in self.names}
        return np.array(
            [frame[name].clip(*ends) for name in knots for ends in pairwise(knots[name])], float
        ).T

    def scaled(self, frame):
        terms = self.powers.transform(self.in_pieces(frame))[:, : self.kept]
        return np.column_stack([np.ones(len(terms)), (terms - self.centre) / self.spread])

    def _optimum(self):
        if self.is_logistic or self.loss == "absolute":
            peer = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-14)
            peer = (peer if self.is_logistic else QuantileRegressor(alpha=0)).fit(self.x[:, 1:], self.y)
            return np.append(peer.intercept_, peer.coef_)
        ridge = math.sqrt(self.penalty) * np.eye(self.parameters)[1:]
        squares = np.linalg.lstsq(np.vstack([self.x, ridge]), np.append(self.y, np.zeros(self.kept)))[0]
        return optimize.minimize(self.cost_at, squares, tol=1e-12).x if self.loss == "huber" else squares

    def _descend(self, steps):
        best, size = self.unscaled(self.optimum), self.rows_per_step
        mean = square = 0
        for number in range(5_000 if steps is None else steps):
            theta = self.path[-1]
            epoch, done = divmod(number, self.steps_per_epoch)
            order = np.random.default_rng([42, epoch]).permutation(self.rows) if size < self.rows else None
            way = self.gradient(theta, np.s_[:] if order is None else order[done * size :][:size])
            if self.method == "newton":
                chances = self.predicted(self.x, theta)
                way = np.linalg.solve(self.x.T * chances * (1 - chances) @ self.x / self.rows, way)
            elif self.method == "momentum":
                way = mean = 0.9 * mean + way
            elif self.method == "adam":
                mean, square = 0.9 * mean + 0.1 * way, 0.999 * square + 0.001 * way**2
                way = (
                    mean / (1 - 0.9 ** (number + 1)) / (np.sqrt(square / (1 - 0.999 ** (number + 1))) + 1e-8)
                )
            self.path.append(self.optimum if self.method in ("exact", "auto") else theta - self.rate * way)
            if steps is None and np.allclose(
                self.unscaled(self.path[-1]), best, rtol=CLOSE_ENOUGH, atol=1e-13
            ):
                self.status = "converged"
                return
            # The log loss never gets this far, and scikit-learn is slow to work it out.
            if steps is None and not self.is_logistic and self.cost_at(self.path[-1]) > 1e30:
                self.status = "diverged"
                return

    def predicted(self, x, theta):
        return special.expit(x @ theta) if self.is_logistic else x @ theta

    def gradient(self, theta, rows=np.s_[:]):
        errors = self.predicted(self.x[rows], theta) - self.y[rows]
        return (np.sign(errors) if self.loss == "absolute" else errors) @ self.x[rows] / len(errors)

    def cost_at(self, theta):
        fitted = self.predicted(self.x, theta)
        if self.is_logistic:
            return metrics.log_loss(self.y, fitted)
        if self.loss == "huber":
            return special.huber(self.settings["huber_delta"], fitted - self.y).mean()
        return np.mean(np.abs(fitted - self.y) if self.loss == "absolute" else (fitted - self.y) ** 2 / 2)

    def unscaled(self, theta):
        slopes = theta[1:] / self.spread
        return np.append(theta[0] - slopes @ self.centre, slopes)

    def intervals(self, frame):
        """The lower and the upper ends of the rows' 95% prediction intervals."""
        x = self.scaled(frame)
        if self.settings.get("range") == "formula":
            return sm.OLS(self.y, self.x).fit().get_prediction(x).conf_int(obs=True).T
        centres, ends, spread = self._errors_by_prediction
        fitted, spreads = x @ self.optimum, np.exp(spread.predict(x[:, 1:]))
        return np.array([fitted + spreads * np.interp(fitted, centres, end) for end in ends])

    @cached_property
    def _errors_by_prediction(self):
        """Quantiles of the unseen errors over their spreads, in overlapping windows of 100 rows."""
        folds = KFold(10, shuffle=True, random_state=42)
        errors = self.y - cross_val_predict(LinearRegression(), self.x, self.y, cv=folds)
        sizes = np.minimum(np.abs(errors) / np.abs(errors).mean(), 4)
        terms, sizes, spread = self.x[:, 1:], sizes - sizes.mean(), Ridge(300, fit_intercept=False)
        errors /= np.exp(cross_val_predict(spread, terms, sizes, cv=LeaveOneOut()))
        fitted, shuffled = self.x @ self.optimum, np.random.default_rng(0).permutation(self.rows)
        order = shuffled[np.argsort(fitted[shuffled], kind="stable")]
        starts = np.linspace(0, self.rows - 100, math.ceil(self.rows / 50) - 1).astype(int)
        windows = [order[start : start + 100] for start in starts]
        ends = [np.quantile(errors[window], [0.025, 0.975], method="weibull") for window in windows]
        return fitted[order[starts + 50]], np.transpose(ends), spread.fit(terms, sizes)

    def fact(self, name, theta=None):
        """As it is written: a percentage is out of 100."""
        name, _, term = name.partition(":")
        theta = self.theta if theta is None else theta
        line, fitted = self.unscaled(theta), self.predicted(self.x, theta)
        called = fitted >= self.threshold

        def typed():
            return self.predicted(self.scaled(pd.DataFrame([self.settings["typed"]])), theta)[0]

        def cv_error():
            folds = KFold(self.settings["folds"], shuffle=True, random_state=42)
            return metrics.root_mean_squared_error(
                self.y, cross_val_predict(LinearRegression(), self.x, self.y, cv=folds)
            )

        worked_out = {
            "cost": lambda: self.cost_at(theta),
            "gap": lambda: 100 * (self.cost_at(theta) / self.cost_at(self.optimum) - 1),
            "intercept": lambda: line[0],
            "slope": lambda: line[1 + (self.names.index(term) if term else 0)],
            "lowest": lambda: self.train[self.names[0]].min(),
            "highest": lambda: self.train[self.names[0]].max(),
            "epochs": lambda: self.steps / self.steps_per_epoch,
            "rate_limit": lambda: 2 / np.linalg.eigvalsh(self.x.T @ self.x / self.rows)[-1],
            "rises": lambda: (np.diff([self.cost_at(each) for each in self.path]) > 0).sum(),
            "largest_rise": lambda: np.diff([self.cost_at(each) for each in self.path]).max(),
            "gradient_b": lambda: self.gradient(theta)[0],
            "gradient_w": lambda: self.gradient(theta)[1],
            "move_b": lambda: theta[0] - self.path[-2][0],
            "move_w": lambda: theta[1] - self.path[-2][1],
            "rmse": lambda: metrics.root_mean_squared_error(self.y, fitted),
            "mae": lambda: metrics.mean_absolute_error(self.y, fitted),
            "r2": lambda: metrics.r2_score(self.y, fitted),
            "low": lambda: self.intervals(pd.DataFrame([self.settings["typed"]]))[0, 0],
            "high": lambda: self.intervals(pd.DataFrame([self.settings["typed"]]))[1, 0],
            "inside": lambda: self.test.y.between(*self.intervals(self.test)).sum(),
            "test_rmse": lambda: metrics.root_mean_squared_error(self.test.y, self.scaled(self.test) @ theta),
            "test_r2": lambda: metrics.r2_score(self.test.y, self.scaled(self.test) @ theta),
            "cv_error": cv_error,
            "accuracy": lambda: 100 * metrics.accuracy_score(self.y, called),
            "false_alarms": lambda: metrics.confusion_matrix(self.y, called)[0, 1],
            "misses": lambda: metrics.confusion_matrix(self.y, called)[1, 0],
            "boundary": lambda: (math.log(self.threshold / (1 - self.threshold)) - line[0]) / line[1],
            "typed": lambda: next(iter(self.settings["typed"].values())),
            "prediction": typed,
            "chance": lambda: 100 * typed(),
        }
        return worked_out[name]() if name in worked_out else getattr(self, name)


class Truth:
    """Called with a fact as a lesson names it. `asked` holds the settings that the task asks for."""

    def __init__(self, now, before, others, asked):
        self.now, self.before, self.others, self.asked = now, before, others, asked

    def __call__(self, name):
        whose, _, fact = name.rpartition(".")
        if name == "task.goal":
            return float(self.asked["goal"][0].split()[-1])
        if whose == "task":
            return next(iter(self.asked["typed"].values())) if fact == "typed" else self.asked[fact]
        if whose in ("start", "best"):
            return self.now.fact(fact, self.now.path[0] if whose == "start" else self.now.optimum)
        if whose.startswith("run"):
            return self.others[int(whose[3:]) - 1].fact(fact)
        return (self.before if whose == "before" else self.now).fact(fact)
