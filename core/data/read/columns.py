"""Gives each column its kind and its spelling, decided from its name and the whole file.

The first rows suggest how to read each column. The file is read that way while evidence is gathered, and
the rare column for which the suggestion proves wrong is read again.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from core import formatting
from core.data import messages
from core.data.name_hints import code_hint, hint
from core.data.values.cells import Cells, is_missing
from core.data.values.collectors import NumberCollector, TextCollector
from core.data.values.date_columns import DateTexts, date_columns
from core.data.values.dates import is_year_span, scan_date
from core.data.values.labels import category_column, mostly
from core.data.values.marks import Marks
from core.data.values.numbers import COMMA, DASH, POINT
from core.data.values.spelling import Spelling, accepted, findings
from core.data.values.units import LETTER_POWERS
from core.progress import checkpoint
from core.table import Column, Indices, Kind, Notation, ReadOptions

# One pass over the file: given the marks of the columns that may come as numbers, each block's columns.
Pass = Callable[[Mapping[int, str]], Iterable[Sequence[Cells]]]

_JUDGED_ROWS = 2000


class ColumnReader:
    def __init__(
        self,
        names: Sequence[str],
        kinds: Mapping[int, Kind],
        options: ReadOptions,
        like: Mapping[int, Column] | None = None,
    ) -> None:
        """`like` gives, by position, the columns of another table that these are more rows of."""
        self._names, self._options, self._like = names, options, like or {}
        self._kinds = {index: column.kind for index, column in self._like.items()} | dict(kinds)
        self.notations = {index: column.notation for index, column in self._like.items()}
        self._numbers: dict[int, NumberCollector] = {}
        self._texts: dict[int, TextCollector] = {}
        # The columns that have been read in the spelling that the whole file suggests.
        self._respelled: set[int] = set()
        # After reading: the order of the whole file's dates, or None if it shows none or its columns differ.
        self.day_first = options.day_first

    def read(self, sample: Sequence[Cells], one_pass: Pass) -> list[Column]:
        everything = range(len(self._names))
        self._numbers = {index: self._tried(index, sample[index]) for index in everything}
        marks = self._marks()
        spellings = {i: replace(c.spelling, mark=self._mark(i, marks)) for i, c in self._numeric().items()}
        self._numbers, self._respelled = {}, set()
        as_text = [index for index in everything if index not in spellings]
        plain = {index: spelling.mark for index, spelling in spellings.items() if spelling.is_plain}
        while spellings or as_text:
            self._collect(one_pass(plain), spellings, as_text)
            spellings, as_text = self._corrections()
            plain = {i: mark for i, mark in plain.items() if i not in spellings and i not in as_text}
        marks, numeric = self._marks(), self._numeric()
        columns = {index: self._number_column(index, marks) for index in numeric}
        columns |= self._text_columns(index for index in everything if index not in numeric)
        return [columns[index] for index in everything]

    def decimal_mark(self) -> str | None:
        """The mark of the whole file, or None if its columns differ."""
        found = {
            column.spelling.mark for column in self._numeric().values() if column.proofs or column.doubtful
        }
        return None if len(found) > 1 else next(iter(found), self._options.decimal or POINT)

    def _tried(self, index: int, cells: Cells) -> NumberCollector:
        """Some of a column's cells as numbers, in the spelling that suits them."""
        checkpoint()
        column = NumberCollector(Spelling())
        column.add(cells)
        if (right := self._spelling(index, column)) != column.spelling:
            column = NumberCollector(right)
            column.add(cells)
        return column

    def _spelling(self, index: int, column: NumberCollector) -> Spelling:
        own = column.best_spelling
        taught = Spelling.of(self.notations.get(index, Notation()), own.mark)
        like = self._like.get(index)
        # If the model's column had 263K beside 1.5M, then a K alone is a thousand too.
        if (
            like
            and own.unit.lower() in LETTER_POWERS
            and messages.MULTIPLES.id in (f.id for f in like.findings)
        ):
            return replace(taught, multiples=frozenset(LETTER_POWERS))
        if taught.form != "plain" and taught.form == own.form and (own.bare or own.two_parts != 1):
            return own
        if taught.unit or taught.form != "plain":
            return taught
        return replace(own, currency=taught.currency or own.currency)

    def _mark(self, index: int, marks: Marks) -> str:
        column = self._numbers[index]
        taught = self.notations.get(index, Notation()).decimal
        # One column has no delimiter, so it is no plain CSV.
        is_settled = (
            self._options.decimal or column.proofs or (len(self._names) > 1 and marks.is_sure(column))
        )
        return taught if taught and not is_settled else marks.of(column)

    def _collect(
        self, blocks: Iterable[Sequence[Cells]], spellings: Mapping[int, Spelling], as_text: Sequence[int]
    ) -> None:
        numbers = {index: NumberCollector(spelling) for index, spelling in spellings.items()}
        texts = {index: TextCollector() for index in as_text}
        self._numbers |= numbers
        self._texts |= texts
        for columns in blocks:
            for group in (numbers, texts):
                for index, collector in group.items():
                    checkpoint()
                    collector.add(columns[index])

    def _numeric(self) -> dict[int, NumberCollector]:
        return {index: column for index, column in self._numbers.items() if self._is_numeric(index, column)}

    def _is_numeric(self, index: int, column: NumberCollector) -> bool:
        if index in self._kinds:
            return self._kinds[index] == "number"
        if index not in self._respelled and not column.reads_as(right := self._spelling(index, column)):
            return 3 * accepted(right, column.uses) > len(column.strays)  # worth another reading
        return column.holds_numbers and not _is_no_amount(self._names[index], column)

    def _marks(self) -> Marks:
        return Marks(self._numeric().values(), self._options)

    def _corrections(self) -> tuple[dict[int, Spelling], list[int]]:
        """The columns to read again: as numbers in another spelling, and as text."""
        marks, numeric = self._marks(), self._numeric()
        spellings = {}
        for index, column in numeric.items():
            right = column.spelling if index in self._respelled else self._spelling(index, column)
            right = replace(right, mark=self._mark(index, marks))
            changes_mark = right.mark != column.spelling.mark
            if (
                (column.has_unseen_marks and (changes_mark or not marks.is_sure(column)))
                or not column.reads_as(right)
                or (changes_mark and column.doubtful)
            ):
                spellings[index] = right
            else:
                column.spelling = right
        self._respelled |= spellings.keys()
        for index in self._texts.keys() - self._numbers.keys() - self._kinds.keys():
            texts, positions = self._texts[index].gathered()
            spread = [texts[at] for at in positions[:: 1 + len(positions) // _JUDGED_ROWS].tolist()]
            if (tried := self._tried(index, spread)).count and self._is_numeric(index, tried):
                spellings[index] = tried.spelling
        return spellings, sorted(self._numbers.keys() - numeric.keys() - self._texts.keys())

    def _number_column(self, index: int, marks: Marks) -> Column:
        name, column = self._names[index], self._numbers[index]
        spelling = column.spelling
        guess = () if spelling.mark != marks.of(column) else marks.findings(name, column)
        return Column(
            name,
            "number",
            column.values(),
            strays=dict(sorted(column.strays.items())),
            findings=(*guess, *findings(name, spelling, column.uses)),
            notation=Notation(
                spelling.form, marks.shown(column) and spelling.mark, spelling.currency, spelling.unit
            ),
        )

    def _text_columns(self, indices: Iterable[int]) -> dict[int, Column]:
        labels, dates = {}, {}
        na_is_missing = any(column.has_na and column.count for column in self._numeric().values())
        for index in indices:
            name, (texts, positions) = self._names[index], self._texts.pop(index).gathered()
            if self._kinds[index] == "date" if index in self._kinds else _holds_dates(name, texts, positions):
                dates[index] = DateTexts(name, texts, positions)
            else:
                labels[index] = category_column(name, texts, positions, self._like.get(index), na_is_missing)
        taught = next(
            (each.day_first for each in self.notations.values() if each.day_first is not None), None
        )
        order = taught if self._options.day_first is None else self._options.day_first
        columns, self.day_first = date_columns(list(dates.values()), order)
        return labels | dict(zip(dates, columns, strict=True))


def _is_no_amount(name: str, column: NumberCollector) -> bool:
    """Numbers that the name shows to be something else. An ID for each row can stay a number."""
    named = hint(name)
    if column.spelling.form == "feet":
        return named != "height" and all(dress.word == DASH for dress in column.uses if dress.form == "feet")
    if column.spelling.form == "m:ss" and len(column.distinct) > 1:  # 60:40 and 70:30 are shares
        whole, part = np.divmod(np.round(60 * column.distinct), 60)
        return named == "ratio" or bool(np.all(whole + part == 100))
    if not named or not len(column.distinct):
        return False
    texts = map(formatting.exact, column.distinct[:_JUDGED_ROWS].tolist())
    if named == "date":
        return column.spelling.is_plain and all(map(scan_date, texts))
    if not (named := code_hint(name, texts)) or np.any(column.distinct % 1):
        return False
    is_repeated = 2 * len(column.distinct) <= min(column.count, _JUDGED_ROWS)
    return len(column.distinct) > 2 and (named == "postal" or is_repeated or len(column.strays) > 2)


def _holds_dates(name: str, texts: list[str], positions: Indices) -> bool:
    if hint(name) != "date" and mostly(str.isdigit, texts, positions):
        return False
    return mostly(scan_date, texts, positions) and not all(is_year_span(t) or is_missing(t) for t in texts)


def column_of(name: str, cells: Sequence[str], options: ReadOptions, notation: Notation) -> Column:
    """A column from text that is all at hand. `notation` is how it has been written so far."""
    kinds = {0: options.kinds[name]} if name in options.kinds else {}
    reader = ColumnReader([name], kinds, replace(options, delimiter=COMMA))
    reader.notations[0] = notation
    return reader.read([cells], lambda _: [[cells]])[0]
