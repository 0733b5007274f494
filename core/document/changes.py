"""These functions make each change to one tab. The window, the command line and lessons all use them.

A change resets whatever it outdates, but does no slow work. It leaves the run to `runs.built`.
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
from core.model.defaults import smoothing_penalty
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
    """Starts a new run with these settings, less any that no longer make sense."""
    spec = replace(spec, keep_redundant=state.spec.keep_redundant)  # the method decides that
    if spec.features is not None:
        logs = tuple(name for name in spec.log_features if name in spec.features)
        curves = tuple(name for name in spec.curves if name in spec.features)
        spec = replace(spec, log_features=logs, curves=curves)
        if spec.drop == state.spec.drop:  # a column that was left out can be chosen again
            added = set(spec.features or ()) - set(state.spec.features or ())
            spec = replace(spec, drop=tuple(name for name in spec.drop if name not in added))
        removed = set(state.spec.features or ()) - set(spec.features or ())
        if removed and spec.terms == state.spec.terms:
            left = set(state.table.names) - removed
            spec = replace(spec, terms=_terms_within(state, left))
    keeps_terms = all(setting.keeps_terms for setting in differing(state.spec, spec))
    if method.start == state.method.start and not keeps_terms:
        method = replace(method, start=None)
    if not comparable(state.spec, spec):
        state = without_kept(state, state.raced)
    return replace(restarted(state), spec=spec, method=method, is_customised=True)


def with_spec(state: TabState, **changes: Any) -> TabState:
    """Lays these fields over the spec, and resets whatever they make meaningless."""
    changed = [SETTINGS[id] for id in changes.keys() & SETTINGS if changes[id] != getattr(state.spec, id)]
    spec = replace(state.spec, **(reset_by(changed) | changes))
    if spec.curves and not (state.spec.curves or spec.is_penalised or "l2" in changes):
        spec = replace(spec, l2=smoothing_penalty(state.table, spec))
    return state if spec == state.spec else with_settings(state, spec, state.method)


def with_method(state: TabState, **changes: Any) -> TabState:
    """Changes the method. Part-way through a run, the new one takes over from the step on show.

    A typed rate outlasts a change of optimizer, and under Auto it means batch descent.
    """
    method = replace(state.method, **(reset_by(SETTINGS[id] for id in changes) | changes))
    if method == state.method:
        return state
    is_under_way = state.step_number > 0 and not state.is_finished
    moves_start = changes.keys() & {"init", "start"}
    if is_under_way and state.run and state.run.problem.suits(method) and not moves_start:
        return replace(state, method=method, position=state.step_number, due="takeover", is_customised=True)
    return with_settings(state, state.spec, method)


def with_target(state: TabState, target: str) -> TabState:
    """Changes the target. Features that the user chose stay, if any are left; others are chosen afresh."""
    if target == state.spec.target:
        return state
    first = first_spec(state.table, state.mode, target, like=state.spec)
    chosen = tuple(name for name in state.spec.features or () if name != target and state.is_customised)
    terms = _terms_within(state, set(state.table.names) - {target})
    return with_spec(state, target=target, above=first.above, features=chosen or first.features, terms=terms)


def with_table(state: TabState, table: Table) -> TabState:
    """Gives the tab its table after an edit, which may have renamed or removed columns.

    A finished fit is fitted again, so that the user sees what an outlier does to it.
    """
    old, present = state.table, set(table.names)
    renamed = dict(zip(old.names, table.names, strict=True)) if len(old.names) == len(table.names) else {}
    names = {name: now for name in old.names if (now := name if name in present else renamed.get(name))}
    sort, spec = state.looks.sort, _carried_over(state, table, names)
    has_lost_feature = len(spec.features or ()) != len(state.spec.features or ())
    has_same_terms = spec.above == state.spec.above and not has_lost_feature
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
    """Returns the spec for the edited table. `names` gives each surviving column's present name."""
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
        curves=tuple(name for name in surviving(spec.curves) if table.column(name).kind != "category"),
        group=names.get(spec.group or ""),
        order=names.get(spec.order or ""),
        baselines=tuple(
            f"{now}={text.removeprefix(f'{name}=')}"
            for name, now in names.items()
            for text in spec.baselines
            if text.startswith(f"{name}=")
        ),
        terms=tuple(renamed_term(term, names) for term in _terms_within(state, names)),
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
    """Renames a rule's columns. A rule that names a deleted one stays, so that the user sees it refused."""
    with suppress(UserError):
        for old, new in names.items():
            rule = rule if old == new else formulas.renamed(rule, table, old, new)
    return rule


def _terms_within(state: TabState, names: Collection[str]) -> tuple[str, ...]:
    """Returns those of the tab's added terms that use only these columns."""
    terms = []
    for term in state.spec.terms:
        with suppress(UserError):
            if all(name in names for name in term_columns(state.table, term)):
                terms.append(term)
    return tuple(terms)


def can_keep(state: TabState) -> bool:
    return state.run is not None and len(state.run.steps) > 1 and state.run not in state.kept_by_hand


def keeping(state: TabState) -> TabState:
    if state.run is None or not can_keep(state):
        return state
    if len(state.kept_by_hand) >= MAX_KEPT_RUNS:
        raise UserError(
            tr("A tab can keep at most {most} runs.", most=MAX_KEPT_RUNS),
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
    """Makes this run of the same table the current one, with the settings that made it."""
    spec = replace(run.problem.spec, keep_redundant=state.spec.keep_redundant)
    return replace(state, spec=spec, method=run.plan.method, run=run, position=position, due=None)


def with_race(state: TabState, runs: Collection[Run]) -> TabState:
    """Shows a race from its start. The current run is the plainest that converges, or else the nearest."""
    arrived = [run for run in runs if run.status == "converged"]
    plainest = min(arrived, key=lambda run: (run.plan.optimizer != "batch", run.last.number), default=None)
    lead = plainest or min(runs, key=lambda run: (run.status == "diverged", run.last.cost))
    return replace(with_run(state, lead, 0), kept=(*state.kept_by_hand, *runs), raced=tuple(runs))
