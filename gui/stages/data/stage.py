"""The cards of Data, and where they go."""

from core.words import later
from gui.stages.data.rows import RowsView
from gui.stages.stage import Slot, Stage, ViewKind

DATA = Stage({"grid": ViewKind(later("Rows"), RowsView)}, Slot("grid"), Slot("grid"))
