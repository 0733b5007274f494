"""Gives each column its kind and its decimal mark, decided from the whole file.

The first rows suggest how to read each column. The file is read that way while evidence is gathered, and
the rare column for which the suggestion proves wrong is read again.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from core.data.read.grid import Cells
from core.data.values.cells import is_missing, quoted
from core.data.values.collectors import NumberCollector, Spelling, TextCollector
from core.data.values.date_columns import DateTexts, date_columns
from core.data.values.dates import is_year_span, scan_date
from core.data.values.numbers import COMMA, OTHER_MARK, POINT, is_currency, is_word_unit, scan_number
from core.data.values.textual import category_column, mostly
from core.formatting import counted
from core.progress import checkpoint
from core.table import Column, Indices, Kind, ReadOptions

# One pass over the file: given the marks of the columns that may come as numbers, each block's columns.
Pass = Callable[[Mapping[int, str]], Iterable[Sequence[Cells]]]

_MARK_NAMES = {POINT: "point", COMMA: "comma"}


class Marks:
    """Chooses each column's decimal mark: its own proof first, then the other columns', then custom."""

    def __init__(self, columns: Iterable[NumberCollector], options: ReadOptions) -> None:
        self._options = options
        self._proven = Counter(mark for column in columns if (mark := column.proven_mark))

    def of(self, column: NumberCollector) -> str:
        if settled := self._options.decimal or column.proven_mark:
            return settled
        if self._proven:
            return max((POINT, COMMA), key=self._proven.__getitem__)
        return self._customary(column)

    def _customary(self, column: NumberCollector) -> str:
        if not column.doubtful:
            return POINT
        seen = COMMA if COMMA in column.example else POINT
        if self._options.delimiter == COMMA:  # 120.000 € is a house, and 1.659 € a litre of petrol
            is_round_money = is_currency(column.usual_unit) and 2 * column.doubtful_round > column.doubtful
            return OTHER_MARK[seen] if is_round_money else POINT
        looks_grouped = (
            is_currency(column.usual_unit)
            or 2 * column.doubtful_round > column.doubtful
            or column.doubtful + column.proofs.total() < column.units.total()
        )
        if self._options.delimiter == ";":
            return COMMA if seen == COMMA or looks_grouped else POINT
        return OTHER_MARK[seen] if is_currency(column.usual_unit) else POINT

    def is_sure(self, column: NumberCollector) -> bool:
        """Whether cells that were not seen could change the choice, or make it a guess."""
        if self._options.decimal or (column.proven_mark and len(column.proofs) == 1):
            return True
        return not column.proofs and (len(self._proven) == 1 or self._is_plain_csv(column))

    def _is_plain_csv(self, column: NumberCollector) -> bool:
        is_odd = COMMA in column.example or (column.doubtful and is_currency(column.usual_unit))
        return not self._proven and self._options.delimiter == COMMA and not is_odd

    def notes(self, name: str, column: NumberCollector) -> tuple[str, ...]:
        written = scan_number(column.example)
        if self.is_sure(column) or not written:
            return ()
        mark = self.of(column)
        return (
            f"The numbers in “{name}” do not settle which decimal mark they use. It was taken to be a "
            f"{_MARK_NAMES[mark]}, so {quoted(column.example)} is {written.value(mark):g}. "
            "If that is wrong, set the decimal mark.",
        )


class ColumnReader:
    def __init__(self, names: Sequence[str], kinds: Mapping[int, Kind], options: ReadOptions) -> None:
        self._names, self._kinds, self._options = names, kinds, options
        self._numbers: dict[int, NumberCollector] = {}
        self._texts: dict[int, TextCollector] = {}
        # After reading: the order of the whole file's dates, or None if it shows none or its columns differ.
        self.day_first = options.day_first

    def read(self, sample: Sequence[Cells], one_pass: Pass) -> list[Column]:
        everything = range(len(self._names))
        self._collect([sample], dict.fromkeys(everything, Spelling()), ())
        marks = self._marks()
        spellings = {
            index: Spelling(marks.of(column), column.usual_unit, in_bulk=not column.usual_unit)
            for index, column in self._numeric().items()
        }
        self._numbers.clear()
        as_text = [index for index in everything if index not in spellings]
        while spellings or as_text:
            plain = {index: spelling.mark for index, spelling in spellings.items() if spelling.in_bulk}
            self._collect(one_pass(plain), spellings, as_text)
            spellings, as_text = self._corrections()
        marks, numeric = self._marks(), self._numeric()
        columns = {index: self._number_column(index, marks) for index in numeric}
        columns |= self._text_columns(index for index in everything if index not in numeric)
        return [columns[index] for index in everything]

    def decimal_mark(self) -> str | None:
        """The mark of the whole file, or None if its columns differ."""
        marks = self._marks()
        found = {marks.of(column) for column in self._numeric().values() if column.proofs or column.doubtful}
        return None if len(found) > 1 else next(iter(found), self._options.decimal or POINT)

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
        return {
            index: column
            for index, column in self._numbers.items()
            if (self._kinds[index] == "number" if index in self._kinds else column.holds_numbers())
        }

    def _marks(self) -> Marks:
        return Marks(self._numeric().values(), self._options)

    def _corrections(self) -> tuple[dict[int, Spelling], list[int]]:
        """The columns to read again: as numbers in another spelling, and as text."""
        marks, numeric = self._marks(), self._numeric()
        spellings = {}
        for index, column in numeric.items():
            right = replace(column.spelling, mark=marks.of(column), unit=column.usual_unit)
            changes_mark = right.mark != column.spelling.mark
            if (
                (column.has_unseen_marks and (changes_mark or not marks.is_sure(column)))
                or right.unit != column.spelling.unit
                or (changes_mark and column.doubtful)
            ):
                spellings[index] = replace(right, in_bulk=False)
        for index in self._texts.keys() - self._numbers.keys() - self._kinds.keys():
            if mostly(scan_number, *self._texts[index].gathered()):
                spellings[index] = Spelling()
        return spellings, sorted(self._numbers.keys() - numeric.keys() - self._texts.keys())

    def _number_column(self, index: int, marks: Marks) -> Column:
        name, column = self._names[index], self._numbers[index]
        notes = marks.notes(name, column)
        if is_word_unit(unit := column.spelling.unit):
            notes += (f"The numbers in “{name}” were read without the {quoted(unit)} beside them.",)
        if unit and not is_currency(unit) and (bare := column.units[""]):
            notes += (
                f"“{name}” has {counted(bare, 'number')} without the {quoted(unit)} of the rest. "
                f"A bare 0.5 there counts as 0.5 {unit}.",
            )
        return Column(name, "number", column.values(), strays=column.strays, notes=notes)

    def _text_columns(self, indices: Iterable[int]) -> dict[int, Column]:
        labels, dates = {}, {}
        for index in indices:
            texts, positions = self._texts.pop(index).gathered()
            if self._kinds[index] == "date" if index in self._kinds else _holds_dates(texts, positions):
                dates[index] = DateTexts(self._names[index], texts, positions)
            else:
                labels[index] = category_column(self._names[index], texts, positions)
        columns, self.day_first = date_columns(list(dates.values()), self._options.day_first)
        return labels | dict(zip(dates, columns, strict=True))


def _holds_dates(texts: list[str], positions: Indices) -> bool:
    return mostly(scan_date, texts, positions) and not all(is_year_span(t) or is_missing(t) for t in texts)


def column_of(name: str, cells: Sequence[str]) -> Column:
    """A column from text that is all at hand."""
    return ColumnReader([name], {}, ReadOptions(delimiter=COMMA)).read([cells], lambda _: [[cells]])[0]
