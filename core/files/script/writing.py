"""The same sections as a script or as a notebook, with the data inside or beside it."""

import json
import os
import re
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from core.document.moment import run_so_far
from core.document.tab_state import TabState
from core.engine.run import Run
from core.files.atomic import write_text
from core.files.csv_output import batches_of, number_strip, write_csv
from core.files.script.code import WIDTH, Section, quoted
from core.files.script.data import Data, scaling_section, split_section
from core.files.script.descent import descent_sections
from core.files.script.model import model_section, result_section
from core.formatting import counted
from core.progress import checkpoint

# More than this would bury the code.
MOST_ROWS_INSIDE, MOST_COLUMNS_INSIDE = 40, 8
_COMPARED_BYTES = 1 << 20


def write_script(state: TabState, path: Path) -> Path | None:
    """Returns the file beside it that holds the data, if there is one."""
    run = run_so_far(state)
    data = Data(run.problem)
    with _data_beside(data, path) as beside:
        location = f"Path(__file__).with_name({quoted(beside.name)})" if beside else None
        imports = "from pathlib import Path\n\n" * bool(beside) + "import numpy as np"
        parts = [f'"""{_title(run)}\n\n{_purpose(run)}\n"""\n\n{imports}']
        for number, (title, explanation, code) in enumerate(_sections(run, data, location), 1):
            comment = textwrap.fill(explanation, WIDTH, initial_indent="# ", subsequent_indent="# ")
            parts.append(f"# {number}. {title}\n{comment}\n\n{code}")
        write_text("\n\n\n".join(parts) + "\n", path)
    return beside


def write_notebook(state: TabState, path: Path) -> Path | None:
    """Returns the file beside it that holds the data, if there is one."""
    run = run_so_far(state)
    data = Data(run.problem)
    with _data_beside(data, path) as beside:
        texts = [f"# {_title(run).removesuffix('.')}\n\n{_purpose(run)}", "import numpy as np"]
        for title, explanation, code in _sections(run, data, quoted(beside.name) if beside else None):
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
    return f"{'Linear' if run.problem.is_linear else 'Logistic'} regression, step by step."


def _purpose(run: Run) -> str:
    return f"This repeats {counted(run.last.number, 'step')} of a run in Descent Lab, and needs only NumPy."


def _sections(run: Run, data: Data, location: str | None) -> list[Section]:
    problem = run.problem
    return [
        data.section(location),
        data.terms_section(),
        *split_section(problem),
        scaling_section(problem),
        model_section(problem),
        *descent_sections(run),
        result_section(problem),
    ]


@contextmanager
def _data_beside(data: Data, path: Path) -> Iterator[Path | None]:
    """A file of the rows under a name that is free, or that holds these very rows already."""
    if len(data) <= MOST_ROWS_INSIDE and len(data.names) <= MOST_COLUMNS_INSIDE:
        yield None
        return
    names = (path.parent / f"{path.stem}-data{f'-{number}' if number > 1 else ''}.csv" for number in count(1))
    earlier = []
    while os.path.lexists(fresh := next(names)):
        earlier.append(fresh)
    batches = ([number_strip(data.rows(part))] for part in batches_of(len(data), len(data.names)))
    write_csv(fresh, [" ".join(name.split()) for name in data.names], batches)
    twin = next((file for file in earlier if _are_equal(file, fresh)), None)
    is_used = False
    try:
        yield twin or fresh
        is_used = twin is None
    finally:
        if not is_used:
            fresh.unlink(missing_ok=True)


def _are_equal(one: Path, other: Path) -> bool:
    try:
        with one.open("rb") as first, other.open("rb") as second:
            while (piece := first.read(_COMPARED_BYTES)) == second.read(_COMPARED_BYTES):
                checkpoint()
                if not piece:
                    return True
    except OSError:
        pass
    return False
