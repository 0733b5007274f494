"""The coefficient table has a line for each term, with a plain sentence on what it means."""

import math
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

from core.analysis.inference import Inference
from core.data.display import shown, shown_amount
from core.data.formulas import sources_of
from core.formatting import number
from core.model.features import shown_level
from core.model.model import Model
from core.model.terms import IS_BLANK, Term
from core.training.problem import Problem
from core.words import join_sentences, later, quote, tr, trn

INTERCEPT = "intercept"
# Past this, e^x is no longer a figure that anyone can picture.
LARGEST_LOG_RATIO = 30

# Each kind of change in a feature has four sentences: it adds, takes off, moves the odds or moves a score.
_A_RISE = (
    later("When “{name}” rises by {step}, the predicted “{target}” rises by {amount}."),
    later("When “{name}” rises by {step}, the predicted “{target}” falls by {amount}."),
    later(
        "When “{name}” rises by {step}, the odds that “{target}” is “{outcome}” are multiplied by {amount}."
    ),
    later(
        "When “{name}” rises by {step}, the result of the equation for the class “{outcome}” changes by "
        "{amount}."
    ),
)
_DOUBLING = (
    later("When “{name}” doubles, the predicted “{target}” rises by {amount}."),
    later("When “{name}” doubles, the predicted “{target}” falls by {amount}."),
    later("When “{name}” doubles, the odds that “{target}” is “{outcome}” are multiplied by {amount}."),
    later("When “{name}” doubles, the result of the equation for the class “{outcome}” changes by {amount}."),
)
_A_LABEL = (
    later("When “{name}” is “{label}” instead of “{baseline}”, the predicted “{target}” is {amount} higher."),
    later("When “{name}” is “{label}” instead of “{baseline}”, the predicted “{target}” is {amount} lower."),
    later(
        "When “{name}” is “{label}” instead of “{baseline}”, the odds that “{target}” is “{outcome}” are "
        "multiplied by {amount}."
    ),
    later(
        "When “{name}” is “{label}” instead of “{baseline}”, the result of the equation for the class "
        "“{outcome}” changes by {amount}."
    ),
)


@dataclass(frozen=True)
class Coefficient:
    label: str | None  # the class, where each has its own coefficients
    term: str
    value: float | None
    sentence: str
    odds_ratio: float | None = None
    std_error: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    t_value: float | None = None
    # `term` is the same in every language, and this is for people.
    shown_term: str = ""
    # This names the curve that the term is a piece of, if it is one.
    curve: str = ""

    @property
    def is_a_whole_curve(self) -> bool:
        return self.term == self.curve


def class_of_each_output(model: Model) -> tuple[str | None, ...]:
    return model.target.classes if model.target.outputs > 1 else (None,)


def coefficient_table(problem: Problem, model: Model, inference: Inference | None) -> list[Coefficient]:
    """Returns a line for every term that was asked for. One that was left out has the coefficient 0."""
    position: dict[Term | None, int] = {None: 0} | {term: j for j, term in enumerate(model.recipe.terms, 1)}
    judged = inference if inference and not problem.design.perfect else None
    p_values = judged.p_values(model.coefficients) if judged else None
    critical_value = judged.critical_value if judged else math.nan
    has_odds = len(model.target.classes) == 2 and not problem.optimum.separated
    interpreter = Interpreter(problem, model)
    table = []
    for k, label in enumerate(class_of_each_output(model)):
        for term in (None, *problem.design.all_terms):
            j = position.get(term)
            value = 0.0 if j is None else float(model.coefficients[k, j])
            name, shown_name = (term.name, model.recipe.shown(term)) if term else (INTERCEPT, tr("intercept"))
            sentence = interpreter.sentence(term, value, label)
            curve = model.recipe.curve_name(term) if term else ""
            line = Coefficient(label, name, value, sentence, shown_term=shown_name, curve=curve)
            if has_odds and j and term and interpreter.stands_alone(term) and abs(value) < LARGEST_LOG_RATIO:
                line = replace(line, odds_ratio=math.exp(value))
            if judged and p_values is not None and j is not None:
                error = float(judged.std_errors[k, j])
                low, high = value - critical_value * error, value + critical_value * error
                line = replace(line, std_error=error, low=low, high=high, p_value=float(p_values[k, j]))
                line = replace(line, t_value=value / error if error else None)
            table.append(line)
    return table


def with_curves_folded(table: Sequence[Coefficient], open_curves: Container[str] = ()) -> list[Coefficient]:
    """Gives each curve one line, which has no value. Its pieces follow that line only if it is open."""
    pieces = Counter((line.label, line.curve) for line in table)
    lines = []
    for line in table:
        if line.curve and (count := pieces.pop((line.label, line.curve), 0)):
            name = f"{'▾' if line.curve in open_curves else '▸'} {line.curve}"
            sentence = trn(
                "This curve has {count} piece. Click it, or press Space, to open or close it.",
                "This curve has {count} pieces. Click it, or press Space, to open or close it.",
                count,
            )
            whole = Coefficient(line.label, line.curve, None, sentence, shown_term=name, curve=line.curve)
            lines.append(whole)
        if not line.curve or line.curve in open_curves:
            lines.append(line)
    return lines


