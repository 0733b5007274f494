"""From a table and a spec to the rows that train the model and the rows that test it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.errors import UserError
from core.lecture.losses import NUMBER_LOSSES
from core.model.blanks import NAME_AND_COUNT, RowUse, usable_rows
from core.model.defaults import complete
from core.model.factor import Factor, factorise
from core.model.features import picked
from core.model.rare_labels import SET_ASIDE, without_rare_labels
from core.model.redundancy import determined_columns, redundancy_notes, target_is_constant
from core.model.rows import Rows, encode_rows, input_columns
from core.model.settings import Spec
from core.model.split import Split, split_rows
from core.model.target import Target, learn_target, one_class
from core.model.terms import Term
from core.progress import checkpoint
from core.table import Table
from core.words import CountedWording, Message, Wording, quote, tr

MAX_PARAMETERS = 2_000
MAX_KEPT_CELLS = 150_000_000

CONSTANT_TARGET = Wording(
    "target.constant", "“{name}” is the same in every training row, so there is nothing to explain."
)
RECENTRED = Wording(
    "recentred.powers",
    "The powers of “{name}” are too alike for the computer to tell apart, so the model uses powers of "
    "{label}. They fit the same curve.",
)
POOLED = CountedWording(
    "pooled.labels",
    "“{name}” has very many labels, so {count} rare one was pooled as “(other)”.",
    "“{name}” has very many labels, so the {count} rarest were pooled as “(other)”.",
)
UNSEEN = Wording(
    "unseen.labels",
    "Some test rows have a label that no training row has, in {columns}. Each is scored like its column's "
    "baseline: the label that has no term.",
)


@dataclass(frozen=True, eq=False)
class Design:
    spec: Spec  # complete: nothing in it is None that could be worked out
    target: Target
    train: Rows
    test: Rows | None
    factor: Factor
    # Every term that the spec asks for. Those not in the recipe were determined by the others.
    all_terms: tuple[Term, ...]
    # Each term that earlier ones determine, be it kept or left out, with those that do: none for a constant.
    dependencies: Mapping[Term, tuple[Term, ...]]
    perfect: bool
    row_use: RowUse
    notes: tuple[Message, ...]

    @cached_property
    def determined(self) -> tuple[int, ...]:
        """The places in the recipe of the terms that were kept although earlier ones determine them."""
        return tuple(j for j, term in enumerate(self.train.recipe.terms) if term in self.dependencies)

    @cached_property
    def extents(self) -> tuple[tuple[float, float, float], ...]:
        """Each feature's lowest, mean (for a category, commonest) and highest training value."""
        extents = []
        for feature, inputs in zip(self.train.recipe.features, self.train.all_inputs, strict=True):
            checkpoint()
            values = feature.filled(picked(inputs, self.train.index))
            typical = np.bincount(values.astype(np.intp)).argmax() if feature.levels else values.mean()
            low, high = float(values.min()), float(values.max())
            extents.append((low, min(max(float(typical), low), high), high))
        return tuple(extents)


def make_design(table: Table, spec: Spec, rows: Split | None = None) -> Design:
    """Given `rows`, those train and test, whatever the spec would hold out."""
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
        recipe = replace(train.recipe, terms=tuple(all_terms[j] for j in kept))
        train, test = replace(train, recipe=recipe), test and replace(test, recipe=recipe)
        factor = factor.keeping(kept)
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
    headline = tr("Nothing can be learned from {names}: every row is the same.", names=names)
    if any(feature.pooled > 1 for feature in features):
        headline = tr("Nothing can be learned from {names}: no label has enough rows.", names=names)
    return UserError(headline, tr("Choose another feature."))


def _check_classes(target: Target, train: Rows, test: Rows | None) -> None:
    counts = np.bincount(train.y().astype(np.intp), minlength=len(target.classes))
    if counts.all():
        return
    if test is None or counts.argmin() not in test.y():
        raise one_class(target.name, target.shown_classes[counts.argmax()])
    raise UserError(
        tr(
            "Every row of the class “{label}” was held out for testing.",
            label=target.shown_classes[counts.argmin()],
        ),
        tr("Hold out fewer rows, or other ones."),
    )


def _check_size(target: Target, train: Rows, test: Rows | None) -> None:
    width = len(train.recipe.terms) + 1
    if width * target.outputs > MAX_PARAMETERS:
        raise UserError(
            tr(
                "These classes and terms need too many parameters: {count}, where the limit is {limit}.",
                count=width * target.outputs,
                limit=MAX_PARAMETERS,
            ),
            tr("Use fewer features, fewer classes or a lower degree."),
        )
    count = len(train) + len(test or ())
    if width * count > MAX_KEPT_CELLS:
        raise UserError(
            tr(
                "This is too large for logistic regression: rows × terms is {rows} × {terms}, and the limit "
                "is {limit}.",
                rows=count,
                terms=width - 1,
                limit=MAX_KEPT_CELLS,
            ),
            tr("Use fewer features or a lower degree."),
        )
