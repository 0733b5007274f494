"""Chooses the chart for each view's id, for the report and for worksheets."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, cast

from core.analysis.bootstrap import bootstrap
from core.analysis.curves import Axis, PenaltyAxis, coefficient_path, error_curve, long_wait
from core.analysis.effects import feature_effects
from core.analysis.folds import make_folds
from core.analysis.held_out import held_out
from core.analysis.inference import infer
from core.analysis.landscape import default_axes, make_landscape, opening_thetas
from core.analysis.residuals import RowChecks, row_checks
from core.analysis.scores import ClassScores, score_rows
from core.errors import UserError
from core.model.settings import USUAL_LEVEL
from core.training.problem import Problem
from core.views.checking.choosing import curve_chart, folds_chart, path_chart
from core.views.checking.classes import calibration_chart, confusion_chart, roc_chart
from core.views.checking.effects import effects_chart, grid_for
from core.views.checking.errors import actual_chart, errors_chart, leverage_chart, qq_chart
from core.views.checking.uncertainty import bootstrap_chart, coefficient_chart, refit_of
from core.views.drawing.chart import Chart
from core.views.drawing.svg import file_page
from core.views.exploring import (
    Correlations,
    Survey,
    box_chart,
    correlation_chart,
    correlations,
    logged,
    pair_chart,
    pairs_chart,
)
from core.views.ids import EXPLORE_KEYS, SCENE_KEYS
from core.views.points import MAX_POINTS, ShownRows, choose_shown_rows, sample_note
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

PAGE = file_page(480, 320)
MAX_COEFFICIENTS, MAX_CORRELATED, MAX_PAIRED = 14, 9, 4


@dataclass(frozen=True)
class PrintedCharts:
    """Makes the charts of one moment of a run. A tab's `choices` keep each as the user left it."""

    moment: Moment
    choices: Mapping[str, str] = field(default_factory=dict)
    level: float = USUAL_LEVEL
    # These rows are marked among the residuals.
    unusual: tuple[int, ...] = ()

    @property
    def problem(self) -> Problem:
        return self.moment.run.problem

    @cached_property
    def shown(self) -> ShownRows:
        return choose_shown_rows(self.problem)

    @cached_property
    def checks(self) -> RowChecks:
        return row_checks(self.problem, self.problem.optimum.theta, MAX_POINTS)

    def fit(self, **marks: Any) -> Chart:
        """Draws the fit. `marks` are the options of `fit_chart`."""
        scene = chosen_scene(self.shown, *(self.choices.get(key, "") for key in SCENE_KEYS))
        return fit_chart(scene, self.moment, **marks).without("trail")

    def chart(self, id: str) -> Chart:
        """Draws any other view that is a chart, or raises a UserError that says why it cannot."""
        problem, moment, model = self.problem, self.moment, self.moment.model
        penalty: PenaltyAxis = "l1" if problem.spec.l1 else "l2"
        match id:
            case "cost" | "race":
                option = self.choices.get("cost.option", "").split()
                is_chosen = "steps" in option or "even" in option
                by_epochs = "epochs" in option or not (is_chosen or moment.run.plan.method.epochs is None)
                return cost_chart(moment, "log" in option, by_epochs, "even" in option)
            case "landscape" | "profile" | "surface":
                return self._landscape(id)
            case "penalty" | "degree" | "rows":
                return self.curve(penalty if id == "penalty" else cast(Axis, id))
            case "path":
                return self.path(penalty)
            case "folds":
                return folds_chart(held_out(problem, make_folds(problem)).whole())
            case "bootstrap":
                scene = along(self.shown, "")
                return bootstrap_chart(scene, [refit_of(scene, each) for each in bootstrap(problem)])
            case "residuals":
                return errors_chart(self.shown, model, unusual=self.unusual)
            case "actual":
                return actual_chart(self.shown, model)
            case "effects":
                effects = feature_effects(problem, model)
                return effects_chart(problem, effects, grid_for(PAGE, effects))
            case "calibration":
                return calibration_chart(problem, model, self.level)
            case "confusion" | "roc":
                scores = score_rows(model, problem.test or problem.train, moment.threshold)
                assert isinstance(scores, ClassScores)
                if id == "roc":
                    return roc_chart(problem, model, moment.threshold, scores.auc)
                return confusion_chart(problem, scores.confusion)
            case "qq" | "leverage":
                if self.checks.withheld:
                    raise UserError(str(self.checks.withheld))
                note = sample_note(len(self.checks.rows), len(problem.train))
                return qq_chart(self.checks, note) if id == "qq" else leverage_chart(self.checks, note)
            case "coefficient_plot":
                inference = infer(problem, moment.step.theta, self.level)
                return coefficient_chart(problem, model, inference, MAX_COEFFICIENTS)
        return self._exploring(id)

    def curve(self, axis: Axis) -> Chart:
        if long_wait(self.problem, axis=axis):
            raise UserError(tr("This plot is left out, because it would take too long to calculate."))
        return curve_chart(self.problem, deque(error_curve(self.problem, axis), maxlen=1)[0])

    def path(self, penalty: PenaltyAxis) -> Chart:
        return path_chart(self.problem, penalty, coefficient_path(self.problem, penalty))

    def _landscape(self, id: str) -> Chart:
        problem, moment = self.problem, self.moment
        start, aspect = opening_thetas(moment.run), aspect_within(PAGE, problem)
        landscape = make_landscape(problem, default_axes(problem), start, aspect)
        if id == "surface":
            return surface_chart(landscape, moment, FIRST_TURN, FIRST_TILT)
        if id == "profile":
            return profile_chart(landscape, moment, 1 if problem.parameter_count == 2 else landscape.axes[0])
        return contour_chart(landscape, moment)

    @cached_property
    def _survey(self) -> Survey:
        problem, target = self.problem, self.problem.target
        return Survey(problem.table, target.name, target if target.classes else None, logged(problem.spec))

    @cached_property
    def correlations(self) -> Correlations:
        return correlations(self._survey, self.problem.spec.features or ())

    def _exploring(self, id: str) -> Chart:
        survey, first = self._survey, (self.problem.spec.features or ())[0]
        if id == "explore":
            chosen = (self.choices.get(key, "") for key in EXPLORE_KEYS)
            across, up, split = (name if name in self.problem.table.names else "" for name in chosen)
            return pair_chart(survey, across or first, up or survey.target_name, split)
        if id == "histogram":
            return pair_chart(survey, first, first)
        if id == "box_plot":
            return box_chart(survey, first)
        found = self.correlations
        if id == "pairs":
            return pairs_chart(survey, found, min(len(found.names), MAX_PAIRED))
        return correlation_chart(survey, found, min(len(found.names), MAX_CORRELATED))
