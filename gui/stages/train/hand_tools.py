"""Dragging the line and editing points on the Fit plot."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QTimer, Signal
from PySide6.QtWidgets import QWidget

from core.data.editing import delete_rows, set_values
from core.table import Table
from core.views import by_hand
from core.views.scenes import ClassMap, Curve, Line, Scene
from gui.plots.scene import ScenePlot
from gui.state.row_edits import edit_rows
from gui.state.worker import A_FRAME, A_MOMENT
from gui.state.workspace import Workspace
from gui.theme import theme
from gui.widgets.controls import Choice, button
from gui.widgets.layout import row

Edit = Callable[[Callable[[Table], Table], bool], None]

# On a larger table a dragged point is refitted when it is let go, not on its way.
LIVE_ROWS = 5_000
NUDGE_PIXELS = 5
LINE_HINT = "Drag a handle, then Train from there."
POINTS_HINT = "Click adds, drag moves, right-click deletes."


class HandTools(QWidget):
    changed = Signal()

    def __init__(self, workspace: Workspace, plot: ScenePlot) -> None:
        super().__init__()
        self._workspace, self._plot = workspace, plot
        self._scene: Scene | None = None
        self._handle = 0
        self._holding_handle = False
        # The scene in which a point was picked up, and its row.
        self._held: tuple[Scene, int] | None = None
        self._table_before_drag = workspace.table
        # Where the mouse has dragged to, and how far the model has been asked to follow.
        self._hand: QPointF | None = None
        self._followed: QPointF | None = None
        self._catch_up_soon = QTimer(self, interval=0, singleShot=True)
        self._catch_up_soon.timeout.connect(self._catch_up)
        workspace.worker.progressed.connect(self._catch_up_soon.start)
        line_tip = "Fit the line by hand, with the mouse or the arrow keys, and see its errors as squares."
        self.line = button(
            "Fit by hand", line_tip, lambda: self.choose("line" if self.line.isChecked() else ""), "tool"
        )
        points_tip = "Add, move and delete rows on the plot. Ctrl+Z undoes."
        self.points = button(
            "Edit points",
            points_tip,
            lambda: self.choose("points" if self.points.isChecked() else ""),
            "tool",
        )
        self.new_class = Choice(
            "Class of new points", "The class that a click adds.", lambda _: None, role="tool"
        )
        for tool in (self.line, self.points):
            tool.setCheckable(True)
        self.setLayout(row(self.new_class, self.line, self.points, spacing=4))
        plot.dragged.connect(self._drag)
        plot.released.connect(self._release)
        plot.nudged.connect(self._nudge)
        plot.delete_pressed.connect(self._delete_selected)

    @property
    def is_dragging(self) -> bool:
        return self._holding_handle or self._held is not None

    @property
    def tool(self) -> str:
        return "line" if self.line.isChecked() else "points" if self.points.isChecked() else ""

    @property
    def hint(self) -> str:
        return LINE_HINT if self.line.isChecked() else POINTS_HINT if self.points.isChecked() else ""

    @property
    def hides_the_answer(self) -> bool:
        return self.line.isChecked() and not self._workspace.position

    def choose(self, tool: str) -> None:
        """ "line", "points", or "" for neither."""
        self.line.setChecked(tool == "line")
        self.points.setChecked(tool == "points")
        self.changed.emit()

    def follow(self, scene: Scene | None) -> None:
        self._scene, plot, model = scene, self._plot, self._workspace.model
        for name in ("handles", "squares"):
            plot.erase(name)
        if scene is None or model is None:
            return
        for tool, is_possible in (
            (self.line, by_hand.has_draggable_line(scene)),
            (self.points, by_hand.has_editable_points(scene)),
        ):
            tool.setVisible(is_possible)
            tool.setChecked(is_possible and tool.isChecked())
        self.new_class.offer(enumerate(model.target.classes))
        self.new_class.setVisible(
            self.points.isChecked() and (isinstance(scene, ClassMap) or model.target.outputs > 1)
        )
        if self.line.isChecked():
            plot.dots("handles", self._handles(scene), theme.colours.model, 18, "s", depth=50)
            if isinstance(scene, Curve) and scene.problem.is_linear:
                shown, train = scene.shown, ~scene.shown.is_test
                plot.show_squares(
                    shown.inputs[0][train], shown.actual[train], model.values(shown.inputs)[train]
                )

    def _handles(self, scene: Scene) -> Line:
        """Kept on the plot even when the line is not, so that it can always be fetched back."""
        assert self._workspace.model is not None
        xs, ys = by_hand.line_handles(scene, self._workspace.model)
        return xs, ys.clip(self._plot.up.axis.low, self._plot.up.axis.high)

    def press(self, pixel: QPointF, is_second_button: bool) -> bool:
        """False if no tool has a use for it."""
        scene, workspace = self._scene, self._workspace
        if scene is None:
            return False
        if self.line.isChecked():
            across = [abs(self._plot.pixel_at(x, 0).x() - pixel.x()) for x in self._handles(scene)[0]]
            self._handle, self._holding_handle = across.index(min(across)), True
            self._drag(pixel)
            return True
        if not self.points.isChecked():
            return False
        self._table_before_drag = workspace.table
        point = self._plot.nearest(self._plot.points, pixel)
        if point is None and not is_second_button:
            new_row = workspace.table.rows
            cells = by_hand.cells_at(scene, *self._plot.value_at(pixel), self.new_class.value)
            self._held = scene, new_row
            edit_rows(
                workspace,
                lambda table: set_values(table, new_row, cells),
                lambda: workspace.select_row(new_row),
            )
        elif point is not None:
            workspace.select_row(row := int(scene.shown.table_rows[point]))
            if is_second_button:
                self._delete_selected()
            else:
                self._held = scene, row
        return True

    def _drag(self, pixel: QPointF) -> None:
        """A mark answers the mouse at once. The model follows as fast as it can be worked out."""
        if not self.is_dragging:
            return
        self._hand = pixel
        if self._held:
            x, y = self._plot.value_at(pixel)
            self._plot.dots("held", ([x], [y]), theme.colours.text, 12, depth=50)
        elif self._scene and self._workspace.model and self.line.isChecked():
            x, y = self._handles(self._scene)[0][self._handle], self._plot.value_at(pixel)[1]
            self._plot.dots("held", ([x], [y]), theme.colours.model, 18, "s", depth=50)
        self._catch_up()

    def _catch_up(self) -> None:
        """One fit at a time: if each move cancelled the last, a slow one would never be shown."""
        workspace, hand = self._workspace, self._hand
        if hand is None or hand is self._followed or workspace.is_building:
            return
        if self._holding_handle:
            self._followed = hand
            self._move_handle(hand, patience=A_MOMENT)
        elif self._held and workspace.table.rows <= LIVE_ROWS and not workspace.is_surveying:
            self._followed = hand
            self._move_point(*self._held, hand, workspace.edit_when_fitted)

    def _move_handle(self, pixel: QPointF, patience: float = A_FRAME) -> None:
        if self._scene and (model := self._workspace.model) and self.line.isChecked():
            theta = by_hand.theta_with_handle(self._scene, model, self._handle, self._plot.value_at(pixel)[1])
            self._workspace.start_at(theta, patience)

    def _move_point(self, scene: Scene, row: int, pixel: QPointF, edit: Edit) -> None:
        workspace = self._workspace
        if scene.problem.spec == workspace.spec and row < workspace.table.rows:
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
        self._plot.erase("held")
        self.changed.emit()

    def _nudge(self, right: int, up: int) -> None:
        scene, plot, selected = self._scene, self._plot, self._workspace.selected_row
        move = QPointF(right, -up) * NUDGE_PIXELS
        if scene and self.line.isChecked():
            self._handle = self._handle if not right else int(right > 0)
            xs, ys = self._handles(scene)
            self._holding_handle = True  # so that the axes hold still
            self._move_handle(plot.pixel_at(xs[self._handle], ys[self._handle]) + move)
            self._holding_handle = False
        elif scene and plot.points and self.points.isChecked() and selected in scene.shown.table_rows:
            point = int((scene.shown.table_rows == selected).argmax())
            self._table_before_drag = self._workspace.table
            pixel = plot.pixel_at(plot.points[0][point], plot.points[1][point]) + move
            self._move_point(scene, int(selected or 0), pixel, self._workspace.edit)

    def _delete_selected(self) -> None:
        if self.points.isChecked() and (row := self._workspace.selected_row) is not None:
            edit_rows(self._workspace, lambda table: delete_rows(table, [row]))
