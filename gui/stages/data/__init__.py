"""The Data stage shows what the table holds, and what of it will be used."""

from core.words import later
from gui.stages.data.columns import ColumnsView
from gui.stages.data.explore import EXPLORE
from gui.stages.data.formula import FormulaView
from gui.stages.data.rows import RowsView, UnseenRowsView
from gui.stages.data.terms import TermsView
from gui.stages.stage import Across, Down, Slot, Stage, ViewKind

_CHOICES = {
    "columns": ViewKind(later("Columns"), ColumnsView),
    "terms": ViewKind(later("Terms"), TermsView, can_enlarge=False),
    "test_rows": ViewKind(later("Test rows"), UnseenRowsView, can_enlarge=False),
}
_OTHERS = {
    "grid": ViewKind(later("Rows"), RowsView),
    "formula": ViewKind(later("Formula column"), FormulaView, can_enlarge=False),
}

DATA = Stage(
    _CHOICES | _OTHERS | EXPLORE,
    layout=Across(
        (Slot(*_CHOICES), 2),
        (Down((Slot(*EXPLORE, guests=("formula", "advice")), 8), (Slot("grid"), 7)), 3),
    ),
    compact=Slot(*_CHOICES, "grid", *EXPLORE, guests=("formula", "advice")),
)
