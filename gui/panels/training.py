"""The method, the rate and the scaling."""

from core.engine.settings import OPTIMIZER_LABELS, OptimizerName
from gui.panels.more_settings import MoreSettings
from gui.state.tab_model import TabModel
from gui.widgets.controls import Choice, button, tick
from gui.widgets.layout import Card, row
from gui.widgets.number_field import NumberField
from gui.widgets.rate_slider import RateSlider
from gui.widgets.text import Caption, as_tooltip


class TrainingPanel(Card):
    def __init__(self, tab: TabModel) -> None:
        super().__init__("2  TRAINING")
        self._workspace = workspace = tab.workspace
        self.method = Choice(
            "Method", "How each step is chosen.", self._choose_method, OPTIMIZER_LABELS.items()
        )
        self.rate = NumberField("Learning rate α", "Each step is this times the slope.", self._choose_rate)
        self.slider = RateSlider(self._choose_rate)
        self.limit = Caption(role="muted", elides=True)
        self.automatic = tick(
            "Choose the rate for me", "Work out a safe rate from the data.", self._choose_automatic
        )
        self.scaled = tick(
            "Scale the features",
            "Give every feature the same spread, which makes the bowl rounder and descent quicker.",
            lambda on: workspace.change_spec(scaling="standard" if on else "none"),
        )
        self.more = MoreSettings(workspace)
        self.more_button = button("", "Show or hide the other settings.", self._toggle_more, "link")
        self.more_button.setAccessibleName("More settings")
        self.add(
            row(Caption("Method"), (self.method, 1)),
            self.rate,
            self.slider,
            row(Caption("slow", "muted"), None, self.limit),
            self.automatic,
            self.scaled,
            self.more_button,
            self.more,
        )
        self.show_more(False)
        workspace.settings_changed.connect(self._show_settings)

    def show_more(self, shown: bool) -> None:
        self.more.setVisible(shown)
        self.more_button.setText("▾ Fewer settings" if shown else "▸ More: steps, curve, penalty, test")

    def _toggle_more(self) -> None:
        self.show_more(self.more.isHidden())

    def _choose_method(self, optimizer: OptimizerName) -> None:
        # A rate that suits one method means something else to another.
        self._workspace.change_method(optimizer=optimizer, rate=None)

    def _choose_rate(self, rate: float) -> None:
        workspace = self._workspace
        is_momentum = workspace.run is not None and workspace.run.plan.optimizer == "momentum"
        workspace.change_method(
            rate=rate, optimizer="momentum" if is_momentum else workspace.method.optimizer
        )

    def _choose_automatic(self, automatic: bool) -> None:
        guide = self._workspace.guide
        if automatic:
            self._workspace.change_method(rate=None)
        else:
            self._choose_rate(guide.automatic if guide else 0.1)

    def _show_settings(self) -> None:
        workspace = self._workspace
        method, guide, plan = workspace.method, workspace.guide, workspace.run.plan if workspace.run else None
        labels = dict(OPTIMIZER_LABELS)
        if plan and plan.reason:
            labels["auto"] = f"Auto: {OPTIMIZER_LABELS[plan.optimizer]}"
        self.method.offer(labels.items())
        self.method.show_value(method.optimizer)
        reason = (
            f"{OPTIMIZER_LABELS[plan.optimizer]} is used because {plan.reason}."
            if plan and plan.reason
            else ""
        )
        self.method.setToolTip(as_tooltip(reason or self.method.accessibleDescription()))
        has_rate = method.optimizer != "exact"
        for control in (self.rate, self.slider, self.automatic):
            control.setEnabled(has_rate and workspace.error is None)
        self.automatic.setChecked(method.rate is None)
        self.scaled.setChecked(workspace.spec.scaling != "none")
        self.rate.show_value((method.rate or (plan.rate if plan else None)) if has_rate else None)
        # Newton's method needs no rate, so asking for one means asking for plain descent.
        would_switch = plan is not None and bool(plan.reason) and plan.optimizer == "newton"
        limit = "choose one for batch descent" if would_switch else guide.text if guide else ""
        self.limit.setText(limit if has_rate else "")
        if guide and plan:
            self.slider.show_rate(method.rate or guide.automatic, guide)
