"""A design holds all that is learned from a table before fitting: its rows, its terms and its target.

`make_design` takes the steps in order. The design matrix itself is built in rows.py.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from core.errors import UserError
from core.lecture.losses import NUMBER_LOSSES
from core.model.defaults import complete
from core.model.factor import Factor, factorise
from core.model.features import BLANK, picked
from core.model.redundancy import determined_columns, redundancy_notes, target_is_constant
from core.model.rows import Rows, encode_rows, input_columns
from core.model.settings import Spec
from core.model.split import NAME_AND_COUNT, RowUse, Split, split_rows, usable_rows
from core.model.target import Target, learn_target, one_class
from core.model.terms import Term
from core.progress import checkpoint
from core.table import Floats, Table
from core.words import CountedWording, Message, Wording, quote, tr

MAX_PARAMETERS = 2_000
MAX_KEPT_CELLS = 150_000_000

CONSTANT_TARGET = Wording(
    "target.constant",
    "“{name}” has the same value in every training row, so the model has no variation to explain.",
)
RECENTRED = Wording(
    "recentred.powers",
    "The powers of “{name}” are so strongly correlated that the computer cannot calculate a separate "
    "weight for each. So the model uses powers of {label}, which give the same curve.",
)
POOLED = CountedWording(
    "pooled.labels",
    "“{name}” has very many labels, so {count} rare label now counts as the label “(other)”.",
    "“{name}” has very many labels, so the {count} least common ones now count as one label, “(other)”.",
)
UNSEEN = Wording(
    "unseen.labels",
    "In {columns}, some test rows have a label that no training row has. For these rows, the model uses "
    "the baseline label, which is the one that the other labels are compared with.",
)

# If a label with more rows than this lacks a class, that is a finding and no accident.
MAX_RARE_ROWS = 9
# At most this share of the training rows is set aside for rare labels, but one row always may be.
MAX_RARE_SHARE = 0.1

SET_ASIDE = CountedWording(
    "rare.set_aside",
    "“{name}” is “{label}” in only {count} row, which is too few to estimate a coefficient. So the fit "
    "leaves that row out. The probabilities for “{label}” come from that row's target alone.",
    "“{name}” is “{label}” in only {count} rows, which is too few to estimate a coefficient. So the fit "
    "leaves those rows out. The probabilities for “{label}” come from counting the target's values in "
    "those rows.",
)
UNMARKED = CountedWording(
    "rare.unmarked",
    "“{name}” has only {count} missing value, which is too few to estimate the effect of a missing "
    "value. It was replaced by the column's typical value.",
    "“{name}” has only {count} missing values, which is too few to estimate the effect of a missing "
    "value. They were replaced by the column's typical value.",
)


@dataclass(frozen=True, eq=False)
class Design:
    spec: Spec  # complete: nothing in it is None that could be worked out
    target: Target
    train: Rows
    test: Rows | None
    factor: Factor
    # These are all the terms that the spec asks for. Those not in the recipe were determined by the others.
    all_terms: tuple[Term, ...]
    # This maps each collinear term, kept or not, to the earlier ones that determine it. A constant has none.
    dependencies: Mapping[Term, tuple[Term, ...]]
    # This is true if the terms determine the target exactly.
    perfect: bool
    row_use: RowUse
    notes: tuple[Message, ...]

    @cached_property
    def determined(self) -> tuple[int, ...]:
        """These are the places in the recipe of the collinear terms that were kept."""
        return tuple(j for j, term in enumerate(self.train.recipe.terms) if term in self.dependencies)

    @cached_property
    def extents(self) -> tuple[tuple[float, float, float], ...]:
        """These are each feature's lowest, mean (for labels, commonest) and highest training value."""
        extents = []
        for feature, inputs in self.train.by_feature():
            values = feature.filled(inputs)
            typical = np.bincount(values.astype(np.intp)).argmax() if feature.levels else values.mean()
            low, high = float(values.min()), float(values.max())
            extents.append((low, min(max(float(typical), low), high), high))
        return tuple(extents)


