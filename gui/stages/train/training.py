"""The method, the rate and the scaling, and the settings that a beginner does not need to see."""

from core.engine.settings import LOSS_LABELS, Method, Spec
from core.formatting import percent
from core.words import tr, trn
from gui.panels.controls import descent, model
from gui.panels.controls.parameters import ParametersControl
from gui.panels.view import View
from gui.state.tab_model import TabModel
from gui.widgets.controls import button
from gui.widgets.layout import Scroll, column
from gui.widgets.text import Caption


def _unusual_settings(spec: Spec, method: Method) -> list[str]:
    """Those of More that change the answer, so that none does so out of sight."""
    notes = {
        tr("degree {degree}", degree=spec.degree): spec.degree > 1,
        tr("L2 {penalty}", penalty=spec.l2): spec.l2,
        tr("L1 {penalty}", penalty=spec.l1): spec.l1,
        tr(LOSS_LABELS[spec.loss]): spec.loss != Spec.loss,
        tr("{share} test rows", share=percent(spec.test_size)): spec.test_size and not spec.test_rows,
        trn("{count} step", "{count} steps", method.steps or 0): method.steps is not None,
        trn("{count} epoch", "{count} epochs", method.epochs or 0): method.epochs is not None,
        tr("falling rate"): method.falling_rate,
    }
    return [note for note, applies in notes.items() if applies]


class TrainingView(View):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        self.method, self.rate = descent.MethodControl(tab), descent.RateControl(tab)
        self.rate.field.setObjectName("rateInput")
        self.scaled, self.unusual = model.scaled(tab), Caption(role="caution", elides=True)
        tip = tr("Show the other settings: steps, start, curve, loss, penalty and test rows.")
        self.more = button(tr("More…"), tip, lambda: self.view_asked.emit("settings"), "link")
        self._was_unscaled = False
        self.add_tools(self.more)
        self.add(self.method, self.rate, self.scaled, self.unusual, None)

    def refresh(self) -> None:
        self.unusual.setText(" · ".join(_unusual_settings(self.workspace.spec, self.workspace.method)))
        self.unusual.setVisible(bool(self.unusual.text()))
        self._was_unscaled |= self.workspace.spec.scaling == "none"
        self.scaled.setVisible(not self.is_brief or self._was_unscaled)


class SettingsView(View):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        self.controls = controls = {
            "steps": descent.steps(tab),
            "epochs": descent.epochs(tab),
            "batch_size": descent.batch_size(tab),
            "falling_rate": descent.falling_rate(tab),
            "speed": descent.speed(tab),
            "scaling": model.scaling(tab),
            "degree": model.degree(tab),
            "loss": model.loss(tab),
            "huber_delta": model.huber_delta(tab),
            "penalty": model.penalty(tab),
            "l1": model.l1(tab),
            "test_size": model.test_size(tab),
            "seed": model.seed(tab),
            "start": descent.start(tab),
            "parameters": ParametersControl(tab),
        }
        self.done = button(tr("Close"), tr("Put these settings away."), self.close_asked.emit, "link")
        self.add_tools(self.done)
        self.add((Scroll(column(*controls.values(), None, spacing=5)), 1))

    def refresh(self) -> None:
        workspace = self.workspace
        self.controls["batch_size"].setVisible(workspace.method.optimizer == "minibatch")
        self.controls["loss"].setVisible(workspace.mode == "linear")
        self.controls["huber_delta"].setVisible(workspace.spec.loss == "huber")
