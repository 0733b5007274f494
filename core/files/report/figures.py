"""Which of the window's plots the report shows."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping

from core.analysis.curves import Axis, coefficient_path, error_curve, long_wait
from core.analysis.inference import infer
from core.analysis.landscape import default_axes, make_landscape
from core.analysis.residuals import row_checks
from core.analysis.scores import ClassScores, score_rows
from core.files.report.markup import around, tag
from core.progress import checkpoint
from core.training.problem import Problem
from core.views.checking.choosing import curve_chart, path_chart
from core.views.checking.classes import calibration_chart, confusion_chart, roc_chart
from core.views.checking.errors import errors_chart, leverage_chart, qq_chart
from core.views.checking.uncertainty import coefficient_chart
from core.views.drawing.chart import Chart
from core.views.drawing.svg import file_page, to_svg
from core.views.exploring import Survey, correlation_chart, correlations, pair_chart
from core.views.ids import EXPLORE_KEYS, SCENE_KEYS
from core.views.points import MAX_POINTS, ShownRows, sample_note
from core.views.training.cost import cost_chart
from core.views.training.fit import fit_chart
from core.views.training.landscape import aspect_within, contour_chart
from core.views.training.moment import Moment
from core.views.training.scenes import chosen_scene

PAGE = file_page(480, 320)
MAX_COEFFICIENTS, MAX_CORRELATED = 14, 9


def figures(charts: Iterable[Chart]) -> str:
    parts = []
    for chart in charts:
        checkpoint()
        parts.append(around("figure", [tag("figcaption", chart.title), to_svg(chart, PAGE)]))
    return around("div", parts, "figures") if parts else ""


def training_charts(shown: ShownRows, moment: Moment, choices: Mapping[str, str]) -> Iterator[Chart]:
    """`choices` are the tab's, so that each plot is as the user left it."""
    problem, run = shown.problem, moment.run
    scene = chosen_scene(shown, *(choices.get(key, "") for key in SCENE_KEYS))
    yield fit_chart(scene, moment, inference=infer(problem, run.last.theta)).without("trail")
    cost = choices.get("cost.option", "").split()
    yield cost_chart(
        moment, "log" in cost, "epochs" in cost or run.plan.method.epochs is not None, "even" in cost
    )
    landscape = make_landscape(
        problem, default_axes(problem), run.steps[0].theta, aspect_within(PAGE, problem)
    )
    yield contour_chart(landscape, moment)


def checking_charts(shown: ShownRows, moment: Moment, unusual: tuple[int, ...]) -> Iterator[Chart]:
    problem, model, theta = shown.problem, moment.model, moment.step.theta
    if not problem.target.classes:
        yield errors_chart(shown, model, unusual=unusual)
    elif isinstance(
        scores := score_rows(model, problem.test or problem.train, moment.threshold), ClassScores
    ):
        yield confusion_chart(problem, scores.confusion)
        yield roc_chart(problem, model, moment.threshold, scores.auc)
        yield calibration_chart(problem, model)
    if problem.is_at_optimum(theta) and not (checks := row_checks(problem, theta, MAX_POINTS)).withheld:
        note = sample_note(len(checks.rows), len(problem.train))
        yield from [] if problem.target.classes else [qq_chart(checks, note)]
        yield leverage_chart(checks, note)
    if len(problem.recipe.terms) > 1:
        yield coefficient_chart(problem, model, infer(problem, theta), MAX_COEFFICIENTS)


def choosing_charts(problem: Problem) -> list[Chart]:
    """The error against each setting that the model makes use of, unless that would take minutes."""
    spec, charts = problem.spec, []
    in_use: dict[Axis, object] = {"l2": spec.l2, "l1": spec.l1, "degree": spec.degree > 1}
    for axis in (axis for axis, value in in_use.items() if value and not long_wait(problem, axis=axis)):
        charts.append(curve_chart(problem, deque(error_curve(problem, axis), maxlen=1)[0]))
        if axis == "l1" or axis == "l2":
            charts.append(path_chart(problem, axis, coefficient_path(problem, axis)))
    return charts


def exploring_charts(problem: Problem, choices: Mapping[str, str]) -> Iterator[Chart]:
    table, features = problem.table, problem.spec.features or ()
    survey = Survey(table, problem.target.name, problem.target if problem.target.classes else None)
    across, up, split = (name if name in table.names else "" for name in map(choices.get, EXPLORE_KEYS))
    if across:
        yield pair_chart(survey, across, up or survey.target_name, split or "")
    if len(features) > 1 and len((found := correlations(survey, features)).names) > 2:
        yield correlation_chart(survey, found, min(len(found.names), MAX_CORRELATED))
