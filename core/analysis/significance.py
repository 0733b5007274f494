"""These are the tests of a whole model, of one model against a larger one, and of collinearity."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from core.analysis.distributions import chi_squared_tail, f_tail
from core.analysis.inference import infer, residual_df, withheld
from core.analysis.influence import residual_sd
from core.errors import UserError
from core.formatting import listed, number
from core.lecture.losses import NumberLoss
from core.model.settings import USUAL_LEVEL
from core.model.split import Split
from core.table import Floats
from core.training.problem import Problem, prepare
from core.words import join_sentences, tr, trn

SMALLEST_P = 0.001
USUAL_LEVELS = (0.001, 0.01, 0.05, 0.1)
# By the usual rule, a term with a higher VIF is too like the others for its coefficient to be read.
HIGH_VIF = 10


@dataclass(frozen=True)
class ModelTests:
    """This tests the model against one with no terms, by F for least squares or else the likelihood ratio."""

    statistic: float
    p: float
    aic: float
    bic: float
    # Only least squares has this.
    residual_error: float | None


@dataclass(frozen=True)
class NestedTest:
    statistic: float  # F, or the likelihood ratio
    p: float
    sentence: str
    # This gives the statistic with its degrees of freedom and its p-value.
    text: str


@dataclass(frozen=True)
class Anova:
    """The analysis of variance splits the target's sum of squares between the model and the residuals."""

    model_squares: float
    model_df: int
    residual_squares: float
    residual_df: int
    f: float
    p: float


@dataclass(frozen=True)
class Fact:
    id: str
    name: str
    text: str
    sentence: str


def _has_tests(problem: Problem, theta: Floats) -> bool:
    return not (withheld(problem, theta) or problem.design.perfect)


def _parameters(problem: Problem) -> int:
    """Counts the free parameters. One class's scores are fixed by those of the others."""
    return problem.twin.shape[1] * max(1, len(problem.target.classes) - 1)


def null_cost(problem: Problem) -> float:
    """Returns the cost of the model that has no terms, and always answers with the training average."""
    if problem.target.classes:
        shares = problem.class_counts / len(problem.train)
        return float(-shares @ np.log(shares))
    if problem.is_least_squares:
        return float(problem.factor.deviations[-1] ** 2 / 2)
    y, mean = problem.train.y(), problem.factor.means[-1]
    score = math.log(mean) if problem.loss.link == "log" else mean
    return float(problem.loss.value(np.full(len(y), score), y).mean())


def _against(problem: Problem, smaller_cost: float, extra: int) -> tuple[float, float]:
    """Returns the statistic and p-value against a model with `extra` fewer parameters."""
    gain = max(0.0, smaller_cost - problem.optimum.cost)
    if problem.is_least_squares:
        f = gain / extra / (problem.optimum.cost / residual_df(problem))
        return f, f_tail(f, extra, residual_df(problem))
    ratio = 2 * len(problem.train) * gain
    return ratio, chi_squared_tail(ratio, extra)


def _model_df(problem: Problem) -> int:
    parameters = _parameters(problem)
    return parameters - parameters // problem.twin.shape[1]


def _result_text(problem: Problem, statistic: float, p: float, extra: int) -> str:
    name = f"F({extra}, {residual_df(problem)})" if problem.is_least_squares else f"χ²({extra})"  # not shown
    return f"{name} = {number(statistic)} ({p_text(p)})"


def anova(problem: Problem, theta: Floats) -> Anova | None:
    if not (problem.is_least_squares and _has_tests(problem, theta)):
        return None
    total, residual = (2 * len(problem.train) * cost for cost in (null_cost(problem), problem.optimum.cost))
    f, p = _against(problem, null_cost(problem), _model_df(problem))
    return Anova(max(0.0, total - residual), _model_df(problem), residual, residual_df(problem), f, p)


