"""Chooses each column's decimal mark: its own proof first, then the other columns', then custom."""

from collections import Counter
from collections.abc import Iterable, Iterator

from core.data import messages
from core.data.values.cells import shortened
from core.data.values.collectors import NumberCollector
from core.data.values.numbers import COMMA, OTHER_MARK, POINT, scan_number
from core.table import ReadOptions
from core.words import Message


class Marks:
    def __init__(self, columns: Iterable[NumberCollector], options: ReadOptions) -> None:
        self._options = options
        self._proven = Counter(mark for column in columns if (mark := column.proven_mark))

    def of(self, column: NumberCollector) -> str:
        return self.shown(column) or POINT

    def shown(self, column: NumberCollector) -> str:
        """Blank if nothing in the file has a mark."""
        if settled := self._options.decimal or column.proven_mark:
            return settled
        if self._proven:
            return max((POINT, COMMA), key=self._proven.__getitem__)
        return self._customary(column) if column.doubtful else ""

    def _customary(self, column: NumberCollector) -> str:
        seen = COMMA if COMMA in column.example else POINT
        is_round = 2 * column.doubtful_round > column.doubtful
        if self._options.delimiter == COMMA:  # 120.000 € is a house, and 1.659 € a litre of petrol
            return OTHER_MARK[seen] if column.is_money and is_round else POINT
        if self._options.delimiter == ";":
            has_short_ones = column.doubtful + column.proofs.total() < column.count
            if column.is_money and has_short_ones:  # 1,200 beside 950
                return OTHER_MARK[seen]
            return COMMA if seen == COMMA or column.is_money or is_round or has_short_ones else POINT
        return OTHER_MARK[seen] if column.is_money else POINT

    def is_sure(self, column: NumberCollector) -> bool:
        """Whether cells that were not seen could change the choice, or make it a guess."""
        if self._options.decimal or (column.proven_mark and len(column.proofs) == 1):
            return True
        return not column.proofs and (len(self._proven) == 1 or self._is_plain_csv(column))

    def _is_plain_csv(self, column: NumberCollector) -> bool:
        is_odd = COMMA in column.example or (column.doubtful and column.is_money)
        return not self._proven and self._options.delimiter == COMMA and not is_odd

    def findings(self, name: str, column: NumberCollector) -> Iterator[Message]:
        if not self.is_sure(column) and (written := scan_number(column.example)):
            mark = self.of(column)
            wording = messages.GUESSED_POINT if mark == POINT else messages.GUESSED_COMMA
            # With no mark between thousands, which would make the value look just like the text.
            value = written.value(mark)
            yield wording(
                name=name, text=shortened(column.example), value=value if value % 1 else f"{value:.0f}"
            )
