"""Draws the plots and tables that a step shows, as parts of an HTML page."""

from collections.abc import Iterable

from core.analysis.improve import improve
from core.analysis.prediction_fields import feature_values, read_fields
from core.analysis.ranges import make_ranges
from core.analysis.significance import anova, facts
from core.analysis.worked_step import work_step
from core.data.display import cell_text
from core.document.project import TabState
from core.document.runs import run_so_far
from core.errors import UserError
from core.files.report import around, figures, table, tag
from core.formatting import whole
from core.lessons.staging import Exercise, run_of
from core.model.settings import USUAL_LEVEL
from core.views import description
from core.views.checking.models import ModelLine, compared, ladder_lines, model_cells, model_lines
from core.views.checking.tables import anova_cells, fact_cells
from core.views.drawing.chart import Chart
from core.views.ids import CHECK_VIEWS
from core.views.points import sample_note
from core.views.printed import PrintedCharts
from core.views.training.bands import bands_of
from core.views.training.moment import Moment
from core.words import tr

# A table is printed in blocks that stand side by side.
BLOCK_ROWS, MAX_ROWS, MAX_COLUMNS = 15, 30, 5
# These views are empty until there is a trained model.
_OF_A_MODEL = CHECK_VIEWS.keys() - {"penalty", "degree", "rows", "path", "folds", "models", "bootstrap"}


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
        cost = "log even" if exercise.setup.log_scale else "even"  # not shown
        self._charts = PrintedCharts(self._moment, {"cost.option": cost})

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
        """Returns a chart, or else HTML."""
        state, moment, problem = self._state, self._moment, self._problem
        if id in _OF_A_MODEL and (not state.step_number or moment.run.status == "diverged"):
            return ""
        match id:
            case "fit":
                return self._fit()
            case "table":
                return rows_of(state)
            case "step":
                worked = work_step(moment.run, moment.index)
                return table([worked.header, *worked.lines]) + tag("p", "\n".join(worked.updates), "written")
            case "models":
                return table(model_cells(self._models()), (1, 2, 3))
            case "anova":
                variance = anova(problem, moment.step.theta)
                return table(anova_cells(variance)) if variance else ""
            case "tests":
                tests = facts(problem, moment.step.theta)
                return table(fact_cells(tests), ()) if tests else ""
            case "scores":
                scores = description.scores_of(run_so_far(state), state.threshold)
                return table(description.score_cells(scores))
            case "coefficients":
                lines, inference = description.coefficients_of(run_so_far(state), USUAL_LEVEL)
                cells = description.cells_of(description.coefficient_columns(lines[:MAX_ROWS], inference))
                return table(cells) + tag("p", sample_note(min(len(lines), MAX_ROWS), len(lines)), "aside")
        return self._charts.chart(id)

    def _fit(self) -> Chart:
        given = read_fields(self._problem, self._state.typed)[0]
        has_range = self._setup.tool == "range" and self._shows_best
        ranges = make_ranges(self._problem, self._moment.step.theta) if has_range else None
        chart = self._charts.fit(
            values=feature_values(self._problem, given) if given else None,
            bands=bands_of(ranges, self._state.intervals),
            squares=self._setup.tool == "squares",
        )
        # Someone who fits by hand is not shown the answer.
        is_by_hand = self._setup.tool == "line" and not self._moment.index
        return chart.without("best") if is_by_hand else chart

    def _models(self) -> list[ModelLine]:
        problem = self._problem
        if self._improved:
            *_, ladder = improve(self._improved)
            return ladder_lines(ladder, problem)
        problems = list(dict.fromkeys([*(run.problem for run in self._state.kept), problem]))
        return model_lines(problems, problem, compared(problems, problem)[0])
