"""Works out the results of the step on show, and hands them to the cards with the rest of their tab."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from core.analysis.coach.verdicts import Review
from core.analysis.inference import Inference, infer
from core.analysis.prediction import Prediction, predict
from core.analysis.prediction_fields import feature_values, read_fields
from core.analysis.ranges import Ranges, make_ranges
from core.analysis.scores import ScoreId
from core.errors import UserError
from core.training.problem import Problem
from core.words import tr
from gui.state.playback import Playback
from gui.state.prepared import Judgement
from gui.state.workspace import Workspace

T = TypeVar("T")
Slow = Literal["inference", "ranges", "review"]


class Results(QObject):
    """Quick results are ready with each step. Slow ones follow from the worker once the step stays put."""

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.judgement: Judgement | None = None
        self.is_at_optimum = False
        # `given` has the typed fields that can be read, and `values` has a value for every feature.
        self.given: dict[str, float] = {}
        self.values: list[float] | None = None
        self.faults: dict[str, UserError] = {}
        self.prediction: Prediction | None = None
        # The slow results are asked for once for each problem. One that cannot be made arrives as None.
        self._problem: Problem | None = None
        self._asked: set[Slow] = set()
        self._arrived: set[Slow] = set()
        self._inference: Inference | None = None
        self._ranges: Ranges | None = None
        self._unseen: Mapping[ScoreId, float] | None = None
        # This is the coach's review of the model, which arrives after the first run that ends.
        self.verdict: Review | None = None
        self._is_asking = False
        # In a drag the next problem is on its way, and this one need not be reviewed.
        self._review_soon = QTimer(self, interval=80, singleShot=True)
        self._review_soon.timeout.connect(self._review)
        self._rest = QTimer(self, interval=120, singleShot=True)
        self._rest.timeout.connect(self._judge_every_row)
        workspace.step_changed.connect(self._follow_step)
        workspace.typed_changed.connect(self._predict)
        self._follow_step()

    @property
    def unseen(self) -> Mapping[ScoreId, float] | None:
        """Gives the scores on unseen rows that the coach quotes, if they are those of the model on show."""
        is_same_model = self.is_at_optimum and self._workspace.threshold == 0.5
        return self._unseen if is_same_model else None

    @property
    def needs_training(self) -> bool:
        """Says whether the model is untrained. It then predicts nothing, as 0 would look like an answer."""
        return self._workspace.run is not None and not self._workspace.is_trained

    @property
    def inference(self) -> Inference | None:
        found = self._inference if self.is_at_optimum else None
        return found and replace(found, level=self._workspace.intervals.level)

    @property
    def ranges(self) -> Ranges | None:
        return self._ranges if self.is_at_optimum else None

    @property
    def is_settled(self) -> bool:
        """Says whether nothing more is to come for this step."""
        awaited = self._asked if self.is_at_optimum else self._asked & {"review"}
        return awaited <= self._arrived and not (self.judgement and self.judgement.is_estimate)

    def _follow_step(self) -> None:
        workspace = self._workspace
        workspace.worker.cancel((self, "judge"))
        prepared, model = workspace.prepared, workspace.model
        self.judgement, self.is_at_optimum = None, False
        self._follow_problem(prepared.problem if prepared else None)
        if prepared and model and workspace.run:
            self.judgement = prepared.judge(model, workspace.threshold)
            self.is_at_optimum = prepared.problem.is_at_optimum(workspace.step.theta)
            if self.judgement.is_estimate:
                self._rest.start()
            if workspace.run.status and "review" not in self._asked:
                self._asked.add("review")
                self._review_soon.start()
            if self.is_at_optimum and "inference" not in self._asked:
                self._ask_for_intervals(prepared.problem)
        self._predict()

    def _follow_problem(self, problem: Problem | None) -> None:
        if problem is not self._problem:
            self._review_soon.stop()
            for name in self._asked:
                self._workspace.worker.cancel((self, name))
            self._problem, self._asked, self._arrived = problem, set(), set()
            self._inference = self._ranges = self._unseen = self.verdict = None

    def _ask(self, name: Slow, work: Callable[[], T], keep: Callable[[T], None]) -> None:
        def end() -> None:
            self._arrived.add(name)
            if not self._is_asking:
                self._predict()

        def done(found: T) -> None:
            keep(found)
            end()

        self._asked.add(name)
        self._workspace.worker.submit((self, name), work, done, lambda _: end())

    def _ask_for_intervals(self, problem: Problem) -> None:
        """Asks for the inference and the ranges. If they are quick, the cards are drawn only once."""

        def keep_inference(inference: Inference | None) -> None:
            self._inference = inference

        def keep_ranges(ranges: Ranges | None) -> None:
            self._ranges = ranges

        self._is_asking = True
        try:
            self._ask("inference", partial(infer, problem, problem.optimum.theta), keep_inference)
            self._ask("ranges", partial(make_ranges, problem, problem.optimum.theta), keep_ranges)
        finally:
            self._is_asking = False

    def _review(self) -> None:
        from core.analysis.coach.review import review_model

        problem = self._problem
        assert problem is not None

        def work() -> tuple[Review, Mapping[ScoreId, float] | None]:
            review = review_model(problem)
            return review, review.unseen.figures() if review.unseen else None

        def keep(found: tuple[Review, Mapping[ScoreId, float] | None]) -> None:
            self.verdict, self._unseen = found

        self._ask("review", work, keep)

    def _judge_every_row(self) -> None:
        workspace = self._workspace
        prepared, model, threshold = workspace.prepared, workspace.model, workspace.threshold

        def done(judgement: Judgement) -> None:
            self.judgement = judgement
            self.changed.emit()

        if prepared and model:
            workspace.worker.submit((self, "judge"), lambda: prepared.judge(model, threshold, True), done)

    def _predict(self) -> None:
        """Predicts from what is typed. Once any field is filled, an empty one stands for its usual value."""
        workspace = self._workspace
        self.given, self.faults, self.values, self.prediction = {}, {}, None, None
        if workspace.prepared and (model := workspace.model):
            problem = workspace.prepared.problem
            self.given, self.faults = read_fields(problem, workspace.typed)
            if self.given and not self.faults and not self.needs_training:
                try:
                    values, ranges = feature_values(problem, self.given), self.ranges
                    if ranges and workspace.intervals.range != "formula":
                        ranges = ranges.knowing_only(self.given)
                    self.prediction = predict(
                        problem, model, values, ranges, workspace.threshold, workspace.intervals
                    )
                    self.values = values
                except UserError as error:
                    self.faults = {next(iter(self.given)): error}
        self.changed.emit()


@dataclass(frozen=True)
class TabModel:
    workspace: Workspace
    playback: Playback
    results: Results

    @classmethod
    def around(cls, workspace: Workspace) -> "TabModel":
        return cls(workspace, Playback(workspace), Results(workspace))

    @property
    def placeholder(self) -> str:
        """Gives the sentence to show in place of a result while there is none."""
        if self.workspace.error:
            return tr("There is no model yet. The message at the bottom of the window says why.")
        return tr("Calculating…")
