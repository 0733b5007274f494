"""Draws the plots and tables that a step shows, as parts of an HTML page."""

from collections import deque
from collections.abc import Iterable
from typing import cast

from core.analysis.bootstrap import bootstrap
from core.analysis.curves import Axis, PenaltyAxis, coefficient_path, error_curve, long_wait
from core.analysis.effects import feature_effects
from core.analysis.folds import make_folds
from core.analysis.held_out import held_out
from core.analysis.improve import improve
from core.analysis.inference import infer
from core.analysis.landscape import default_axes, make_landscape, opening_thetas
from core.analysis.prediction_fields import feature_values, read_fields
from core.analysis.ranges import make_ranges
from core.analysis.residuals import row_checks
from core.analysis.scores import ClassScores, score_rows
from core.analysis.significance import anova, facts
from core.analysis.worked_step import work_step
from core.data.display import cell_text
from core.document.project import TabState
from core.document.runs import run_so_far
from core.errors import UserError
from core.files.report import MAX_COEFFICIENTS, MAX_CORRELATED, PAGE, around, figures, table, tag
from core.formatting import whole
from core.lessons.staging import Exercise, run_of
from core.model.settings import USUAL_LEVEL
from core.views import description
from core.views.checking.choosing import curve_chart, folds_chart, path_chart
from core.views.checking.classes import calibration_chart, confusion_chart, roc_chart
from core.views.checking.effects import effects_chart, grid_for
from core.views.checking.errors import actual_chart, errors_chart, leverage_chart, qq_chart
from core.views.checking.models import compared, ladder_lines, model_cells, model_lines
from core.views.checking.tables import anova_cells, fact_cells
from core.views.checking.uncertainty import bootstrap_chart, coefficient_chart, refit_of
from core.views.drawing.chart import Chart
from core.views.exploring import Survey, box_chart, correlation_chart, correlations, pair_chart, pairs_chart
from core.views.ids import EXPLORE_VIEWS
from core.views.points import MAX_POINTS, choose_shown_rows, sample_note
from core.views.training.bands import bands_of
from core.views.training.cost import cost_chart
from core.views.training.fit import fit_chart
from core.views.training.landscape import (
    FIRST_TILT,
    FIRST_TURN,
    aspect_within,
    contour_chart,
    profile_chart,
    surface_chart,
)
from core.views.training.moment import Moment
from core.views.training.scenes import along, chosen_scene
from core.words import tr

# A table is printed in blocks that stand side by side.
BLOCK_ROWS, MAX_ROWS, MAX_COLUMNS = 15, 30, 5
MAX_PAIRED = 4


def rows_of(state: TabState) -> str:
    """Prints the first rows. Of a wide table it prints only the target and the first features."""
    source, spec = state.table, state.spec
    count, columns = min(source.rows, MAX_ROWS), source.columns
    if len(columns) > MAX_COLUMNS:
        names = [*(spec.features or ())[: MAX_COLUMNS - 1], run_of(state).problem.target.name]
        count, columns = min(count, BLOCK_ROWS), tuple(map(source.column, names))
    heading = [tr("row"), *(column.name for column in columns)]
    rows = [[whole(row + 1), *(cell_text(column, row) for column in columns)] for row in range(count)]
    blocks = [table([heading, *rows[first : first + BLOCK_ROWS]]) for first in range(0, count, BLOCK_ROWS)]
    return around("div", blocks, "rows") + tag("p", sample_note(count, source.rows), "aside")


