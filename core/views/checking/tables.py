"""These tables of text show a model's scores, its tests and the models that are kept beside it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from string import ascii_uppercase

from core.analysis.held_out import error_name
from core.analysis.model_comparison import Comparison, compare_models
from core.analysis.scores import Scores, score_meaning, score_name, score_text, score_values
from core.analysis.significance import Fact, nested_test
from core.formatting import listed, number
from core.model.settings import MODEL_SETTINGS, Method, unusual_phrases
from core.training.problem import Problem
from core.training.run import Run
from core.views.description import Cells
from core.words import tr, trc, trn

MAX_NAMED_FEATURES = 3


def explained_scores(train: Scores, test: Scores | None) -> Cells:
    """Returns a table with a row for each score, which ends in what the score means."""
    values = [score_values(train), *([score_values(test, is_training=False)] if test else [])]
    header = [
        trc("a measure of the fit", "score"),
        tr("training rows"),
        *([tr("test rows")] if test else []),
        tr("what it means"),
    ]
    rows = (
        [score_name(id), *(score_text(id, own[id]) for own in values), score_meaning(id)] for id in values[0]
    )
    return [header, *rows]


def fact_cells(facts: Sequence[Fact]) -> Cells:
    header = [trc("statistics", "test"), tr("result"), tr("what it means")]
    return [header, *([fact.name, fact.text, fact.sentence] for fact in facts)]


def distinct_models(runs: Iterable[Run]) -> list[list[Run]]:
    """Groups the runs by model. Runs that take different routes to one best fit are one model."""
    models: dict[object, list[Run]] = {}
    for run in dict.fromkeys(runs):
        models.setdefault((run.problem.table, run.problem.spec), []).append(run)
    return list(models.values())


def _traits(problem: Problem) -> list[str]:
    names = [feature.label for feature in problem.recipe.features]
    is_many = len(names) > MAX_NAMED_FEATURES
    # The features' labels show their logs already.
    settings = (each for each in MODEL_SETTINGS if each.id != "log_features")
    traits = [trn("{count} feature", "{count} features", len(names)) if is_many else listed(names)]
    traits += unusual_phrases(settings, problem.spec, Method())
    return [*traits, tr("blanks filled")] if problem.design.row_use.filled else traits


def model_cells(problems: Sequence[Problem], current: Problem, comparison: Comparison | None) -> Cells:
    """Returns a table with a row for each model. Its errors are empty until the comparison is ready."""
    rows = [["", tr("model"), tr("training error"), tr("unseen error"), ""]]
    for k, problem in enumerate(problems):
        traits = _traits(problem)
        if len({other.target.label for other in problems}) > 1:
            traits.append(tr("predicts {target}", target=problem.target.label))
        if problem.table.name != current.table.name:
            traits.append(problem.table.name)
        entry = comparison.entries[k] if comparison else None
        results = [number(entry.training), number(entry.unseen), entry.remark] if entry else ["", "", ""]
        letter = _letter(k)
        name = tr("{letter} (in use)", letter=letter) if problem is current else letter
        rows.append([name, trc("list", ", ").join(traits), *results])
    return rows


def compared(problems: Sequence[Problem], current: Problem) -> tuple[Comparison, str]:
    """Compares the models on the rows of the one in use. The words say how, and test a nested pair."""
    order = sorted(range(len(problems)), key=lambda k: problems[k] is not current)
    comparison = compare_models([problems[k] for k in order])
    comparison = replace(
        comparison, entries=tuple(comparison.entries[order.index(k)] for k in range(len(order)))
    )
    # Translators: {folds} is such as "10 folds".
    words = trn(
        "Measure: {error}. Each best fit is scored on {count} row ({folds}).",
        "Measure: {error}. Each best fit is scored on {count} rows ({folds}).",
        comparison.rows,
        error=error_name(current),
        folds=comparison.folds.text,
    )
    own = order[0]
    for k in reversed(order[1:]):
        for small, large in ((k, own), (own, k)):
            if test := nested_test(problems[small], problems[large]):
                pair = tr("{larger} extends {smaller}.", larger=_letter(large), smaller=_letter(small))
                return comparison, f"{words} {pair} {test.sentence}"
    return comparison, words


def _letter(index: int) -> str:
    return ascii_uppercase[index] if index < len(ascii_uppercase) else str(index + 1)
