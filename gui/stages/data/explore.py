"""These cards explore the table by plotting one pair of columns, every pair, or their correlations."""

from collections.abc import Callable
from functools import partial

from core.views.drawing.chart import Chart
from core.views.exploring import (
    MAX_SPLITS,
    Correlations,
    Survey,
    box_chart,
    correlation_chart,
    correlations,
    has_few_values,
    logged,
    pair_chart,
    pairs_chart,
)
from core.views.ids import EXPLORE_KEYS, EXPLORE_VIEWS
from core.words import tr
from gui.panels.view import Calculation, PlotView, View
from gui.plots.plot import Mouse
from gui.stages.stage import ViewKind
from gui.state.tab_model import TabModel
from gui.widgets.controls import Choice

ACROSS, UP, SPLIT = EXPLORE_KEYS


class _SurveyView(PlotView):
    def __init__(self, tab: TabModel, mouse: Mouse) -> None:
        workspace = tab.workspace
        super().__init__(tab, workspace.looks_changed, workspace.table_changed, mouse=mouse)
        self._survey: Survey | None = None
        self._chart = Calculation[Chart](self)
        self.split = self._choice(
            tr("Split by"), tr("Choose a column of labels. Each label gets its own colour."), SPLIT
        )

    def _choice(self, name: str, tip: str, key: str) -> Choice:
        choice = Choice(name, tip, lambda value: self.workspace.choose(key, value), role="flat")
        self.add_tools(choice)
        return choice

    def _chosen(self, key: str) -> str:
        name = self.workspace.looks.choices.get(key, "")
        return name if name in self.workspace.table.names else ""

    def chart(self) -> Chart | str | None:
        workspace, old = self.workspace, self._survey
        table, problem = workspace.table, workspace.prepared and workspace.prepared.problem
        self.tools.setVisible(not self.is_quiet)
        if workspace.is_building and problem is None:
            return None if old and old.table is table else self.tab.placeholder
        if table.rows <= len(table.excluded):
            return tr("There are no rows to show yet.")
        target = (
            table.find(problem.target.name if problem else workspace.spec.target or "") or table.columns[-1]
        )
        classes = problem.target if problem and problem.target.classes else None
        wanted = table, target.name, classes, logged(workspace.spec)
        if old is None or (old.table, old.target_name, old.classes, old.logs) != wanted:
            self._survey = old = Survey(*wanted)
            names = (name for name in table.names if has_few_values(table.column(name), MAX_SPLITS))
            self.split.offer(
                [("", tr("not split")), *((name, tr("split by {name}", name=name)) for name in names)]
            )
        self.split.show_value(self._chosen(SPLIT), otherwise=0)
        self.split.setVisible(self.split.count() > 1)
        return self.chart_of(old, tuple(problem.spec.features or ()) if problem else ())

    def chart_of(self, survey: Survey, features: tuple[str, ...]) -> Chart | str:
        raise NotImplementedError

    def _drawn(self, key: object, work: Callable[[], Chart]) -> Chart | str:
        return self._chart.of(key, work) or self._chart.placeholder


class ExploreView(_SurveyView):
    """Plots one column against another. Its option is the column to show against the target."""

    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, "select")
        self.up = self._choice(
            tr("Column on the y-axis"),
            tr(
                "Choose the column for the vertical axis. If you do not choose one, the plot shows the "
                "target."
            ),
            UP,
        )
        self.across = self._choice(
            tr("Column on the x-axis"), tr("Choose the column on the horizontal axis."), ACROSS
        )
        self.add_tools(self.split)

    def set_option(self, option: str) -> None:
        if option:
            self.workspace.choose(UP, "")
            self.workspace.choose(ACROSS, option)

    def chart_of(self, survey: Survey, features: tuple[str, ...]) -> Chart | str:
        names, target, split = survey.table.names, survey.target_name, self.split.value
        across, up = self._chosen(ACROSS) or (*features, *names)[0], self._chosen(UP) or target
        self.up.offer(("" if name == target else name, name) for name in names)
        self.across.offer((name, tr("against {name}", name=name)) for name in names)
        self.up.show_value("" if up == target else up)
        self.across.show_value(across)
        return self._drawn((survey, across, up, split), lambda: pair_chart(survey, across, up, split))