class Interpreter:
    """Says what a coefficient of this model means."""

    def __init__(self, problem: Problem, model: Model) -> None:
        self._problem, self._model, self._features = problem, model, model.recipe.features
        self._kept = set(model.recipe.terms)
        # This maps each feature in a power or a product to every feature in such a term with it.
        self._partners: dict[int, set[int]] = {}
        for term in model.recipe.terms:
            for i in term.factors if len(term.factors) > 1 or term.is_of_a_curve else ():
                self._partners.setdefault(i, set()).update(term.factors)
        # This maps each term to the features that cannot stay as they are when it changes.
        self._bound: dict[Term, set[int]] = {}
        for term, causes in problem.design.dependencies.items():
            for cause in causes:
                self._bound.setdefault(cause, set()).update(term.factors)
                self._bound.setdefault(term, set()).update(cause.factors)
        self._sources = [set(sources_of(problem.table, feature.name)) for feature in self._features]
        self._formulas = [i for i, f in enumerate(self._features) if self._sources[i] != {f.name}]

    def stands_alone(self, term: Term) -> bool:
        """Says whether its coefficient is the whole effect of its feature, and no part of a product."""
        return term.level == IS_BLANK or term.factors[0] not in self._partners

    def sentence(self, term: Term | None, value: float, label: str | None = None) -> str:
        target = self._model.target
        outcome = target.shown(label or target.classes[-1]) if target.classes else ""
        if term is None and target.classes:
            return tr(
                "When every term is 0, the equation for the class “{outcome}” gives {value}. The "
                "probability is calculated from this number.",
                outcome=outcome,
                value=value,
            )
        if term is None:
            name = self._model.score_label
            if self._model.score_is_log and abs(value) < LARGEST_LOG_RATIO:
                name, value = target.name, math.exp(value)
            return tr("The predicted “{target}” is {value} when every term is 0.", target=name, value=value)
        if term not in self._kept:
            if self._problem.design.dependencies[term]:
                return tr("This term is not used, because it can be calculated from the other terms.")
            return tr("This term is not used, because it has the same value in every training row.")
        if self._problem.spec.l1 and not value:
            return tr("The lasso penalty has made this coefficient exactly 0, so the term has no effect.")
        if not self.stands_alone(term):
            return self._part_of_a_whole(term)
        return join_sentences([self._effect(term, value, outcome), self._about_the_others(term)])

    def _part_of_a_whole(self, term: Term) -> str:
        partners = sorted(self._partners[term.factors[0]])
        names = [self._features[i].name for i in partners]
        if len(names) == 1:
            return tr(
                "This is one part of a curve in “{name}”. Look at the plot to see the whole curve.",
                name=names[0],
            )
        return tr(
            "The effects of {names} depend on each other. So one of their coefficients alone does not "
            "show a feature's effect.",
            names=[quote(name) for name in names],
        )

    def _effect(self, term: Term, value: float, outcome: str) -> str:
        target, feature = self._model.target, self._features[term.factors[0]]
        column = self._problem.table.column(feature.name)
        words = {"name": feature.name, "target": target.name, "outcome": outcome}
        if term.level == IS_BLANK:
            sentences = _A_LABEL
            words |= {"label": tr("(blank)"), "baseline": shown(column, feature.fill or 0.0)}
        elif term.level is not None:
            sentences = _A_LABEL
            words |= {"label": shown_level(feature.levels[term.level])}
            words |= {"baseline": shown_level(feature.levels[0])}
        elif feature.log:
            sentences, value = _DOUBLING, value * math.log(2)
        else:
            sentences = _A_RISE
            words["step"] = tr("one day") if feature.kind == "date" else shown_amount(column, 1)
        adds, takes_off, odds, score = sentences
        is_modest = abs(value) < LARGEST_LOG_RATIO
        if len(target.classes) == 2 and is_modest:
            # 1.00032 needs more digits than 9 does.
            digits = 3 + min(9, max(0, -math.floor(math.log10(abs(value) or 1)) - 1))
            return tr(odds, amount=number(math.exp(value), digits), **words)
        if target.classes:
            return tr(score, amount=value, **words)
        if not self._model.score_is_log:
            amount = shown_amount(self._problem.table.column(target.name), abs(value))
        elif is_modest:
            amount = f"{number(100 * abs(math.expm1(value)), 3)}%"
        else:
            amount, words["target"] = number(abs(value)), self._model.score_label
        return tr(takes_off if value < 0 else adds, amount=amount, **words)

    def _about_the_others(self, term: Term) -> str:
        own = term.factors[0]
        suspects = range(len(self._features)) if own in self._formulas else self._formulas
        bound = self._bound.get(term, set()) | {i for i in suspects if self._sources[i] & self._sources[own]}
        if names := [quote(self._features[i].name) for i in sorted(bound - {own})]:
            return tr(
                "Do not interpret this coefficient alone, because its feature changes together with {names}.",
                names=names,
            )
        return tr("This assumes that the other features do not change.") if len(self._features) > 1 else ""
