"""Every setting has a labelled control that keeps itself up to date. Any number of one may be on show.

Most are made from the setting's row in `SETTINGS`. The others show more than a value, or set something that
is no setting of the model.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QSlider, QWidget

from core.analysis.first_choices import middle_value
from core.analysis.races import RACES, Race
from core.data.typed import typed_number
from core.errors import UserError
from core.formatting import number, percent, whole
from core.model.defaults import default_features
from core.model.settings import OPTIMIZER_LABELS, SETTINGS, USUAL_FOLDS, Number, OneOf
from core.model.target import class_labels
from core.table import Column, Floats
from core.training.plan import rule_named
from core.training.problem import Problem
from core.words import join_sentences, tr, trc, trn
from gui.panels.table_edits import toggle_excluded
from gui.state.tab_model import TabModel
from gui.state.workspace import Workspace
from gui.widgets.chips import Chips
from gui.widgets.controls import Choice, RateSlider, button, described, show_position, tick
from gui.widgets.layout import Item, column, holding, row
from gui.widgets.menus import add_ticked, open_under
from gui.widgets.text import Caption, Text, shortened, without_shortcut
from gui.widgets.text_fields import NumberField, TextField

# A whole number with no more values than this is chosen from a list, and any other is typed.
MAX_VALUES_LISTED = 20
OFFERED_FOLDS = (2, 3, 5, USUAL_FOLDS, 20)
# The list of classes offers these two beside the labels themselves.
ABOVE, EACH = ("above",), None
MAX_CLASSES, MAX_IN_MENU = 50, 20
# More parameters than this share one field.
MAX_PARAMETER_FIELDS, MAX_PARAMETERS_LISTED, DIGITS = 3, 12, 6
_BY_LESSON_ALIAS = {each.lesson_alias: id for id, each in SETTINGS.items() if each.lesson_alias}


def name_and_tip(id: str) -> tuple[str, str]:
    """Returns the one name that a setting has on screen, and its tooltip."""
    return tr(SETTINGS[id].label), tr(SETTINGS[id].help)


class Control(QWidget):
    """A control shows its value afresh whenever the tab's settings change."""

    def __init__(self, tab: TabModel) -> None:
        super().__init__()
        self.tab, self.workspace = tab, tab.workspace

    def lay_out(self, *items: Item) -> None:
        """Arranges the items and starts to follow the settings, so it must be called last."""
        self.setLayout(column(*items, spacing=4))
        self.workspace.settings_changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        raise NotImplementedError


class SettingControl(Control):
    """This is the control of one setting. It is greyed while the setting does not apply."""

    def __init__(self, tab: TabModel, id: str) -> None:
        super().__init__(tab)
        self.setting = SETTINGS[id]
        self.name, self.tip = name_and_tip(id)

    @property
    def applies(self) -> bool:
        return self.setting.applies(self.workspace.spec, self.workspace.method)

    def change(self, value: Any) -> None:
        change = self.workspace.change_method if self.setting.is_of_method else self.workspace.change_spec
        change(**{self.setting.id: value})

    def refresh(self) -> None:
        self.setEnabled(self.applies)
        self.show_value(self.setting.value(self.workspace.spec, self.workspace.method))

    def show_value(self, value: Any) -> None:
        raise NotImplementedError


class NumberControl(SettingControl):
    def __init__(self, tab: TabModel, id: str, kind: Number) -> None:
        super().__init__(tab, id)
        self._is_share = kind.is_share
        if_empty = tr("automatic") if None in kind.words.values() else ""
        self.number = NumberField(self.name, self.tip, self.change, kind.is_whole, if_empty)
        self.field = self.number.field
        self.lay_out(self.number)

    def change(self, value: Any) -> None:
        super().change(round(value / 100, 12) if self._is_share else value)

    def show_value(self, value: Any) -> None:
        self.number.show_value(100 * value if self._is_share else value)


