"""Writes a project as one HTML page that needs no other file and prints well.

Its first page has the student's own words and results. Each model then follows in full, and then each lesson.
"""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from html import escape
from pathlib import Path
from string import Template

import numpy as np

import resources
from core import __version__, formatting
from core.analysis.coach.review import review_model
from core.analysis.coach.run_diagnosis import closeness
from core.analysis.coach.verdicts import Diagnosis
from core.analysis.curves import Axis, long_wait
from core.analysis.equation import equation_notes, equations
from core.analysis.inference import infer
from core.analysis.ranges import make_ranges
from core.analysis.significance import anova, facts, nested_facts, variance_inflation
from core.analysis.warnings import run_warnings
from core.document.coursework import LessonRecord, StepRecord
from core.document.project import Project, TabState
from core.document.runs import diagnosis_so_far, is_trained, run_so_far, snapshot
from core.errors import UserError
from core.files.atomic import write_text
from core.formatting import NO_VALUE, listed, whole
from core.language import in_use
from core.model.settings import MODEL_SETTINGS, SETTINGS
from core.progress import checkpoint, paced
from core.views import description
from core.views.checking.models import compared, distinct_models, model_cells, model_lines
from core.views.checking.tables import (
    anova_cells,
    explained_scores,
    fact_cells,
    other_models,
    scores_note,
    summary_cells,
    unseen_scores,
)
from core.views.drawing.chart import Chart
from core.views.drawing.svg import to_svg
from core.views.ids import EXPLORE_KEYS
from core.views.printed import PAGE, PrintedCharts
from core.views.training.bands import bands_of
from core.views.training.moment import Moment
from core.words import join_sentences, tr, trc

_FOLDER = resources.FOLDER / "report"

# A longer equation would crowd the first page.
MAX_BRIEF_TERMS = 8


def write_report(project: Project, path: Path) -> None:
    """Reports each tab that has been trained, the current one first, at its current step."""
    order = sorted(project.tabs, key=lambda mode: mode != project.current)
    states = [project.tabs[mode] for mode in order if is_trained(project.tabs[mode])]
    notes, student, lessons = project.notes.strip(), project.coursework.names, project.coursework.taken
    if not (states or notes or lessons):
        raise UserError(tr("There is nothing to report yet."), tr("Train a model first."))
    with np.errstate(all="ignore"):  # a diverged run is reported too
        models = [ModelReport(state) for state in states]
        summary = [
            tag("h2", tr("Summary")),
            section(tr("Notes"), tag("p", notes, "written")),
            written_answers(lessons),
            lesson_totals(lessons),
            *(model.brief() for model in models),
        ]
        body = [
            around("article", summary, "summary"),
            *(model.in_full() for model in models),
            lesson_steps(lessons),
        ]
    write_page(student or (states[0].table.name if states else tr("Report")), body, path)


def write_page(title: str, body: Iterable[str], path: Path) -> None:
    """Writes a page in the report's style. The parts of its `body` are HTML already."""
    today = formatting.shown_date((datetime.now() - formatting.EPOCH).days)
    page = Template((_FOLDER / "page.html").read_text(encoding="utf-8")).substitute(
        language=escape(in_use.language),
        title=escape(title),
        style=(_FOLDER / "style.css").read_text(encoding="utf-8"),
        made=f"Descent Lab {__version__}, {today}",  # not shown
        body="".join(body),
    )
    write_text(page, path)


