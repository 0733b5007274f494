import numpy as np
import pytest

from core.views.points import choose_shown_rows
from core.views.training.scenes import ClassMap
from tests.core.tables import problem_of


@pytest.mark.parametrize("classes", [2, 3, 4])
def test_each_border_is_drawn_once_and_in_its_place(classes):
    """Each class owns a slice of a pie, so the borders are rays from its middle to the edge of the map."""
    grid = np.linspace(-1, 1, 9)
    x = np.array([(a, b) for a in grid for b in grid])
    problem = problem_of(x, np.arange(len(x)) % classes, scaling="none")
    turns = 0.3 + 2 * np.pi * np.arange(classes) / classes
    weights = np.column_stack([np.zeros(classes), np.cos(turns), np.sin(turns)])
    model = problem.model((weights if classes > 2 else weights[1]).ravel())
    scene = ClassMap(choose_shown_rows(problem), 0, 1)
    (boundary,) = scene.lines(model, 0.5)
    xs, ys = boundary.xs, boundary.ys

    rays = turns + np.pi / classes
    lengths = scene.x.high / np.maximum(np.abs(np.cos(rays)), np.abs(np.sin(rays)))
    assert np.nansum(np.hypot(np.diff(xs), np.diff(ys))) == pytest.approx(lengths.sum(), rel=0.04)
    second, first = np.sort(weights[:, 1:] @ np.array([xs, ys])[:, ~np.isnan(xs)], axis=0)[-2:]
    assert (first - second).max() < 0.02
