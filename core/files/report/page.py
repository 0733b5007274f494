"""The report's words and tables. Every piece of text is escaped by `_tag`."""

from collections.abc import Iterable, Sequence
from datetime import date
from html import escape
from pathlib import Path
from string import Template

import numpy as np

import resources
from core import __version__, formatting
from core.analysis import comparison
from core.analysis.coach.diagnosis import closeness
from core.analysis.equation import Equation, equation_notes, equations
from core.analysis.scores import ClassScores
from core.analysis.warnings import run_warnings
from core.data.summary import summarise
from core.data.values.textual import paced
from core.document.moment import diagnosis_so_far, is_trained, run_so_far, snapshot
from core.document.tab_state import LessonAnswer, TabState
from core.engine.run import Run
from core.errors import UserError
from core.files.atomic import write_text
from core.files.project import Project
from core.files.report.figures import figures
from core.formatting import NO_VALUE, counted, listed, number
from core.table import Column
from core.views import description

_FOLDER = resources.FOLDER / "report"
_SCALINGS = {"standard": "standard (mean 0, SD 1)", "minmax": "min-max (0 to 1)", "none": "none"}
_VERDICTS = {True: "right", False: "not quite", None: ""}


def write_report(project: Project, path: Path) -> None:
    """Each tab that has been trained, the current one first, at its current step."""
    order = sorted(project.tabs, key=lambda mode: mode != project.current)
    states = [project.tabs[mode] for mode in order if is_trained(project.tabs[mode])]
    if not (states or project.notes or project.answers):
        raise UserError("There is nothing to report yet.", "Train a model first.")
    with np.errstate(all="ignore"):  # a diverged run is reported too
        body = [_notes(project.notes), _answers(project.answers), *map(_tab, states)]
    page = Template((_FOLDER / "page.html").read_text(encoding="utf-8")).substitute(
        title=escape((states or [project.tabs[project.current]])[0].table.name),
        style=(_FOLDER / "style.css").read_text(encoding="utf-8"),
        made=f"Descent Lab {__version__}, {date.today().isoformat()}",
        body="\n".join(filter(None, body)),
    )
    write_text(page, path)


def _tag(name: str, text: str, style: str = "") -> str:
    attribute = f' class="{style}"' if style else ""
    return f"<{name}{attribute}>{escape(text)}</{name}>" if text or name in ("td", "th") else ""


def _around(name: str, parts: Iterable[str]) -> str:
    """`parts` are HTML already."""
    return f"<{name}>{''.join(parts)}</{name}>\n"


def _table(rows: Sequence[Sequence[str]], numbers: range = range(1, 1000)) -> str:
    """The first row is the heading. The columns in `numbers` are set right."""

    def row(cells: Sequence[str], name: str) -> str:
        return _around("tr", (_tag(name, cell, "n" * (index in numbers)) for index, cell in enumerate(cells)))

    body = _around("tbody", (row(cells, "td") for cells in paced(rows[1:])))
    return _around("table", [_around("thead", [row(rows[0], "th")]), body])


def _section(title: str, *parts: str) -> str:
    return _around("section", [_tag("h3", title), *parts])


def _notes(notes: str) -> str:
    return _section("Notes", _tag("p", notes.strip(), "written")) if notes.strip() else ""


def _answers(answers: Sequence[LessonAnswer]) -> str:
    by_lesson: dict[str, list[list[str]]] = {}
    for answer in answers:
        row = [answer.step, answer.question, answer.guess, answer.result, _VERDICTS[answer.was_right]]
        by_lesson.setdefault(answer.lesson, [["step", "question", "guess", "what happened", ""]]).append(row)
    return "".join(_section(f"Lesson: {name}", _table(rows, range(0))) for name, rows in by_lesson.items())