def model_tests(problem: Problem, theta: Floats) -> ModelTests | None:
    if not _has_tests(problem, theta):
        return None
    rows, cost, parameters = len(problem.train), problem.optimum.cost, _parameters(problem)
    statistic, p = _against(problem, null_cost(problem), _model_df(problem))
    log_likelihood = -rows * ((math.log(4 * math.pi * cost) + 1) / 2 if problem.is_least_squares else cost)
    if isinstance(problem.loss, NumberLoss):
        log_likelihood += problem.loss.saturated_log_likelihood(problem.train.y())
    aic, bic = 2 * parameters - 2 * log_likelihood, math.log(rows) * parameters - 2 * log_likelihood
    return ModelTests(statistic, p, aic, bic, residual_sd(problem)[0] if problem.is_least_squares else None)


def nested_test(smaller: Problem, larger: Problem, level: float = USUAL_LEVEL) -> NestedTest | None:
    """Tests a model against one that has all its terms and more, on the larger model's rows."""
    is_same_kind = (smaller.target, smaller.spec.loss) == (larger.target, larger.spec.loss)
    if not (is_same_kind and _term_names(smaller) < _term_names(larger)):
        return None
    has_same_rows = np.array_equal(smaller.train.table_rows(), larger.train.table_rows())
    if smaller.table is not larger.table or not has_same_rows:
        try:
            smaller = prepare(larger.table, smaller.spec, rows=Split(larger.train.index))
        except UserError:
            return None
    extra = _parameters(larger) - _parameters(smaller)
    if extra < 1 or not all(_has_tests(problem, problem.optimum.theta) for problem in (smaller, larger)):
        return None
    statistic, p = _against(larger, smaller.optimum.cost, extra)
    terms = len(larger.recipe.terms) - len(smaller.recipe.terms)
    if p < 1 - level:
        sentence = trn(
            "The extra term improves the fit significantly ({p}).",
            "The {count} extra terms improve the fit significantly ({p}).",
            terms,
            p=p_text(p),
        )
    else:
        sentence = trn(
            "The extra term does not improve the fit significantly ({p}).",
            "The {count} extra terms do not improve the fit significantly ({p}).",
            terms,
            p=p_text(p),
        )
    return NestedTest(statistic, p, sentence, _result_text(larger, statistic, p, extra))


def nested_facts(problem: Problem, others: Iterable[Problem], level: float = USUAL_LEVEL) -> list[Fact]:
    """Tests the model against each of the others that it extends, or that extends it."""
    found = []
    for other in others:
        smaller, larger = sorted((problem, other), key=lambda each: len(each.design.all_terms))
        if test := nested_test(smaller, larger, level):
            shared = _term_names(smaller)
            extra = listed([larger.recipe.shown(t) for t in larger.recipe.terms if t.name not in shared], 4)
            if larger is problem:
                which = tr("The model that you kept for comparison does not have {terms}.", terms=extra)
            else:
                which = tr("The model that you kept for comparison also has {terms}.", terms=extra)
            sentence = join_sentences([which, test.sentence])
            found.append(Fact("nested", tr("Nested models"), test.text, sentence))
    return found


def _term_names(problem: Problem) -> set[str]:
    return {term.name for term in problem.design.all_terms}


def p_text(p: float) -> str:
    if p < SMALLEST_P:
        return tr("p < {value}", value=SMALLEST_P)
    return tr("p = {value}", value=rounded_p(p))


def rounded_p(p: float) -> str:
    """Writes two digits, or more if it would then look equal to a level that it is just above or below."""
    digits = next((digits for digits in range(2, 8) if float(f"{p:.{digits}g}") not in USUAL_LEVELS), 2)
    return number(p, digits)