class ModelReport:
    """This describes a tab's model at its current step: in brief for the first page, and then in full."""

    def __init__(self, state: TabState) -> None:
        self.state, self.run = state, run_so_far(state)
        self.problem = self.run.problem
        self.review = review_model(self.problem)
        self.diagnosis = diagnosis_so_far(state, self.run, self.review)
        # A diverged run's last numbers mean nothing.
        self.has_model = self.run.status != "diverged"
        self.kept = [snapshot(other) for other in state.rivals if other is not state.run]
        self.charts = PrintedCharts(
            Moment(self.run, None, self.kept, state.threshold),
            state.looks.choices,
            state.intervals.level,
            self.review.unusual_rows if self.run.status == "converged" else (),
        )

    def brief(self) -> str:
        is_short = self.problem.parameter_count <= MAX_BRIEF_TERMS
        return section(
            description.title(self.problem),
            tag("p", description.rows_sentence(self.problem), "aside"),
            self._equations() if is_short else "",
            self._scores() if self.has_model else "",
            _verdict(self.diagnosis),
        )

    def in_full(self) -> str:
        run, problem, kept = self.run, self.problem, self.kept
        warnings = [tag("li", str(text)) for text in run_warnings(run)]
        parts = [
            tag("h2", description.title(problem)),
            tag("p", description.rows_sentence(problem), "aside"),
            self._equations(),
            *map(_verdict, (self.diagnosis, *self.diagnosis.others)),
            figures(self._model_charts()),
            section(tr("Warnings"), around("ul", warnings)) if warnings else "",
            self._coefficients() if self.has_model else "",
            self._choosing(),
            section(tr("Runs compared"), table(description.run_cells([*kept, run]), range(2, 5)))
            if kept
            else "",
            self._settings(),
            self._data(),
        ]
        return around("article", parts)

    def _model_charts(self) -> list[Chart]:
        problem, theta, intervals = self.problem, self.run.last.theta, self.state.intervals
        bands = bands_of(make_ranges(problem, theta), intervals, infer(problem, theta, intervals.level))
        ids, classes = ["cost", "landscape"], problem.target.classes
        if self.has_model:
            ids += ["effects", "confusion", "roc", "calibration"] if classes else ["effects", "residuals"]
            if problem.is_at_optimum(theta) and not self.charts.checks.withheld:
                ids += ["leverage"] if classes else ["qq", "leverage"]
            if len(problem.recipe.terms) > 1:
                ids.append("coefficient_plot")
        return [self.charts.fit(bands=bands), *map(self.charts.chart, ids)]

    def _choosing_charts(self) -> Iterator[Chart]:
        """Plots the error against each penalty or degree in use, unless that would take minutes."""
        spec = self.problem.spec
        in_use: dict[Axis, object] = {"l2": spec.l2, "l1": spec.l1, "degree": spec.degree > 1}
        for axis, value in in_use.items():
            if value and not long_wait(self.problem, axis=axis):
                yield self.charts.curve(axis)
                if axis == "l1" or axis == "l2":
                    yield self.charts.path(axis)

    def _data_charts(self) -> Iterator[Chart]:
        if self.state.looks.choices.get(EXPLORE_KEYS[0]) in self.problem.table.names:
            yield self.charts.chart("explore")
        if len(self.problem.spec.features or ()) > 1 and len(self.charts.correlations.names) > 2:
            yield self.charts.chart("correlations")

    def _equations(self) -> str:
        if not self.has_model:
            return ""
        model = self.run.model
        pieces = map(description.equation_pieces, equations(self.problem, model))
        formulas = (
            around("p", [" ".join(tag("span", piece) for piece in own)], "equation") for own in pieces
        )
        return "".join([*formulas, tag("p", join_sentences(equation_notes(model)), "aside")])

    def _scores(self) -> str:
        threshold, unseen = self.state.threshold, self.review.unseen
        unseen = unseen if self.problem.is_at_optimum(self.run.last.theta) else None
        scores = description.scores_of(self.run, threshold)
        cells = explained_scores(
            self.problem,
            scores["train"],
            unseen_scores(unseen, threshold) if unseen else None,
            scores.get("test"),
        )
        # The scores go across, which takes less of the first page.
        across = [list(line) for line in zip(*cells, strict=True)][:-1]
        across[0][0] = ""
        return table(across) + tag("p", scores_note(self.problem, unseen), "aside")

    def _coefficients(self) -> str:
        run, problem, level = self.run, self.problem, self.state.intervals.level
        lines, inference = description.coefficients_of(run, level)
        columns = description.coefficient_columns(lines, inference, variance_inflation(problem))
        meanings = description.Heading(tr("what it means"), [line.sentence for line in lines], str)
        numbers = range(2 if lines[0].label else 1, len(columns))
        withheld = tag("p", description.withheld_sentence(run), "aside")
        tests, variance = facts(problem, run.last.theta, level), anova(problem, run.last.theta)
        tests += nested_facts(problem, other_models(self.state.kept, run), level) if inference else []
        parts = [
            section(tr("Coefficients"), table(description.cells_of([*columns, meanings]), numbers), withheld),
            section(tr("Tests"), table(fact_cells(tests), ()) if tests else ""),
            section(tr("ANOVA"), table(anova_cells(variance)) if variance else ""),
        ]
        return "".join(parts)

    def _choosing(self) -> str:
        """Cross-validates, if the user asked for it, kept another model, or set a penalty or degree."""
        problem, models = self.problem, distinct_models([*self.state.kept, self.run])
        problems = [problem if self.run in runs else runs[0].problem for runs in models]
        parts = []
        try:
            if (len(problems) > 1 or problem.spec.folds) and not long_wait(problem):
                comparison, sentence = compared(problems, problem)
                parts += [
                    table(model_cells(model_lines(problems, problem, comparison)), (1, 2, 3)),
                    tag("p", sentence, "aside"),
                ]
            parts.append(figures(self._choosing_charts()))
        except UserError as error:
            parts.append(tag("p", str(error), "aside"))
        return section(tr("Cross-validation"), *parts)

    def _settings(self) -> str:
        run, problem = self.run, self.problem
        spec, method = replace(problem.spec, huber_delta=problem.huber_delta), run.plans[0].method
        classes = problem.target.shown_classes
        held_out = problem.table.test_name or spec.test_rows or formatting.percent(spec.test_size)
        settings = [
            (tr("Features"), listed([feature.label for feature in problem.recipe.features], 100)),
            (tr("Classes"), listed(classes, 50)),
            (tr("Threshold"), formatting.percent(self.state.threshold) if len(classes) == 2 else ""),
            *(
                (tr(setting.label), setting.shown(value))
                for setting in (*MODEL_SETTINGS, SETTINGS["seed"])
                if setting.applies(spec, method) and (value := setting.value(spec, method))
            ),
            (tr("Test rows"), held_out if problem.test else ""),
            (tr("Start"), tr("chosen by hand") if method.start else SETTINGS["init"].shown(method.init)),
            (tr("Method"), description.method_sentence(run)),
            (tr("Cost"), description.cost_text(run)),
            (tr("Distance from the best fit"), closeness(run) if self.has_model else ""),
        ]
        return section(
            tr("Settings"),
            around("dl", (tag("dt", name) + tag("dd", text) for name, text in settings if text)),
        )

    def _data(self) -> str:
        problem, source = self.problem, self.problem.table
        columns = [source.column(name) for name in (problem.target.name, *(problem.spec.features or ()))]
        formulas = [f"{column.name} = {column.formula}" for column in columns if column.formula]
        return section(
            tr("Data"),
            tag("p", join_sentences(map(str, problem.design.row_use.why))),
            figures(self._data_charts()),
            table(summary_cells(columns), range(1, 10)),
            *(tag("p", formula, "aside") for formula in formulas),
            tag("p", source.about, "written"),
        )


