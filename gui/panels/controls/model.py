"""Controls for the shape of the cost, and for the rows that it is judged on."""

from core.engine.settings import LOSS_LABELS, MAX_DEGREE
from core.errors import UserError
from core.formatting import percent, whole
from core.words import tr
from gui.panels.controls.control import ChoiceControl, Control, NumberControl, TickControl
from gui.state.tab_model import TabModel
from gui.widgets.controls import Choice, show_position, slider
from gui.widgets.layout import row
from gui.widgets.number_field import NumberField
from gui.widgets.text import Caption


def _choice(tab: TabModel, field: str, name: str, tip: str, options: dict[object, str]) -> Control:
    workspace = tab.workspace
    choice = Choice(name, tip, lambda value: workspace.change_spec(**{field: value}))
    return ChoiceControl(tab, choice, options.items, lambda: getattr(workspace.spec, field))


def _number(
    tab: TabModel, field: str, name: str, tip: str, whole: bool = False, if_empty: str = ""
) -> Control:
    workspace = tab.workspace
    typed = NumberField(name, tip, lambda value: workspace.change_spec(**{field: value}), whole, if_empty)
    return NumberControl(tab, typed, lambda: getattr(workspace.spec, field))


def scaled(tab: TabModel) -> Control:
    return TickControl(
        tab,
        tr("Scale the features"),
        tr("Give every feature the same spread, which makes the bowl rounder and descent quicker."),
        lambda on: tab.workspace.change_spec(scaling="standard" if on else "none"),
        lambda: tab.workspace.spec.scaling != "none",
    )


def scaling(tab: TabModel) -> Control:
    options: dict[object, str] = {
        "standard": tr("Standard"),
        "minmax": tr("Min-max"),
        "none": tr("No scaling"),
    }
    return _choice(tab, "scaling", tr("Scaling"), tr("How the features are given a common size."), options)


def degree(tab: TabModel) -> Control:
    options: dict[object, str] = {power: whole(power) for power in range(1, MAX_DEGREE + 1)}
    tip = tr("Add powers and products of the features up to this degree; 1 is a straight line.")
    return _choice(tab, "degree", tr("Curve degree"), tip, options)


def loss(tab: TabModel) -> Control:
    options: dict[object, str] = {name: tr(label) for name, label in LOSS_LABELS.items()}
    return _choice(tab, "loss", tr("Loss"), tr("How much each error adds to the cost."), options)


def huber_delta(tab: TabModel) -> Control:
    tip = tr("Errors larger than this count by their size, and smaller ones by their square.")
    return _number(tab, "huber_delta", tr("Huber δ"), tip, if_empty=tr("automatic"))


def penalty(tab: TabModel) -> Control:
    return _number(tab, "l2", tr("Penalty λ (L2)"), tr("Pull all the weights towards 0. This is ridge."))


def l1(tab: TabModel) -> Control:
    return _number(
        tab, "l1", tr("Penalty λ (L1)"), tr("Pull the weakest weights to exactly 0. This is the lasso.")
    )


def seed(tab: TabModel) -> Control:
    return _number(tab, "seed", tr("Seed"), tr("This number decides everything that is random."), whole=True)


def missing(tab: TabModel) -> Control:
    options: dict[object, str] = {
        "auto": tr("Automatic"),
        "skip": tr("Skip those rows"),
        "fill": tr("Fill them"),
    }
    return _choice(
        tab, "missing", tr("Blanks"), tr("What happens to a row that has a blank feature."), options
    )


def folds(tab: TabModel) -> Control:
    options: dict[object, str] = {2: whole(2), 3: whole(3), 5: whole(5), None: whole(10), 20: whole(20)}
    tip = tr("How many parts cross-validation divides the rows into.")
    return _choice(tab, "folds", tr("Folds"), tip, {**options, "loo": tr("One for each row")})


def log_target(tab: TabModel) -> Control:
    return TickControl(
        tab,
        tr("Use the log of the target"),
        tr("Fit the logarithm, so that features multiply the prediction and it is never negative."),
        lambda on: tab.workspace.change_spec(log_target=on),
        lambda: tab.workspace.spec.log_target,
        lambda: tab.workspace.mode == "linear",
    )


def test_size(tab: TabModel) -> Control:
    workspace = tab.workspace

    def hold_out(share: float) -> None:
        if not 0 <= share < 100:
            raise UserError(tr("Type at least 0 and less than 100."))
        workspace.change_spec(test_size=round(share / 100, 12))

    field = NumberField(
        tr("Test rows, %"), tr("Keep this share of the rows out of training, to test on."), hold_out
    )
    return NumberControl(tab, field, lambda: 100 * workspace.spec.test_size)


class ThresholdControl(Control):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        tip = tr("A row is called positive when its chance is at least this.")
        self.slider = slider(tr("Threshold"), tip, lambda place: tab.workspace.set_threshold(place / 100))
        self.slider.blockSignals(True)
        self.slider.setRange(1, 99)
        self.slider.setMinimumWidth(60)
        self._value = Caption(role="muted")
        self.lay_out(row(Caption(tr("Threshold"), "muted"), (self.slider, 1), self._value))
        tab.workspace.step_changed.connect(self.refresh)

    def refresh(self) -> None:
        show_position(self.slider, round(100 * self.workspace.threshold))
        self._value.setText(percent(self.workspace.threshold))
        self._value.setMinimumWidth(self._value.fontMetrics().horizontalAdvance("00000"))
