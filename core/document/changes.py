"""Each change to one tab, and what it resets. The window, the command line and lessons all use these.

A change does no slow work. It leaves the run to `runs.built`.
"""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any

from core.analysis.first_choices import first_spec
from core.analysis.races import comparable
from core.data import formulas
from core.document.project import TabState
from core.errors import UserError
from core.model.settings import SETTINGS, Method, Spec, differing, reset_by
from core.model.terms import renamed_term, term_columns
from core.table import Table
from core.training.run import Run
from core.words import tr

MAX_KEPT_RUNS = 30
# A table of fewer rows may still be being typed, so what its target holds is not yet known.
_TYPED_ROWS = 1_000


def restarted(state: TabState) -> TabState:
    return replace(state, run=None, position=0, due=None)


def with_settings(state: TabState, spec: Spec, method: Method) -> TabState:
    """A new run from the start."""
    spec = replace(spec, keep_redundant=state.spec.keep_redundant)  # the method decides that
    if spec.features is not None:
        spec = replace(spec, log_features=tuple(name for name in spec.log_features if name in spec.features))
        if spec.terms == state.spec.terms and (
            removed := set(state.spec.features or ()) - set(spec.features or ())
        ):
            left = set(state.table.names) - removed
            spec = replace(
                spec, terms=tuple(term for term in spec.terms if _uses_only(state.table, term, left))
            )
    if method.start == state.method.start and not all(
        each.keeps_terms for each in differing(state.spec, spec)
    ):
        method = replace(method, start=None)
    if not comparable(state.spec, spec):
        state = without_kept(state, state.raced)
    return replace(restarted(state), spec=spec, method=method, is_customised=True)


def with_spec(state: TabState, **changes: Any) -> TabState:
    """Lays these fields over the spec, and resets whatever they make meaningless."""
    changed = differing(state.spec, replace(state.spec, **changes))
    spec = replace(state.spec, **(reset_by(changed) | changes))
    return state if spec == state.spec else with_settings(state, spec, state.method)


def with_method(state: TabState, **changes: Any) -> TabState:
    """Part-way through a run, the new method takes over from the step on show.

    A typed rate outlasts a change of optimizer, and under Auto it means batch descent.
    """
    method = replace(state.method, **(reset_by(SETTINGS[id] for id in changes) | changes))
    if method == state.method:
        return state
    is_under_way = state.step_number > 0 and not state.is_finished
    if (
        is_under_way
        and state.run
        and state.run.problem.suits(method)
        and not changes.keys() & {"init", "start"}
    ):
        return replace(state, method=method, position=state.step_number, due="takeover", is_customised=True)
    return with_settings(state, state.spec, method)


def with_target(state: TabState, target: str) -> TabState:
    """Features that the user chose stay, where any are left. The app's own are chosen afresh."""
    if target == state.spec.target:
        return state
    first = first_spec(state.table, state.mode, target, like=state.spec)
    chosen = tuple(name for name in state.spec.features or () if name != target and state.is_customised)
    others = set(state.table.names) - {target}
    terms = tuple(term for term in state.spec.terms if _uses_only(state.table, term, others))
    return with_spec(state, target=target, above=first.above, features=chosen or first.features, terms=terms)


def with_table(state: TabState, table: Table) -> TabState:
    """After an edit, which may have renamed or removed columns.

    A finished fit follows the data, so that an outlier can be seen to pull it.
    """
    old, present = state.table, set(table.names)
    renamed = dict(zip(old.names, table.names, strict=True)) if len(old.names) == len(table.names) else {}
    names = {name: now for name in old.names if (now := name if name in present else renamed.get(name))}
    sort, spec = state.looks.sort, _carried_over(state, table, names)
    has_same_terms = (len(spec.features or ()), spec.above) == (
        len(state.spec.features or ()),
        state.spec.above,
    )
    return replace(
        restarted(without_kept(state, state.raced)),
        table=table,
        spec=spec,
        method=state.method if has_same_terms else replace(state.method, start=None),
        due="refit" if state.is_finished else None,
        typed={names[name]: text for name, text in state.typed.items() if name in names},
        looks=replace(state.looks, sort=(names[sort[0]], sort[1]) if sort and sort[0] in names else None),
        selected=state.selected if table.rows == old.rows else (),
    )


