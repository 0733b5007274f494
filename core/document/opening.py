"""The spec that a tab gets when a table arrives in it, or changes under it."""

from dataclasses import replace

from core.analysis.first_choices import can_be_target, first_spec
from core.data.samples import Sample
from core.engine.design.defaults import default_mode, default_target
from core.engine.settings import Mode, Spec
from core.table import Table


def opening_spec(table: Table, wants_classes: bool = False) -> Spec:
    """For the tab that suits the table's target, or the logistic one if classes are wanted anyway."""
    usual = default_target(table)
    is_a_remark = usual.kind == "date" or (len(usual.levels) > 2 and not can_be_target(usual, "logistic"))
    if wants_classes and default_mode(usual) == "linear":
        return first_spec(table, "logistic")
    if is_a_remark:
        return first_spec(table, "logistic" if wants_classes else "linear")
    return first_spec(table, default_mode(usual), usual.name)


def sample_spec(sample: Sample) -> Spec:
    return Spec(target=sample.target, features=sample.features, mode=sample.mode)


def with_features(spec: Spec, features: tuple[str, ...]) -> Spec:
    return replace(spec, features=features, log_features=tuple(n for n in spec.log_features if n in features))


def with_target(table: Table, spec: Spec, mode: Mode, target: str) -> Spec:
    """The same settings for another target, and the same features where any are left."""
    first = first_spec(table, mode, target)
    features = tuple(name for name in spec.features or () if name != first.target) or first.features or ()
    moved = replace(spec, target=first.target, above=first.above, positive=None, log_target=False)
    return with_features(moved, features)


def carried_over(spec: Spec, mode: Mode, old: Table, new: Table, was_usable: bool) -> Spec:
    """The spec after an edit, which may have renamed or removed its columns."""
    renamed = dict(zip(old.names, new.names, strict=True)) if len(old.names) == len(new.names) else {}

    present = set(new.names)

    def surviving(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(now for name in names if (now := renamed.get(name, name)) in present)

    if not (target := surviving((spec.target or "",))):
        return first_spec(new, mode)
    spec = replace(
        spec,
        target=target[0],
        features=surviving(spec.features or ()),
        log_features=surviving(spec.log_features),
    )
    # In a table that is still being typed, what the target holds is not yet known.
    return spec if was_usable and spec.features else with_target(new, spec, mode, target[0])