class ChoiceControl(SettingControl):
    def __init__(self, tab: TabModel, id: str, options: dict[Any, str]) -> None:
        super().__init__(tab, id)
        self.options = options
        self.choice, label = Choice(self.name, self.tip, self.change), Text(self.name)
        policy = label.sizePolicy()
        policy.setHorizontalPolicy(QSizePolicy.Policy.Preferred)  # or the list would squeeze the label
        label.setSizePolicy(policy)
        self.lay_out(row((label, 1), self.choice))

    def show_value(self, value: Any) -> None:
        self.choice.offer(self.options.items())
        self.choice.show_value(value)


class TickControl(SettingControl):
    def __init__(self, tab: TabModel, id: str) -> None:
        super().__init__(tab, id)
        self.tick = tick(self.name, self.tip, self.change)
        self.lay_out(self.tick)

    def show_value(self, value: Any) -> None:
        self.tick.setChecked(value)


def plain_control(tab: TabModel, id: str) -> SettingControl:
    """Makes the usual control for a setting that is a number, a choice or a switch."""
    kind = SETTINGS[id].kind
    if isinstance(kind, OneOf):
        return ChoiceControl(tab, id, {value: tr(label) for value, label in kind.labels.items()})
    if not isinstance(kind, Number):
        return TickControl(tab, id)
    if kind.is_whole and kind.highest - kind.lowest < MAX_VALUES_LISTED:
        return ChoiceControl(tab, id, {n: whole(n) for n in range(int(kind.lowest), int(kind.highest) + 1)})
    return NumberControl(tab, id, kind)


class MethodControl(SettingControl):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, "optimizer")
        self.choice, self._label = Choice("", "", self.change), Caption(self.name)
        self.lay_out(row(self._label, (self.choice, 1)))
        tab.workspace.step_changed.connect(self.refresh)

    def refresh(self) -> None:
        workspace, tip = self.workspace, self.tip
        labels = {name: tr(label) for name, label in OPTIMIZER_LABELS.items()}
        if workspace.run and workspace.method.optimizer == "auto":
            plan = workspace.run.plan_at(workspace.step.number)
            labels["auto"] = tr("Auto: {method}", method=labels[plan.optimizer])
            tip = str(plan.reason or tip)
        elif workspace.method.optimizer != "auto":
            tip = tr(rule_named(workspace.method.optimizer).explanation)
        self.choice.offer(labels.items())
        self.choice.show_value(workspace.method.optimizer)
        if tip != self.choice.accessibleDescription():
            described(self.choice, self.name, tip)
        self._make_room()

    def _make_room(self) -> None:
        """Drops the label sooner than cut the method's name short."""
        self._label.setVisible(
            self._label.sizeHint().width() + 6 + self.choice.width_needed() <= self.width()
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._make_room()


class RateControl(SettingControl):
    """Sets the learning rate. With `guides` it shows which rates are safe, and offers to choose one."""

    def __init__(self, tab: TabModel, guides: bool = True) -> None:
        super().__init__(tab, "rate")
        self.number = NumberField(self.name, self.tip, self.change)
        self.field, self.slider = self.number.field, RateSlider(self.change, has_zones=guides)
        self.automatic = tick(
            tr("Choose it for me"),
            tr("Calculate a safe learning rate from the data."),
            self._choose_automatic,
        )
        self.lay_out(self.number, self.slider, self.automatic)
        self.automatic.setVisible(guides)

    def _choose_automatic(self, is_automatic: bool) -> None:
        guide = self.workspace.guide
        self.workspace.change_method(rate=None if is_automatic else guide.automatic if guide else 0.1)

    def refresh(self) -> None:
        method, guide, run = self.workspace.method, self.workspace.guide, self.workspace.run
        has_rate = self.applies
        self.setEnabled(has_rate and self.workspace.error is None)
        self.automatic.setChecked(method.rate is None)
        rate = method.rate or (guide.automatic if guide and run else None)
        self.number.show_value(rate if has_rate else None)
        if guide and rate:
            self.slider.show_rate(rate, guide)


class StartControl(ChoiceControl):
    """Chooses where descent starts, and shows when the start has been set by hand."""

    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, "init", {})

    def change(self, value: Any) -> None:
        if value:
            super().change(value)

    def show_value(self, value: Any) -> None:
        kind, is_by_hand = self.setting.kind, self.workspace.method.start is not None
        assert isinstance(kind, OneOf)
        self.options = {init: tr(label) for init, label in kind.labels.items()}
        if is_by_hand:
            self.options[None] = tr("Set by hand")
        super().show_value(None if is_by_hand else value)


