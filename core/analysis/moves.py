"""A move is one change that may make a model better. The coach and Improve both choose among these."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from core.analysis.judge import BEYOND_CHANCE, WORTH_SAYING, Gain, Trial, attempt
from core.analysis.leakage import formula_columns, gives_the_answer
from core.analysis.prediction_fields import importances
from core.analysis.screening import Key, Screen
from core.data.assess import role_for_target
from core.formatting import listed
from core.lecture.losses import NUMBER_LOSSES
from core.model.defaults import why_no_feature
from core.model.design import one_sided_labels
from core.model.features import Feature, learn_feature, learn_knots
from core.model.settings import LOSS_LABELS, Spec
from core.model.split import NO_FEATURE, SKIPPED
from core.model.terms import MAX_TERMS, parts_of, term_text
from core.table import Column, Floats
from core.words import quote, tr, trn

# A model that is searched for stays within this many terms, and within about 400 MB where its rows are kept.
MAX_SEARCHED_TERMS, MAX_SEARCHED_CELLS = 600, 40_000_000
# With fewer rows than this for each term, more columns come with a penalty.
ROWS_FOR_EACH_TERM = 20
# Curves are sought in this many of the most important features, and products among this many.
CURVED_FEATURES, MULTIPLIED_FEATURES = 40, 14
MAX_PRODUCTS, MAX_TERMS_IN_A_PRODUCT = 16, 36
# Screening picks the best of many, so a pick needs this many standard errors before it is even tried.
MIN_Z_OF_A_CURVE, MIN_Z_OF_A_PRODUCT = 0.0, 1.0
MAX_NAMED = 3
# With this many rows, a curve that is not needed does no harm.
MANY_ROWS = 3_000


class Move(NamedTuple):
    label: str
    spec: Spec


class Better(NamedTuple):
    """This is a move that the judge has passed."""

    label: str
    gain: Gain

    @property
    def spec(self) -> Spec:
        return self.gain.trial.spec


class Moves:
    """Proposes moves from one model. Each method yields its candidates with the simplest first."""

    def __init__(self, trial: Trial) -> None:
        self.trial, self.problem, self.spec = trial, trial.problem, trial.spec

    def best(
        self, moves: Iterable[Move], at_least: float = WORTH_SAYING, min_z: float = BEYOND_CHANCE
    ) -> Better | None:
        """Returns the move that helps most. A later one must do clearly better than an earlier one."""
        found: Better | None = None
        for label, spec in moves:
            if (other := attempt(self.trial, spec)) is None:
                continue
            gain = other.gain_over(self.trial.errors)
            if gain.is_real(at_least, min_z) and (not found or gain.share > found.gain.share + at_least / 2):
                found = Better(label, gain)
        return found

    @cached_property
    def screen(self) -> Screen:
        return Screen(self.problem)

    @cached_property
    def _room(self) -> int:
        """This is how many more terms the model can take."""
        problem, limit = self.problem, min(MAX_TERMS, MAX_SEARCHED_TERMS) // self.problem.target.outputs
        if not problem.is_least_squares:
            limit = min(limit, MAX_SEARCHED_CELLS // problem.rows_used)
        return limit - len(problem.design.all_terms)

    @cached_property
    def _by_importance(self) -> list[int]:
        """These are the places of the features, with those that matter most first."""
        importance = importances(self.problem)
        features = self.problem.recipe.features[: len(self.spec.features or ())]
        return sorted(range(len(features)), key=lambda i: -importance.get(features[i].name, 0.0))

    def _with_ridge(self, spec: Spec) -> Spec:
        return replace(spec, l2=self.screen.best_ridge(spec), scaling="standard")

    @cached_property
    def unused(self) -> list[Column]:
        """These columns could be added. None gives the answer away, or was left out by the user."""
        table, spec, name = self.problem.table, self.spec, self.problem.target.name
        barred = {name, *(spec.features or ()), *spec.drop, spec.group}

        def is_of_use(column: Column) -> bool:
            is_code = role_for_target(table, column, table.column(name))[0] in ("code", "many_labels")
            return (is_code and column.kind == "category") or not why_no_feature(table, column, name)

        # Filling a column's blanks would bring back rows that were skipped, and so move a random split.
        has_skipped = any(note.id in (SKIPPED.id, NO_FEATURE.id) for note in self.problem.design.row_use.why)
        may_fill = spec.missing != "skip" and not (spec.test_size and has_skipped)
        columns = (column for column in table.columns if column.name not in barred and is_of_use(column))
        columns = (column for column in columns if may_fill or not column.has_missing)
        fair = self._with_room([column for column in columns if not gives_the_answer(self.problem, column)])
        # Several together may give the answer away, as the parts of a total do.
        while fair:
            plain = replace(self.adding(fair), degree=1, terms=(), curves=())
            leaks = formula_columns(self.screen.encoded(plain), self.problem)
            if len(rest := [column for column in fair if column.name not in leaks]) == len(fair):
                break
            fair = rest
        return fair

    def _with_room(self, columns: Sequence[Column]) -> list[Column]:
        """Returns as many of the columns as the model has room for. Those with the most labels go first."""
        sizes = {}
        for column in sorted(columns, key=lambda column: len(column.levels)):
            feature = learn_feature(column, self.screen.rows.table_rows(), self.spec, column.has_missing)
            sizes[column] = max(1, len(feature.levels) - 1) + feature.marks_blanks
        fitting = set(_within(sizes, self._room))
        return [column for column in columns if column in fitting]

    def adding(self, columns: Sequence[Column]) -> Spec:
        missing = "fill" if any(column.has_missing for column in columns) else self.spec.missing
        features = (*(self.spec.features or ()), *(column.name for column in columns))
        return replace(self.spec, features=features, missing=missing)

    def block_of(self, column: Column) -> Floats:
        rows = self.screen.rows.table_rows()
        feature = learn_feature(column, rows, self.spec, column.has_missing)
        return self.screen.block(feature, feature.read(column)[rows], feature.marks_blanks)

    def one_column(self) -> Iterator[Move]:
        blocks = ((column, self.block_of(column)) for column in self.unused)
        for column in self.screen.select(blocks, limit=1, min_z=0):
            yield Move(tr("Add “{name}”", name=column.name), self.adding([column]))

    def all_columns(self) -> Iterator[Move]:
        if (count := len(self.unused)) < 2 or self.spec.degree > 1:
            return
        problem, spec = self.problem, self.adding(self.unused)
        sample, classes = self.screen.encoded(spec), len(problem.target.classes)
        rows = problem.class_counts.min() if classes else len(problem.train)
        has_enough_rows = rows >= ROWS_FOR_EACH_TERM * len(sample.recipe.terms) * problem.target.outputs
        can_do_without_penalty = has_enough_rows and not (classes and any(one_sided_labels(sample, classes)))
        if can_do_without_penalty and not spec.is_penalised:
            yield Move(trn("Add {count} more column", "Add {count} more columns", count), spec)
        else:
            label = trn(
                "Add {count} more column, with a penalty", "Add {count} more columns, with a penalty", count
            )
            yield Move(label, self._with_ridge(spec))

    @property
    def _with_log_target(self) -> Spec | None:
        """This is None if rows would be lost, or if a penalty is in the target's units."""
        spec, problem = self.spec, self.problem
        is_in_units = spec.l1 or (spec.l2 and not problem.is_least_squares)
        if problem.loss.link != "identity" or spec.log_target or is_in_units:
            return None
        is_positive = problem.table.column(problem.target.name).bounds[0] > 0
        return replace(spec, log_target=True, huber_delta=None) if is_positive else None

    def log_target(self) -> Iterator[Move]:
        if spec := self._with_log_target:
            label = tr("Use the log of “{name}”", name=spec.target)
            yield Move(label, self._with_ridge(spec) if spec.l2 else spec)

    def log_link(self) -> Iterator[Move]:
        """Yields the loss for counts, or for amounts with zeros, which have no log."""
        problem, spec = self.problem, self.spec
        column = problem.table.column(problem.target.name)
        is_count = column.bounds[0] == 0 or (column.bounds[1] < 1_000 and not (column.known() % 1).any())
        if not problem.is_least_squares or column.bounds[0] < 0 or not is_count or spec.l1:
            return
        l2 = float(f"{spec.l2 * column.known().mean():.1g}")  # the loss's curvature is about the mean
        for name in (name for name, loss in NUMBER_LOSSES.items() if loss.link == "log"):
            label = tr("Use “{loss}”", loss=tr(LOSS_LABELS[name]))
            yield Move(label, replace(spec, loss=name, log_target=False, l2=l2))

    def logs(self, names: Sequence[str]) -> Iterator[Move]:
        """Yields the log of the target, the logs of those of these features that have one, and both."""
        table, spec = self.problem.table, self.spec
        columns = (table.column(name) for name in names if name not in (*spec.log_features, *spec.curves))
        names = [column.name for column in columns if column.kind == "number" and column.bounds[0] > 0]
        yield from self.log_target()
        for base, also in ((spec, []), (self._with_log_target, [self.problem.target.name])):
            if base and names:
                shown = listed([quote(name) for name in [*names, *also]], MAX_NAMED)
                label = trn(
                    "Use the log of {names}", "Use the logs of {names}", len(names + also), names=shown
                )
                yield Move(label, replace(base, log_features=(*spec.log_features, *names)))

    def ridge(self) -> Iterator[Move]:
        if (spec := self._with_ridge(self.spec)) != self.spec:
            yield Move(tr("Use a ridge penalty of {penalty}", penalty=spec.l2), spec)

    @cached_property
    def _curvable(self) -> dict[int, Feature]:
        """These are the straight features that could bend, each as a curve, in order of importance."""
        features, inputs = self.problem.recipe.features, self.screen.rows.inputs()
        straight = [i for i in self._by_importance if not (features[i].levels or features[i].knots)]
        curved = {i: replace(features[i], knots=learn_knots(inputs[i])) for i in straight[:CURVED_FEATURES]}
        return {i: feature for i, feature in curved.items() if feature.knots}

    @cached_property
    def bent(self) -> list[Feature]:
        """These features seem to bend, the most first."""
        inputs = self.screen.rows.inputs()
        blocks = ((feature, self.screen.block(feature, inputs[i])) for i, feature in self._curvable.items())
        return list(self.screen.select(blocks, CURVED_FEATURES, MIN_Z_OF_A_CURVE))

    def curves(self) -> Iterator[Move]:
        """Yields curves in the features that seem to bend, and then in all.

        Under a log, one straight feature is enough to make a far row's prediction explode, so there all bend.
        """
        every = list(self._curvable.values())
        is_small = len(self.problem.train) < MANY_ROWS and not self.problem.best_model.score_is_log
        for features in (self.bent, every) if is_small and len(self.bent) < len(every) else (every,):
            if names := _within({feature.name: len(feature.knots) for feature in features}, self._room):
                label = tr("Fit curves to {names}", names=listed([quote(name) for name in names], MAX_NAMED))
                yield Move(label, self._with_ridge(replace(self.spec, curves=(*self.spec.curves, *names))))

    def log_target_with_curves(self) -> Iterator[Move]:
        """Yields the log of the target, with curves in the features that then need them."""
        for label, spec in self.log_target():
            curved = [*Moves(trial).curves()] if (trial := attempt(self.trial, spec)) else []
            yield Move(label, curved[0].spec if curved else spec)

    def products(self) -> Iterator[Move]:
        features, inputs = self.problem.recipe.features, self.screen.rows.inputs()
        present = {frozenset(term.factors) for term in self.problem.recipe.terms}
        top = self._by_importance[:MULTIPLIED_FEATURES]
        pairs = sorted(combinations(top, 2), key=lambda pair: sum(map(top.index, pair)))
        terms = {
            pair: list(product(*(parts_of(features, i, pair) for i in pair)))
            for pair in pairs
            if frozenset(pair) not in present
        }
        blocks = (
            (pair, self.screen.columns(features, inputs, own))
            for pair, own in terms.items()
            if 0 < len(own) <= MAX_TERMS_IN_A_PRODUCT
        )
        chosen = {
            tuple(features[i].name for i in pair): len(terms[pair])
            for pair in self.screen.select(blocks, MAX_PRODUCTS, MIN_Z_OF_A_PRODUCT)
        }
        if names := _within(chosen, self._room):
            shown = listed([" × ".join(pair) for pair in names], MAX_NAMED - 1)
            spec = replace(self.spec, terms=(*self.spec.terms, *map(term_text, names)))
            yield Move(tr("Add interactions: {names}", names=shown), self._with_ridge(spec))


def _within(sizes: dict[Key, int], room: int) -> list[Key]:
    """Returns the first keys, as many as have room for their terms."""
    return [key for key, total in zip(sizes, np.cumsum([*sizes.values()]), strict=True) if total <= room]
