"""The report as a whole. Its first page is the student's own words and results."""

from datetime import datetime
from html import escape
from pathlib import Path
from string import Template

import numpy as np

import resources
from core import __version__, formatting
from core.document.project import Project
from core.document.so_far import is_trained
from core.errors import UserError
from core.files.atomic import write_text
from core.files.report.coursework import lesson_steps, lesson_totals, written_answers
from core.files.report.markup import around, section, tag
from core.files.report.model import ModelReport
from core.language import in_use
from core.words import tr

_FOLDER = resources.FOLDER / "report"


def write_report(project: Project, path: Path) -> None:
    """Each tab that has been trained, the current one first, at its current step."""
    order = sorted(project.tabs, key=lambda mode: mode != project.current)
    states = [project.tabs[mode] for mode in order if is_trained(project.tabs[mode])]
    notes, student, lessons = project.notes.strip(), project.coursework.student, project.coursework.taken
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
    today = formatting.shown_date((datetime.now() - formatting.EPOCH).days)
    page = Template((_FOLDER / "page.html").read_text(encoding="utf-8")).substitute(
        language=escape(in_use.language),
        title=escape(student or (states[0].table.name if states else tr("Report"))),
        style=(_FOLDER / "style.css").read_text(encoding="utf-8"),
        made=f"Descent Lab {__version__}, {today}",  # not shown
        body="".join(body),
    )
    write_text(page, path)
