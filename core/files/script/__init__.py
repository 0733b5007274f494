"""Writes a run as a NumPy script or notebook that repeats it without Descent Lab."""

import filecmp
import json
import os
import re
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from core.document.project import TabState
from core.document.runs import run_so_far
from core.files.atomic import write_text
from core.files.csv_output import batches_of, number_strip, write_csv
from core.files.script.code import WIDTH, Section, lines, quoted
from core.files.script.curvature import functions_for
from core.files.script.data import Data, has_fills
from core.files.script.fitting import (
    descent_sections,
    model_section,
    result_section,
    scaling_section,
    validation_section,
)
from core.training.run import Run
from core.words import tr, trn

# More than this would bury the code.
MAX_ROWS_INSIDE, MAX_COLUMNS_INSIDE = 40, 8


def write_script(state: TabState, path: Path) -> Path | None:
    """Writes the script, and returns the file beside it that holds the data, if there is one."""
    run = run_so_far(state)
    data, fitting = _parts(run)
    with _data_beside(data, path) as beside:
        location = f"Path(__file__).with_name({quoted(beside.name)})" if beside else None
        imports = _imports(run, has_file=beside is not None)
        parts = [f'"""{_title(run)}\n\n{_purpose(run)}\n"""\n\n{imports}']
        for number, (title, explanation, code) in enumerate([*data.sections(location), *fitting], 1):
            comment = textwrap.fill(explanation, WIDTH, initial_indent="# ", subsequent_indent="# ")
            parts.append(f"# {number}. {title}\n{comment}\n\n{code}")
        write_text("\n\n\n".join(parts) + "\n", path)
    return beside


def write_notebook(state: TabState, path: Path) -> Path | None:
    """Writes the notebook, and returns the file beside it that holds the data, if there is one."""
    run = run_so_far(state)
    data, fitting = _parts(run)
    with _data_beside(data, path) as beside:
        texts = [f"# {_title(run)}\n\n{_purpose(run)}", "import numpy as np"]
        for title, explanation, code in [*data.sections(quoted(beside.name) if beside else None), *fitting]:
            texts += [f"## {title}\n\n{explanation}", code]
        kinds: tuple[dict[str, object], ...] = (
            {"cell_type": "markdown"},
            {"cell_type": "code", "execution_count": None, "outputs": []},
        )
        cells = [
            {**kinds[index % 2], "id": f"cell-{index}", "metadata": {}, "source": re.split(r"(?<=\n)", text)}
            for index, text in enumerate(texts)
        ]
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        notebook = {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}
        write_text(json.dumps(notebook, ensure_ascii=False, indent=1) + "\n", path)
    return beside


def _title(run: Run) -> str:
    if run.problem.target.classes:
        return tr("Logistic regression, step by step")
    return tr("Linear regression, step by step")


def _purpose(run: Run) -> str:
    return trn(
        "This repeats {count} step of a run in Descent Lab, and needs only NumPy.",
        "This repeats {count} steps of a run in Descent Lab, and needs only NumPy.",
        run.last.number,
    )


def _imports(run: Run, has_file: bool) -> str:
    printed = (*(term.name for term in run.problem.recipe.terms), *run.problem.target.classes)
    is_ascii = all(name.isascii() for name in printed)
    standard = lines("" if is_ascii else "import sys", "from pathlib import Path" if has_file else "")
    in_utf_8 = lines(
        "# Output that goes to a file or a pipe may otherwise be in an encoding that lacks some letters.",
        'if hasattr(sys.stdout, "reconfigure"):',
        '    sys.stdout.reconfigure(encoding="utf-8")',
    )
    return "\n\n".join(filter(None, [standard, "import numpy as np", "" if is_ascii else in_utf_8]))


def _parts(run: Run) -> tuple[Data, list[Section]]:
    """Returns the data, and the sections that come after the data's own."""
    problem = run.problem
    using = [*descent_sections(run), result_section(problem)]
    if problem.spec.folds and not (problem.spec.group or problem.spec.order):
        using.append(validation_section(problem))
    sections = [scaling_section(problem), model_section(problem)]
    if functions := functions_for(problem, lines(*(section.code for section in using))):
        sections.append(
            Section(
                tr("The curvature"),
                tr("The curvature says how the gradient changes when the parameters (theta) change."),
                functions,
            )
        )
    sections += using
    # Each fold fills its blanks anew, so the columns must then outlast every other name.
    is_read_again = problem.spec.folds and has_fills(problem)
    taken = re.findall(r"\w+", lines(*(section.code for section in sections))) if is_read_again else []
    return Data(problem, taken), sections


@contextmanager
def _data_beside(data: Data, path: Path) -> Iterator[Path | None]:
    """Yields a CSV file of the rows, under a name that is free or that holds these very rows already."""
    if len(data) <= MAX_ROWS_INSIDE and len(data.names) <= MAX_COLUMNS_INSIDE:
        yield None
        return
    names = (path.parent / f"{path.stem}-data{f'-{number}' if number > 1 else ''}.csv" for number in count(1))
    earlier = []
    while os.path.lexists(fresh := next(names)):
        earlier.append(fresh)
    batches = ([number_strip(data.rows(part))] for part in batches_of(len(data), len(data.names)))
    write_csv(fresh, [" ".join(name.split()) for name in data.names], batches)
    identical = next((file for file in earlier if _are_equal(file, fresh)), None)
    is_used = False
    try:
        yield identical or fresh
        is_used = identical is None
    finally:
        if not is_used:
            fresh.unlink(missing_ok=True)


def _are_equal(one: Path, other: Path) -> bool:
    filecmp.clear_cache()  # it trusts a file's time, which some drives round
    try:
        return filecmp.cmp(one, other, shallow=False)
    except OSError:
        return False
