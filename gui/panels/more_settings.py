"""The settings that a beginner does not need to see."""

from PySide6.QtWidgets import QWidget

from core.engine.settings import MAX_DEGREE, Init
from core.errors import UserError
from gui.state.workspace import Workspace
from gui.widgets.controls import Choice, tick
from gui.widgets.layout import column, holding, row
from gui.widgets.number_field import NumberField
from gui.widgets.text import Caption
from gui.widgets.tick_list import TickList

STARTS = [("zeros", "Zero"), ("random", "Random")]
SCALINGS = [("standard", "Standard"), ("minmax", "Min-max"), ("none", "None")]
DEGREES = [(1, "1: straight"), *((degree, str(degree)) for degree in range(2, MAX_DEGREE + 1))]


class MoreSettings(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        spec, method = workspace.change_spec, workspace.change_method
        self.steps = NumberField(
            "Steps",
            "Take exactly this many steps.",
            lambda n: method(steps=n),
            whole=True,
            if_empty="to the end",
        )
        self.start = Choice("Start", "The parameters that descent sets off from.", self._choose_start)
        self.batch_size = NumberField(
            "Batch size", "Rows in each step.", lambda n: method(batch_size=n), whole=True
        )
        self.falling = tick(
            "Let the rate fall", "Shrink the rate as the run goes on.", lambda on: method(falling_rate=on)
        )
        self.scaling = Choice(
            "Scaling", "How the features are rescaled.", lambda s: spec(scaling=s), SCALINGS
        )
        self.degree = Choice(
            "Curve degree", "Add powers and products up to this.", lambda d: spec(degree=d), DEGREES
        )
        self.penalty = NumberField("Penalty λ", "Pull the weights towards 0 (L2).", lambda l2: spec(l2=l2))
        self.test = NumberField("Test rows, %", "Hold this share out, to test on.", self._choose_test_share)
        self.seed = NumberField(
            "Seed", "Decides everything that is random.", lambda n: spec(seed=n), whole=True
        )
        self.logs = TickList(
            "Use the log of", "Tick the columns to take the natural log of.", self._choose_logs
        )
        self._log_rows = holding(column(Caption("Use the log of"), self.logs, spacing=2))
        lists = [row(Caption(c.accessibleName()), None, c) for c in (self.start, self.scaling, self.degree)]
        self.setLayout(
            column(
                self.steps, lists[0], self.batch_size, self.falling, *lists[1:],
                self.penalty, self.test, self.seed, self._log_rows, spacing=4,
            )
        )  # fmt: skip
        workspace.settings_changed.connect(self._show_settings)

    def _choose_start(self, init: Init | None) -> None:
        if init:
            self._workspace.change_method(init=init, start=None)

    def _choose_test_share(self, percent: float) -> None:
        if not 0 <= percent < 100:
            raise UserError("Type at least 0 and less than 100.")
        self._workspace.change_spec(test_size=float(f"{percent / 100:.12g}"))

    def _choose_logs(self, names: tuple[str, ...]) -> None:
        target = self._workspace.spec.target
        self._workspace.change_spec(
            log_features=tuple(n for n in names if n != target), log_target=target in names
        )

    def _show_settings(self) -> None:
        workspace = self._workspace
        spec, method = workspace.spec, workspace.method
        self.steps.show_value(method.steps)
        self.start.offer([*STARTS, (None, "Chosen by hand")] if method.start else STARTS)
        self.start.show_value(None if method.start else method.init)
        self.batch_size.setVisible(method.optimizer == "minibatch")
        self.batch_size.show_value(method.batch_size)
        self.falling.setEnabled(method.optimizer not in ("newton", "exact"))
        self.falling.setChecked(method.falling_rate)
        self.scaling.show_value(spec.scaling)
        self.degree.show_value(spec.degree)
        self.penalty.show_value(spec.l2)
        self.test.show_value(100 * spec.test_size)
        self.seed.show_value(spec.seed)
        target = [spec.target] if spec.target and workspace.mode == "linear" else []
        used = {*(spec.features or ()), *target}
        numbers = [c.name for c in workspace.table.columns if c.name in used and c.kind == "number"]
        self.logs.show_names(numbers, {*spec.log_features, *(target if spec.log_target else ())})
        self._log_rows.setVisible(bool(numbers))
