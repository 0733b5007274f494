"""The three objects behind a tab, as its panels are given them."""

from dataclasses import dataclass

from core.words import tr
from gui.state.playback import Playback
from gui.state.results import Results
from gui.state.workspace import Workspace


@dataclass(frozen=True)
class TabModel:
    workspace: Workspace
    playback: Playback
    results: Results

    @classmethod
    def around(cls, workspace: Workspace) -> "TabModel":
        return cls(workspace, Playback(workspace), Results(workspace))

    @property
    def absence(self) -> str:
        """What to show in place of a result while there is none."""
        if self.workspace.error:
            return tr("No model yet: the line under the plots says what is missing.")
        return tr("Working it out…")
