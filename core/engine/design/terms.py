"""Features, and the terms made of them: the number itself, powers, products and indicators."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np

from core.engine.design.target import positive_log
from core.errors import UserError
from core.formatting import exact
from core.table import Column, Floats, Kind, label_key

MAX_TERMS = 1_000

# One array for each feature, in the file's units. A category is an index into its feature's levels.
Inputs = Sequence[Floats]


@dataclass(frozen=True)
class Feature:
    name: str
    kind: Kind
    levels: tuple[str, ...] = ()  # those seen in training; the first is the baseline
    log: bool = False
    origin: float = 0.0  # a date counts days from here, and so does a number whose powers need it

    @property
    def label(self) -> str:
        if self.kind == "number" and self.origin:
            return f"({self.name}{'-' if self.origin > 0 else '+'}{exact(abs(self.origin))})"
        return f"log({self.name})" if self.log else self.name

    def read(self, column: Column) -> Floats:
        """A column as this feature's input. A label that training never saw becomes NaN."""
        if self.levels == column.levels:
            return column.values
        index = {label_key(level): float(i) for i, level in enumerate(self.levels)}
        recoded = np.array([*(index.get(label_key(level), np.nan) for level in column.levels), np.nan])
        return recoded[np.nan_to_num(column.values, nan=-1).astype(np.intp)]

    def transform(self, values: Floats) -> Floats:
        if self.log:
            return positive_log(values)
        return values - self.origin if self.origin else values


@dataclass(frozen=True)
class Term:
    name: str
    factors: tuple[int, ...]  # the features to multiply: (0, 0, 1) is a^2*b
    level: int | None = None  # for an indicator, the level that makes it 1

    def values(self, transformed: Inputs) -> Floats:
        product = transformed[self.factors[0]]
        if self.level is not None:
            return product == self.level
        for factor in self.factors[1:]:
            product = product * transformed[factor]
        return product


@dataclass(frozen=True)
class Recipe:
    """How a row of inputs becomes a row of terms."""

    features: tuple[Feature, ...]
    terms: tuple[Term, ...]

    def expand(self, inputs: Inputs, about: Floats, out: Floats | None = None) -> Floats:
        """Terms × rows, with `about` taken from each term."""
        if out is None:
            out = np.empty((len(self.terms), len(inputs[0])))
        transformed = list(inputs)
        for i in self._transformed:
            transformed[i] = self.features[i].transform(inputs[i])
        for term, centre, row in zip(self.terms, about.tolist(), out, strict=True):
            np.subtract(term.values(transformed), centre, row)
        return out

    @cached_property
    def _transformed(self) -> list[int]:
        return [i for i, feature in enumerate(self.features) if feature.log or feature.origin]


def make_recipe(features: Sequence[Feature], degree: int) -> Recipe:
    numbers = [i for i, feature in enumerate(features) if feature.kind != "category"]
    indicators = sum(len(feature.levels[1:]) for feature in features)
    count = math.comb(len(numbers) + degree, degree) - 1 + indicators
    if count > MAX_TERMS:
        widest = max(features, key=lambda feature: len(feature.levels))
        advice = "Use fewer features or a lower degree."
        if indicators > count / 2:
            advice = f"Leave out “{widest.name}”, which has {len(widest.levels):,} different labels."
        raise UserError(f"This model would have {count:,} terms, and the limit is {MAX_TERMS:,}.", advice)
    terms = []
    for i, feature in enumerate(features):
        if feature.kind == "category":
            terms += [Term(f"{feature.name}={name}", (i,), k) for k, name in enumerate(feature.levels) if k]
        else:
            terms.append(Term(feature.label, (i,)))
    for power in range(2, degree + 1):
        for factors in combinations_with_replacement(numbers, power):
            parts = (features[i].label + (f"^{n}" if n > 1 else "") for i, n in Counter(factors).items())
            terms.append(Term("*".join(parts), factors))
    return Recipe(tuple(features), _uniquely_named(terms))


def _uniquely_named(terms: list[Term]) -> tuple[Term, ...]:
    """A column may itself be called "x^2" or "intercept", and results are keyed by name."""
    taken = {"intercept"}
    named = []
    for term in terms:
        name = term.name
        while name in taken:
            name += "′"
        taken.add(name)
        named.append(Term(name, term.factors, term.level))
    return tuple(named)
