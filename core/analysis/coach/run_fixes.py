"""The settings that the coach offers to a run."""

from dataclasses import replace
from typing import Any

import numpy as np

from core.analysis.coach.verdicts import Fix
from core.analysis.rate_guide import rate_guide
from core.engine.plan import Plan
from core.engine.problem import Problem
from core.engine.run import Run
from core.engine.settings import Spec
from core.engine.tuning.budget import E_FOLDS
from core.words import tr

# A run that needs more steps than this is crawling.
TOO_MANY_STEPS = 10_000


class RunFixes:
    def __init__(self, run: Run, plan: Plan) -> None:
        self.run, self.problem, self.plan = run, run.problem, plan

    def with_this_method(self, fix: Fix) -> Fix:
        """A rate and a start that suited this model may not suit another."""
        method = self.plan.method if fix.threshold else replace(self.plan.method, rate=None, start=None)
        return replace(fix, spec=_as_chosen(fix.spec), method=method)

    def with_method(self, label: str, **method: Any) -> Fix:
        return Fix(label, _as_chosen(self.problem.spec), replace(self.plan.method, **method))

    def automatic_rate(self, label: str, rate: float) -> Fix:
        """With no rate at all, the automatic method might be another one."""
        return self.with_method(label, rate=rate if self.plan.method.optimizer == "auto" else None)

    def other_model(self, label: str, spec: Spec) -> Fix:
        return self.with_this_method(Fix(label, spec))

    def safe_rate(self) -> Fix:
        rate = rate_guide(self.problem, self.plan, self.run.steps[0].theta).automatic
        return self.automatic_rate(tr("Use a safe rate ({rate})", rate=rate), rate)

    def rounder_bowl(self) -> Fix:
        spec = self.problem.spec
        if spec.scaling != "standard" and E_FOLDS * _narrowness_once_scaled(self.problem) < TOO_MANY_STEPS:
            return self.other_model(tr("Scale the features"), replace(spec, scaling="standard"))
        return self.automatic_method()

    def better_method(self) -> Fix | None:
        """Where Auto is what stopped, only scaling is left to try."""
        method, spec = self.plan.method, self.problem.spec
        if method.optimizer != "auto" or method.rate is not None or method.falling_rate:
            return self.automatic_method()
        scaled = replace(spec, scaling="standard")
        return None if spec == scaled else self.other_model(tr("Scale the features"), scaled)

    def automatic_method(self) -> Fix:
        return self.with_method(
            tr("Choose the method for me"), optimizer="auto", rate=None, falling_rate=False
        )


def _as_chosen(spec: Spec) -> Spec:
    """Whether redundant terms are kept follows from the method, and is no setting of the user's."""
    return replace(spec, keep_redundant=False)


def _narrowness_once_scaled(problem: Problem) -> float:
    """Roughly how much more the bowl would curve across than along. Scaling cannot undo correlation."""
    spreads = problem.factor.deviations[:-1] / problem.scaler.scale
    inflation = np.square(np.linalg.norm(problem.objective.inverse_root[1:], axis=1) * spreads)
    return float(max(inflation.max() * np.sqrt(len(inflation)), problem.spec.l2 / len(problem.train)))
