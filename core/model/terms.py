"""Features become the terms of a model here: numbers, powers, products, curves and one-hot indicators.

A user writes a term as `a*b` or `x^2`, with backticks around a name that holds one of these signs. A backtick
in a name is doubled.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import combinations_with_replacement, pairwise, product
from operator import mul
from typing import NamedTuple

import numpy as np

from core.errors import UserError
from core.formatting import date, exact
from core.model.features import BLANK, MIN_PIECES, Feature, shown_level
from core.model.settings import MAX_DEGREE
from core.table import Floats, Table
from core.words import tr

MAX_TERMS = 1_000
# In a product, about this many of a curve's pieces are joined into one.
JOINED_PIECES = 3

# Inputs are one array for each feature, in the file's units. A number's blank is NaN, and a label is an index
# into its feature's levels.
Inputs = Sequence[Floats]

# This stands in place of a level, for the indicator that is 1 where a number is blank.
IS_BLANK = -1

_POWER = re.compile(r"(.*?)\s*\^\s*([0-9]{1,9})", re.DOTALL)


class Part(NamedTuple):
    """A part is one factor of a term: a feature's value, an indicator of one of its levels, or a ramp."""

    feature: int
    level: int | None = None
    # A ramp follows the feature between these two knots, and is level outside. Ramps add up to a curve.
    piece: tuple[float, float] | None = None


@dataclass(frozen=True)
class Term:
    """A term is a product of parts. It is one column of the design matrix, and has one coefficient."""

    name: str
    parts: tuple[Part, ...]

    @property
    def factors(self) -> tuple[int, ...]:
        """These are the features that it multiplies: (0, 0, 1) is a^2*b."""
        return tuple(part.feature for part in self.parts)

    @property
    def is_indicator(self) -> bool:
        return all(part.level is not None for part in self.parts)

    @property
    def level(self) -> int | None:
        """For a lone indicator, this is the level that makes it 1."""
        return self.parts[0].level if len(self.parts) == 1 else None

    @property
    def is_of_a_curve(self) -> bool:
        return any(part.piece for part in self.parts)


@dataclass(frozen=True)
class Recipe:
    """A recipe turns a row of inputs into a row of the design matrix."""

    features: tuple[Feature, ...]
    terms: tuple[Term, ...]

    @property
    def has_products(self) -> bool:
        return any(len(term.parts) > 1 for term in self.terms)

    @cached_property
    def used_numbers(self) -> list[int]:
        """These are the places of the features that hold numbers or dates, and are in some term."""
        used = {i for term in self.terms for i in term.factors}
        return [i for i in sorted(used) if self.features[i].kind != "category"]

    def keeping(self, terms: Iterable[int]) -> "Recipe":
        return replace(self, terms=tuple(self.terms[j] for j in terms))

    def expand(self, inputs: Inputs, about: Floats | None = None, out: Floats | None = None) -> Floats:
        """Returns the terms' values as terms × rows, with any `about` subtracted from each term."""
        if about is None:
            about = np.zeros(len(self.terms))
        if out is None:
            out = np.empty((len(self.terms), len(inputs[0])))
        transformed = [feature.transform(own) for feature, own in zip(self.features, inputs, strict=True)]

        def values(part: Part) -> Floats:
            own = transformed[part.feature]
            if part.piece:
                low, high = self._ends[part]
                return np.minimum(np.maximum(own, low), high) - low
            if part.level is None:
                return own
            return np.isnan(inputs[part.feature]) if part.level == IS_BLANK else own == part.level

        for term, centre, row in zip(self.terms, about.tolist(), out, strict=True):
            np.subtract(reduce(mul, map(values, term.parts)), centre, row)
        return out

    @cached_property
    def _ends(self) -> dict[Part, list[float]]:
        """These are each ramp's two knots, transformed as its feature is."""
        ramps = {part for term in self.terms for part in term.parts if part.piece}
        return {part: self.features[part.feature].transform(np.array(part.piece)).tolist() for part in ramps}

    def shown(self, term: Term) -> str:
        """Returns the term's name in the user's language."""
        if all(part.level is None for part in term.parts):
            return term.name
        primes = len(term.name) - len(_name(self.features, term.parts))
        return _name(self.features, term.parts, shown_level) + "′" * primes

    def curve_name(self, term: Term) -> str:
        """Returns the name of the curve that this term is a piece of, or a blank if it is none."""
        if not term.is_of_a_curve:
            return ""
        names = ", ".join(self.features[i].name for i in dict.fromkeys(term.factors))
        # Translators: a function of one or more features, in an equation.
        return tr("curve({names})", names=names)

    def code(self, term: Term, variables: Sequence[str]) -> str:
        """Returns the term as NumPy source, over variables that hold the inputs."""
        factors = []
        for part, power in Counter(term.parts).items():
            i, level, piece = part
            if piece:
                low, high = map(exact, self._ends[part])
                factors.append(f"(np.clip({self.features[i].code(variables[i])}, {low}, {high}) - {low})")
            elif level is None:
                factors.append(self.features[i].code(variables[i]) + (f"**{power}" if power > 1 else ""))
            elif level == IS_BLANK:
                factors.append(f"np.isnan({variables[i]})")
            else:
                test = f"{variables[i]} == {level}"
                factors.append(f"({test})" if len(term.parts) > 1 else test)
        return " * ".join(factors)