def _carried_over(state: TabState, table: Table, names: dict[str, str]) -> Spec:
    """`names` gives each surviving column's present name."""
    spec = state.spec
    if spec.target not in names:
        return first_spec(table, state.mode)

    def surviving(old: Collection[str]) -> tuple[str, ...]:
        return tuple(names[name] for name in old if name in names)

    target, had = names[spec.target], state.table.column(spec.target)
    features = None if spec.features is None else surviving(spec.features)
    spec = replace(
        spec,
        target=target,
        features=features,
        drop=surviving(spec.drop),
        log_features=surviving(spec.log_features),
        terms=tuple(renamed_term(term, names) for term in spec.terms if _uses_only(state.table, term, names)),
        test_rows=spec.test_rows and _renamed_rule(spec.test_rows, state.table, names),
    )
    is_new_kind = table.column(target).kind != had.kind
    are_classes_chosen = spec.positive is not None or (state.is_customised and spec.above is not None)
    is_being_typed = state.run is None and table.rows < _TYPED_ROWS and not are_classes_chosen
    if is_new_kind or is_being_typed or features == ():
        first = first_spec(table, state.mode, target, like=spec)
        spec = replace(spec, features=first.features) if features == () else spec
        if is_new_kind or is_being_typed:
            spec = replace(spec, above=first.above, positive=None)
    return spec


def _renamed_rule(rule: str, table: Table, names: dict[str, str]) -> str:
    """One that names a deleted column stays as it is, to be refused in plain sight."""
    with suppress(UserError):
        for old, new in names.items():
            rule = rule if old == new else formulas.renamed(rule, table, old, new)
    return rule


def _uses_only(table: Table, term: str, names: Collection[str]) -> bool:
    try:
        return all(name in names for name in term_columns(table, term))
    except UserError:
        return False


def can_keep(state: TabState) -> bool:
    return state.run is not None and len(state.run.steps) > 1 and state.run not in state.kept_by_hand


def keeping(state: TabState) -> TabState:
    if state.run is None or not can_keep(state):
        return state
    if len(state.kept_by_hand) >= MAX_KEPT_RUNS:
        raise UserError(
            tr("A tab can keep no more runs than {most}.", most=MAX_KEPT_RUNS),
            tr("Remove one of them first."),
        )
    state = without_kept(state, [run := state.run])
    return replace(state, kept=(*state.kept, run))


def without_kept(state: TabState, runs: Collection[Run]) -> TabState:
    if not any(run in runs for run in state.kept):
        return state
    kept, raced = (tuple(run for run in some if run not in runs) for some in (state.kept, state.raced))
    return replace(state, kept=kept, raced=raced)


def with_run(state: TabState, run: Run, position: int | None = None) -> TabState:
    """With this run of the same table as the current one, and the settings that made it."""
    spec = replace(run.problem.spec, keep_redundant=state.spec.keep_redundant)
    return replace(state, spec=spec, method=run.plan.method, run=run, position=position, due=None)


def with_race(state: TabState, runs: Collection[Run]) -> TabState:
    """At the start of the race. The current run is the plainest that gets there, or else the nearest."""
    arrived = [run for run in runs if run.status == "converged"]
    plainest = min(arrived, key=lambda run: (run.plan.optimizer != "batch", run.last.number), default=None)
    lead = plainest or min(runs, key=lambda run: (run.status == "diverged", run.last.cost))
    return replace(with_run(state, lead, 0), kept=(*state.kept_by_hand, *runs), raced=tuple(runs))
