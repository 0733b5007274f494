"""The report's plots: the fit, the cost curve, the landscape, and the errors."""

from collections.abc import Sequence
from html import escape
from typing import cast

import numpy as np

from core.analysis.comparison import thetas_in
from core.analysis.inference import infer
from core.analysis.landscape import default_axes, make_landscape
from core.engine.run import Run
from core.files.report.chart import ASPECT, MARKERS, Chart
from core.progress import checkpoint
from core.table import Floats, Indices
from core.views import scenes
from core.views.scenes import Axis, Drawing, Scene, span
from core.views.shown_rows import ShownRows, choose_shown_rows

COLOURS = 8
# The lowest chance of each layer of a class's shading.
SHADES = (0.5, 0.75, 0.95)
# A cost that falls by more than this factor is drawn on a log scale.
WIDE_RANGE = 30

# A style, a marker or None for a line, and what it stands for.
Key = tuple[str, int | None, str]


def figures(run: Run, threshold: float, kept: Sequence[tuple[Run, str]]) -> str:
    shown = choose_shown_rows(run.problem)
    errors = scenes.Residuals(shown) if run.problem.is_linear else scenes.Roc(shown)
    fit = _scene_figure(scenes.default_scene(shown), run, threshold)
    return (
        fit + _cost_figure(run, kept) + _landscape_figure(run, kept) + _scene_figure(errors, run, threshold)
    )


def _figure(title: str, note: str, chart: Chart, keys: Sequence[Key]) -> str:
    checkpoint()
    legend = "".join(_key(*key) for key in keys)
    caption = f"<figcaption><b>{escape(title)}</b> {escape(note)}</figcaption>"
    return f'<figure>{caption}\n{chart.svg(title)}\n<div class="legend">{legend}</div></figure>'


def _key(style: str, marker: int | None, text: str) -> str:
    shape = "M-9 0H9" if marker is None else f"M0 0{MARKERS[marker % len(MARKERS)]}"
    return f'<span><svg viewBox="-9 -5 18 10"><path class="{style}" d="{shape}"/></svg>{escape(text)}</span>'


def _colour(index: int) -> str:
    return f"c{index % COLOURS}"


def _scene_figure(scene: Scene, run: Run, threshold: float) -> str:
    problem, model = run.problem, run.model
    axes, drawing = scene.axes(model), scene.draw(model, threshold)
    chart, keys = Chart(*axes), list[Key]()
    if drawing.chances is not None:
        _shade(chart, axes, drawing.chances)
    if (
        isinstance(scene, scenes.Curve)
        and problem.is_linear
        and (inference := infer(problem, run.last.theta))
    ):
        places, low, high = scene.band(model, inference)
        chart.line((np.append(places, places[::-1]), np.append(low, high[::-1])), "band")
        keys.append(("band-key", None, "95% prediction interval"))
    for guide in drawing.guides:
        chart.line(guide, "guide")
    keys = _draw_points(chart, scene.shown, drawing) + keys
    for index, line in enumerate(drawing.lines):
        style = f"line {_colour(index) if drawing.lines_are_classes else 'model'}"
        chart.line(line, style)
        if not drawing.lines_are_classes:
            keys.append((style, None, "model" if drawing.chances is None else "boundary"))
        elif drawing.points is None:
            keys.append((style, None, problem.target.classes[index]))
    if drawing.spot:
        chart.points((np.array(drawing.spot[:1]), np.array(drawing.spot[1:])), "spot model")
        keys.append(("spot model", 0, f"threshold {threshold:g}"))
    return _figure(scene.title, scene.note, chart, keys)


def _shade(chart: Chart, axes: tuple[Axis, Axis], chances: Floats) -> None:
    from contourpy import FillType, contour_generator

    xs, ys = (np.linspace(a.low, a.high, count) for a, count in zip(axes, chances.shape[:0:-1], strict=True))
    for index, chance in enumerate(chances):
        generator = contour_generator(xs, ys, chance, fill_type=FillType.OuterOffset)
        for least in SHADES:
            points, offsets = cast(tuple[list[Floats], list[Indices]], generator.filled(least, 2))
            rings = [
                ring for own, ends in zip(points, offsets, strict=True) for ring in np.split(own, ends[1:-1])
            ]
            chart.outlines(rings, f"shade {_colour(index)}")