class FoldsControl(ChoiceControl):
    """Offers the usual numbers of folds that there are enough rows for, and the number in use."""

    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, "folds", {})

    def change(self, value: Any) -> None:
        super().change(None if value == USUAL_FOLDS else value)

    def show_value(self, value: Any) -> None:
        prepared = self.workspace.prepared
        rows = len(prepared.problem.train) if prepared else self.workspace.table.rows
        value = value or min(USUAL_FOLDS, rows)
        counts = {count for count in OFFERED_FOLDS if count <= rows} | ({value} - {"loo"})
        self.options = {count: whole(count) for count in sorted(counts)} | {"loo": tr("Leave one out")}
        super().show_value(value)


class ScaledControl(Control):
    """This is the beginner's switch between standard scaling and none."""

    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        self.tick = tick(
            tr("Scale the features"),
            tr("Give every feature the same spread. This makes gradient descent quicker."),
            lambda on: tab.workspace.change_spec(scaling="standard" if on else "none"),
        )
        self.lay_out(self.tick)

    def refresh(self) -> None:
        self.tick.setChecked(self.workspace.spec.scaling != "none")


class SpeedControl(Control):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        tip = tr("Show each step as soon as it is calculated, without slowing down.")
        self.tick = tick(tr("Full speed"), tip, tab.playback.set_full_speed)
        tab.playback.changed.connect(self.refresh)
        self.lay_out(self.tick)

    def refresh(self) -> None:
        self.tick.setChecked(self.tab.playback.full_speed)


class ThresholdControl(Control):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        tip = tr("A row is predicted positive when its probability is this number or more.")
        self.slider = described(QSlider(Qt.Orientation.Horizontal), tr("Threshold"), tip)
        self.slider.setRange(1, 99)
        self.slider.setMinimumWidth(60)
        self.slider.valueChanged.connect(lambda place: tab.workspace.set_threshold(place / 100))
        self._value = Caption(role="muted")
        self.lay_out(row(Caption(tr("Threshold"), "muted"), (self.slider, 1), self._value))
        tab.workspace.step_changed.connect(self.refresh)

    def refresh(self) -> None:
        show_position(self.slider, round(100 * self.workspace.threshold))
        self._value.setText(percent(self.workspace.threshold))
        self._value.setMinimumWidth(self._value.fontMetrics().horizontalAdvance("00000"))


def race(tab: TabModel, kind: Race) -> QWidget:
    tip = tr("Run several methods or settings from the same start, and watch them together.")
    return button(tr(RACES[kind]), tip, partial(tab.playback.race, kind))


def choose_features(workspace: Workspace, names: set[str]) -> None:
    features = tuple(name for name in workspace.table.names if name in names)
    workspace.change_spec(features=features)


def toggle_feature(workspace: Workspace, name: str) -> None:
    choose_features(workspace, set(workspace.spec.features or ()) ^ {name})


def use_all_features(workspace: Workspace) -> None:
    usual = default_features(workspace.table, workspace.spec.target or "")
    choose_features(workspace, {*usual, *(workspace.spec.features or ())})


