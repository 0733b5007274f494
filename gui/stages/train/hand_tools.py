"""The hand tools let the user drag the line and edit points on the Fit plot."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QTimer, Signal
from PySide6.QtWidgets import QWidget

from core.data.editing import delete_rows, set_values
from core.table import Table
from core.views.columns import classes_of
from core.views.drawing.lens import Lens
from core.views.training import by_hand
from core.views.training.scenes import ClassMap, Scene
from core.words import later, tr
from gui.panels.table_edits import edit_rows
from gui.plots.plot import Plot
from gui.state.workspace import Workspace
from gui.widgets.controls import Choice, button
from gui.widgets.layout import row

Edit = Callable[[Callable[[Table], Table], bool], None]

# On a larger table a dragged point is refitted when it is let go, not on its way.
LIVE_ROWS = 5_000
NUDGE_PIXELS = 5
HINTS = {
    "line": later("Drag a handle to move the line, then press Train."),
    "points": later("Click to add a point, drag to move it, and right-click to delete it."),
}


class HandTools(QWidget):
    changed = Signal()
    tool_chosen = Signal()

    def __init__(self, workspace: Workspace, plot: Plot) -> None:
        super().__init__()
        self._workspace, self._plot = workspace, plot
        self._scene: Scene | None = None
        self.handle = 0
        self._holding_handle = False
        # A point that is being dragged has its row, and the scene in which it was picked up.
        self._held: tuple[Scene, int] | None = None
        self._table_before_drag = workspace.table
        # The mouse can be ahead of the place that the model has been asked to follow it to.
        self._hand: QPointF | None = None
        self._followed: QPointF | None = None
        self._catch_up_soon = QTimer(self, interval=0, singleShot=True)
        self._catch_up_soon.timeout.connect(self._catch_up)
        workspace.worker.progressed.connect(self._catch_up_soon.start)
        line_tip = tr(
            "Fit the line by hand, with the mouse or the arrow keys, and see its errors as squares."
        )
        self.line = button(tr("Fit by hand"), line_tip, lambda: self._toggle("line"), "tool")
        points_tip = tr("Add, move and delete points on the plot. Each point is a row. Press Ctrl+Z to undo.")
        self.points = button(tr("Edit points"), points_tip, lambda: self._toggle("points"), "tool")
        self.new_class = Choice(
            tr("Class of new points"),
            tr("Choose the class of the points that you add by clicking."),
            lambda _: None,
            role="tool",
        )
        for tool in (self.line, self.points):
            tool.setCheckable(True)
        self.tool = ""
        self.setLayout(row(self.new_class, self.line, self.points, spacing=4))
        plot.pressed.connect(self._press)
        plot.dragged.connect(self._drag)
        plot.released.connect(self._release)
        plot.nudged.connect(self._nudge)
        plot.delete_pressed.connect(self._delete_selected)

    @property
    def is_dragging(self) -> bool:
        return self._holding_handle or self._held is not None

    @property
    def hint(self) -> str:
        return tr(HINTS[self.tool]) if self.tool else ""

    def choose(self, tool: str) -> None:
        """Takes up the tool "line" or "points". Any other name puts both down."""
        self._take(tool if tool in HINTS else "")
        self.changed.emit()

    def _toggle(self, tool: str) -> None:
        self.choose("" if tool == self.tool else tool)
        self.tool_chosen.emit()

    def _take(self, tool: str) -> None:
        self.tool, self._plot.mouse = tool, "tool" if tool else "select"
        if tool and self._plot.lens.logs:  # a handle at 0 would have no place on a log scale
            self._plot.look_through(Lens())
        self.line.setChecked(tool == "line")
        self.points.setChecked(tool == "points")

    def follow(self, scene: Scene | None) -> None:
        self._scene, self._plot.holds_axes = scene, self.is_dragging
        if scene is None:
            return
        for tool, is_possible in (
            (self.line, by_hand.has_draggable_line(scene)),
            (self.points, by_hand.has_editable_points(scene) and not self._workspace.is_read_only),
        ):
            tool.setVisible(is_possible)
            if tool.isChecked() and not is_possible:
                self._take("")
        self.new_class.offer(enumerate(classes_of(scene.problem)))
        needs_class = isinstance(scene, ClassMap) or scene.problem.target.outputs > 1
        self.new_class.setVisible(self.tool == "points" and needs_class)

    def _handles(self) -> list[QPointF]:
        marks = self._plot.chart.tagged("handles") if self._plot.chart else []
        return [pixel for mark in marks for pixel in map(self._plot.pixel_at, mark.xs, mark.ys)]

    def _press(self, pixel: QPointF, is_second_button: bool) -> None:
        scene, workspace = self._scene, self._workspace
        if scene is None:
            return
        if handles := self._handles():
            self.handle = int(abs(handles[1].x() - pixel.x()) < abs(handles[0].x() - pixel.x()))
            self._holding_handle = True
            self._drag(pixel)
            return
        self._table_before_drag = workspace.table
        row = self._plot.row_at(pixel)
        if row is None and not is_second_button:
            new_row = workspace.table.rows
            cells = by_hand.cells_at(scene, *self._plot.value_at(pixel), self.new_class.value)
            self._held = scene, new_row
            edit_rows(
                workspace,
                lambda table: set_values(table, new_row, cells),
                lambda: workspace.select_row(new_row),
            )
        elif row is not None:
            workspace.select_row(row)
            if is_second_button:
                self._delete_selected()
            else:
                self._held = scene, row

    def _drag(self, pixel: QPointF) -> None:
        """Moves the pointer at once. The model follows as fast as it can be worked out."""
        if not self.is_dragging:
            return
        self._hand = pixel
        if handles := self._handles():
            pixel = QPointF(handles[self.handle].x(), pixel.y())
        self._plot.show_pointer(self._plot.value_at(pixel))
        self._catch_up()

    def _catch_up(self) -> None:
        """Starts one fit at a time. If each move cancelled the last, a slow fit would never be shown."""
        workspace, hand = self._workspace, self._hand
        if hand is None or hand is self._followed or workspace.is_building:
            return
        if self._holding_handle:
            self._followed = hand
            self._move_handle(hand)
        elif self._held and workspace.table.rows <= LIVE_ROWS and not workspace.is_building_landscape:
            self._followed = hand
            self._move_point(*self._held, hand, workspace.edit_when_fitted)

    def _move_handle(self, pixel: QPointF) -> None:
        if self._scene and (model := self._workspace.model) and self._handles():
            theta = by_hand.theta_with_handle(self._scene, model, self.handle, self._plot.value_at(pixel)[1])
            self._workspace.start_at(theta)

    def _move_point(self, scene: Scene, row: int, pixel: QPointF, edit: Edit) -> None:
        workspace, now, labels = self._workspace, self._scene, (scene.x.label, scene.y.label)
        # There is no scene while a point that has just been added is being fitted.
        is_same_plot = (now.x.label, now.y.label) == labels if now else workspace.is_building
        if is_same_plot and row < workspace.table.rows:
            cells = by_hand.cells_at(scene, *self._plot.value_at(pixel), row=row)
            edit(lambda table: set_values(table, row, cells), workspace.table is not self._table_before_drag)

    def _release(self) -> None:
        if not self.is_dragging:
            return
        hand, self._hand = self._hand, None
        if hand is not None and (hand is not self._followed or self._workspace.is_building):
            if self._held:
                self._move_point(*self._held, hand, self._workspace.edit)
            else:
                self._move_handle(hand)
        self._held, self._holding_handle = None, False
        self._plot.show_pointer(None)
        self.changed.emit()

    def _nudge(self, right: int, up: int) -> None:
        scene, selected = self._scene, self._workspace.selected_row
        move = QPointF(right, -up) * NUDGE_PIXELS
        if (handles := self._handles()) and right:
            self.handle = int(right > 0)
            self.changed.emit()
        elif handles:
            self._move_handle(handles[self.handle] + move)
        elif scene and selected is not None and (pixel := self._plot.pixel_of(selected)) is not None:
            self._table_before_drag = self._workspace.table
            self._move_point(scene, selected, pixel + move, self._workspace.edit)

    def _delete_selected(self) -> None:
        if self.tool == "points" and (rows := self._workspace.selected_rows):
            edit_rows(self._workspace, lambda table: delete_rows(table, rows))