def _tab(state: TabState) -> str:
    run = run_so_far(state)
    others = [snapshot(other) for other in state.kept if other is not state.run]
    *labels, own_label = comparison.labels([*others, run])
    kept = list(zip(others, labels, strict=True))
    diagnosis, warnings = diagnosis_so_far(state, run), run_warnings(run)
    formulas = map(_equation, equations(run.problem, run.model))
    parts = [
        _tag("h2", description.title(run.problem)),
        *formulas,
        _tag("p", " ".join(equation_notes(run.model)), "aside"),
        _around("p", [_tag("b", diagnosis.headline), _tag("span", f" {diagnosis.why}")]),
        f'<div class="figures">{figures(run, state.threshold, kept)}</div>',
        _section("Warnings", _around("ul", (_tag("li", text) for text in warnings))) if warnings else "",
        _scores(run, state.threshold),
        _coefficients(run),
        _comparison([(run, f"{own_label} (this run)"), *kept]) if kept else "",
        _settings(run, state.threshold),
        _data(run),
    ]
    return _around("article", parts)


def _equation(equation: Equation) -> str:
    pieces = " ".join(_tag("span", piece) for piece in description.equation_pieces(equation))
    return f'<p class="equation">{pieces}</p>'


def _scores(run: Run, threshold: float) -> str:
    scores = description.scores_of(run, threshold)
    parts = [_table(description.score_cells(scores))]
    rows, judged = list(scores.items())[-1]
    if isinstance(judged, ClassScores):
        classes = run.problem.target.classes
        counts = [
            [f"actually {label}", *(f"{count:,}" for count in row)]
            for label, row in zip(classes, judged.confusion, strict=True)
        ]
        parts.append(_table([[f"{rows} rows", *(f"called {label}" for label in classes)], *counts]))
    elif run.problem.target.log:
        parts.append(_tag("p", f"These are scores of {run.problem.target.label}.", "aside"))
    return _section("Scores", *parts)


def _coefficients(run: Run) -> str:
    table = description.coefficients_of(run)
    meanings = ["meaning", *(line.sentence for line in table)]
    rows = [
        [*row, meaning] for row, meaning in zip(description.coefficient_cells(table), meanings, strict=True)
    ]
    numbers = range(rows[0].index("coefficient"), len(rows[0]) - 1)
    return _section(
        "Coefficients", _table(rows, numbers), _tag("p", description.withheld_sentence(run), "aside")
    )


def _comparison(runs: Sequence[tuple[Run, str]]) -> str:
    rows = [
        [label, f"{run.last.number:,}", number(run.passes(run.last.number)), number(run.last.cost, 6)]
        for run, label in runs
    ]
    return _section("Runs compared", _table([["run", "steps", "passes over the data", "final cost"], *rows]))


def _settings(run: Run, threshold: float) -> str:
    problem, spec, method = run.problem, run.problem.spec, run.plans[0].method
    settings = {
        "Features": listed([feature.label for feature in problem.recipe.features], 100),
        "Classes": listed(problem.target.classes, 50),
        "Threshold": number(threshold) if len(problem.target.classes) == 2 else "",
        "Degree": str(spec.degree),
        "Scaling": _SCALINGS[spec.scaling],
        "Penalty": number(spec.l2) if spec.l2 else "none",
        "Held out": formatting.percent(spec.test_size) if spec.test_size else "none",
        "Seed": str(spec.seed),
        "Start": "chosen by hand" if method.start else method.init,
        "Method": description.method_sentence(run),
        "Cost": number(run.last.cost, 6),
        "How close": closeness(run),
    }
    items = (_tag("dt", name) + _tag("dd", value) for name, value in settings.items() if value)
    return _section("Settings", _around("dl", items))


def _data(run: Run) -> str:
    problem, table = run.problem, run.problem.table
    columns = [table.column(name) for name in (problem.target.name, *(problem.spec.features or ()))]
    heading = ["column", "kind", "values", "missing", "mean", "SD", "lowest", "highest"]
    return _section(
        "Data",
        _tag("p", f"The model uses {description.rows_sentence(problem)}."),
        _table([heading, *map(_column_cells, columns)], range(2, 8)),
        _tag("p", table.about, "written aside"),
    )


def _column_cells(column: Column) -> list[str]:
    summary = summarise(column, None)
    kind = counted(len(column.levels), "label") if column.levels else column.kind
    values = (summary.mean, summary.sd, summary.low, summary.high)
    figures = [number(value) for value in values]
    if column.kind == "date":
        figures = [NO_VALUE if day is None else formatting.date(day)[:10] for day in values]
        figures[1] = f"{number(summary.sd)} days"
    return [column.name, kind, f"{summary.count:,}", f"{summary.missing:,}", *figures]
