"""One tab's model: in brief for the first page, and then in full."""

from dataclasses import replace

from core import formatting
from core.analysis.coach.review import review_model
from core.analysis.coach.run_diagnosis import closeness
from core.analysis.coach.verdicts import Diagnosis
from core.analysis.curves import long_wait
from core.analysis.equation import equation_notes, equations
from core.analysis.significance import facts, variance_inflation
from core.analysis.warnings import run_warnings
from core.data.messages import kind_name
from core.data.summary import summarise
from core.document.so_far import diagnosis_so_far, run_so_far, snapshot
from core.document.tab_state import TabState
from core.errors import UserError
from core.files.report import figures
from core.files.report.markup import around, section, table, tag
from core.formatting import NO_VALUE, listed, number, whole
from core.model.settings import MODEL_SETTINGS, SETTINGS
from core.table import Column
from core.views import description
from core.views.checking.tables import compared, distinct_models, fact_cells, model_cells
from core.views.points import choose_shown_rows
from core.views.training.moment import Moment
from core.words import tr, trn

# A longer equation would crowd the first page.
MAX_BRIEF_TERMS = 8


class ModelReport:
    """At the tab's current step."""

    def __init__(self, state: TabState) -> None:
        self.state, self.run = state, run_so_far(state)
        self.problem = self.run.problem
        self.review = review_model(self.problem)
        self.diagnosis = diagnosis_so_far(state, self.run, self.review)
        # A diverged run's last numbers mean nothing.
        self.has_model = self.run.status != "diverged"

    def brief(self) -> str:
        is_short = self.problem.parameter_count <= MAX_BRIEF_TERMS
        scores = description.scores_of(self.run, self.state.threshold) if self.has_model else {}
        return section(
            description.title(self.problem),
            tag("p", description.rows_sentence(self.problem), "aside"),
            self._equations() * is_short,
            table(description.score_cells(scores)) if scores else "",
            tag("p", tr("These are scores of {target}.", target=self.problem.target.label), "aside")
            * self.problem.target.log,
            _verdict(self.diagnosis),
        )

    def in_full(self) -> str:
        state, run, problem = self.state, self.run, self.problem
        kept = [snapshot(other) for other in state.rivals if other is not state.run]
        shown, moment = choose_shown_rows(problem), Moment(run, None, kept, state.threshold)
        charts = [*figures.training_charts(shown, moment, state.looks.choices)]
        if self.has_model:
            unusual = self.review.unusual_rows if run.status == "converged" else ()
            charts += figures.checking_charts(shown, moment, unusual)
        warnings = [tag("li", str(text)) for text in run_warnings(run)]
        parts = [
            tag("h2", description.title(problem)),
            tag("p", description.rows_sentence(problem), "aside"),
            self._equations(),
            *map(_verdict, (self.diagnosis, *self.diagnosis.others)),
            figures.figures(charts),
            section(tr("Warnings"), around("ul", warnings) * bool(warnings)),
            self._coefficients() if self.has_model else "",
            self._choosing(),
            section(
                tr("Runs compared"), table(description.run_cells([*kept, run]), range(2, 5)) * bool(kept)
            ),
            self._settings(),
            self._data(),
        ]
        return around("article", parts)

    def _equations(self) -> str:
        model = self.run.model
        pieces = map(description.equation_pieces, equations(self.problem, model))
        formulas = (
            around("p", [" ".join(tag("span", piece) for piece in own)], "equation") for own in pieces
        )
        return (
            "".join([*formulas, tag("p", " ".join(equation_notes(model)), "aside")]) if self.has_model else ""
        )

    def _coefficients(self) -> str:
        lines, tests = description.coefficients_of(self.run), facts(self.problem, self.run.last.theta)
        rows = description.explained_coefficients(lines, variance_inflation(self.problem))
        withheld = tag("p", description.withheld_sentence(self.run), "aside")
        return section(
            tr("Coefficients"), table(rows, range(2 if lines[0].label else 1, len(rows[0]) - 1)), withheld
        ) + section(tr("Tests"), table(fact_cells(tests), ()) * bool(tests))

    def _choosing(self) -> str:
        """Cross-validation, if the user asked for it, kept another model, or set what it chooses."""
        problem, models = self.problem, distinct_models([*self.state.kept, self.run])
        problems = [problem if self.run in runs else runs[0].problem for runs in models]
        parts = []
        try:
            if (len(problems) > 1 or problem.spec.folds) and not long_wait(problem):
                comparison, sentence = compared(problems, problem)
                parts += [
                    table(model_cells(problems, problem, comparison), (2, 3)),
                    tag("p", sentence, "aside"),
                ]
            parts.append(figures.figures(figures.choosing_charts(problem)))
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
            (tr("How close"), closeness(run) if self.has_model else ""),
        ]
        return section(
            tr("Settings"),
            around("dl", (tag("dt", name) + tag("dd", text) for name, text in settings if text)),
        )

    def _data(self) -> str:
        problem, source = self.problem, self.problem.table
        columns = [source.column(name) for name in (problem.target.name, *(problem.spec.features or ()))]
        heading = [
            tr("column"),
            tr("kind"),
            tr("values"),
            tr("blanks"),
            tr("mean"),
            tr("SD"),
            tr("lowest"),
            tr("highest"),
        ]
        return section(
            tr("Data"),
            tag("p", " ".join(map(str, problem.design.row_use.why))),
            figures.figures(figures.exploring_charts(problem, self.state.looks.choices)),
            table([heading, *map(_column_cells, columns)], range(2, 8)),
            tag("p", source.about, "written"),
        )


def _verdict(diagnosis: Diagnosis) -> str:
    fix = tr("What may help: {fix}.", fix=diagnosis.fix.label) if diagnosis.fix else ""
    return around("p", [tag("b", diagnosis.headline), tag("span", f" {diagnosis.why} {fix}".rstrip())])


def _column_cells(column: Column) -> list[str]:
    summary = summarise(column, None)
    kind = (
        trn("{count} label", "{count} labels", len(column.levels))
        if column.levels
        else kind_name(column.kind)
    )
    values = (summary.mean, summary.sd, summary.low, summary.high)
    cells = [number(value) for value in values]
    if column.kind == "date":
        cells = [NO_VALUE if day is None else formatting.shown_date(day // 1) for day in values]
        cells[1] = trn("{count} day", "{count} days", round(summary.sd or 0))
    kind = f"= {column.formula}" if column.formula else kind
    return [column.name, kind, whole(summary.count), whole(summary.missing), *cells]
