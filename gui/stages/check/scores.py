"""Every score and, for classes, the confusion matrix."""

from core.analysis.scores import ClassScores, headline_scores
from gui.panels.view import View
from gui.state.tab_model import TabModel
from gui.widgets.layout import row
from gui.widgets.score_text import score_text
from gui.widgets.text import Text
from gui.widgets.text_table import TextTable

MEANINGS = {
    "R²": "The share of the spread that the model explains; 1 is perfect.",
    "RMSE": "The typical error, with large ones counting for more.",
    "MAE": "The average size of an error.",
    "Adjusted R²": "R², less what that many terms would gain by luck.",
}


class ScoresView(View):
    def __init__(self, tab: TabModel) -> None:
        super().__init__(tab)
        self.note = Text(role="muted")
        self.scores = TextTable("Scores", "Every score of the model at this step.")
        self.confusion = TextTable("Confusion matrix", "How many rows of each class were called each class.")
        self.add(self.note, (row((self.confusion, 13), (self.scores, 7)), 1))
        self.confusion.setVisible(tab.workspace.mode == "logistic")
        self.scores.horizontalHeader().setStretchLastSection(tab.workspace.mode == "linear")

    def refresh(self) -> None:
        judgement, model = self.tab.results.judgement, self.workspace.model
        if judgement is None or model is None:
            self.note.setText(self.tab.absence)
            self.scores.fill([], [])
            self.confusion.fill([], [])
            return
        sets = {"train": judgement.train} | ({"test": judgement.test} if judgement.test else {})
        values = [headline_scores(scores) for scores in sets.values()]
        lines = [[name, *(score_text(name, each[name]) for each in values)] for name in values[0]]
        judged = judgement.test or judgement.train
        note = f"Scores of {model.target.label} at step {self.workspace.step.number:,}."
        if isinstance(judged, ClassScores):
            self.scores.fill(["", *sets], lines)
            classes = model.target.classes
            counts = [
                [f"is {c}", *(f"{n:,}" for n in line)]
                for c, line in zip(classes, judged.confusion.tolist(), strict=True)
            ]
            self.confusion.fill(
                ["called:", *classes],
                counts,
                marked={(k, k + 1) for k in range(len(classes))},
                roomy=len(classes) < 5,
            )
            mistakes = int(judged.confusion.sum() - judged.confusion.trace())
            rows = f"{judged.confusion.sum():,} {'test' if judgement.test else 'training'} rows"
            note = f"The model is wrong about {mistakes:,} of {rows}. "
            note += "Majority is the accuracy of always guessing the commonest class."
        else:
            self.scores.fill(
                ["", *sets, ""],
                [[*line, f"   {MEANINGS[line[0]]}"] for line in lines],
                wordy=(0, len(sets) + 1),
                roomy=True,
            )
        self.note.setText(
            note + (" Estimated from a sample while it moves." if judgement.is_estimate else "")
        )
