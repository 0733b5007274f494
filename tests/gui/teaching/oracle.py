"""What a lesson's numbers should be, from its raw TOML and CSV. It uses none of the app's code."""

import io
import math
import tomllib
from functools import cache

import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import PolynomialFeatures

from resources import FOLDER

SAMPLES = tomllib.loads((FOLDER / "samples" / "samples.toml").read_text(encoding="utf-8"))
# "Converged" is every coefficient within this share of the optimum's.
CLOSE_ENOUGH = 2e-8


@cache
def sample_rows(name):
    return pd.read_csv(FOLDER / "samples" / f"{name}.csv")


def overlaid(base, over):
    replaced = {"sample", "table", "features"} if {"sample", "table"} & over.keys() else set()
    return {name: value for name, value in base.items() if name not in replaced} | over


class Experiment:
    """A run with these settings, after `steps` updates or at its end."""

    def __init__(self, settings, steps=None):
        self.settings = settings
        self.rate, self.threshold = settings.get("rate"), settings.get("threshold", 0.5)
        self._read()
        self.optimum = self._optimum()
        start = np.array(settings.get("start", [0] * len(self.optimum)), float)
        self.path = [np.append(start[0] + start[1:] @ self.centre, start[1:] * self.spread)]
        self.status = None
        self._descend(settings.get("steps") if steps is None else steps)
        self.theta, self.steps = self.path[-1], len(self.path) - 1

    def _read(self):
        settings = self.settings
        if "table" in settings:
            frame = pd.read_csv(io.StringIO(settings["table"]))
            *features, target = frame.columns
        else:
            frame, sample = sample_rows(settings["sample"]), SAMPLES[settings["sample"]]
            features, target = settings.get("features", sample["features"]), sample["target"]
        frame = frame.drop([row - 1 for row in settings.get("exclude", [])])
        self.is_logistic = "yes" in set(frame[target])
        frame = frame.assign(y=(frame[target] == "yes" if self.is_logistic else frame[target]).astype(float))
        self.train, self.test = frame, frame[:0]
        if share := settings.get("test_size"):
            self.train, self.test = train_test_split(frame, test_size=share, random_state=42)
        self.features, self.rows, self.test_rows = list(features), len(self.train), len(self.test)
        self.powers = PolynomialFeatures(settings.get("degree", 1), include_bias=False)
        terms = self.powers.fit_transform(self.train[self.features].astype(float))
        standard = (terms - terms.mean(axis=0)) / terms.std(axis=0)
        self.kept = np.linalg.matrix_rank(standard)
        self.left_out, self.parameters = terms.shape[1] - self.kept, self.kept + 1
        self.centre, self.spread = terms.mean(axis=0)[: self.kept], terms.std(axis=0)[: self.kept]
        if settings.get("scaling") == "none":
            self.centre, self.spread = np.zeros(self.kept), np.ones(self.kept)
        self.x, self.y = self.scaled(self.train), self.train.y.to_numpy()
        sizes = {"sgd": 1, "minibatch": settings.get("batch_size", 32)}
        self.rows_per_step = sizes.get(settings.get("method"), self.rows)
        self.steps_per_epoch = math.ceil(self.rows / self.rows_per_step)

    def scaled(self, frame):
        terms = self.powers.transform(frame[self.features].astype(float))[:, : self.kept]
        return np.column_stack([np.ones(len(terms)), (terms - self.centre) / self.spread])

    def _optimum(self):
        if self.is_logistic:
            peer = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-14)
            peer.fit(self.x[:, 1:], self.y)
            return np.append(peer.intercept_, peer.coef_)
        ridge = math.sqrt(self.settings.get("penalty", 0)) * np.eye(self.parameters)[1:]
        return np.linalg.lstsq(np.vstack([self.x, ridge]), np.append(self.y, np.zeros(self.kept)))[0]

    def _descend(self, steps):
        best, size, limit = self.unscaled(self.optimum), self.rows_per_step, 5_000 if steps is None else steps
        for number in range(limit):
            theta = self.path[-1]
            epoch, done = divmod(number, self.steps_per_epoch)
            order = np.random.default_rng([42, epoch]).permutation(self.rows) if size < self.rows else None
            gradient = self.gradient(theta, np.s_[:] if order is None else order[done * size :][:size])
            if self.settings.get("method") == "newton":
                chances = self.predicted(self.x, theta)
                gradient = np.linalg.solve(self.x.T * chances * (1 - chances) @ self.x / self.rows, gradient)
            is_exact = self.settings.get("method") == "exact"
            self.path.append(self.optimum if is_exact else theta - self.rate * gradient)
            if steps is None and np.allclose(self.unscaled(self.path[-1]), best, rtol=CLOSE_ENOUGH, atol=0):
                self.status = "converged"
                return
            if steps is None and self.cost_at(self.path[-1]) > 1e30:
                self.status = "diverged"
                return

    def predicted(self, x, theta):
        return 1 / (1 + np.exp(-x @ theta)) if self.is_logistic else x @ theta

    def gradient(self, theta, rows=np.s_[:]):
        return (self.predicted(self.x[rows], theta) - self.y[rows]) @ self.x[rows] / len(self.y[rows])

    def cost_at(self, theta):
        fitted = self.predicted(self.x, theta)
        return metrics.log_loss(self.y, fitted) if self.is_logistic else np.mean((fitted - self.y) ** 2) / 2

    def unscaled(self, theta):
        slopes = theta[1:] / self.spread
        return np.append(theta[0] - slopes @ self.centre, slopes)

    def fact(self, name, theta=None):
        """As it is written: a percentage is out of 100."""
        name, _, term = name.partition(":")
        theta = self.theta if theta is None else theta
        line, fitted = self.unscaled(theta), self.predicted(self.x, theta)
        called, gradient, way = fitted >= self.threshold, self.gradient(theta), self.optimum - theta

        def typed():
            return self.predicted(self.scaled(pd.DataFrame([self.settings["typed"]])), theta)[0]

        def angle():
            cosine = -gradient @ way / np.linalg.norm(gradient) / np.linalg.norm(way)
            return round(math.degrees(math.acos(min(cosine, 1))))

        worked_out = {
            "cost": lambda: self.cost_at(theta),
            "gap": lambda: 100 * (self.cost_at(theta) / self.cost_at(self.optimum) - 1),
            "intercept": lambda: line[0],
            "slope": lambda: line[1 + (self.features.index(term) if term else 0)],
            "lowest": lambda: self.train[self.features[0]].min(),
            "highest": lambda: self.train[self.features[0]].max(),
            "epochs": lambda: self.steps / self.steps_per_epoch,
            "rate_limit": lambda: 2 / np.linalg.eigvalsh(self.x.T @ self.x / self.rows)[-1],
            "rises": lambda: (np.diff([self.cost_at(each) for each in self.path]) > 0).sum(),
            "gradient_b": lambda: gradient[0],
            "gradient_w": lambda: gradient[1],
            "move_w": lambda: theta[1] - self.path[-2][1],
            "angle": angle,
            "rmse": lambda: metrics.root_mean_squared_error(self.y, fitted),
            "mae": lambda: metrics.mean_absolute_error(self.y, fitted),
            "r2": lambda: metrics.r2_score(self.y, fitted),
            "test_rmse": lambda: metrics.root_mean_squared_error(self.test.y, self.scaled(self.test) @ theta),
            "accuracy": lambda: 100 * metrics.accuracy_score(self.y, called),
            "false_alarms": lambda: metrics.confusion_matrix(self.y, called)[0, 1],
            "misses": lambda: metrics.confusion_matrix(self.y, called)[1, 0],
            "boundary": lambda: (math.log(self.threshold / (1 - self.threshold)) - line[0]) / line[1],
            "prediction": typed,
            "chance": lambda: 100 * typed(),
        }
        return worked_out[name]() if name in worked_out else getattr(self, name)


class Truth:
    """Called with a fact as a lesson names it."""

    def __init__(self, now, before, others):
        self.now, self.before, self.others = now, before, others

    def __call__(self, name):
        whose, _, fact = name.rpartition(".")
        if whose in ("start", "best"):
            return self.now.fact(fact, self.now.path[0] if whose == "start" else self.now.optimum)
        if whose == "fastest":
            return min((e for e in self.others if e.status == "converged"), key=lambda e: e.steps).fact(fact)
        if whose.startswith("run"):
            return self.others[int(whose[3:]) - 1].fact(fact)
        return (self.before if whose == "before" else self.now).fact(fact)
