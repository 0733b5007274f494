"""Writes results as strict JSON, which has null in place of NaN."""

import json
import math
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from core.analysis.coefficients import INTERCEPT, class_of_each_output
from core.analysis.held_out import HeldOut
from core.analysis.inference import infer
from core.analysis.scores import LinearScores, Scores
from core.analysis.significance import anova, model_tests, variance_inflation
from core.cli.source import Fitted
from core.table import Floats
from core.training.run import Run
from core.views.description import scores_of

if TYPE_CHECKING:
    from core.analysis.prediction import Prediction


def dumped(result: dict[str, Any], indent: int | None = 2) -> list[str]:
    return json.dumps(_finite(result), indent=indent, allow_nan=False).splitlines()


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value


def fit_result(fitted: Fitted) -> dict[str, Any]:
    run, problem = fitted.run, fitted.run.problem
    scores, diagnosis = scores_of(run, fitted.state.threshold), fitted.diagnosis
    return {
        "status": run.status,
        **_settings(run),
        "rows_used": problem.rows_used,
        "rows_skipped": problem.table.rows - problem.rows_used,
        "cost": run.last.cost,
        **_parameters(run),
        **_tests(run),
        "train": _scores(scores["train"]),
        "test": _scores(scores["test"]) if "test" in scores else None,
        "cv": _cross_validation(fitted),
        "unseen": _unseen(fitted.unseen, fitted),
        "improvements": [
            {"words": rung.words, "options": fitted.options_to(rung), "unseen": _unseen(rung.unseen, fitted)}
            for rung in fitted.ladder[1:]
        ],
        "classes": problem.target.classes or None,
        "unusual_rows": [int(row) + 1 for row in fitted.review.unusual_rows],
        "diagnosis": {
            "kind": diagnosis.kind,
            "headline": diagnosis.headline,
            "why": diagnosis.why,
            "fix": diagnosis.fix and diagnosis.fix.label,
            "options": fitted.options_for(diagnosis.fix) if diagnosis.fix else [],
            "others": [other.kind for other in diagnosis.others],
        },
        "warnings": fitted.warnings,
        "seconds": {"read": fitted.read_seconds, "fit": fitted.fit_seconds},
    }


def _settings(run: Run) -> dict[str, Any]:
    problem, spec = run.problem, run.problem.spec
    return {
        "mode": spec.mode,
        "target": problem.target.name,
        "features": spec.features,
        "missing": problem.design.row_use.missing,
        "degree": spec.degree,
        "loss": None if problem.target.classes else spec.loss,
        "huber_delta": problem.huber_delta,
        "l1": spec.l1,
        "l2": spec.l2,
        "methods": run.methods,
        "optimizer": run.plan.optimizer,
        "rate": None if run.plan.optimizer == "exact" else run.plan.rate,
        "steps": run.last.number,
    }


def _parameters(run: Run) -> dict[str, Any]:
    problem, model = run.problem, run.model
    inference, nothing = infer(problem, run.last.theta), model.coefficients * math.nan
    errors = inference.std_errors if inference else nothing
    t_values = p_values = nothing
    if inference and not problem.design.perfect:
        t_values, p_values = inference.t_values(model.coefficients), inference.p_values(model.coefficients)
    asked = [term.name for term in problem.design.all_terms]
    used = [INTERCEPT, *(term.name for term in model.recipe.terms)]

    def by_term(values: Floats, left_out: float | None) -> dict[str, float | None]:
        return dict.fromkeys([INTERCEPT, *asked], left_out) | dict(zip(used, values.tolist(), strict=True))

    keys = ("intercept", "coefficients", "std_errors", "t_values", "p_values")
    result: dict[str, dict[str | None, Any]] = {key: {} for key in keys}
    for k, label in enumerate(class_of_each_output(model)):
        coefficients = by_term(model.coefficients[k], 0.0)
        result["intercept"][label] = coefficients.pop(INTERCEPT)
        result["coefficients"][label] = coefficients
        result["std_errors"][label] = by_term(errors[k], None)
        result["t_values"][label] = by_term(t_values[k], None)
        result["p_values"][label] = by_term(p_values[k], None)
    return {key: by_class.get(None, by_class) for key, by_class in result.items()}


def _tests(run: Run) -> dict[str, Any]:
    tests, variance = model_tests(run.problem, run.last.theta), anova(run.problem, run.last.theta)
    return {
        "vif": variance_inflation(run.problem),
        "residual_error": tests and tests.residual_error,
        "f_test": variance and {"f": variance.f, "p": variance.p},
        "anova": variance and asdict(variance),
        "likelihood_test": {"statistic": tests.statistic, "p": tests.p} if tests and not variance else None,
        "aic": tests and tests.aic,
        "bic": tests and tests.bic,
    }


def _scores(scores: Scores) -> dict[str, float | None]:
    is_linear = isinstance(scores, LinearScores)
    names = ("r2", "rmse", "mae") if is_linear else ("accuracy", "baseline", "log_loss", "auc")
    return {name: getattr(scores, name) for name in names}


def _cross_validation(fitted: Fitted) -> dict[str, Any] | None:
    """Returns `cv`. Like `train` and `test`, and unlike `unseen`, it is of the log if that was fitted."""
    if (found := fitted.cross_validation) is None:
        return None
    if found.problem.target.classes:
        return {"folds": found.folds.count, **_figures(found, fitted)}
    errors = found.problem.loss.judged_error(found.scores[0], found.problem.train.y())
    return {"folds": found.folds.count, "rmse": math.sqrt(errors.mean())}


def _unseen(found: HeldOut | None, fitted: Fitted) -> dict[str, Any] | None:
    if found is None:
        return None
    folds = found.folds
    how = "leave-one-out" if folds.is_leave_one_out else f"{folds.count} folds"  # not shown
    if folds.held_out < folds.count:
        how = f"{folds.held_out} of {folds.count} folds"  # not shown
    spec = found.problem.spec
    if column := spec.group or spec.order:
        how += f", grouped by {column}" if spec.group else f", in order of {column}"  # not shown
    return {**_figures(found, fitted), "how": how}


def _figures(found: HeldOut, fitted: Fitted) -> dict[str, float]:
    return {str(id): value for id, value in found.figures(fitted.state.threshold).items()}


def prediction_result(prediction: "Prediction", warnings: list[str]) -> dict[str, Any]:
    is_class = prediction.probabilities is not None
    uncertainty = ("probabilities",) if is_class else ("low", "high", "range", "mean_low", "mean_high")
    return {
        "prediction": prediction.value,
        "outside_data": bool(prediction.outside),
        **{name: getattr(prediction, name) for name in uncertainty},
        "warnings": [*warnings, *prediction.outside, *prediction.notes],
    }