def _name(features: Sequence[Feature], parts: Sequence[Part], spell: Callable[[str], str] = str) -> str:
    names = []
    for (i, level, piece), power in Counter(parts).items():
        feature = features[i]
        if piece:
            low, high = (date(end) if feature.kind == "date" else f"{end:.7g}" for end in piece)
            names.append(f"{feature.label}[{low}..{high}]")
        elif level is None:
            names.append(feature.label + (f"^{power}" if power > 1 else ""))
        else:
            names.append(f"{feature.name}={spell(BLANK if level == IS_BLANK else feature.levels[level])}")
    return "*".join(names)


def parts_of(
    features: Sequence[Feature], i: int, factors: Sequence[int], has_baseline: bool = False
) -> list[Part]:
    """Lists the parts that a feature can be in a term of these factors. In a product, a curve is coarser."""
    feature = features[i]
    if feature.levels:
        return [Part(i, level) for level in range(not has_baseline, len(feature.levels))]
    if not feature.knots or factors.count(i) > 1:
        return [Part(i)]
    knots = np.array(feature.knots)
    if len(factors) > 1:
        pieces = max(MIN_PIECES, (len(knots) - 1) // JOINED_PIECES)
        knots = np.unique(knots[np.linspace(0, len(knots) - 1, pieces + 1).round().astype(int)])
    return [Part(i, piece=piece) for piece in pairwise(knots.tolist())]


def make_recipe(
    features: Sequence[Feature], count: int, degree: int, chosen: Sequence[tuple[int, ...]] = ()
) -> Recipe:
    """Gives the first `count` features polynomial terms up to the degree, and adds the chosen terms.

    Any later features are only factors of chosen terms.
    """
    numbers = [i for i in range(count) if not (features[i].levels or features[i].knots)]
    present = {(i,) for i in range(count)} | {tuple(sorted(factors)) for factors in chosen}

    def choices(factors: tuple[int, ...]) -> list[list[Part]]:
        """Lists the parts that each factor can be. A baseline is left out if other terms cover it."""
        found = []
        for i in factors:
            rest = tuple(sorted(other for other in factors if other != i))
            is_covered = not rest or rest in present or (len(rest) <= degree and set(rest) <= set(numbers))
            found.append(parts_of(features, i, factors, has_baseline=not is_covered))
        return found

    firsts = [part for i in range(count) for part in choices((i,))[0]]
    firsts += [Part(i, IS_BLANK) for i, feature in enumerate(features) if feature.marks_blanks]
    higher = math.comb(len(numbers) + degree, degree) - 1 - len(numbers)
    _check_size(features, len(firsts) + higher + sum(math.prod(map(len, choices(f))) for f in chosen))

    products: list[tuple[Part, ...]] = [(part,) for part in firsts]
    for power in range(2, degree + 1):
        products += combinations_with_replacement(map(Part, numbers), power)
    for factors in chosen:
        products += product(*choices(factors))

    # b*a is a*b.
    distinct: dict[tuple[Part, ...], tuple[Part, ...]] = {}
    for parts in products:
        distinct.setdefault(tuple(sorted(parts, key=lambda part: part.feature)), parts)
    terms = [Term(_name(features, parts), parts) for parts in distinct.values()]
    return Recipe(tuple(features), _uniquely_named(terms))


def _check_size(features: Sequence[Feature], count: int) -> None:
    if count <= MAX_TERMS:
        return
    advice = tr("Use fewer features or a lower degree.")
    if sum(len(feature.levels[1:]) for feature in features) > count / 2:
        widest = max(features, key=lambda feature: len(feature.levels))
        advice = tr("Leave out “{name}”, which has the most labels.", name=widest.name)
    raise UserError(
        tr(
            "This model has too many terms: {count}, where the limit is {limit}.",
            count=count,
            limit=MAX_TERMS,
        ),
        advice,
    )


def _uniquely_named(terms: list[Term]) -> tuple[Term, ...]:
    """Adds primes to repeated names, since a column may itself be called "x^2" or "intercept"."""
    taken = {"intercept"}
    named = []
    for term in terms:
        name = term.name
        while name in taken:
            name += "′"
        taken.add(name)
        named.append(term if name == term.name else replace(term, name=name))
    return tuple(named)


def _pieces(text: str, sign: str) -> list[str]:
    """Splits the text at each sign that is not between backticks."""
    pieces = [""]
    for place, stretch in enumerate(text.split("`")):
        first, *others = [f"`{stretch}`"] if place % 2 else stretch.split(sign)
        pieces[-1] += first
        pieces += others
    return [piece.strip() for piece in pieces]


def split_terms(text: str) -> tuple[str, ...]:
    return tuple(filter(None, _pieces(text, ",")))


def _factors(text: str) -> list[str]:
    """Returns the name of each factor, as many times as it is multiplied."""
    names: list[str] = []
    for piece in _pieces(text.replace("**", "^") if "`" not in text else text, "*"):
        name, power = found.groups() if (found := _POWER.fullmatch(piece)) else (piece, "1")
        if not name.strip("`") or not int(power) or ("^" in name and not name.endswith("`")):
            raise UserError(
                tr("“{term}” is not a product or a power of columns.", term=text),
                tr("Write a product like a*b, and a power like x^2."),
            )
        if len(names) + int(power) > MAX_DEGREE:
            raise UserError(
                tr("The degree of “{term}” is above {limit}.", term=text, limit=MAX_DEGREE),
                tr("Use a lower power."),
            )
        is_quoted = name.startswith("`") and name.endswith("`")
        names += [name[1:-1].replace("``", "`") if is_quoted else name] * int(power)
    return names


def term_columns(table: Table, text: str) -> tuple[str, ...]:
    """Returns the factors of a written term, as the table spells them."""
    columns = [table.column(name) for name in _factors(text)]
    for column, power in Counter(columns).items():
        if power > 1 and column.kind == "category":
            raise UserError(
                tr(
                    "“{name}” holds labels, not numbers, so it cannot be raised to a power.", name=column.name
                ),
                tr("Multiply it by another column to give each label its own slope."),
            )
    return tuple(column.name for column in columns)


def term_text(names: Iterable[str]) -> str:
    def written(name: str, power: int) -> str:
        spelled = f"`{name.replace('`', '``')}`" if re.search(r"[*^,`]", name) else name
        return f"{spelled}^{power}" if power > 1 else spelled

    return "*".join(written(name, power) for name, power in Counter(names).items())


def renamed_term(text: str, new_names: Mapping[str, str]) -> str:
    return term_text(new_names.get(name, name) for name in _factors(text))
