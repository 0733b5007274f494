"""Gathers what someone who relies on a run should be told: one warning for each kind, the worst first."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from core.analysis.inference import overdispersion
from core.data.assess import could_be_coded_groups, frequency_column, is_related, runs_like_row_numbers
from core.data.formulas import sources
from core.data.messages import CODED_GROUPS, EFFECT, FREQUENCIES, ROW_NUMBERS
from core.data.name_hints import GROUPS
from core.data.rows import sampled
from core.data.values.cells import shortened
from core.formatting import percent
from core.model.design import one_sided_labels
from core.model.redundancy import target_is_constant
from core.table import Column, Table
from core.training.problem import Problem
from core.training.run import Run
from core.words import QUOTED, Message, Wording, join_sentences

RARE_CLASS = 0.1
# Of the sentences that say the same of different columns, this many are given in full.
IN_FULL = 3
_SAMPLE_SIZE = 2000
_CLEAR_T_VALUE = 3.5

DIVERGED = Wording("run.diverged", "The run diverged: its steps are too long. Use a smaller learning rate.")
UNFINISHED = Wording("run.unfinished", "The run stopped before it reached the best fit.")
PERFECT = Wording(
    "perfect.fit",
    "The best fit is perfect: it passes through every training row. Either the model has at least as "
    "many parameters as rows, or the target was calculated from the features.",
)
SEPARATED = Wording(
    "separated.classes",
    "The classes are separated: on one side of a boundary, one class never appears. So there is no best "
    "fit. The model can predict classes, but its coefficients are too large and its probabilities are "
    "too close to 0 or 1. If you add a penalty, there will be a best fit.",
)
ALWAYS_ZERO = Wording(
    "separated.zeros",
    "The target is 0 in every row of one group. The predictions for that group can always get closer to "
    "0, so there is no best fit. You can still use the predictions. If you add a penalty, there will be "
    "a best fit.",
)
OVERDISPERSED = Wording(
    "target.overdispersed",
    "The target varies more than a Poisson model assumes. You can use the predictions, but the standard "
    "errors should be about {times} times as large, so do not trust the p-values or the intervals.",
)
NOT_NUMBERS = Wording(
    "target.not_numbers",
    "“{name}” was read as labels, because the app cannot read cells such as “{text}” as numbers. To predict "
    "an amount, write each one as a plain number.",
)
ONE_SIDED = Wording("separated.labels", "At least one class never appears in the rows with {labels}.")
UNEQUAL = Wording(
    "unequal.classes",
    "The classes have very different sizes. The smallest class has {rarest} of the rows, and always "
    "guessing the largest class is right for {commonest} of the rows. Judge the model by recall and "
    "precision, not by accuracy.",
)
# Translators: follows a few sentences that each say the same thing about another column.
LIKEWISE = Wording("likewise", "The same is true of {names}.")


class _Paragraph(Wording):
    def say(self, values: Mapping[str, Any]) -> str:
        return join_sentences(map(str, values["sentences"]))


_PARAGRAPH = _Paragraph("paragraph", "")

# A kind is the first part of a message's id. Those that can change the answer most come first.
_KINDS = (
    *("target", "unsettled", "separated", "perfect", "rows", "reading", "column", "left_out"),
    *("rare", "unseen", "redundant", "pooled", "unequal", "recentred"),
)
_SAID_WITH = {"constant": "left_out"}


def problem_warnings(problem: Problem) -> list[Message]:
    kinds: dict[str, list[Message]] = {
        "reading": list(problem.table.reading.findings),
        "column": _column_findings(problem),
    }
    for note in (*problem.design.notes, *_about_the_fit(problem)):
        kind = note.id.partition(".")[0]
        kinds.setdefault(_SAID_WITH.get(kind, kind), []).append(note)
    return [summed_up(kinds[kind]) for kind in sorted(kinds, key=_KINDS.index) if kinds[kind]]


def run_warnings(run: Run) -> list[Message]:
    about_the_run = {"diverged": [DIVERGED()], "step_limit": [UNFINISHED()]}.get(run.status or "", [])
    return about_the_run + problem_warnings(run.problem)


def _column_findings(problem: Problem) -> list[Message]:
    table = problem.table
    used = [problem.target.name, *(feature.name for feature in problem.recipe.features)]
    columns = [table.column(name) for name in dict.fromkeys([*used, *sources(table, used)])]
    findings = [finding for column in columns for finding in column.findings]
    target, *features = map(table.column, used)
    findings += misused_columns(table, target, features)
    return sorted(findings, key=lambda finding: EFFECT.index(finding.id) if finding.id in EFFECT else 0)


def misused_columns(table: Table, target: Column, features: Sequence[Column]) -> Iterator[Message]:
    """Points out numbers that the model takes for amounts, but that may be groups, row numbers or counts."""
    for feature in features:
        if could_be_coded_groups(feature) and (feature.name in GROUPS or _means_zigzag(feature, target)):
            yield CODED_GROUPS(name=feature.name)
        elif len(features) > 1 and runs_like_row_numbers(feature, feature is table.columns[0]):
            # Row numbers follow the target only in a table that has been sorted by it.
            others = [other for other in features if other is not feature]
            if _is_sorted(target) or not is_related(feature, [*others, target]):
                yield ROW_NUMBERS(name=feature.name)
    if counts := frequency_column(table):
        yield FREQUENCIES(name=counts.name)


def _is_sorted(column: Column) -> bool:
    values = sampled(column)
    return bool(np.all(values[1:] >= values[:-1]) or np.all(values[1:] <= values[:-1]))


def _means_zigzag(feature: Column, target: Column) -> bool:
    """Tells whether the target's mean clearly rises from one value to the next, and clearly falls too."""
    if len(target.levels) > 2:
        return False
    step = 1 + len(feature.values) // _SAMPLE_SIZE
    x, y = feature.values[::step], target.values[::step]
    is_known = ~(np.isnan(x) | np.isnan(y))
    _, groups, sizes = np.unique(x[is_known], return_inverse=True, return_counts=True)
    if len(sizes) < 3 or sizes.min() < 3:
        return False
    with np.errstate(all="ignore"):
        means = np.bincount(groups, y[is_known]) / sizes
        variance = np.sum((y[is_known] - means[groups]) ** 2) / (len(groups) - len(sizes))
        t_values = np.diff(means) / np.sqrt(variance * (1 / sizes[1:] + 1 / sizes[:-1]))
    return bool(t_values.max() > _CLEAR_T_VALUE and t_values.min() < -_CLEAR_T_VALUE)


