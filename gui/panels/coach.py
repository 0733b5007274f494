"""The line under the plots that says what is happening and offers the fix."""

from functools import partial

from core.analysis.coach.diagnosis import diagnose
from gui.state.tab_model import TabModel
from gui.theme import theme
from gui.widgets.notice import Notice, Offer

TONES = {
    "converged": "good",
    "diverged": "bad",
    **dict.fromkeys(
        ("crawling", "zigzagging", "overshooting", "separated", "overfitting", "poor"), "warning"
    ),
}


class CoachLine(Notice):
    def __init__(self, tab: TabModel) -> None:
        super().__init__("statusText")
        self._tab = tab
        self.message.setAccessibleName("Coach")
        self.buttons[0].setObjectName("fixButton")
        tab.workspace.step_changed.connect(self._refresh)
        theme.changed.connect(self._keep_room)
        self._keep_room()

    def _keep_room(self) -> None:
        """For two lines, so that the plots above do not jump as the text changes."""
        self.setMinimumHeight(theme.pixels(34) + 10)

    def _refresh(self) -> None:
        workspace = self._tab.workspace
        run = workspace.run
        if workspace.error:
            self.say(workspace.error.headline, workspace.error.advice, "warning")
        elif run is None:
            self.say("Working.", "Reading the rows and finding the best fit to compare with.")
        elif workspace.index and workspace.step.number == run.plan.first_step and not workspace.has_ended:
            self.say(
                "New settings.",
                f"Train goes on from step {workspace.step.number:,} with them; Reset starts again.",
            )
        else:
            found = diagnose(run, workspace.index)
            offers: list[Offer]
            offers = (
                [(found.fix.label, partial(self._tab.playback.apply_fix, found.fix))] if found.fix else []
            )
            if not workspace.position and workspace.method.start and not offers:
                offers = [("Forget the chosen start", partial(workspace.change_method, start=None))]
            self.say(found.headline, found.why, TONES.get(found.kind, "calm"), offers)
