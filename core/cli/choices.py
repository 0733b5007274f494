"""Applies the options to a tab, through the same changes that the window makes."""

import csv
from collections.abc import Iterable
from dataclasses import fields, replace

from core.cli.arguments import AUTO, TUNABLE
from core.cli.parser import Options
from core.data.read.reader import read_table
from core.document.changes import restarted, with_method, with_spec
from core.document.project import TabState
from core.errors import UserError
from core.formatting import exact
from core.model.settings import (
    SETTINGS,
    USUAL_FOLDS,
    Intervals,
    Method,
    Number,
    Spec,
    Switch,
    Written,
    differing,
)
from core.model.terms import split_terms
from core.table import ReadOptions, Table
from core.training.problem import prepare
from core.words import tr

_WAYS_TO_TEST = {"test_size": 0.0, "test_rows": None}


def given(settings: type, options: Options) -> Options:
    """Returns the options that are fields of this dataclass."""
    return {field.name: options[field.name] for field in fields(settings) if field.name in options}


def read_options(options: Options) -> ReadOptions:
    return replace(ReadOptions(**given(ReadOptions, options)), kinds=dict(options.get("kinds", ())))


def listed_names(texts: Iterable[str], table: Table | None = None) -> list[str]:
    """Splits lists of names. A name with a comma goes in double quotes or, if the table has it, alone."""
    names: list[str] = []
    for text in texts:
        is_one = table is not None and table.find(text)
        names += [text] if is_one else next(csv.reader([" ".join(text.split())], skipinitialspace=True), [])
    return [name for name in names if name.strip()]


def changes_model(options: Options) -> bool:
    changes_table = options.keys() & {"column", "test_file", "exclude"}
    return bool(given(Spec, options) or given(Method, options) or changes_table or options.get("improve"))


def options_between(old: Spec | Method, new: Spec | Method, tuned: Iterable[str] = ()) -> list[str]:
    """Returns the words that turn the old settings into the new, when they follow those that gave the old."""
    ids = [setting.id for setting in differing(old, new)]
    ids += [*tuned, *(["l2"] if "curves" in ids else [])]  # these would otherwise be chosen anew
    words = []
    for id in dict.fromkeys(ids):
        name, kind, value = f"--{id.replace('_', '-')}", SETTINGS[id].kind, getattr(new, id)
        if isinstance(kind, Switch):
            words.append(name if value else f"--no{name[1:]}")
        elif isinstance(kind, Written) and kind.is_list:
            words += [name, ""] if set(getattr(old, id)) - set(value) else []
            if value:
                words += [name, ",".join(value if id == "terms" else map(_listed_name, value))]
        elif isinstance(kind, Number):
            words += [name, AUTO if value is None else value if isinstance(value, str) else exact(value)]
        else:
            words += [name, value or ""]
    return words


def _listed_name(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""')) if set(name) & set(',"') else name


def to_tune(options: Options) -> list[str]:
    return [name for name in TUNABLE if options.get(name) == AUTO]


def _settled(options: Options) -> Options:
    return {name: value for name, value in given(Spec, options).items() if name not in to_tune(options)}


def refuse_impossible(options: Options) -> None:
    """Raises a UserError for settings that would be wrong for any table."""
    Method(**given(Method, options))
    Intervals(**given(Intervals, options))
    Spec(**_settled(options))
    if not 0 < options.get("threshold", 0.5) < 1:
        raise UserError(
            tr("The threshold cannot be {value}.", value=options["threshold"]),
            tr("Use a probability between 0 and 1."),
        )
    if "huber_delta" in options and options.get("loss", "huber") != "huber":
        raise UserError(tr("--huber-delta is only for the Huber loss."), tr("Leave it out."))
    if sum(bool(options.get(name)) for name in (*_WAYS_TO_TEST, "test_file")) > 1:
        raise UserError(
            tr("--test-size, --test-rows and --test-file all choose the test rows."),
            tr("Give only one of them."),
        )


def with_options(state: TabState, options: Options) -> TabState:
    state = restarted(replace(state, table=_changed_table(state.table, options)))
    state = with_spec(state, **_spec_changes(state, options))
    if names := to_tune(options):
        from core.analysis.curves import resolve

        spec = resolve(state.table, state.spec, names)
        folds = spec.folds or min(USUAL_FOLDS, len(prepare(state.table, spec).train))
        state = with_spec(state, **vars(replace(spec, folds=folds)))
    return with_method(state, **given(Method, options))


def _changed_table(table: Table, options: Options) -> Table:
    if not options.keys() & {"column", "test_file", "exclude", *_WAYS_TO_TEST}:
        return table
    from core.data import editing

    for name, formula in options.get("column", ()):
        table = editing.add_formula(table, name, formula)
    if rows := [row - 1 for given in options.get("exclude", ()) for row in given]:
        if not 0 <= min(rows) <= max(rows) < table.rows:
            raise UserError(
                tr("--exclude names a row that the table does not have."),
                tr("Use a number from {lowest} to {highest}.", lowest=1, highest=table.rows),
            )
        table = editing.exclude_rows(table, rows, True)
    if table.test_rows and options.keys() & {"test_file", *_WAYS_TO_TEST}:
        table = editing.without_test_rows(table)
    if path := options.get("test_file"):
        table = editing.with_test_rows(table, read_table(path, read_options(options), like=table))
    return table


def _spec_changes(state: TabState, options: Options) -> Options:
    """Returns the options that were given, with the defaults that they bring back."""
    table, spec, changes = state.table, state.spec, _settled(options)
    for name, texts in changes.items():
        if isinstance(texts, list) and "" in texts:  # an empty value clears what was given before it
            changes[name] = texts[len(texts) - texts[::-1].index("") :]
    for name in changes.keys() & {"features", "drop", "log_features", "curves"}:
        changes[name] = tuple(table.column(column).name for column in listed_names(changes[name], table))
    if "terms" in changes:
        changes["terms"] = tuple(term for text in changes["terms"] for term in split_terms(text))
    if "baselines" in changes:
        changes["baselines"] = tuple(changes["baselines"])
    if "target" in changes:
        changes["target"] = table.column(changes["target"]).name
    still_dropped = (name for name in spec.drop if name not in changes.get("features", ()))
    changes["drop"] = (*still_dropped, *changes.get("drop", ()))

    defaults: Options = {}
    if spec.features is not None:
        added = (table.column(name).name for name, _ in options.get("column", ()))
        defaults["features"] = (*spec.features, *added)
    if changes.get("target", spec.target) != spec.target:
        defaults |= {"features": None, "log_features": (), "curves": (), "terms": (), "mode": None}
    if "huber_delta" in changes:
        defaults["loss"] = "huber"
    if changes.keys() & {"above", "positive"}:
        defaults["mode"] = None
    if options.keys() & {"test_file", *_WAYS_TO_TEST}:
        defaults |= _WAYS_TO_TEST
    kept = set(changes.get("features", table.names)) - set(changes.get("drop", ()))
    for id in ("log_features", "curves"):
        defaults.setdefault(id, tuple(name for name in getattr(spec, id) if name in kept))
    return defaults | changes
