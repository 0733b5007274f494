"""Writes the part of a script that goes from the table to the design matrix X and the target y."""

import builtins
import keyword
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import count

import numpy as np

from core.data.formulas import named_in
from core.errors import UserError
from core.files.script.code import (
    NotPlain,
    Section,
    array,
    blocks,
    bracketed,
    formula_code,
    function,
    lines,
    quoted,
)
from core.formatting import exact
from core.model.split import shuffled
from core.table import Floats
from core.training.problem import Problem
from core.words import join_sentences, tr

# The names that the script keeps for itself while the columns are in use.
_OWN_NAMES = {"np", "sys", "Path", "data", "terms", "classes", "X", "filled", "train", "test", "shuffled"}


class Data:
    """This holds the rows and columns that the model uses, as numbers. No column gets a name in `taken`."""

    def __init__(self, problem: Problem, taken: Collection[str] = ()) -> None:
        self._problem, table, target = problem, problem.table, problem.target
        in_train, in_test = np.zeros((2, table.rows), bool)
        in_train[slice(None) if problem.train.index is None else problem.train.index] = True
        in_test[problem.test.index if problem.test else []] = True
        self._rows = np.flatnonzero(in_train | in_test)
        self._is_test = in_test[self._rows]

        self._has_labels = bool(target.classes) and target.above is None
        wanted = {f.name: v for f, v in zip(problem.recipe.features, problem.train.all_inputs, strict=True)}
        wanted[target.name] = problem.train.all_y if self._has_labels else table.column(target.name).values
        self._wanted = wanted
        # The columns that are written out, and those that the script works out, each after its sources.
        self._stored: dict[str, Floats] = {}
        self._derived: list[str] = []
        rule = "" if table.test_rows else problem.spec.test_rows or ""
        self._rule = rule if rule and self._can_repeat(rule) else ""
        for name in [*named_in(self._rule, table), *wanted]:
            self._include(name)
        self._marker = ""
        if problem.test and not (self._rule or self._is_random_share):
            self._marker = next(name for n in count(1) if not table.find(name := "held_out" + "_" * (n - 1)))
            self._stored = {self._marker: in_test.astype(float), **self._stored}
        self.names = list(self._stored)
        self._variables = _variables([*self.names, *self._derived], taken)

    def __len__(self) -> int:
        return len(self._rows)

    def rows(self, part: slice = slice(None)) -> Floats:
        return np.column_stack([values[self._rows[part]] for values in self._stored.values()])

    def _can_repeat(self, formula: str) -> bool:
        """Tells whether a script can work the formula out without the app's rules for blanks and labels."""
        table = self._problem.table
        try:
            formula_code(formula, table, defaultdict(str))
        except (NotPlain, UserError):
            return False
        columns = [table.column(name) for name in named_in(formula, table)]
        return bool(columns) and all(self._is_whole(column.name) for column in columns)

    def _is_whole(self, name: str) -> bool:
        values = self._problem.table.column(name).values
        return np.array_equal(values[self._rows], self._wanted.get(name, values)[self._rows])

    def _include(self, name: str) -> None:
        column = self._problem.table.column(name)
        if name in self._stored or name in self._derived:
            return
        if column.formula and self._is_whole(name) and self._can_repeat(column.formula):
            for source in named_in(column.formula, self._problem.table):
                self._include(source)
            self._derived.append(name)
        else:
            self._stored[name] = self._wanted.get(name, column.values)

    @property
    def _is_random_share(self) -> bool:
        held_out = shuffled(len(self), self._problem.spec.seed)[: np.count_nonzero(self._is_test)]
        return bool(self._problem.spec.test_size and self._is_test[held_out].all())

    def sections(self, location: str | None) -> Iterator[Section]:
        """Yields the sections. `location` is code for the data file's path; None puts the rows inside."""
        yield self._data_section(location)
        if self._derived:
            table, variables = self._problem.table, self._variables
            code = (
                f"{variables[name]} = {formula_code(table.column(name).formula, table, variables)}"
                for name in self._derived
            )
            yield Section(
                tr("The formula columns"),
                tr("These columns are calculated from other columns."),
                lines(*code),
            )
        if self._problem.test:
            yield Section(
                tr("The test rows"),
                tr("These rows are kept for testing. The model does not learn from them."),
                self._split(),
            )
        yield self._terms_section()

    def _data_section(self, location: str | None) -> Section:
        problem = self._problem
        columns = [column for name in self.names if (column := problem.table.find(name))]
        has_blanks = any(np.isnan(values[self._rows]).any() for values in self._stored.values())
        options = ', converters=lambda cell: float(cell or "nan")' if has_blanks else ""
        rows = f'np.loadtxt({location}, delimiter=",", skiprows=1, encoding="utf-8"{options})'
        notes = [tr("There is one row for each example.")]
        if problem.rows_used < problem.table.rows:
            notes.append(tr("The rows that the app skipped are not here."))
        if self._has_labels or any(column.levels for column in columns):
            notes.append(
                tr("Each label is written as a number: its position in the list of labels, starting from 0.")
            )
        if any(feature.pooled for feature in problem.recipe.features):
            notes.append(tr("The least common labels of a column all get the same number."))
        if any(column.kind == "date" for column in columns):
            notes.append(tr("A date is written as days since 1970."))
        if has_blanks:
            notes.append(tr("A blank is written as nan."))
        unpacked = bracketed((self._variables[name] for name in self.names), "(", ")")
        if "\n" not in unpacked:
            unpacked = unpacked[1:-1] if len(self.names) > 1 else f"({unpacked[1:-1]},)"
        code = lines(
            f"data = {rows if location else array(self.rows())}",
            f"{unpacked} = data.T",
            f"classes = {bracketed(map(quoted, classes))}" if (classes := problem.target.classes) else "",
        )
        return Section(tr("The data"), join_sentences(notes), code)

    def _split(self) -> str:
        if self._rule or self._marker:
            marks = self._variables.get(self._marker) or formula_code(
                self._rule, self._problem.table, self._variables, is_rule=True
            )
            return lines(
                f"test = np.flatnonzero({marks})", "train = np.setdiff1d(np.arange(len(data)), test)"
            )
        held_out = np.count_nonzero(self._is_test)
        return lines(
            f"shuffled = np.random.RandomState({self._problem.spec.seed}).permutation(len(data))",
            f"test, train = np.sort(shuffled[:{held_out}]), np.sort(shuffled[{held_out}:])",
        )

    def _terms_section(self) -> Section:
        problem, recipe = self._problem, self._problem.recipe
        variables = [self._variables[feature.name] for feature in recipe.features]
        terms = lines(
            "{", *(f"    {quoted(t.name)}: {recipe.code(t, variables)}," for t in recipe.terms), "}"
        )
        notes = [tr("Each term is a column of X, and gets a coefficient of its own.")]
        if len(problem.design.all_terms) > len(recipe.terms):
            notes.append(tr("Terms that can be calculated from the others are left out."))
        definitions = ""
        if has_fills(problem):
            notes.append(tr("A blank is filled with the median of the training rows."))
            for feature, variable in zip(recipe.features, variables, strict=True):
                if feature.fill is not None:
                    terms = terms.replace(feature.filled_code(variable), f"filled({variable}, train)")
            definitions = blocks(
                function(
                    "filled(values, train)", "return np.nan_to_num(values, nan=np.nanmedian(values[train]))"
                ),
                function("make_terms(train)", f"return {terms}"),
            )
            terms = "make_terms(train)"
        code = lines(
            "train = np.arange(len(data))" if definitions and not problem.test else "",
            f"terms = {terms}",
            "X = np.column_stack(list(terms.values())).astype(float)",
            self._target(),
            "X_test, y_test, X, y = X[test], y[test], X[train], y[train]" if problem.test else "",
        )
        return Section(tr("The terms and the target"), join_sentences(notes), blocks(definitions, code))

    def _target(self) -> str:
        target = self._problem.target
        variable = self._variables[target.name]
        if target.above is not None:
            return f"y = ({variable} > {exact(target.above)}).astype(float)"
        if target.log:
            return f"y = np.log({variable})"
        return "" if variable == "y" else f"y = {variable}"


def has_fills(problem: Problem) -> bool:
    return any(feature.fill is not None for feature in problem.recipe.features)


def _variables(names: list[str], reserved: Collection[str]) -> dict[str, str]:
    variables: dict[str, str] = {}
    taken = {*_OWN_NAMES, *dir(builtins), *reserved}
    for name in names:
        stem = re.sub(r"[\W_]+", "_", unicodedata.normalize("NFKC", name))[:30].strip("_")
        stem = stem if stem.isidentifier() else f"x_{stem}" if f"x_{stem}".isidentifier() else "x"
        choices = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
        variables[name] = next(c for c in choices if c not in taken and not keyword.iskeyword(c))
        taken.add(variables[name])
    return variables