def facts(problem: Problem, theta: Floats, level: float = USUAL_LEVEL) -> list[Fact]:
    """Returns the tests that mean something for this model, each with one sentence."""
    inflation_fact = _inflation(problem)
    if not (tests := model_tests(problem, theta)):
        return [inflation_fact] if inflation_fact else []
    aic = tr(
        "A measure of how badly the model fits, plus a penalty for each parameter. Of two models fitted "
        "to the same rows, the one with the lower value is better."
    )
    bic = tr("Like AIC, but its penalty grows with the number of rows, so it prefers smaller models.")
    found = [
        _whole_model(problem, tests, level),
        _each_term(problem, theta, level),
        _residual_error(problem, tests),
        inflation_fact,
        Fact("aic", tr("AIC"), number(tests.aic, 5), aic),
        Fact("bic", tr("BIC"), number(tests.bic, 5), bic),
    ]
    return [fact for fact in found if fact]


def _whole_model(problem: Problem, tests: ModelTests, level: float) -> Fact:
    if tests.p < 1 - level:
        sentence = tr(
            "The model is significant: features unrelated to the target would rarely fit this well by chance."
        )
    else:
        sentence = tr(
            "The model is not significant: features unrelated to the target could easily fit this well by "
            "chance."
        )
    text = _result_text(problem, tests.statistic, tests.p, _model_df(problem))
    if problem.is_least_squares:
        return Fact("f_test", tr("F test"), text, sentence)
    return Fact("likelihood_ratio", tr("Likelihood ratio test"), text, sentence)


def _each_term(problem: Problem, theta: Floats, level: float) -> Fact | None:
    if problem.target.outputs > 1 or not (inference := infer(problem, theta)):
        return None
    p_values = inference.p_values(problem.model(theta).coefficients)[0, 1:]
    return Fact(
        "t_tests",
        tr("t tests") if problem.is_least_squares else tr("z tests"),
        # Translators: how many of the terms pass the test.
        tr("{some} of {all}", some=int((p_values < 1 - level).sum()), all=len(p_values)),
        tr(
            "This is how many coefficients are significantly different from 0, with a p-value below {limit}.",
            limit=1 - level,
        ),
    )


def _residual_error(problem: Problem, tests: ModelTests) -> Fact | None:
    if tests.residual_error is None:
        return None
    sentence = tr("How far {target} typically is from the model's prediction.", target=problem.target.label)
    return Fact("residual_error", tr("Residual standard error"), number(tests.residual_error), sentence)


def _inflation(problem: Problem) -> Fact | None:
    inflations = variance_inflation(problem)
    known = {term: value for term in problem.recipe.terms if (value := inflations[term.name])}
    if len(known) < 2:
        return None
    worst = max(known, key=lambda term: known[term])
    if known[worst] > HIGH_VIF:
        sentence = tr(
            "“{term}” is so strongly correlated with the other terms that its standard error is {times} "
            "times as large as it would be otherwise.",
            term=problem.recipe.shown(worst),
            times=number(math.sqrt(known[worst]), 2),
        )
    else:
        sentence = tr("No term has a variance inflation factor (VIF) above {limit}.", limit=HIGH_VIF)
    return Fact("vif", tr("Highest VIF"), number(known[worst], 3), sentence)


def variance_inflation(problem: Problem) -> dict[str, float | None]:
    """Returns each term's VIF: 1 / (1 − R²) of a fit of it from the others, or None if that R² is 1."""
    terms, design = problem.recipe.terms, problem.design
    independent = [j for j in range(len(terms)) if j not in design.determined]
    factor = problem.factor.keeping(independent) if design.determined else problem.factor
    inflations = inflation(factor.triangle[:-1, :-1])
    tied = {cause for j in design.determined for cause in design.dependencies[terms[j]]}
    found = {terms[j]: float(value) for j, value in zip(independent, inflations, strict=True)}
    return {term.name: None if term in tied else found.get(term) for term in problem.design.all_terms}


def inflation(triangle: Floats) -> Floats:
    """Returns the diagonal of the inverse correlation matrix, from a triangular factor of the covariance."""
    return np.square(np.linalg.inv(triangle / np.linalg.norm(triangle, axis=0))).sum(axis=1)
