"""How a tab is being looked at: what a lesson changes besides the tab's work, and puts back."""

from dataclasses import dataclass

from core.lessons.schema import Setup
from gui.shell.mode_tab import ModeTab


@dataclass(frozen=True)
class Looks:
    view: str
    look: str
    tool: str
    more: bool
    log_scale: bool

    @classmethod
    def of(cls, tab: ModeTab) -> "Looks":
        tools = tab.views.fit.tools
        return cls(
            tab.views.title,
            tab.landscape.look.value,
            "line" if tools.line.isChecked() else "points" if tools.points.isChecked() else "",
            not tab.training.more.isHidden(),
            tab.cost.log_scale.isChecked(),
        )

    @classmethod
    def for_step(cls, setup: Setup) -> "Looks":
        return cls(
            setup.view or "Fit",
            setup.look or "contours",
            setup.tool or "",
            bool(setup.more),
            bool(setup.log_scale),
        )

    def show_in(self, tab: ModeTab) -> None:
        tab.views.show_view(self.view)
        tab.landscape.show_look(self.look)
        tab.views.fit.tools.choose(self.tool)
        tab.training.show_more(self.more)
        tab.cost.set_log_scale(self.log_scale)
