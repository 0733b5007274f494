"""Results as strict JSON."""

import json
import math
from typing import Any

from core.analysis.coefficients import INTERCEPT, class_of_each_output
from core.analysis.inference import infer
from core.analysis.prediction import Prediction
from core.analysis.scores import LinearScores, Scores
from core.cli.source import Fitted
from core.engine.run import Run
from core.table import Floats
from core.views.description import scores_of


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
        "mode": problem.spec.mode,
        "target": problem.target.name,
        "features": problem.spec.features,
        "optimizer": run.plan.optimizer,
        "rate": None if run.plan.optimizer == "exact" else run.plan.rate,
        "steps": run.last.number,
        "rows_used": problem.rows_used,
        "rows_skipped": problem.table.rows - problem.rows_used,
        "cost": run.last.cost,
        **_parameters(run),
        "train": _scores(scores["train"]),
        "test": _scores(scores["test"]) if "test" in scores else None,
        "classes": problem.target.classes or None,
        "diagnosis": {
            "kind": diagnosis.kind,
            "headline": diagnosis.headline,
            "why": diagnosis.why,
            "fix": diagnosis.fix and diagnosis.fix.label,
        },
        "warnings": fitted.warnings,
        "seconds": {"read": fitted.read_seconds, "fit": fitted.fit_seconds},
    }


def _parameters(run: Run) -> dict[str, Any]:
    problem, model = run.problem, run.model
    inference = infer(problem, run.last.theta)
    errors = inference.std_errors if inference else model.coefficients * math.nan
    asked = [term.name for term in problem.all_terms]
    used = [INTERCEPT, *(term.name for term in model.recipe.terms)]

    def by_term(values: Floats, left_out: float | None) -> dict[str, float | None]:
        return dict.fromkeys([INTERCEPT, *asked], left_out) | dict(zip(used, values.tolist(), strict=True))

    result: dict[str, dict[str | None, Any]] = {"intercept": {}, "coefficients": {}, "std_errors": {}}
    for k, label in enumerate(class_of_each_output(model)):
        coefficients = by_term(model.coefficients[k], 0.0)
        result["intercept"][label] = coefficients.pop(INTERCEPT)
        result["coefficients"][label] = coefficients
        result["std_errors"][label] = by_term(errors[k], None)
    return {key: by_class.get(None, by_class) for key, by_class in result.items()}


def _scores(scores: Scores) -> dict[str, float | None]:
    names = ("r2", "rmse", "mae") if isinstance(scores, LinearScores) else ("accuracy", "log_loss", "auc")
    return {name: getattr(scores, name) for name in names}


def prediction_result(prediction: Prediction, warnings: list[str]) -> dict[str, Any]:
    result = {"prediction": prediction.value, "outside_data": bool(prediction.outside)}
    sureness: dict[str, Any] = {"low": prediction.low, "high": prediction.high}
    if prediction.probabilities is not None:
        sureness = {"probabilities": prediction.probabilities}
    return result | sureness | {"warnings": [*warnings, *prediction.outside]}
