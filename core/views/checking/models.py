"""These lines describe models side by side: those that Improve found, and those that the user kept."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase

from core.analysis.held_out import error_name
from core.analysis.improve import Rung
from core.analysis.judge import amount
from core.analysis.model_comparison import Comparison, compare_models
from core.formatting import listed, number
from core.model.settings import MODEL_SETTINGS, Method, unusual_phrases
from core.training.problem import Problem
from core.training.run import Run
from core.views.description import Cells
from core.words import tr, trc, trn

MAX_NAMED_FEATURES = 3


@dataclass(frozen=True)
class ModelLine:
    """An error is None until it is known, and the test error is None without test rows."""

    problem: Problem
    words: str
    is_in_use: bool
    training: float | None = None
    unseen: float | None = None
    test: float | None = None
    remark: str = ""

    def written(self, error: float | None) -> str:
        return number(error) if error is None or self.problem.target.classes else amount(self.problem, error)

    def figures(self, in_full: bool = True) -> str:
        if self.unseen is None:
            return ""
        training, unseen, test = map(self.written, (self.training, self.unseen, self.test))
        parts = [unseen]
        if in_full:
            parts = [tr("training {error}", error=training), tr("unseen {error}", error=unseen)]
        return " · ".join(parts if self.test is None else [*parts, tr("test {error}", error=test)])

    @property
    def sentence(self) -> str:
        words = tr("{letter} (in use)", letter=self.words) if self.is_in_use else self.words
        return " · ".join(filter(None, [words, self.figures(), self.remark]))


def distinct_models(runs: Iterable[Run]) -> list[list[Run]]:
    """Groups the runs by model. Runs that take different routes to one best fit are one model."""
    models: dict[object, list[Run]] = {}
    for run in dict.fromkeys(runs):
        models.setdefault((run.problem.table, run.problem.spec), []).append(run)
    return list(models.values())


def _described(problem: Problem, others: Sequence[Problem] = ()) -> str:
    names = [
        tr("curve({names})", names=feature.label) if feature.knots else feature.label
        for feature in problem.recipe.features
    ]
    is_many = len(names) > MAX_NAMED_FEATURES
    # The features' names show their logs and curves already.
    settings = (each for each in MODEL_SETTINGS if is_many or each.id not in ("log_features", "curves"))
    traits = [trn("{count} feature", "{count} features", len(names)) if is_many else listed(names)]
    traits += unusual_phrases(settings, problem.spec, Method())
    if problem.design.row_use.filled:
        traits.append(tr("blanks filled"))
    if any(other.target.label != problem.target.label for other in others):
        traits.append(tr("predicts {target}", target=problem.target.label))
    if any(other.table.name != problem.table.name for other in others):
        traits.append(problem.table.name)
    return trc("list", ", ").join(traits)


def ladder_lines(ladder: Sequence[Rung], current: Problem) -> list[ModelLine]:
    in_use = replace(current.spec, keep_redundant=False)
    return [
        ModelLine(
            rung.unseen.problem,
            rung.words or _described(rung.unseen.problem),
            replace(rung.unseen.problem.spec, keep_redundant=False) == in_use,
            rung.training,
            rung.unseen.error,
            rung.test,
        )
        for rung in ladder
    ]


def model_lines(
    problems: Sequence[Problem], current: Problem, comparison: Comparison | None
) -> list[ModelLine]:
    lines = []
    for k, problem in enumerate(problems):
        words = _described(problem, [*problems, current])
        line = ModelLine(
            problem, f"{_letter(k)}: {words}" if len(problems) > 1 else words, problem is current
        )
        if comparison:
            entry = comparison.entries[k]
            line = replace(
                line, training=entry.training, unseen=entry.unseen, test=entry.test, remark=entry.remark
            )
        lines.append(line)
    return lines


def model_cells(lines: Sequence[ModelLine]) -> Cells:
    header = [tr("model"), tr("training error"), tr("unseen error"), tr("test error"), ""]
    rows = (
        [line.words, *map(line.written, (line.training, line.unseen, line.test)), line.remark]
        for line in lines
    )
    return [header, *rows]


def compared(problems: Sequence[Problem], current: Problem) -> tuple[Comparison, str]:
    """Compares the models on the rows of the one in use, and says how."""
    comparison = compare_models(problems, current)
    # Translators: {folds} is such as "10 folds".
    return comparison, trn(
        "The error shown is the {error}. Each model is tested on {count} row ({folds}).",
        "The error shown is the {error}. Each model is tested on {count} rows ({folds}).",
        comparison.rows,
        error=error_name(current),
        folds=comparison.folds.text,
    )


def _letter(index: int) -> str:
    return ascii_uppercase[index] if index < len(ascii_uppercase) else str(index + 1)