def _draw_points(chart: Chart, shown: ShownRows, drawing: Drawing) -> list[Key]:
    if drawing.points is None:
        return []
    (xs, ys), classes = drawing.points, shown.problem.target.classes
    keys: list[Key] = []
    for index, label in enumerate(classes or ["training rows" if shown.is_test.any() else "rows"]):
        own = shown.y == index if classes else np.ones(len(xs), bool)
        for style, rows in (("dots", own & ~shown.is_test), ("rings", own & shown.is_test)):
            chart.points((xs[rows], ys[rows]), f"{style} {_colour(index)}", index)
        keys.append((f"dots {_colour(index)}", index, label))
    return [*keys, ("rings c0", 0, "test rows")] if shown.is_test.any() else keys


def _cost_figure(run: Run, kept: Sequence[tuple[Run, str]]) -> str:
    def curve(of: Run, field: str = "cost") -> Floats:
        return np.array([(step.number, getattr(step, field)) for step in of.steps], float)

    curves = [
        (curve(other), f"line thin {_colour(index + 2)}", label) for index, (other, label) in enumerate(kept)
    ]
    if run.problem.test:
        curves.append((curve(run, "test_cost"), "line c0", "test rows"))
    curves.append((curve(run), "line model", "training rows" if run.problem.test else "this run"))
    numbers, costs = np.concatenate([points for points, _, _ in curves]).T
    costs, best = costs[np.isfinite(costs)], run.problem.optimum.cost
    high = costs.max()
    low = max(min(costs.min(), high if run.problem.perfect else best), high * 1e-30)
    is_log = bool(high > WIDE_RANGE * low)
    height = np.log10 if is_log else np.asarray
    across = span("step", 0, max(numbers.max(), 5))
    chart = Chart(across, span("cost", *np.log10([low, high]) if is_log else (0, high)), is_log)
    keys: list[Key] = [(style, None, label) for _, style, label in reversed(curves)]
    if not (run.problem.optimum.separated or run.problem.perfect):
        chart.line((np.array([across.low, across.high]), height([best, best])), "guide")
        keys.append(("guide", None, "optimum"))
    for points, style, _ in curves:
        chart.line((points[:, 0], height(points[:, 1])), style)
    return _figure("Cost at each step", "on a log scale" if is_log else "", chart, keys)


def _landscape_figure(run: Run, kept: Sequence[tuple[Run, str]]) -> str:
    problem, axes = run.problem, default_axes(run.problem)
    land = make_landscape(problem, axes, run.steps[0].theta, ASPECT)
    chart = Chart(
        Axis(land.labels[0], land.xs[0], land.xs[-1]), Axis(land.labels[1], land.ys[0], land.ys[-1])
    )
    chart.outlines(land.contours, "contour")

    def path(of: Run) -> scenes.Line:
        thetas = thetas_in(problem, of.problem, np.array([step.theta for step in of.steps]))
        return (np.empty(0), np.empty(0)) if thetas is None else (thetas[:, axes[0]], thetas[:, axes[1]])

    for index, (other, _) in enumerate(kept):
        chart.line(path(other), f"line thin {_colour(index + 2)}")
    xs, ys = path(run)
    chart.line((xs, ys), "line model")
    chart.points((xs[:30], ys[:30]), "dots model")
    chart.points((xs[-1:], ys[-1:]), "spot model")
    keys: list[Key] = [("line model", None, "path"), ("spot model", 0, f"step {run.last.number:,}")]
    if not problem.optimum.separated:
        best = problem.optimum.theta
        chart.points((best[[axes[0]]], best[[axes[1]]]), "dots ink", 3)
        keys.append(("dots ink", 3, "optimum"))
    return _figure("Cost landscape", "; ".join(land.notes), chart, keys)
