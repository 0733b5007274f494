"""From a table and a spec to the rows that train the model and the rows that test it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from core.engine.design.defaults import complete
from core.engine.design.rank import determined_columns, target_is_constant
from core.engine.design.redundancy import redundancy_warnings
from core.engine.design.target import Target, learn_target, one_class
from core.engine.design.terms import Feature, Term, make_recipe
from core.engine.fast.factor import Factor, factorise
from core.engine.rows import Rows
from core.engine.settings import Spec
from core.errors import UserError
from core.formatting import counted, listed
from core.progress import checkpoint
from core.table import Column, Floats, Indices, Table

MAX_PARAMETERS = 2_000
MAX_KEPT_CELLS = 150_000_000
# The terms of a curve may be this many times larger than the bend that is left when they are added up.
MAX_CANCELLATION = 1e11


@dataclass(frozen=True, eq=False)
class _Unranked:
    target: Target
    train: Rows
    test: Rows | None
    warnings: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Design:
    spec: Spec  # complete: nothing in it is None that could be worked out
    target: Target
    train: Rows
    test: Rows | None
    factor: Factor
    # Every term that the spec asks for. Those not in the recipe were determined by the others.
    all_terms: tuple[Term, ...]
    perfect: bool
    warnings: tuple[str, ...]


def make_design(table: Table, spec: Spec) -> Design:
    spec, left_out = complete(table, spec)
    design = _unranked(table, spec)
    train, test, target = design.train, design.test, design.target
    all_terms = train.recipe.terms
    factor = factorise(train)

    determined = determined_columns(factor)
    perfect = determined.pop(len(all_terms), None) is not None and not target.classes and not spec.l2
    # A penalty decides how columns that say the same should share the work, so only constants must go.
    dropped = {j for j, causes in determined.items() if not (spec.l2 and causes)}
    warnings = [*table.reading.warnings, *left_out, *design.warnings]
    warnings += redundancy_warnings(train, determined, dropped)
    kept = [j for j in range(len(all_terms)) if j not in dropped]
    if not kept:
        names = listed([f"“{name}”" for name in spec.features or ()])
        raise UserError(
            f"Nothing can be learned from {names}: every row is the same.", "Choose another feature."
        )
    if dropped:
        recipe = replace(train.recipe, terms=tuple(all_terms[j] for j in kept))
        train, test = replace(train, recipe=recipe), test and replace(test, recipe=recipe)
        factor = factor.keeping(kept)

    if not target.classes and target_is_constant(factor):
        warnings.append(f"“{target.name}” is the same in every training row, so there is nothing to explain.")
    return Design(spec, target, train, test, factor, all_terms, perfect, tuple(warnings))


def _unranked(table: Table, spec: Spec) -> _Unranked:
    """`spec` has been through `defaults.complete`."""
    target_column = table.column(spec.target or "")
    columns = [table.column(name) for name in spec.features or ()]
    logged = {*spec.log_features, *([target_column.name] if spec.log_target else [])}
    used, warnings = _usable_rows(table, [target_column, *columns], logged)
    train, test = _split(used, table.rows, spec)

    target = learn_target(target_column, _pick(target_column.values, used), spec)
    y = target.encode(target_column)
    features = [_learn_feature(column, train, spec) for column in columns]
    recipe = make_recipe(features, spec.degree)
    inputs = [feature.read(column) for feature, column in zip(features, columns, strict=True)]
    for feature, values in zip(features, inputs, strict=True):
        if feature.kind == "number" and feature.origin:
            warnings.append(
                f"The powers of “{feature.name}” are too alike to tell apart in double precision, so the "
                f"model uses powers of {feature.label}. They fit the same curve."
            )
        if len(feature.levels) == 1:
            warnings.append(f"“{feature.name}” was left out: it is the same in every training row.")
        if feature.levels and test is not None and (unseen := int(np.isnan(values[test]).sum())):
            warnings.append(
                f"In {counted(unseen, 'test row')}, “{feature.name}” has a label that no training row has. "
                f"It is scored like the baseline, “{feature.levels[0]}”."
            )
    keep = bool(target.classes)
    design = _Unranked(
        target,
        Rows(recipe, inputs, y, train, keep),
        None if test is None else Rows(recipe, inputs, y, test, keep),
        tuple(warnings),
    )
    if target.classes:
        _check_classes(design)
    return design


def _pick(values: Floats, index: Indices | None) -> Floats:
    return values if index is None else values[index]


def _usable_rows(table: Table, columns: list[Column], logged: set[str]) -> tuple[Indices | None, list[str]]:
    """The rows with every value that the model needs, or None for all of them."""
    warnings = [note for column in columns for note in column.notes]
    if not (logged or table.excluded or any(c.has_missing for c in columns)) and table.rows >= 2:
        return None, warnings
    unfilled = _unfilled_rows(table)
    skipped = unfilled.copy()
    causes = []
    for column in columns:
        checkpoint()
        faults = {"missing": np.isnan(column.values)} if column.has_missing else {}
        if faults and faults["missing"].all():
            raise UserError(f"“{column.name}” has no values.", "Fill it in, or choose another column.")
        if column.name in logged:
            if column.kind != "number":
                raise UserError(
                    f"“{column.name}” does not hold numbers, so it has no log.", "Use it as it is."
                )
            faults["not above 0, so without a log,"] = column.values <= 0
        for fault, rows in faults.items():
            if count := int(np.count_nonzero(rows & ~unfilled)):
                causes.append(f"“{column.name}” is {fault} in {count:,}")
                skipped |= rows
    if table.excluded:
        skipped[list(table.excluded)] = True
        causes.append(f"you excluded {len(table.excluded):,}")
    count = int(np.count_nonzero(skipped))
    if table.rows - count < 2:
        raise UserError(
            f"{table.name} has {counted(table.rows - count, 'usable row')}, and a model needs at least 2.",
            f"Of its {table.rows:,} rows, {listed(causes)}." if causes else "Add more rows.",
        )
    if not count:
        return None, warnings
    if causes:
        warnings.append(
            f"Skipped {counted(int(np.count_nonzero(skipped & ~unfilled)), 'row')}: {listed(causes)}."
        )
    return np.flatnonzero(~skipped), warnings


def _unfilled_rows(table: Table) -> np.ndarray:
    """Rows still waiting to be typed in, which are nothing to warn about."""
    is_typed = table.reading.used.header_row is None and all(column.has_missing for column in table.columns)
    unfilled = np.full(table.rows, is_typed)
    for column in table.columns if is_typed else ():
        unfilled &= np.isnan(column.values)
        unfilled[list(column.strays)] = False
    return unfilled


def _split(used: Indices | None, table_rows: int, spec: Spec) -> tuple[Indices | None, Indices | None]:
    """The same rows that scikit-learn's train_test_split holds out, kept in the table's order."""
    if not spec.test_size:
        return used, None
    rows = np.arange(table_rows) if used is None else used
    held_out = math.ceil(spec.test_size * len(rows))
    if len(rows) - held_out < 2:
        raise UserError(
            f"Holding out {held_out:,} of {len(rows):,} rows leaves too few to train on.",
            "Hold out a smaller share.",
        )
    checkpoint()
    shuffled = np.random.RandomState(spec.seed).permutation(len(rows))
    checkpoint()
    is_test = np.zeros(len(rows), bool)
    is_test[shuffled[:held_out]] = True
    return rows.compress(~is_test), rows.compress(is_test)


def _learn_feature(column: Column, train: Indices | None, spec: Spec) -> Feature:
    checkpoint()
    if column.kind == "category":
        seen = np.flatnonzero(np.bincount(_pick(column.values, train).astype(np.intp)))
        return Feature(column.name, "category", levels=tuple(column.levels[i] for i in seen))
    if column.kind == "date":
        return Feature(column.name, "date", origin=float(_pick(column.values, train).min()))
    if column.name in spec.log_features:
        return Feature(column.name, "number", log=True)
    # Moving the origin changes no fit, unless a penalty weighs the coefficients.
    may_move = spec.degree > 1 and not spec.l2
    origin = _origin_for_powers(_pick(column.values, train), spec.degree) if may_move else 0.0
    return Feature(column.name, "number", origin=origin)


def _origin_for_powers(values: Floats, degree: int) -> float:
    """A round number among the values if their powers would look alike, as a year's do; otherwise 0."""
    values = values[:: len(values) // 20_000 + 1]
    with np.errstate(over="ignore", invalid="ignore"):
        middle, spread = float(values.mean()), float((values - values[0]).std())
    if not 0 < spread < 2 * abs(middle) / MAX_CANCELLATION ** (1 / degree):
        return 0.0
    return round(middle, -math.floor(math.log10(spread)))


def _check_classes(design: _Unranked) -> None:
    target, rows = design.target, design.train
    counts = np.bincount(rows.y().astype(np.intp), minlength=len(target.classes))
    if not counts.all():
        if design.test is None or counts.argmin() not in design.test.y():
            raise one_class(target.name, target.classes[counts.argmax()])
        raise UserError(
            f"Every row of the class “{target.classes[counts.argmin()]}” was held out for testing.",
            "Hold out a smaller share, or try another seed.",
        )
    width = len(rows.recipe.terms) + 1
    if width * target.outputs > MAX_PARAMETERS:
        raise UserError(
            f"{target.outputs} classes with {width - 1:,} terms need {width * target.outputs:,} parameters, "
            f"and the limit is {MAX_PARAMETERS:,}.",
            "Use fewer features, fewer classes or a lower degree.",
        )
    count = len(rows) + len(design.test or ())
    if width * count > MAX_KEPT_CELLS:
        raise UserError(
            f"{count:,} rows with {width - 1:,} terms are too many for logistic regression: "
            f"the limit is {MAX_KEPT_CELLS:,} rows × terms.",
            "Use fewer features or a lower degree.",
        )
