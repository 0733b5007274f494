"""Works out the results of the step on show, and hands them to the cards with the rest of their tab."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from core.analysis.coach.review import review_model
from core.analysis.coach.verdicts import Review
from core.analysis.inference import Inference, infer
from core.analysis.prediction import Prediction, predict
from core.analysis.prediction_fields import feature_values, read_fields
from core.analysis.ranges import Ranges, make_ranges
from core.analysis.scores import ScoreId
from core.errors import UserError
from core.table import Floats
from core.training.problem import Problem
from core.words import tr
from gui.state.playback import Playback
from gui.state.prepared import Judgement
from gui.state.workspace import Workspace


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
        # The slow results are asked for once for each problem, and kept by name. What arrives may be None.
        self._problem: Problem | None = None
        self._asked: set[str] = set()
        self._arrived: dict[str, Any] = {}
        self._review_soon = QTimer(self, interval=40, singleShot=True)
        self._review_soon.timeout.connect(self._review)
        self._rest = QTimer(self, interval=120, singleShot=True)
        self._rest.timeout.connect(self._judge_every_row)
        workspace.step_changed.connect(self._follow_step)
        workspace.typed_changed.connect(self._predict)
        self._follow_step()

    @property
    def verdict(self) -> Review | None:
        """Gives the coach's review of the model, which arrives after the first run that ends."""
        return self._arrived.get("review")

    @property
    def unseen(self) -> Mapping[ScoreId, float] | None:
        """Gives the scores on unseen rows that the coach quotes, if they are those of the model on show."""
        is_same_model = self.is_at_optimum and self._workspace.threshold == 0.5
        return self._arrived.get("unseen") if is_same_model else None

    @property
    def needs_training(self) -> bool:
        """Says whether the model is untrained. It then predicts nothing, as 0 would look like an answer."""
        return self._workspace.run is not None and not self._workspace.is_trained

    @property
    def inference(self) -> Inference | None:
        found = self._arrived.get("inference") if self.is_at_optimum else None
        return found and replace(found, level=self._workspace.intervals.level)

    @property
    def ranges(self) -> Ranges | None:
        return self._arrived.get("ranges") if self.is_at_optimum else None

    @property
    def is_settled(self) -> bool:
        """Says whether nothing more is to come for this step."""
        awaited = self._asked if self.is_at_optimum else self._asked & {"review"}
        return awaited <= self._arrived.keys() and not (self.judgement and self.judgement.is_estimate)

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
                self._review_soon.start()  # not at once: in a drag, the next problem is on its way
            if self.is_at_optimum and "inference" not in self._asked:
                self._ask("inference", infer, prepared.problem)
                self._ask("ranges", make_ranges, prepared.problem)
                if "inference" in self._arrived:  # it was quick, and has predicted already
                    return
        self._predict()

    def _follow_problem(self, problem: Problem | None) -> None:
        if problem is not self._problem:
            self._review_soon.stop()
            for name in self._asked:
                self._workspace.worker.cancel((self, name))
            self._problem, self._asked, self._arrived = problem, set(), {}

    def _ask(self, name: str, work: Callable[[Problem, Floats], object], problem: Problem) -> None:
        def done(found: object) -> None:
            self._arrived[name] = found
            self._predict()

        self._asked.add(name)
        self._workspace.worker.submit(
            (self, name), lambda: work(problem, problem.optimum.theta), done, lambda _: done(None)
        )

    def _review(self) -> None:
        problem = self._problem
        assert problem is not None

        def work() -> dict[str, object]:
            review = review_model(problem)
            return {"review": review, "unseen": review.unseen.figures() if review.unseen else None}

        def done(found: dict[str, object]) -> None:
            self._arrived |= found
            self.changed.emit()

        # A review that could not be made must not look like one that found nothing wrong.
        self._workspace.worker.submit((self, "review"), work, done, lambda _: done({"review": None}))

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