def make_design(table: Table, spec: Spec, rows: Split | None = None) -> Design:
    """Chooses the rows, encodes them and drops collinear terms. `rows` overrides the spec's own split."""
    spec, left_out = complete(table, spec)
    usable, row_use = usable_rows(table, spec, input_columns(table, spec))
    column = table.column(spec.target or "")
    target = learn_target(column, picked(column.values, usable), spec)
    train, test = encode_rows(table, spec, target, rows or split_rows(table, spec, usable))
    if target.classes:
        _check_classes(target, train, test)
        _check_size(target, train, test)
    asked = len(train)
    train, test, rare = without_rare_labels(table, spec, target, train, test)
    notes = [*row_use.why, *rare, *left_out, *_feature_notes(train, test)]
    set_aside = (note for note in rare if note.id == SET_ASIDE.id)
    row_use = replace(row_use, used=row_use.used - asked + len(train), why=(*row_use.why, *set_aside))

    all_terms, factor = train.recipe.terms, factorise(train)
    determined, is_penalised = determined_columns(factor), spec.is_penalised
    fits_a_line = not target.classes and NUMBER_LOSSES[spec.loss].link == "identity"
    perfect = determined.pop(len(all_terms), None) is not None and fits_a_line and not is_penalised
    # A penalty, or the start of a descent, decides how terms that say the same share the work.
    may_share = is_penalised or spec.keep_redundant
    dropped = {j for j, causes in determined.items() if not (may_share and causes)}
    notes += redundancy_notes(train, determined, dropped, is_penalised)
    kept = [j for j in range(len(all_terms)) if j not in dropped]
    if not kept:
        raise _nothing_to_learn(train)
    if dropped:
        recipe, factor = train.recipe.keeping(kept), factor.keeping(kept)
        train, test = replace(train, recipe=recipe), test and replace(test, recipe=recipe)
    if not target.classes and target_is_constant(factor):
        notes.append(CONSTANT_TARGET(name=target.name))
    dependencies = {all_terms[j]: tuple(all_terms[i] for i in causes) for j, causes in determined.items()}
    return Design(spec, target, train, test, factor, all_terms, dependencies, perfect, row_use, tuple(notes))


def _feature_notes(train: Rows, test: Rows | None) -> Iterator[Message]:
    unseen = []
    for feature, inputs in zip(train.recipe.features, train.all_inputs, strict=True):
        if feature.kind == "number" and feature.origin:
            yield RECENTRED(name=feature.name, label=feature.label)
        if feature.pooled > 1:
            yield POOLED(name=feature.name, count=feature.pooled)
        if feature.levels and test and (count := int(np.isnan(inputs[test.index]).sum())):
            unseen.append(NAME_AND_COUNT(name=feature.name, count=count))
    if unseen:
        yield UNSEEN(columns=tuple(unseen))


def _nothing_to_learn(train: Rows) -> UserError:
    features = train.recipe.features
    names = tuple(quote(feature.name) for feature in features)
    headline = tr(
        "The model cannot use {names}, because every training row has the same value there.", names=names
    )
    if any(feature.pooled > 1 for feature in features):
        headline = tr(
            "The model cannot use {names}, because each label there appears in too few rows.", names=names
        )
    return UserError(headline, tr("Choose another feature."))


def _check_classes(target: Target, train: Rows, test: Rows | None) -> None:
    counts = np.bincount(train.y().astype(np.intp), minlength=len(target.classes))
    if counts.all():
        return
    if test is None or counts.argmin() not in test.y():
        raise one_class(target.name, target.shown_classes[counts.argmax()])
    raise UserError(
        tr(
            "Every row of the class “{label}” is a test row, so the model cannot learn this class.",
            label=target.shown_classes[counts.argmin()],
        ),
        tr("Use fewer test rows, or choose different ones."),
    )


def _check_size(target: Target, train: Rows, test: Rows | None) -> None:
    width = len(train.recipe.terms) + 1
    if width * target.outputs > MAX_PARAMETERS:
        raise UserError(
            tr(
                "With these classes and terms, the model would need {count} parameters. The limit is "
                "{limit}.",
                count=width * target.outputs,
                limit=MAX_PARAMETERS,
            ),
            tr("Use fewer features, fewer classes or a lower degree."),
        )
    count = len(train) + len(test or ())
    if width * count > MAX_KEPT_CELLS:
        raise UserError(
            tr(
                "This model is too large for logistic regression. The number of rows times the number of "
                "terms is {rows} × {terms}, and the limit is {limit}.",
                rows=count,
                terms=width - 1,
                limit=MAX_KEPT_CELLS,
            ),
            tr("Use fewer features or a lower degree."),
        )


