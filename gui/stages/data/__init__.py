"""The Data stage shows what the table holds, and what of it will be used."""

from core.words import later
from gui.stages.data.columns import ColumnsView
from gui.stages.data.explore import EXPLORE
from gui.stages.data.formula import FormulaView
from gui.stages.data.rows import PredictionsView, RowsView, SummaryView, UnseenRowsView
from gui.stages.data.terms import TermsView
from gui.stages.stage import Across, Down, Slot, Stage, ViewKind

_CHOICES = {
    "columns": ViewKind(later("Columns"), ColumnsView),
    "terms": ViewKind(later("Terms"), TermsView, can_enlarge=False),
    "test_rows": ViewKind(later("Test rows"), UnseenRowsView, can_enlarge=False),
}
_TABLES = {
    "grid": ViewKind(later("Rows"), RowsView),
    "summary": ViewKind(later("Summary"), SummaryView),
    "predictions": ViewKind(later("Predictions"), PredictionsView),
}
_OTHERS = {"formula": ViewKind(later("Formula column"), FormulaView, can_enlarge=False)}
_ONE_PANE = Slot(*_CHOICES, *_TABLES, *EXPLORE, guests=("formula", "advice"))

DATA = Stage(
    _CHOICES | _TABLES | _OTHERS | EXPLORE,
    layout=Across(
        (Slot(*_CHOICES), 2),
        (Down((Slot(*EXPLORE, guests=("formula", "advice")), 8), (Slot(*_TABLES), 7)), 3),
    ),
    narrow=_ONE_PANE,
    compact=_ONE_PANE,
)
