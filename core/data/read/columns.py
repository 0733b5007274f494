"""Gives each column its kind and its format, decided from its name and the whole file.

The first rows suggest how to read each column. The file is read that way while evidence is gathered, and
the rare column for which the suggestion proves wrong is read again.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from core import formatting
from core.data import messages
from core.data.name_hints import code_hint, hint
from core.data.values.cells import Cells, is_missing, shortened
from core.data.values.dates import DateTexts, date_columns, is_year_span, scan_date
from core.data.values.labels import TextCollector, category_column, mostly
from core.data.values.number_columns import DecimalMarks, NumberCollector
from core.data.values.number_formats import NumberFormat, accepted, findings
from core.data.values.numbers import COMMA, DASH, POINT
from core.data.values.times_of_day import past_midnight
from core.data.values.units import LETTER_POWERS
from core.progress import checkpoint
from core.table import Column, Floats, Indices, Kind, Notation, ReadOptions, Table
from core.words import Wording

# A pass takes the marks of the columns that may come as numbers, and gives each block's columns.
Pass = Callable[[Mapping[int, str]], Iterable[Sequence[Cells]]]

_SAMPLE_SIZE = 2000


class ColumnReader:
    """Reads all the columns of a table together, since one may show how another is written."""

    def __init__(
        self, names: Sequence[str], kinds: Mapping[int, Kind], options: ReadOptions, like: Table | None = None
    ) -> None:
        """Prepares to read. `like` is a table that these are more rows of, where the names match."""
        self._names, self._options = names, options
        self._like = {at: column for at, name in enumerate(names) if like and (column := like.find(name))}
        self._kinds = {index: column.kind for index, column in self._like.items()} | dict(kinds)
        self.notations = {index: column.notation for index, column in self._like.items()}
        self._numbers: dict[int, NumberCollector] = {}
        self._texts: dict[int, TextCollector] = {}
        # These follow from the cells that have been read so far.
        self._numeric: dict[int, NumberCollector] = {}
        self._marks = DecimalMarks((), options)
        # These columns have been read in the format that the whole file suggests.
        self._reformatted: set[int] = set()
        # Reading sets this to the file's date order, or to None if it shows none or its columns differ.
        self.day_first = options.day_first

    def read(self, sample: Sequence[Cells], one_pass: Pass) -> list[Column]:
        """Guesses from the sample how to read each column, and passes over the file until that holds."""
        everything = range(len(self._names))
        self._numbers = {index: self._read_sample(index, sample[index]) for index in everything}
        self._decide()
        formats = {
            index: replace(each.format, mark=self._mark(index)) for index, each in self._numeric.items()
        }
        self._numbers, self._reformatted = {}, set()
        as_text = [index for index in everything if index not in formats]
        plain = {index: each.mark for index, each in formats.items() if each.is_plain}
        while formats or as_text:
            self._collect(one_pass(plain), formats, as_text)
            self._decide()
            formats, as_text = self._corrections()
            plain = {i: mark for i, mark in plain.items() if i not in formats and i not in as_text}
        columns = {index: self._number_column(index) for index in self._numeric}
        columns |= self._text_columns(index for index in everything if index not in self._numeric)
        return [columns[index] for index in everything]

    def decimal_mark(self) -> str | None:
        """Returns the mark of the whole file, or None if its columns differ."""
        found = {column.format.mark for column in self._numeric.values() if column.proofs or column.ambiguous}
        return None if len(found) > 1 else next(iter(found), self._options.decimal or POINT)

    def _read_sample(self, index: int, cells: Cells) -> NumberCollector:
        """Reads some of a column's cells as numbers, in the format that suits them."""
        checkpoint()
        column = NumberCollector(NumberFormat())
        column.add(cells)
        if (right := self._format(index, column)) != column.format:
            column = NumberCollector(right)
            column.add(cells)
        return column

    def _format(self, index: int, column: NumberCollector) -> NumberFormat:
        """Returns the format that suits the cells, unless the column already has a unit or a form."""
        own = column.best_format
        known = NumberFormat.of(self.notations.get(index, Notation()), own.mark)
        like = self._like.get(index)
        # If the model's column had 263K beside 1.5M, then a K alone is a thousand too.
        if (
            like
            and own.unit.lower() in LETTER_POWERS
            and messages.MULTIPLES.id in (f.id for f in like.findings)
        ):
            return replace(known, multiples=frozenset(LETTER_POWERS))
        if known.form != "plain" and known.form == own.form and (own.bare or own.two_parts != 1):
            return own
        if known.unit == own.unit == "%":
            return own
        if known.unit or known.form != "plain":
            return known
        return replace(own, currency=known.currency or own.currency)

    def _mark(self, index: int) -> str:
        """Returns the decimal mark that the file settles, or else the one that the column has had."""
        column, marks = self._numbers[index], self._marks
        known = self.notations.get(index, Notation()).decimal
        # One column has no delimiter, so it is no plain CSV.
        is_settled = (
            self._options.decimal or column.proofs or (len(self._names) > 1 and marks.is_sure(column))
        )
        return known if known and not is_settled else marks.of(column)

    def _collect(
        self, blocks: Iterable[Sequence[Cells]], formats: Mapping[int, NumberFormat], as_text: Sequence[int]
    ) -> None:
        numbers = {index: NumberCollector(number_format) for index, number_format in formats.items()}
        texts = {index: TextCollector() for index in as_text}
        self._numbers |= numbers
        self._texts |= texts
        for columns in blocks:
            for group in (numbers, texts):
                for index, collector in group.items():
                    checkpoint()
                    collector.add(columns[index])

    def _decide(self) -> None:
        """Decides which columns hold numbers, and what they show of the decimal marks."""
        self._numeric = {i: column for i, column in self._numbers.items() if self._is_numeric(i, column)}
        self._marks = DecimalMarks(self._numeric.values(), self._options)

    def _is_numeric(self, index: int, column: NumberCollector) -> bool:
        if index in self._kinds:
            return self._kinds[index] == "number"
        if index not in self._reformatted and not column.reads_as(right := self._format(index, column)):
            return 3 * accepted(right, column.tallies) > len(column.strays)  # worth another reading
        return column.holds_numbers and not _is_no_amount(self._names[index], column)

    def _corrections(self) -> tuple[dict[int, NumberFormat], list[int]]:
        """Returns the columns to read again: as numbers in another format, and as text."""
        marks, numeric, formats = self._marks, self._numeric, {}
        for index, column in numeric.items():
            right = column.format if index in self._reformatted else self._format(index, column)
            right = replace(right, mark=self._mark(index))
            changes_mark = right.mark != column.format.mark
            if (
                (column.has_unseen_marks and (changes_mark or not marks.is_sure(column)))
                or not column.reads_as(right)
                or (changes_mark and column.ambiguous)
            ):
                formats[index] = right
            else:
                column.format = right
        self._reformatted |= formats.keys()
        for index in self._texts.keys() - self._numbers.keys() - self._kinds.keys():
            texts, positions = self._texts[index].gathered()
            spread = [texts[at] for at in positions[:: 1 + len(positions) // _SAMPLE_SIZE].tolist()]
            if (tried := self._read_sample(index, spread)).count and self._is_numeric(index, tried):
                formats[index] = tried.format
        return formats, sorted(self._numbers.keys() - numeric.keys() - self._texts.keys())

    def _number_column(self, index: int) -> Column:
        name, collector, marks = self._names[index], self._numbers[index], self._marks
        used = collector.format
        guesses = [*marks.findings(name, collector)] if used.mark == marks.of(collector) else []
        if word := collector.word_for_zero:
            guesses.append(messages.NONE_AS_MISSING(name=name, text=word))
        decimal = used.mark if marks.shown(collector) else ""
        midnight = self.notations.get(index, Notation()).midnight
        column = Column(
            name,
            "number",
            collector.values(),
            strays=dict(sorted(collector.strays.items())),
            findings=(*guesses, *findings(name, used, collector.tallies)),
            notation=Notation(used.form, decimal, used.currency, used.unit, midnight=midnight),
        )
        column = _with_decimals_restored(column, collector.decimals_behind_dates)
        return past_midnight(column, self._like.get(index))

    def _text_columns(self, indices: Iterable[int]) -> dict[int, Column]:
        labels, dates = {}, {}
        na_is_missing = any(column.has_na and column.count for column in self._numeric.values())
        for index in indices:
            name, (texts, positions) = self._names[index], self._texts.pop(index).gathered()
            if self._kinds[index] == "date" if index in self._kinds else _holds_dates(name, texts, positions):
                dates[index] = DateTexts(name, texts, positions)
            else:
                labels[index] = category_column(name, texts, positions, self._like.get(index), na_is_missing)
        known = next((each.day_first for each in self.notations.values() if each.day_first is not None), None)
        order = known if self._options.day_first is None else self._options.day_first
        columns, self.day_first = date_columns(list(dates.values()), order)
        return labels | dict(zip(dates, columns, strict=True))


def _with_decimals_restored(column: Column, decimals: Mapping[str, float]) -> Column:
    """Puts back the decimals that a spreadsheet turned into dates. `decimals` has NaN for unsure ones."""
    if not decimals:
        return column
    values, strays = column.values.copy(), dict(column.strays)
    examples: dict[Wording, str] = {}
    for row, text in column.strays.items():
        if text in decimals and np.isnan(decimals[text]):
            examples.setdefault(messages.DECIMALS_LOST, text)
        elif text in decimals:
            values[row] = decimals[strays.pop(row)]
            examples.setdefault(messages.DECIMALS_RESTORED, text)
    found = [
        wording(name=column.name, text=shortened(text), value=decimals[text])
        if wording is messages.DECIMALS_RESTORED
        else wording(name=column.name, text=shortened(text))
        for wording, text in examples.items()
    ]
    return replace(column, values=values, strays=strays, findings=(*found, *column.findings))


def _is_no_amount(name: str, column: NumberCollector) -> bool:
    """Tells whether the numbers are really codes, dates or scores. An ID for each row can stay a number."""
    named = hint(name)
    if column.format.form == "feet":
        return named != "height" and all(
            affixes.word == DASH for affixes in column.tallies if affixes.form == "feet"
        )
    if column.format.form == "m:ss" and len(column.distinct) > 1:  # 60:40 and 70:30 are shares
        whole, part = np.divmod(np.round(60 * column.distinct), 60)
        return named == "ratio" or bool(np.all(whole + part == 100))
    if column.looks_like_months:
        return column.format.is_plain
    if not named or not len(column.distinct):
        return False
    texts = map(formatting.exact, column.distinct[:_SAMPLE_SIZE].tolist())
    if named == "date":
        return column.format.is_plain and (all(map(scan_date, texts)) or _are_days(column.distinct))
    if not (named := code_hint(name, texts)) or np.any(column.distinct % 1):
        return False
    is_repeated = 2 * len(column.distinct) <= min(column.count, _SAMPLE_SIZE)
    return len(column.distinct) > 2 and (named == "postal" or is_repeated or len(column.strays) > 2)


def _are_days(values: Floats) -> bool:
    """Tells whether the numbers are all like 20.03, a day with no year."""
    days, months = np.divmod(np.round(values * 100, 6), 100)
    return len(values) > 3 and bool(np.isin(days, range(1, 32)).all() and np.isin(months, range(1, 13)).all())


def _holds_dates(name: str, texts: list[str], positions: Indices) -> bool:
    if hint(name) != "date" and mostly(str.isdigit, texts, positions):
        return False
    return mostly(scan_date, texts, positions) and not all(is_year_span(t) or is_missing(t) for t in texts)


def column_of(name: str, cells: Sequence[str], options: ReadOptions, notation: Notation) -> Column:
    """Reads a column from text that is all at hand. `notation` is how it has been written so far."""
    kinds = {0: options.kinds[name]} if name in options.kinds else {}
    reader = ColumnReader([name], kinds, replace(options, delimiter=COMMA))
    reader.notations[0] = notation
    return reader.read([cells], lambda _: [[cells]])[0]
