"""The kept runs, side by side."""

from functools import partial

from PySide6.QtWidgets import QGridLayout

from core.analysis.comparison import MOST_KEPT, RACES, labels
from core.formatting import number
from gui.panels.view import View
from gui.state.tab_model import TabModel
from gui.theme import theme
from gui.widgets.controls import button
from gui.widgets.text import Text
from gui.widgets.text_table import TextTable

OUTCOMES = {None: "unfinished", "step_limit": "stopped short"}


class RaceView(View):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        workspace = tab.workspace
        self.keep = button(
            "Keep this run", f"Keep up to {MOST_KEPT} runs on the plots.", workspace.keep, "tool"
        )
        self.clear = button(
            "Clear the kept runs", "Take them off the plots.", lambda: workspace.set_kept(()), "tool"
        )
        self.races = [
            button(
                text,
                "Run them from the same start, and replay them together.",
                partial(tab.playback.race, kind),
                "tool",
            )
            for kind, text in RACES.items()
        ]
        grid = QGridLayout()
        grid.setSpacing(4)
        for i, line in enumerate((self.races, (self.keep, self.clear))):
            for j, each in enumerate(line):
                grid.addWidget(each, i, j)
        grid.setColumnStretch(3, 1)
        self.table = TextTable("Kept runs", "How each run ended.")
        self.note = Text(role="muted")
        self.add((self.table, 1), self.note, grid)

    def refresh(self) -> None:
        workspace = self.workspace
        runs = workspace.runs
        lines = [
            [
                ("▸ " if run is workspace.run else "") + label,
                OUTCOMES.get(run.status, run.status or ""),
                f"{run.last.number:,}",
                number(run.passes(run.last.number), 3),
                number(run.last.cost, 6),
            ]
            for run, label in zip(runs, labels(runs), strict=True)
        ]
        colours = theme.colours
        self.table.texts.colours = [
            colours.model if r is workspace.run else colours.of_run(k) for k, r in enumerate(runs)
        ]
        self.table.fill(["run", "outcome", "steps", "passes", "final cost"], lines, wordy=(0, 1))
        self.note.setText(
            "▸ is the current run. Train replays them together on the plots." if runs else self.tab.absence
        )
        self.keep.setEnabled(workspace.can_keep)
        self.clear.setEnabled(bool(workspace.kept))
        for each in self.races:
            each.setEnabled(bool(runs))
