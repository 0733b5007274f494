"""The bar at the foot of a tab holds Train, Step, Reset and the timeline, beside the coach."""

from collections.abc import Collection
from typing import ClassVar

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QSizePolicy

from core.formatting import number
from core.model.settings import OPTIMIZER_LABELS
from core.training.run import Run
from core.words import tr, trc
from gui.panels.coach import CoachLine
from gui.state.tab_model import TabModel
from gui.theme import theme
from gui.widgets.controls import Timeline, button, relabel, show_position
from gui.widgets.layout import column, holding, row
from gui.widgets.text import Caption, set_role
from gui.widgets.text_fields import NumberField

# In a bar narrower than this, at the normal size of text, the coach has a line of its own.
WIDTH_FOR_ONE_LINE = 1000


class Bar(QFrame):
    view_asked = Signal(str, str)  # a card's id, and its option

    PARTS: ClassVar = {
        "data": ("train", "rows"),
        "train": ("transport", "coach"),
        "check": ("train", "coach"),
    }

    def __init__(self, tab: TabModel) -> None:
        super().__init__()
        set_role(self, "card")
        self._workspace, self._playback = workspace, playback = tab.workspace, tab.playback
        self._parts: Collection[str] = ()
        self.train = button("", tr("Start or pause the descent (Ctrl+Enter)."), playback.toggle, "primary")
        self.train.setObjectName("trainButton")
        self.train.pressed.connect(self._commit_fields)
        self.step = button(trc("button", "Step"), tr("Take one step (Ctrl+.)."), playback.step)
        self.step.pressed.connect(self._commit_fields)
        self.reset = button(tr("Reset"), tr("Go back to the start (Ctrl+R)."), workspace.reset)
        self.timeline, self.counter = Timeline(playback.go_to), Caption(role="muted")
        self.coach = CoachLine(tab)
        self.coach.view_asked.connect(self.view_asked)
        self._stepping = holding(row(self.step, self.reset, (self.timeline, 1), self.counter))
        self._transport = holding(row(self.train, (self._stepping, 1)))
        self._box = column(self._transport, (self.coach, 1), spacing=8, margins=(6, 3, 4, 3))
        self.setLayout(self._box)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
        for signal in (workspace.step_changed, playback.changed, theme.changed):
            signal.connect(self._refresh)
        theme.changed.connect(self._fit_to_room)
        self._refresh()

    def show_parts(self, parts: Collection[str]) -> None:
        """Shows any of "train" (the button alone), "transport", "coach" and "rows" (the coach on rows)."""
        self._parts = parts
        self.setVisible(bool(parts))
        self._transport.setVisible("train" in parts or "transport" in parts)
        self._stepping.setVisible("transport" in parts)
        self.coach.setVisible("coach" in parts or "rows" in parts)
        self.coach.describe_rows("rows" in parts)
        self._fit_to_room()

    def _commit_fields(self) -> None:
        """Commits what is typed, since a click by a script or a screen reader does not move the focus."""
        for each in (self.parentWidget() or self).findChildren(NumberField):
            each.commit()

    def _fit_to_room(self) -> None:
        has_both = "transport" in self._parts and "coach" in self._parts
        is_stacked = has_both and self.width() < theme.pixels(WIDTH_FOR_ONE_LINE)
        direction = QBoxLayout.Direction
        self._box.setDirection(direction.BottomToTop if is_stacked else direction.LeftToRight)
        self._box.setSpacing(3 if is_stacked else 8)
        self.coach.keep_room(2 if is_stacked else 3)
        self._box.setStretchFactor(self._transport, self.coach.isHidden())
        self.timeline.setMinimumWidth(round(0.13 * self.width()) if has_both and not is_stacked else 60)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_to_room()

    def _refresh(self) -> None:
        workspace, playback, run = self._workspace, self._playback, self._workspace.run
        names = train, pause = trc("button", "Train"), tr("Pause")
        relabel(self.train, pause if playback.is_playing else train)
        widest = max(map(self.train.fontMetrics().horizontalAdvance, names))
        self.train.setMinimumWidth(max(theme.pixels(84), widest + theme.pixels(30)))
        self.train.setEnabled(workspace.error is None)
        self.step.setEnabled(run is not None and not playback.is_over)
        self.reset.setEnabled(run is not None)
        if run is None:
            show_position(self.timeline, 0, 0)
            self.timeline.show_marks({})
            self.counter.setText("")
            return
        longest = workspace.longest
        show_position(self.timeline, longest.index_at(workspace.position), len(longest.steps) - 1)
        marks = {}
        for plan in run.plans[1:]:
            step, method = plan.first_step, tr(OPTIMIZER_LABELS[plan.optimizer])
            marks[longest.index_at(step)] = tr("From step {step}: {method}.", step=step, method=method)
        self.timeline.show_marks(marks)
        self.counter.setText(self._count(run, workspace.position))
        # It keeps room for the longest text, so that the timeline does not move under the mouse.
        room = self._count(run, max(100, longest.last.number)) + "00"
        self.counter.setMinimumWidth(self.counter.fontMetrics().horizontalAdvance(room))

    def _count(self, run: Run, step: int) -> str:
        if any(plan.batch_size for plan in run.plans) and not self._workspace.kept:
            return tr("step {step} · epoch {epoch}", step=step, epoch=number(run.passes(step), 2))
        return tr("step {step}", step=step)