def _about_the_fit(problem: Problem) -> Iterator[Message]:
    target = problem.table.column(problem.target.name)
    # Classes repeat. Labels that do not, and that hold digits, were meant as numbers.
    if target.role == "free_text" and all(any(map(str.isdigit, label)) for label in target.levels):
        yield NOT_NUMBERS(name=target.name, text=shortened(target.levels[0]))
    if problem.design.perfect and not target_is_constant(problem.factor):
        yield PERFECT()
    if problem.optimum.separated:
        yield SEPARATED() if problem.target.classes else ALWAYS_ZERO()
    if problem.optimum.separated and problem.target.classes:
        found = one_sided_labels(problem.train, len(problem.target.classes))
        if labels := tuple(QUOTED(text=f"{one.name}={one.label}") for one in found):
            yield ONE_SIDED(labels=labels)
    if ratio := overdispersion(problem):
        yield OVERDISPERSED(times=float(f"{ratio**0.5:.2g}"))
    if problem.target.classes:
        shares = problem.class_counts / len(problem.train)
        if shares.min() < RARE_CLASS * 2 / len(shares):
            yield UNEQUAL(rarest=percent(shares.min()), commonest=percent(shares.max()))


def summed_up(messages: Sequence[Message]) -> Message:
    """Joins the messages into one, and only names the columns where many say the same."""
    alike: dict[str, list[Message]] = {}
    for message in messages:
        alike.setdefault(message.id, []).append(message)
    sentences = []
    for group in alike.values():
        is_long = len(group) > IN_FULL + 1 and "name" in group[0].values
        sentences += group[:IN_FULL] if is_long else group
        if is_long:
            names = dict.fromkeys(message.values["name"] for message in group[IN_FULL:])
            sentences.append(LIKEWISE(names=tuple(QUOTED(text=name) for name in names)))
    return sentences[0] if len(sentences) == 1 else _PARAGRAPH(sentences=tuple(sentences))