class Pictures:
    """These are the views of one state of a step. Unless it `shows_best`, they keep the answers back."""

    def __init__(self, state: TabState, exercise: Exercise, shows_best: bool) -> None:
        self._state, self._setup, self._shows_best = state, exercise.setup, shows_best
        # This is the model that Improve started from, once it has been pressed.
        is_improved = exercise.step.task.until == "improved" and state is not exercise.before
        self._improved = run_of(exercise.before).problem if is_improved else None
        self._moment = Moment(run_of(state), state.position, state.kept, state.threshold)
        self._problem = self._moment.run.problem
        self._shown = choose_shown_rows(self._problem)

    def html(self, ids: Iterable[str]) -> str:
        charts, tables = [], []
        for id in ids:
            try:
                view = self._view(id)
            except UserError as error:  # too few rows for folds, say
                view = tag("p", str(error), "aside")
            if isinstance(view, str):
                tables.append(around("div", [view]))
            else:
                charts.append(view if self._shows_best else view.without("best", "downhill"))
        return around("div", [figures(charts), *tables], "pictures")

    def _view(self, id: str) -> Chart | str:
        """Returns a chart, or else HTML. A view of a trained model is empty before training."""
        state, moment, problem = self._state, self._moment, self._problem
        match id:
            case "fit":
                return self._fit()
            case "cost" | "race":
                return cost_chart(moment, bool(self._setup.log_scale), even_steps=True)
            case "landscape" | "profile" | "surface":
                return self._landscape(id)
            case "table":
                return rows_of(state)
            case "step":
                worked = work_step(moment.run, moment.index)
                return table([worked.header, *worked.lines]) + tag("p", "\n".join(worked.updates), "written")
            case "penalty" | "degree" | "rows" | "path" | "folds" | "models":
                return self._choosing(id)
            case "bootstrap":
                scene = along(self._shown, "")
                return bootstrap_chart(scene, [refit_of(scene, each) for each in bootstrap(problem)])
        if id in EXPLORE_VIEWS:
            return self._exploring(id)
        return self._checking(id) if state.step_number and moment.run.status != "diverged" else ""

    def _fit(self) -> Chart:
        given = read_fields(self._problem, self._state.typed)[0]
        has_range = self._setup.tool == "range" and self._shows_best
        ranges = make_ranges(self._problem, self._moment.step.theta) if has_range else None
        chart = fit_chart(
            chosen_scene(self._shown, "", "", ""),
            self._moment,
            values=feature_values(self._problem, given) if given else None,
            bands=bands_of(ranges, self._state.intervals),
            squares=self._setup.tool == "squares",
        )
        # Someone who fits by hand is not shown the answer.
        is_by_hand = self._setup.tool == "line" and not self._moment.index
        return chart.without("trail", "best") if is_by_hand else chart.without("trail")

    def _landscape(self, id: str) -> Chart:
        problem, moment = self._problem, self._moment
        start, aspect = opening_thetas(moment.run), aspect_within(PAGE, problem)
        landscape = make_landscape(problem, default_axes(problem), start, aspect)
        if id == "surface":
            return surface_chart(landscape, moment, FIRST_TURN, FIRST_TILT)
        if id == "profile":
            return profile_chart(landscape, moment, 1 if problem.parameter_count == 2 else landscape.axes[0])
        return contour_chart(landscape, moment)

    def _choosing(self, id: str) -> Chart | str:
        problem = self._problem
        penalty: PenaltyAxis = "l1" if problem.spec.l1 else "l2"
        if id == "folds":
            return folds_chart(held_out(problem, make_folds(problem)).whole())
        if id == "path":
            return path_chart(problem, penalty, coefficient_path(problem, penalty))
        if id == "models" and self._improved:
            *_, ladder = improve(self._improved)
            return table(model_cells(ladder_lines(ladder, problem)), (1, 2, 3))
        if id == "models":
            problems = list(dict.fromkeys([*(run.problem for run in self._state.kept), problem]))
            return table(
                model_cells(model_lines(problems, problem, compared(problems, problem)[0])), (1, 2, 3)
            )
        axis = penalty if id == "penalty" else cast(Axis, id)
        if long_wait(problem, axis=axis):
            return tag(
                "p", tr("This plot is left out, because it would take too long to calculate."), "aside"
            )
        return curve_chart(problem, deque(error_curve(problem, axis), maxlen=1)[0])

    def _exploring(self, id: str) -> Chart:
        problem, features = self._problem, self._problem.spec.features or ()
        survey = Survey(
            problem.table, problem.target.name, problem.target if problem.target.classes else None
        )
        if id == "explore":
            return pair_chart(survey, features[0], survey.target_name)
        if id == "histogram":
            return pair_chart(survey, features[0], features[0])
        if id == "box_plot":
            return box_chart(survey, features[0])
        found = correlations(survey, features)
        if id == "pairs":
            return pairs_chart(survey, found, min(len(found.names), MAX_PAIRED))
        return correlation_chart(survey, found, min(len(found.names), MAX_CORRELATED))

    def _checking(self, id: str) -> Chart | str:
        problem, run = self._problem, run_so_far(self._state)
        model, theta, threshold = self._moment.model, self._moment.step.theta, self._moment.threshold
        match id:
            case "residuals":
                return errors_chart(self._shown, model)
            case "actual":
                return actual_chart(self._shown, model)
            case "effects":
                effects = feature_effects(problem, model)
                return effects_chart(problem, effects, grid_for(PAGE, effects))
            case "anova" if variance := anova(problem, theta):
                return table(anova_cells(variance))
            case "calibration":
                return calibration_chart(problem, model)
            case "confusion" | "roc":
                scores = score_rows(model, problem.test or problem.train, threshold)
                assert isinstance(scores, ClassScores)
                if id == "roc":
                    return roc_chart(problem, model, threshold, scores.auc)
                return confusion_chart(problem, scores.confusion)
            case "qq" | "leverage":
                checks = row_checks(problem, problem.optimum.theta, MAX_POINTS)
                if checks.withheld:
                    return tag("p", str(checks.withheld), "aside")
                note = sample_note(len(checks.rows), len(problem.train))
                return qq_chart(checks, note) if id == "qq" else leverage_chart(checks, note)
            case "coefficient_plot":
                return coefficient_chart(problem, model, infer(problem, theta), MAX_COEFFICIENTS)
            case "coefficients":
                lines, inference = description.coefficients_of(run, USUAL_LEVEL)
                note = tag("p", sample_note(min(len(lines), MAX_ROWS), len(lines)), "aside")
                return (
                    table(description.cells_of(description.coefficient_columns(lines[:MAX_ROWS], inference)))
                    + note
                )
            case "scores":
                return table(description.score_cells(description.scores_of(run, threshold)))
            case "tests" if tests := facts(problem, theta):
                return table(fact_cells(tests), ())
        return ""