class _OneColumnView(_SurveyView):
    """Plots the values of one column. At first it is the target, or a feature with many values."""

    def __init__(self, tab: TabModel, draw: Callable[[Survey, str, str], Chart], takes_labels: bool) -> None:
        super().__init__(tab, "select")
        self._draw, self._takes_labels = draw, takes_labels
        self.column = self._choice(tr("Column"), tr("The column whose values are shown."), ACROSS)
        self.add_tools(self.split)

    def chart_of(self, survey: Survey, features: tuple[str, ...]) -> Chart | str:
        names = [name for name in survey.table.names if self._takes_labels or not survey.column(name).levels]
        self.column.setVisible(bool(names))
        if not names:
            return tr("This plot needs a column of numbers.")
        amounts = (
            name for name in (survey.target_name, *features) if not has_few_values(survey.column(name))
        )
        self.column.offer(zip(names, names, strict=True))
        name = next(each for each in (self._chosen(ACROSS), *amounts, *names) if each in names)
        self.column.show_value(name)
        split = self.split.value
        return self._drawn((survey, name, split), lambda: self._draw(survey, name, split))


def _histogram(survey: Survey, name: str, split: str) -> Chart:
    return pair_chart(survey, name, name, split)


class _MatrixView(_SurveyView):
    """Shows a cell for each pair of as many columns as fit. A click opens that pair in Explore."""

    # These are the minimum width and height of a cell, and the maximum number of columns.
    CELL: tuple[int, int, int]

    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab, "open")
        self._correlations = Calculation[Correlations](self)
        self._found: Correlations | None = None
        self._count = 0
        self.plot.reshaped.connect(self.refresh_if_seen)
        self.plot.chosen.connect(self._open)

    def _open(self, x: float, y: float) -> None:
        if self._found and self._survey:
            across, up = self._found.pair_at(x, y, self._count)
            self.workspace.choose(UP, "" if up == self._survey.target_name else up)
            self.workspace.choose(ACROSS, across)
            self.ask_for("explore")

    def chart_of(self, survey: Survey, features: tuple[str, ...]) -> Chart | str:
        self._found = found = self._correlations.of(
            (survey, features), lambda: correlations(survey, features)
        )
        if found is None:
            return self._correlations.placeholder
        if len(found.names) < 2:
            return tr("This plot needs at least two columns of numbers.")
        page, (width, height, limit) = self.plot.page, self.CELL
        room = min((page.width / page.scale - 100) / width, (page.height / page.scale - 70) / height, limit)
        self._count = count = min(len(found.names), max(2, int(room)))
        return self.matrix(survey, found, count)

    def matrix(self, survey: Survey, found: Correlations, count: int) -> Chart | str:
        raise NotImplementedError


class PairsView(_MatrixView):
    CELL = 110, 50, 6

    def matrix(self, survey: Survey, found: Correlations, count: int) -> Chart | str:
        split = self.split.value or (survey.target_name if survey.classes else "")
        return self._drawn((found, count, split), lambda: pairs_chart(survey, found, count, split))


class CorrelationsView(_MatrixView):
    CELL = 34, 17, 40

    def matrix(self, survey: Survey, found: Correlations, count: int) -> Chart | str:
        return self._drawn((found, count), lambda: correlation_chart(survey, found, count))

    def refresh(self) -> None:
        super().refresh()
        self.tools.hide()


_CARDS: dict[str, Callable[[TabModel], View]] = {
    "explore": ExploreView,
    "histogram": partial(_OneColumnView, draw=_histogram, takes_labels=True),
    "box_plot": partial(_OneColumnView, draw=box_chart, takes_labels=False),
    "pairs": PairsView,
    "correlations": CorrelationsView,
}
EXPLORE = {id: ViewKind(EXPLORE_VIEWS[id], make) for id, make in _CARDS.items()}
