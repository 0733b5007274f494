"""These tables of text show a model's scores, its tests and the models that are kept beside it."""

from collections.abc import Iterable, Sequence

import numpy as np

from core.analysis.held_out import HeldOut
from core.analysis.scores import (
    LinearScores,
    ScoreId,
    Scores,
    score,
    score_meaning,
    score_name,
    score_text,
    score_values,
)
from core.analysis.significance import Anova, Fact
from core.data.display import shown_amount
from core.data.rows import level_counts
from core.data.summary import quartiles, summarise
from core.formatting import MAX_WHOLE_DIGITS, NO_VALUE, number, shown_date, whole
from core.progress import paced
from core.table import Column
from core.training.problem import Problem
from core.training.run import Run
from core.views.checking.models import distinct_models
from core.views.description import Cells, p_value_text
from core.words import join_sentences, tr, trc, trn

MAX_COUNTED_LABELS = 8


def unseen_scores(unseen: HeldOut, threshold: float) -> Scores:
    problem, scored = unseen.problem, unseen.is_scored
    return score(problem.best_model, unseen.scores[:, scored], problem.train.y()[scored], threshold)


def explained_scores(problem: Problem, train: Scores, unseen: Scores | None, test: Scores | None) -> Cells:
    """Returns a table with a row for each score in the target's own units, which ends in what it means."""
    parts = {tr("training rows"): train, tr("unseen rows"): unseen, tr("test rows"): test}
    values = {name: _in_own_units(own, own is train) for name, own in parts.items() if own}
    target = problem.table.column(problem.target.name)

    def text(id: ScoreId, value: float | None) -> str:
        return shown_amount(target, value) if id in ("rmse", "mae") else score_text(id, value)

    rows = (
        [score_name(id), *(text(id, own[id]) for own in values.values()), score_meaning(id)]
        for id in _in_own_units(train, True)
    )
    return [[trc("a measure of the fit", "score"), *values, tr("what it means")], *rows]


def _in_own_units(scores: Scores, is_training: bool) -> dict[ScoreId, float | None]:
    if not isinstance(scores, LinearScores):
        return score_values(scores, is_training)
    own = scores.unlogged or scores
    return {"rmse": own.rmse, "mae": own.mae, "mse": own.mse, **score_values(own, is_training)}


def scores_note(problem: Problem, unseen: HeldOut | None) -> str:
    notes = []
    if problem.target.log:
        notes.append(
            tr("These scores are calculated from {target}, not from its log.", target=problem.target.name)
        )
    if unseen:
        # Translators: {folds} is such as "10 folds".
        notes.append(
            tr("The scores for unseen rows come from cross-validation ({folds}).", folds=unseen.method_text)
        )
    return join_sentences(notes)


def anova_cells(found: Anova, is_brief: bool = False) -> Cells:
    def written(squares: float) -> str:
        return number(squares, 6, longest=9 if is_brief else MAX_WHOLE_DIGITS)

    def line(name: str, squares: float, df: int, *test: str) -> list[str]:
        return [name, whole(df), written(squares), written(squares / df), *(test or ("", ""))]

    total, total_df = found.model_squares + found.residual_squares, found.model_df + found.residual_df
    return [
        [
            trc("of variation", "source"),
            tr("degrees of freedom"),
            tr("sum of squares"),
            tr("mean square"),
            "F",
            tr("p-value"),
        ],
        line(tr("regression"), found.model_squares, found.model_df, number(found.f), p_value_text(found.p)),
        line(tr("residual"), found.residual_squares, found.residual_df),
        [trc("sum of squares", "total"), whole(total_df), written(total), "", "", ""],
    ]


def other_models(runs: Iterable[Run], current: Run) -> list[Problem]:
    return [own[0].problem for own in distinct_models([*runs, current]) if current not in own]


def summary_cells(columns: Sequence[Column]) -> Cells:
    """Returns a table with a row for each column: its five-number summary, or the counts of its labels."""
    figures = [tr("mean"), tr("SD"), tr("minimum"), tr("Q1"), tr("median"), tr("Q3"), tr("maximum")]
    header = [tr("column"), tr("values"), tr("blanks"), *figures, tr("labels")]
    return [header, *map(_summary_line, paced(columns))]


def _summary_line(column: Column) -> list[str]:
    summary = summarise(column, None)
    start = [column.name, whole(summary.count), whole(summary.missing)]
    if column.levels or not summary.count:
        counts = level_counts(column) if column.levels else np.empty(0, np.intp)
        commonest = np.argsort(-counts, kind="stable")[:MAX_COUNTED_LABELS].tolist()
        texts = [f"{column.levels[k]} ({whole(int(counts[k]))})" for k in commonest]
        rest = len(counts) - len(commonest)
        texts += [trn("{count} other", "{count} others", rest)] if rest else []
        return [*start, *[""] * 7, trc("list", ", ").join(texts)]
    values = [summary.mean, summary.sd, summary.low, *quartiles(column.known()), summary.high]
    cells = [number(value) for value in values]
    if column.kind == "date":
        cells = [NO_VALUE if day is None else shown_date(day // 1) for day in values]
        cells[1] = trn("{count} day", "{count} days", round(summary.sd or 0))
    return [*start, *cells, ""]


def fact_cells(facts: Sequence[Fact]) -> Cells:
    header = [trc("statistics", "test"), tr("result"), tr("what it means")]
    return [header, *([fact.name, fact.text, fact.sentence] for fact in facts)]
