"""What the window shows during a step, beside the lesson's words."""

from core.lessons.attempt import Attempt
from gui.teaching.host import Host, HostTab


class Display:
    def __init__(self, host: Host) -> None:
        self._host = host
        self.shows_everything = False
        self._used: set[HostTab] = set()

    def is_whole(self, attempt: Attempt) -> bool:
        """The rest of the window could give a guess away, so it waits until that is made."""
        return not attempt.plots or (self.shows_everything and not attempt.wants_guess)

    def show(self, attempt: Attempt) -> None:
        host, tab, exercise = self._host, self._host.tab, attempt.exercise
        setup = exercise.setup
        self._used.add(tab)
        tab.hide_answers(not attempt.shows_best)
        if self.is_whole(attempt):
            host.show_everything()
        else:
            can_train = exercise.needs_training and not attempt.wants_guess
            host.show_only(attempt.plots, ["transport"] if can_train else [])
        if not attempt.plots:
            for id in ("fit", *(["settings"] if setup.more else []), exercise.views[0]):
                tab.show_view(id)
            if attempt.outcome:
                self.open_asked_view(attempt)
        can_use_tool = setup.tool == "squares" or not attempt.wants_guess
        options = {
            "fit": setup.tool if can_use_tool else None,
            "cost": "log even" if setup.log_scale else "even",  # not shown
            "landscape": setup.look or "contours",
        }
        for id in options.keys() & set(tab.shown_views):
            tab.view(id).set_option(options[id] or "")
            tab.view(id).option_changed.emit()  # into the lesson's own looks, which end with it

    def open_asked_view(self, attempt: Attempt) -> None:
        if not attempt.plots and attempt.step.task.change.view:
            self._host.tab.show_view(attempt.exercise.views[-1])

    def show_result(self, attempt: Attempt) -> None:
        self._host.tab.hide_answers(not attempt.shows_best)

    def restore(self) -> None:
        self.shows_everything = False
        for tab in self._used:
            tab.hide_answers(False)
        if self._used:
            self._host.show_everything()
        self._used = set()