class OneSided(NamedTuple):
    """This is a label whose training rows lack a class."""

    name: str
    label: str
    rows: int
    among: np.ndarray  # which of the training rows


def one_sided_labels(train: Rows, classes: int, max_rows: float = np.inf) -> Iterator[OneSided]:
    """Yields the labels of up to `max_rows` training rows among which some class is missing.

    With no classes, these are the labels whose target is always 0.
    """
    outcomes, width = (train.y() if classes else train.y() > 0).astype(np.intp), classes or 2
    for feature, inputs in zip(train.recipe.features, train.all_inputs, strict=True):
        if not (feature.marks_blanks or len(feature.levels) > 1):
            continue
        checkpoint()
        values, labels = picked(inputs, train.index), feature.levels or ("", BLANK)
        codes = (values if feature.levels else np.isnan(values)).astype(np.intp)
        if np.bincount(codes).min() > max_rows:
            continue
        counts = np.bincount(codes * width + outcomes, minlength=len(labels) * width).reshape(-1, width)
        is_one_sided = ~counts.all(axis=1) if classes else counts[:, 1] == 0
        for code in np.flatnonzero(is_one_sided & (counts.sum(axis=1) <= max_rows)):
            if labels[code]:
                yield OneSided(feature.name, labels[code], int(counts[code].sum()), codes == code)


def without_rare_labels(
    table: Table, spec: Spec, target: Target, train: Rows, test: Rows | None
) -> tuple[Rows, Rows | None, list[Message]]:
    """Sets aside the rows of each rare label that happens to lack a class, and says so.

    Such a label's best coefficient would be infinite (quasi-separation), and its rows would say nothing about
    the other terms. Without those rows, the other terms keep their best fit and their standard errors.
    A new row with that label is predicted from the label's own rows. A blank is not a label of the user's,
    so its rows stay and only its term goes.
    """
    untouched: tuple[Rows, Rows | None, list[Message]] = train, test, []
    if not target.classes or spec.is_penalised or spec.rare_labels == "keep":
        return untouched
    allowed = max(1, int(MAX_RARE_SHARE * len(train)))
    fewest, classes = len(train) - allowed, len(target.classes)
    unmarked, notes, rare = set[str](), list[Message](), list[tuple[OneSided, Floats]]()
    # Setting rows aside can leave another label without a class.
    while found := list(one_sided_labels(train, classes, min(MAX_RARE_ROWS, allowed))):
        kept = np.ones(len(train), bool)
        blanks = [one for one in found if one.label == BLANK and one.name not in unmarked]
        unmarked.update(one.name for one in blanks)
        notes += [UNMARKED(name=one.name, count=one.rows) for one in blanks]
        for one in () if blanks else found:  # dropping a blank's term may be enough, so it is tried first
            kept &= ~one.among
            rare.append((one, train.y()[one.among]))
            notes.append(SET_ASIDE(name=one.name, label=one.label, count=one.rows))
        rows = train.table_rows(np.flatnonzero(kept))
        if len(rows) < fewest or len(np.unique(train.all_y[rows])) < classes:
            return untouched
        train, test = encode_rows(table, spec, target, Split(rows, test.index if test else None), unmarked)
    for one, y in rare:
        # Laplace's rule of succession gives each class a chance, as if it had one more row.
        scores = np.log(np.bincount(y.astype(np.intp), minlength=classes) + 1)
        scores = scores if classes > 2 else scores[1:] - scores[0]
        train = _with_rare_label(table, train, one, scores)
    # The test rows have the same terms and columns as the training rows.
    test = test and replace(train, index=test.index)
    return (train, test, notes) if train.recipe.terms else untouched


def _with_rare_label(table: Table, rows: Rows, rare: OneSided, scores: Floats) -> Rows:
    features, inputs = list(rows.recipe.features), list(rows.all_inputs)
    for i, feature in enumerate(features):
        if feature.name == rare.name and rare.label in feature.labels:
            places, all_scores = list(feature.places), (*feature.rare_scores, tuple(scores.tolist()))
            places[feature.labels.index(rare.label)] = -len(all_scores)
            features[i] = replace(feature, places=tuple(places), rare_scores=all_scores)
            inputs[i] = features[i].read(table.column(feature.name))
    return replace(rows, recipe=replace(rows.recipe, features=tuple(features)), all_inputs=inputs)