def _verdict(diagnosis: Diagnosis) -> str:
    fix = tr("What may help: {fix}.", fix=diagnosis.fix.label) if diagnosis.fix else ""
    rest = join_sentences([diagnosis.headline, diagnosis.why, fix]).removeprefix(diagnosis.headline)
    return around("p", [tag("b", diagnosis.headline), tag("span", rest)])


def figures(charts: Iterable[Chart]) -> str:
    parts = []
    for chart in charts:
        checkpoint()
        parts.append(around("figure", [tag("figcaption", chart.title), to_svg(chart, PAGE)]))
    return around("div", parts, "figures") if parts else ""


def _out_of(marks: Sequence[object]) -> str:
    return tr("{some} of {all}", some=sum(map(bool, marks)), all=len(marks)) if marks else NO_VALUE


def lesson_totals(lessons: Sequence[LessonRecord]) -> str:
    """Sums up each lesson. A step that "Do it for me" did counts as help, and never as the student's own."""
    rows = [
        [
            tr("lesson"),
            tr("steps done without help"),
            tr("done by the app"),
            tr("correct first guesses"),
            tr("challenges met"),
        ]
    ]
    for lesson in lessons:
        steps = [step for step in lesson.steps if not step.is_challenge]
        guesses = [step.guess.was_right for step in steps if step.guess and step.guess.was_right is not None]
        rows.append(
            [
                str(lesson.title),
                _out_of([step.is_done and not step.was_helped for step in steps]),
                whole(sum(step.was_helped for step in steps)),
                _out_of(guesses),
                _out_of([step.is_done for step in lesson.steps if step.is_challenge]),
            ]
        )
    return section(tr("Lessons"), table(rows)) if lessons else ""


