"""The part of a script that goes from the table to the scaled rows Z and the target y."""

import builtins
import keyword
import re
import unicodedata
from itertools import count

import numpy as np

from core.engine.problem import Problem
from core.files.script.code import Section, array, bracketed, lines, quoted
from core.formatting import exact
from core.table import Floats

# The names that the script keeps for itself while the columns are in use.
_OWN_NAMES = {"np", "Path", "data", "terms", "classes", "X", *dir(builtins)}


class Data:
    """The rows and columns that the model uses, as numbers."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self.names = [*(feature.name for feature in problem.recipe.features), problem.target.name]
        self._columns = [problem.table.column(name) for name in self.names]
        is_used = np.zeros(problem.table.rows, bool)
        for rows in filter(None, (problem.train, problem.test)):
            is_used[slice(None) if rows.index is None else rows.index] = True
        self._rows = np.flatnonzero(is_used)
        self._variables = _variables(self.names)
        self._has_labels = bool(problem.target.classes) and problem.target.above is None

    def __len__(self) -> int:
        return len(self._rows)

    def rows(self, part: slice = slice(None)) -> Floats:
        values = [*self._problem.train.all_inputs, self._columns[-1].values]
        if self._has_labels:
            values[-1] = self._problem.train.all_y
        return np.column_stack([column[self._rows[part]] for column in values])

    def section(self, location: str | None) -> Section:
        """`location` is code for the path of the file that holds the rows; None puts them in the script."""
        rows = f'np.loadtxt({location}, delimiter=",", skiprows=1, encoding="utf-8")'
        notes = ["One row for each example, with the target last."]
        if self._problem.rows_used < self._problem.table.rows:
            notes.append("The rows that the app skipped are not here.")
        if self._has_labels or any(column.levels for column in self._columns):
            notes.append("A label is written as its number in a list, counted from 0.")
        if any(column.kind == "date" for column in self._columns):
            notes.append("A date is written as days since 1970.")
        code = lines(
            f"data = {rows if location else array(self.rows())}",
            f"{bracketed(self._variables, '(', ')')} = data.T",
            f"classes = {bracketed(map(quoted, classes))}"
            if (classes := self._problem.target.classes)
            else "",
        )
        return Section("The data", " ".join(notes), re.sub(r"(?m)^\((.*)\) = data", r"\1 = data", code))

    def terms_section(self) -> Section:
        problem = self._problem
        explanation = "Each term is a column of X, and gets a coefficient of its own."
        if len(problem.all_terms) > len(problem.recipe.terms):
            explanation += " Terms that the others determine are left out."
        code = lines(
            "terms = {",
            *(
                f"    {quoted(term.name)}: {problem.recipe.code(term, self._variables)},"
                for term in problem.recipe.terms
            ),
            "}",
            "X = np.column_stack(list(terms.values())).astype(float)",
            self._target(),
        )
        return Section("The terms and the target", explanation, code)

    def _target(self) -> str:
        target, variable = self._problem.target, self._variables[-1]
        if target.above is not None:
            return f"y = ({variable} > {exact(target.above)}).astype(float)"
        if target.outputs > 1:
            return f"y = np.eye(len(classes))[{variable}.astype(int)]  # one column for each class"
        if target.log:
            return f"y = np.log({variable})"
        return "" if variable == "y" else f"y = {variable}"


def _variables(names: list[str]) -> list[str]:
    variables: list[str] = []
    taken = set(_OWN_NAMES)
    for name in names:
        stem = re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", name))[:30].strip("_")
        stem = stem if stem.isidentifier() else f"x_{stem}" if f"x_{stem}".isidentifier() else "x"
        choices = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
        variables.append(next(c for c in choices if c not in taken and not keyword.iskeyword(c)))
        taken.add(variables[-1])
    return variables


def split_section(problem: Problem) -> list[Section]:
    if problem.test is None:
        return []
    held_out = len(problem.test)
    code = lines(
        f"shuffled = np.random.RandomState({problem.spec.seed}).permutation(len(y))",
        f"test, train = np.sort(shuffled[:{held_out}]), np.sort(shuffled[{held_out}:])",
        "X_test, y_test = X[test], y[test]",
        "X, y = X[train], y[train]",
    )
    return [Section("The test rows", "These rows are held out. Nothing is learned from them.", code)]


def scaling_section(problem: Problem) -> Section:
    scaling = problem.spec.scaling
    scaled = "{}" if scaling == "none" else "({} - centre) / scale"
    learned, meaning = {
        "standard": ("centre, scale = X.mean(axis=0), X.std(axis=0)", "scaled to mean 0 and spread 1"),
        "minmax": ("centre, scale = X.min(axis=0), np.ptp(X, axis=0)", "scaled to run from 0 to 1"),
        "none": ("", "as they are"),
    }[scaling]
    code = lines(
        "m = len(y)",
        learned,
        f"Z = np.column_stack([np.ones(m), {scaled.format('X')}])",
        f"Z_test = np.column_stack([np.ones(len(y_test)), {scaled.format('X_test')}])"
        if problem.test
        else "",
    )
    explanation = f"Z holds a column of ones for the intercept, and then the terms {meaning}."
    return Section("The rows that descent works on", explanation, code)