class TargetControl(Control):
    def __init__(self, tab: TabModel, on_one_line: bool = False) -> None:
        super().__init__(tab)
        self._labels: tuple[Column | None, tuple[str, ...]] = None, ()
        self.target = Choice(*name_and_tip("target"), tab.workspace.choose_target)
        self.classes = Choice(*name_and_tip("positive"), self._choose_class)
        self.above = NumberField(*name_and_tip("above"), self._choose_above)
        target, self._class_row = (
            holding(column(Caption(choice.accessibleName(), elides=True), choice, spacing=2))
            for choice in (self.target, self.classes)
        )
        arrange = row if on_one_line else column
        self.lay_out(arrange((target, 1), (self._class_row, 1)), self.above)

    def refresh(self) -> None:
        workspace, spec = self.workspace, self.workspace.spec
        self.target.offer((name, name) for name in workspace.table.names)
        self.target.show_value(spec.target)
        target = workspace.table.find(spec.target or "")
        options = self._class_options(target) if workspace.mode == "logistic" and target else []
        known = workspace.prepared.problem.target.classes if workspace.prepared else ()
        self.classes.offer(options)
        self.classes.show_value(
            ABOVE if spec.above is not None else spec.positive or (known[1] if len(known) == 2 else EACH)
        )
        self._class_row.setVisible(len(options) > 1)
        self.above.setVisible(spec.above is not None)
        self.above.show_value(spec.above)

    def _class_options(self, target: Column) -> list[tuple[object, str]]:
        if self._labels[0] is not target:
            self._labels = target, target.levels[:MAX_CLASSES] or class_labels(target)
        labels = self._labels[1]
        options: list[tuple[object, str]] = [
            (label, label if len(labels) == 2 else tr("{label} or not", label=label)) for label in labels
        ]
        if len(labels) > 2:
            options.insert(0, (EACH, trn("all {count} class", "all {count} classes", len(labels))))
        return [*options, (ABOVE, tr("above a value"))] if target.kind == "number" else options

    def _choose_class(self, choice: object) -> None:
        if choice == ABOVE:
            self._choose_above(middle_value(self.workspace.table.column(self.workspace.spec.target or "")))
        else:
            self.workspace.change_spec(positive=choice, above=None)

    def _choose_above(self, value: float) -> None:
        self.workspace.change_spec(positive=None, above=value)


class FeaturesControl(Control):
    def __init__(self, tab: TabModel, show_columns: Callable[[], object] | None = None) -> None:
        super().__init__(tab)
        self._show_columns = show_columns
        name, tip = name_and_tip("features")
        self.add = button(trc("a feature", "add…"), tip, self._offer_columns, "link")
        self.menu = QMenu(self)
        remove = partial(toggle_feature, tab.workspace)
        self.chips = Chips(Caption(name), remove, show_columns or self._offer_columns, self.add)
        self.lay_out(self.chips)

    def refresh(self) -> None:
        self.chips.show_names(self.workspace.spec.features or ())

    def _offer_columns(self) -> None:
        workspace, menu = self.workspace, self.menu
        names = [name for name in workspace.table.names if name != workspace.spec.target]
        used = workspace.spec.features or ()
        menu.clear()
        menu.addAction(tr("All the features"), partial(use_all_features, workspace))
        menu.addSeparator()
        for name in names[:MAX_IN_MENU]:
            toggle = partial(toggle_feature, workspace, name)
            add_ticked(menu, without_shortcut(shortened(name)), toggle, name in used)
        if self._show_columns:
            menu.addSeparator()
            menu.addAction(tr("See every column…"), self._show_columns)
        open_under(self.add, menu)


def exclude(tab: TabModel) -> QWidget:
    tip = tr("Keep the selected rows out of the model, or bring them back.")
    return button(tr("Exclude or include rows"), tip, partial(toggle_excluded, tab.workspace))


def _file_gradient(problem: Problem, gradient: Floats) -> Floats:
    """Returns the gradient with respect to the parameters in the file's units, by the chain rule."""
    origin = problem.theta_of([0.0] * len(gradient))
    return np.array([(problem.theta_of(unit) - origin) @ gradient for unit in np.eye(len(gradient)).tolist()])