def written_answers(lessons: Sequence[LessonRecord]) -> str:
    steps = (step for lesson in lessons for step in lesson.steps if step.written.strip())
    parts = (
        tag("p", str(step.prompt), "aside") + tag("p", step.written.strip(), "written") for step in steps
    )
    return section(tr("In my own words"), *parts)


def _done_by(step: StepRecord) -> str:
    if step.was_helped:
        return tr("the app (“Do it for me”)")
    return tr("the student") if step.is_done else tr("not done yet")


def lesson_steps(lessons: Sequence[LessonRecord]) -> str:
    verdicts = {True: trc("correct", "right"), False: tr("not quite"), None: ""}
    heading = [
        trc("of a lesson", "step"),
        tr("question"),
        tr("first guess"),
        "",
        tr("done by"),
        tr("what happened"),
    ]
    sections = []
    for lesson in lessons:
        rows = [
            [
                str(step.title),
                str(step.question),
                str(step.guess or NO_VALUE),
                verdicts[step.guess.was_right if step.guess else None],
                _done_by(step),
                str(step.explanation),
            ]
            for step in lesson.steps
            if step.has_work
        ]
        sections.append(section(str(lesson.title), table([heading, *rows], ())))
    return around("article", [tag("h2", tr("Lessons, step by step")), *sections]) if lessons else ""


def tag(name: str, text: str, style: str = "") -> str:
    """Returns an element that holds this text. Every text goes through here, and is escaped."""
    return around(name, [escape(text)], style) if text or name in ("td", "th") else ""


def around(name: str, parts: Iterable[str], style: str = "") -> str:
    """Returns an element around parts that are HTML already."""
    attribute = f' class="{style}"' if style else ""
    end = "" if name in ("span", "b") else "\n"
    return f"<{name}{attribute}>{''.join(parts)}</{name}>{end}"


def table(rows: Sequence[Sequence[str]], numbers: Container[int] = range(1, 1000)) -> str:
    """Returns a table whose first row is the heading. The columns in `numbers` are aligned right."""

    def row(cells: Sequence[str], name: str) -> str:
        return around(
            "tr", (tag(name, cell, "n" if index in numbers else "") for index, cell in enumerate(cells))
        )

    body = around("tbody", (row(cells, "td") for cells in paced(rows[1:])))
    return around("table", [around("thead", [row(rows[0], "th")]), body])


def section(title: str, *parts: str) -> str:
    return around("section", [tag("h3", title), *parts]) if any(parts) else ""
