"""Cross-validation as a card runs it: with the choice of folds, a warning if it is slow, and Cancel."""

from collections.abc import Callable, Iterable
from typing import Any

from core.analysis.curves import Axis, long_wait
from core.errors import UserError
from core.formatting import percent
from core.model.settings import SETTINGS, USUAL_FOLDS
from core.training.problem import Problem
from core.words import tr, trn
from gui.panels.calculation import Calculation, T
from gui.panels.controls.special import OFFERED_FOLDS
from gui.panels.view import View
from gui.state.tab_model import TabModel
from gui.widgets.controls import Choice, button
from gui.widgets.layout import holding, row


def change_and_retrain(tab: TabModel, **fields: Any) -> None:
    """A model that was trained is trained again, so that the other cards go on showing it."""
    workspace = tab.workspace
    was_trained, before = workspace.is_trained, workspace.spec
    workspace.change_spec(**fields)
    if was_trained and workspace.spec != before:
        tab.playback.train()


class _LongWait(UserError):
    """Not a fault: the work waits to be asked for."""


class Validation(Calculation[T]):
    def __init__(self, view: View) -> None:
        super().__init__(view)
        self._allowed: object = None
        self.folds = Choice(
            tr(SETTINGS["folds"].label),
            tr(SETTINGS["folds"].help),
            lambda count: change_and_retrain(view.tab, folds=count),
            role="flat",
        )
        self.stop = button(tr("Cancel"), tr("Stop here."), self.cancel, "tool")
        self.start = button(tr("Work it out"), tr("Start the cross-validation."), self._start, "tool")
        tip = tr("Keep some rows out of all training, to test on at the end.")
        self.test_rows = button(tr("Test rows…"), tip, lambda: view.view_asked.emit("test_rows"), "link")
        self.controls = holding(row(self.folds, self.test_rows, None, self.stop, self.start))

    def _start(self) -> None:
        self._allowed = self.key
        self.forget()
        self._view.refresh()

    def once_allowed(
        self, key: object, problem: Problem, axis: Axis | None, work: Callable[[], Iterable[T]]
    ) -> T | None:
        is_allowed = key == self._allowed
        self._allowed = self._allowed if is_allowed else None

        def guarded() -> Iterable[T]:
            if not is_allowed and (warning := long_wait(problem, axis=axis)):
                raise _LongWait(warning)
            return work()

        return self.as_it_comes(key, guarded)

    def show_state(self, problem: Problem, is_done: bool, progress: float = 0.0) -> None:
        count = problem.spec.folds or min(USUAL_FOLDS, len(problem.train))
        counts = sorted(
            {*(n for n in OFFERED_FOLDS if n <= len(problem.train)), *([] if count == "loo" else [count])}
        )
        offers = [(n, trn("{count} fold", "{count} folds", n)) for n in counts]
        self.folds.offer([*offers, ("loo", tr("one row at a time"))])
        self.folds.show_value(count)
        for each in (self.folds, self.test_rows):
            each.setVisible(not self._view.is_quiet)
        self.stop.setText(
            tr("Cancel ({share} done)", share=percent(round(progress, 2))) if progress else tr("Cancel")
        )
        self.stop.setVisible(self.is_running)
        is_refused = self.error is not None and not isinstance(self.error, _LongWait)
        self.start.setVisible(not (self.is_running or is_done or is_refused))
