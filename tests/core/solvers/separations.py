"""Tables on both sides of separation, and a linear program that says which side each is on."""

import numpy as np
from scipy.optimize import linprog
from sklearn.preprocessing import PolynomialFeatures

from tests.core.tables import random_rows, scaled_with_ones


def is_separated(x, y, degree=1):
    """Whether some direction puts no row behind another class, and at least one ahead."""
    terms = PolynomialFeatures(degree, include_bias=False).fit_transform(scaled_with_ones(x)[:, 1:])
    z = np.column_stack([np.ones(len(y)), terms - np.median(terms, axis=0)])
    z[:, 1:] /= [np.median(np.abs(term[term != 0])) for term in z.T[1:]]
    z /= np.linalg.norm(z, axis=1, keepdims=True)
    y = np.unique(y, return_inverse=True)[1]
    own = np.eye(y.max() + 1)
    leads = np.vstack(
        [((own[y] - own[k])[:, 1:, None] * z[:, None]).reshape(len(y), -1)[y != k] for k in range(len(own))]
    )
    answer = linprog(-leads.sum(axis=0), A_ub=-leads, b_ub=np.zeros(len(leads)), bounds=(-1, 1))
    assert answer.success
    return -answer.fun > 1e-6


def few_rows(seed):
    return *random_rows(seed, rows=12 + seed % 30, features=1 + seed % 4, classes=2, strength=4), 1


def softmax(seed):
    return *random_rows(seed, rows=25 + seed % 40, features=1 + seed % 3, classes=3 + seed % 2, strength=4), 1


def polynomial(seed):
    features = 1 + seed % 2
    return *random_rows(seed, rows=30 + seed % 40, features=features, classes=2, strength=3), 2 + seed % 3


def ties(seed):
    x, y = random_rows(seed, rows=15 + seed % 20, features=1 + seed % 3, classes=2 + seed % 2, strength=6)
    return np.round(x / x.std(axis=0)), y, 1


def outliers(seed):
    x, y, _ = few_rows(seed)
    rng = np.random.default_rng([seed, 1])
    x[:2] *= rng.choice([-1, 1], x[:2].shape) * 10 ** rng.uniform(0, 6, x[:2].shape)
    return x, y, 1


def rare_category(seed, rows=150):
    x, y = random_rows(seed, rows, features=3, classes=2 + (seed % 5 == 0), strength=(1, 4, 12)[seed % 3])
    return np.column_stack([x, np.arange(rows) < 1 + seed % 4]), y, 1


def large_with_rare_category(seed):
    return rare_category(seed, rows=25_000)


def large_and_nearly_split(seed):
    x, y = random_rows(seed, rows=25_000, features=3, classes=2, strength=10 ** (2 + seed % 4))
    return x, y, 1


SMALL = (few_rows, softmax, polynomial, ties, outliers, rare_category)
LARGE = (large_with_rare_category, large_and_nearly_split)
