"""Works out what dragging a line or a point on a plot means for the model and the table."""

import math

import numpy as np

from core.lecture.losses import logit
from core.model.model import Model
from core.table import Floats
from core.views.drawing.axis import Axis
from core.views.drawing.chart import Curve
from core.views.training.scenes import AlongOneFeature, ClassMap, Scene

# The two handles sit this far along the axis, and can make a chance no nearer to 1 than this.
HANDLES_AT = np.array([0.2, 0.8])
MAX_CHANCE = 0.999


def has_draggable_line(scene: Scene) -> bool:
    """Says whether the scene shows a model of two parameters, which two handles can fix."""
    return (
        isinstance(scene, AlongOneFeature) and scene.problem.parameter_count == 2 and scene.shows_every_number
    )


def has_editable_points(scene: Scene) -> bool:
    """Says whether a place on the plot gives a whole row. A formula's values cannot be set by hand."""
    problem = scene.problem
    names = [problem.target.name, *(feature.name for feature in problem.recipe.features)]
    is_plain = scene.shows_every_number and not any(problem.table.column(name).formula for name in names)
    return isinstance(scene, AlongOneFeature | ClassMap) and is_plain


def _handle_places(scene: Scene) -> Floats:
    values = scene.shown.inputs[0]
    return np.nanmin(values) + HANDLES_AT * (np.nanmax(values) - np.nanmin(values))


def line_handles(scene: Scene, model: Model, up: Axis) -> Curve:
    """Returns the line's handles. They stay on the plot, so that a line outside it can be dragged back."""
    xs = _handle_places(scene)
    heights = model.probabilities([xs])[1] if model.target.classes else model.values([xs])
    return xs, heights.clip(up.low, up.high)


def theta_with_handle(scene: Scene, model: Model, handle: int, height: float) -> Floats:
    """Returns the parameters that put one handle at this height and leave the other where it is."""
    xs = _handle_places(scene)
    scores = model.scores([xs])[0]
    if model.target.classes:
        height = logit(min(max(height, 1 - MAX_CHANCE), MAX_CHANCE))
    elif model.score_is_log:
        actual = scene.shown.actual
        height = math.log(max(height, 1e-3 * actual[actual > 0].min(initial=actual.max() or 1)))
    scores[handle] = height
    return np.asarray(np.linalg.solve(model.scaler.apply(model.recipe, [xs]).T, scores))


def cells_at(
    scene: Scene, x: float, y: float, new_class: int | None = None, row: int | None = None
) -> dict[str, float]:
    """Returns each column's value for a new point at this place, or for `row` when it is moved there."""
    problem = scene.problem
    features, target, classes = problem.recipe.features, problem.target, problem.train.all_y
    cells = {
        features[i].name: _rounded(value, scene.shown.inputs[i])
        for i, value in zip(scene.features, (x, y), strict=False)
    }
    if not target.classes:
        y = max(y, 0.0) if problem.loss.link == "log" else y
        return cells | {target.name: _rounded(y, scene.shown.actual)}
    if isinstance(scene, AlongOneFeature) and target.outputs == 1:
        new_class = int(y > 0.5)
    if new_class is not None:
        # A class may stand for many values ("above 500,000"), so it borrows those of a row that has it.
        is_unchanged = row is not None and row < len(classes) and classes[row] == new_class
        example = row if is_unchanged else np.argmax(classes == new_class)
        cells[target.name] = float(problem.table.column(target.name).values[example])
    return cells


def _rounded(value: float, among: Floats) -> float:
    """Rounds a value to as many digits as a drag with the mouse can mean."""
    return round(value, 2 - math.floor(math.log10(np.nanmax(among) - np.nanmin(among) or 1)))