class ParametersControl(Control):
    def __init__(self, tab: TabModel, explains: bool = True) -> None:
        super().__init__(tab)
        tip = tr(
            "Type a value for this parameter, in the units of your data. Training then starts from that "
            "value."
        )
        self.numbers = [
            NumberField("", tip, partial(self._set_one, i), digits=DIGITS)
            for i in range(MAX_PARAMETER_FIELDS)
        ]
        tip = tr("Type the intercept and then each weight, with a semicolon between them.")
        self.all = TextField(tr(SETTINGS["start"].label), tip, self._set_all)
        self.there = Text(role="muted", name="parametersText")
        self.lay_out(*self.numbers, self.all, self.there)
        self.there.setVisible(explains)
        tab.workspace.step_changed.connect(self._follow_step)

    def _follow_step(self) -> None:
        if self.isVisible():
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _values(self) -> tuple[float, ...]:
        run = self.workspace.run
        return run.problem.start_at(self.workspace.step.theta) if run else ()

    def _set_one(self, index: int, value: float) -> None:
        if values := self._values():
            self.workspace.change_method(start=(*values[:index], value, *values[index + 1 :]))

    def _set_all(self, text: str) -> None:
        values = [typed_number(part.strip()) for part in text.replace("；", ";").split(";")]
        count = len(self._values())
        if len(values) != count or None in values:
            raise UserError(
                trn("Type {count} number.", "Type {count} numbers, with a semicolon between them.", count)
            )
        self.workspace.change_method(start=tuple(values))

    def refresh(self) -> None:
        run, values = self.workspace.run, self._values()
        self.setEnabled(run is not None)
        if run is None:
            return
        terms = run.problem.recipe.terms
        has_fields = len(values) == len(terms) + 1 <= MAX_PARAMETER_FIELDS
        shown = (shortened(run.problem.recipe.shown(term)) for term in terms[:MAX_PARAMETER_FIELDS])
        names = [tr("Intercept b"), *(tr("w for {term}", term=term) for term in shown)]
        for i, field in enumerate(self.numbers):
            field.setVisible(has_fields and i < len(values))
            if not field.isHidden():
                field.set_name(tr("Weight w") if i and len(values) == 2 else names[i])
                field.show_value(values[i])
        self.all.setVisible(not has_fields)
        is_short, step = len(values) <= MAX_PARAMETERS_LISTED, self.workspace.step
        self.all.show_text("; ".join(number(value, DIGITS) for value in values) if is_short else "")
        words = [tr("Here the cost is {cost}.", cost=number(step.cost, DIGITS))]
        if is_short:
            gradient = "; ".join(number(part, DIGITS) for part in _file_gradient(run.problem, step.gradient))
            words.append(tr("The gradient is ({gradient}).", gradient=gradient))
        self.there.setText(join_sentences(words))


# These need more than the usual control of their kind, or are no row of the table of settings.
_SPECIAL: dict[str, Callable[[TabModel], QWidget]] = {
    "target": TargetControl,
    "features": FeaturesControl,
    "exclude": exclude,
    "optimizer": MethodControl,
    "rate": partial(RateControl, guides=False),
    "init": StartControl,
    "start": ParametersControl,
    "parameters": partial(ParametersControl, explains=False),
    "folds": FoldsControl,
    "scaled": ScaledControl,
    "speed": SpeedControl,
    "threshold": ThresholdControl,
    **{f"race_{kind}": partial(race, kind=kind) for kind in RACES},
}
CONTROLS = (
    *_SPECIAL,
    *_BY_LESSON_ALIAS,
    *(
        id
        for id, each in SETTINGS.items()
        if each.has_plain_control and (each.is_in_lessons or each.is_under_more)
    ),
)


def make_control(id: str, tab: TabModel) -> QWidget:
    id = _BY_LESSON_ALIAS.get(id, id)
    return _SPECIAL[id](tab) if id in _SPECIAL else plain_control(tab, id)
