"""The settings that a lesson can name: how each is read from a tab, and the control that changes it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from core.analysis.prediction_fields import read_fields
from core.analysis.validation.folds import USUAL_FOLDS
from core.document.tab_state import TabState
from core.engine.settings import LOSS_LABELS, OPTIMIZER_LABELS
from core.formatting import number
from core.words import later, quote, tr


@dataclass(frozen=True)
class Setting:
    # Its place in a TabState.
    path: str
    control: str | None
    # Asks the student for a value.
    ask: Callable[[Any], str]

    def read(self, state: TabState) -> Any:
        return attrgetter(self.path)(state)


def _numbered(sentence: str, if_empty: str = "", times: float = 1) -> Callable[[Any], str]:
    def ask(value: Any) -> str:
        return tr(if_empty) if value is None else tr(sentence, value=number(times * value, 10))

    return ask


def _chosen(sentences: dict[Any, str]) -> Callable[[Any], str]:
    return lambda value: tr(sentences[value])


def _listed(sentence: str, if_empty: str) -> Callable[[Any], str]:
    return lambda names: tr(sentence, names=tuple(map(quote, names))) if names else tr(if_empty)


def _ask_folds(count: int | str | None) -> str:
    if count == "loo":
        return tr("Use one fold for each row.")
    return tr("Set the number of folds to {value}.", value=count) if count else tr(START_AGAIN)


START_AGAIN = later("Choose “Set this step up again”.")

# In the order in which a student is asked for them.
SETTINGS = {
    "features": Setting(
        "spec.features", "features", _listed(later("Use these features: {names}."), START_AGAIN)
    ),
    "terms": Setting(
        "spec.terms", None, _listed(later("Add these terms: {names}."), later("Remove the added terms."))
    ),
    "missing": Setting(
        "spec.missing",
        "missing",
        _chosen(
            {
                "auto": START_AGAIN,
                "skip": later("Skip the rows with blanks."),
                "fill": later("Fill the blanks."),
            }
        ),
    ),
    "log_features": Setting(
        "spec.log_features",
        None,
        _listed(later("Use the log of {names}."), later("Do not use the log of any feature.")),
    ),
    "log_target": Setting(
        "spec.log_target",
        "log_target",
        _chosen(
            {True: later("Use the log of the target."), False: later("Do not use the log of the target.")}
        ),
    ),
    "degree": Setting("spec.degree", "degree", _numbered(later("Set the degree to {value}."))),
    "loss": Setting("spec.loss", "loss", lambda name: tr("Choose “{name}”.", name=tr(LOSS_LABELS[name]))),
    "huber_delta": Setting(
        "spec.huber_delta", "huber_delta", _numbered(later("Set Huber's δ to {value}."), START_AGAIN)
    ),
    "penalty": Setting("spec.l2", "penalty", _numbered(later("Set the penalty to {value}."))),
    "l1": Setting("spec.l1", "l1", _numbered(later("Set the L1 penalty to {value}."))),
    "test_size": Setting(
        "spec.test_size", "test_size", _numbered(later("Set the test rows to {value}%."), times=100)
    ),
    "seed": Setting("spec.seed", "seed", _numbered(later("Set the seed to {value}."))),
    "folds": Setting("spec.folds", "folds", _ask_folds),
    "scaling": Setting(
        "spec.scaling",
        "scaling",
        _chosen(
            {
                "standard": later("Turn scaling on."),
                "none": later("Turn scaling off."),
                "minmax": later("Choose min-max scaling."),
            }
        ),
    ),
    "method": Setting(
        "method.optimizer", "method", lambda name: tr("Choose “{name}”.", name=tr(OPTIMIZER_LABELS[name]))
    ),
    "rate": Setting(
        "method.rate",
        "rate",
        _numbered(later("Set the rate to {value}."), later("Let the app choose the rate.")),
    ),
    "steps": Setting(
        "method.steps",
        "steps",
        _numbered(later("Set the number of steps to {value}."), later("Empty the number of steps.")),
    ),
    "epochs": Setting(
        "method.epochs",
        "epochs",
        _numbered(later("Set the number of epochs to {value}."), later("Empty the number of epochs.")),
    ),
    "batch_size": Setting(
        "method.batch_size", "batch_size", _numbered(later("Set the batch size to {value}."))
    ),
    "falling_rate": Setting(
        "method.falling_rate",
        "falling_rate",
        _chosen({True: later("Let the rate fall."), False: later("Do not let the rate fall.")}),
    ),
    "threshold": Setting("threshold", "threshold", _numbered(later("Move the threshold to {value}."))),
}
# The rest are parts of the table, or text.
CONTROL_OF = {name: each.control for name, each in SETTINGS.items()} | {
    "exclude": "exclude",
    "typed": "predict",
}


def typed_values(state: TabState) -> dict[str, float]:
    """However they are written."""
    return read_fields(state.run.problem, state.typed)[0] if state.run else {}


def differences(state: TabState, wanted: TabState) -> list[str]:
    """The settings to change. One that has no effect on the wanted run is not among them."""
    idle = {
        "rate": wanted.method.optimizer == "exact",
        "batch_size": wanted.method.optimizer != "minibatch",
        "huber_delta": wanted.spec.loss != "huber",
        "folds": {state.spec.folds, wanted.spec.folds} == {None, USUAL_FOLDS},
    }
    found = [] if changed_cells(state, wanted) == [] else ["cells"]
    found += ["exclude"] if state.table.excluded != wanted.table.excluded else []
    for name, setting in SETTINGS.items():
        if not idle.get(name) and not _is_same(setting.read(state), setting.read(wanted)):
            found.append(name)
    return found + (["typed"] if wanted.typed and typed_values(state) != typed_values(wanted) else [])


def _is_same(one: Any, other: Any) -> bool:
    if isinstance(one, tuple) and isinstance(other, tuple):
        return set(one) == set(other)
    with suppress(TypeError):
        return bool(abs(one - other) <= 1e-9 * abs(other))
    return bool(one == other)


def changed_cells(state: TabState, wanted: TabState) -> list[tuple[int, str]] | None:
    """Each as a row and a column's name. None if the tables differ in shape."""
    table, other = state.table, wanted.table
    if (table.names, table.rows) != (other.names, other.rows):
        return None
    return [
        (row, ours.name)
        for ours, theirs in zip(table.columns, other.columns, strict=True)
        if ours is not theirs
        and (ours.values.tobytes(), ours.levels) != (theirs.values.tobytes(), theirs.levels)
        for row in range(table.rows)
        if ours.text(row) != theirs.text(row)
    ]
