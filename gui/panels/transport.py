"""Train, Step, Reset and the timeline."""

from PySide6.QtWidgets import QWidget

from core.formatting import number
from gui.state.tab_model import TabModel
from gui.theme import theme
from gui.widgets.controls import Choice, button, show_position, slider
from gui.widgets.layout import row
from gui.widgets.text import Caption

SPEEDS = [(False, "Watch speed"), (True, "Full speed")]


class Transport(QWidget):
    def __init__(self, tab: TabModel) -> None:
        super().__init__()
        self._workspace, self._playback = workspace, playback = tab.workspace, tab.playback
        self.train = button("Train", "Start or pause the descent (Ctrl+Enter).", playback.toggle, "primary")
        self.train.setObjectName("trainButton")
        self.step = button("Step", "Take one step (Ctrl+.).", playback.step)
        self.reset = button("Reset", "Go back to the start (Ctrl+R).", workspace.reset)
        self.timeline = slider("Timeline", "Drag, or use the arrow keys, to go to any step.", playback.go_to)
        self.timeline.setObjectName("timeline")
        self.timeline.setMinimumWidth(60)
        self.counter = Caption()
        self.speed = Choice("Speed", "Watch the run, or jump to its end.", playback.set_full_speed, SPEEDS)
        self.setLayout(row(self.train, self.step, self.reset, (self.timeline, 1), self.counter, self.speed))
        for signal in (workspace.step_changed, playback.changed, theme.changed):
            signal.connect(self._refresh)

    def _refresh(self) -> None:
        workspace, playback = self._workspace, self._playback
        self.train.setText("Pause" if playback.is_playing else "Train")
        self.train.setAccessibleName(self.train.text())
        self.train.setMinimumWidth(theme.pixels(78))
        self.train.setEnabled(workspace.error is None)
        self.speed.show_value(playback.full_speed)
        self.speed.setVisible(not theme.presenting)
        run = workspace.run
        self.step.setEnabled(run is not None and not playback.is_over)
        self.reset.setEnabled(run is not None)
        if run is None:
            show_position(self.timeline, 0, 0)
            self.counter.setText("")
            return
        longest = workspace.longest
        show_position(self.timeline, longest.index_at(workspace.position), len(longest.steps) - 1)
        in_epochs = any(plan.batch_size for plan in run.plans) and not workspace.kept

        def count(step: int) -> str:
            return f"step {step:,}" + (f" · epoch {number(run.passes(step), 2)}" if in_epochs else "")

        self.counter.setText(count(workspace.position))
        # Room for the longest text, so that the timeline does not move under the mouse.
        widest = count(longest.last.number) + ("00" if in_epochs else "")
        self.counter.setMinimumWidth(self.counter.fontMetrics().horizontalAdvance(widest) + 2)
