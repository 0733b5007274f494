"""The coach says what a run is doing at a step, why, and what would help."""

import math
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from core.analysis.coach.verdicts import Diagnosis, Fix, Review
from core.analysis.rate_guide import rate_guide
from core.analysis.warnings import ALWAYS_ZERO
from core.formatting import number
from core.model.settings import OPTIMIZER_LABELS, Spec
from core.training.plan import Plan
from core.training.planning import make_plan
from core.training.problem import Problem
from core.training.rates import E_FOLDS
from core.training.run import Run
from core.words import join_sentences, tr, trn

# A valley is narrow when it curves this many times more across than along.
NARROW = 10
# A run that needs more steps than this is crawling.
TOO_MANY_STEPS = 10_000
# A rate is blamed for crawling only if one this many times larger is safe.
MUCH_FASTER = 3
# With separated classes, a run has shown it once its cost is this near the lower bound.
SHOWS_SEPARATION = 0.05


def diagnose(run: Run, index: int = -1, review: Review | None = None, threshold: float = 0.5) -> Diagnosis:
    """Returns what the coach says at a step. A fault of the run comes before one of the model."""
    coach = _RunCoach(run, index % len(run.steps))
    with np.errstate(over="ignore", invalid="ignore"):
        said = coach.diagnose()
    if review is None or coach.status is None:
        return said
    # The review speaks of accuracy at the usual threshold. Whoever has moved it has seen the point.
    findings = [
        replace(found, fix=found.fix and coach.fixes.with_this_method(found.fix))
        for found in review.findings
        if found.kind != "majority" or threshold == 0.5
    ]
    if said.kind == "converged" and not findings:
        why = join_sentences([said.why, review.summary]) if threshold == 0.5 else said.why
        return replace(said, why=why, tone="good" if review.is_sound else "calm", others=review.remarks)
    if said.kind == "converged":
        headline = join_sentences([said.headline, findings[0].headline])
        return replace(findings[0], headline=headline, others=tuple(findings[1:]))
    cause = findings[0] if findings and findings[0].kind in ("leakage", "separated") else None
    if said.kind == "separated" and cause:
        return replace(cause, fix=cause.fix or said.fix, others=tuple(findings[1:]))
    return replace(said, others=tuple(findings))


class _RunCoach:
    def __init__(self, run: Run, index: int) -> None:
        self.run, self.index, self.problem = run, index, run.problem
        self.step, self.before = run.steps[index], run.steps[max(0, index - 1)]
        self.plan = run.plan_at(self.before.number)  # the plan that led here
        self.fixes = RunFixes(run, self.plan)
        self.status = run.status if index == len(run.steps) - 1 else None
        self.rate = float(self.plan.rate_at(self.before.number))

    def diagnose(self) -> Diagnosis:
        if self.status == "diverged":
            return self._diverged()
        if self.status == "converged":
            return self._converged()
        if self.status and self.problem.optimum.separated and self._is_near_the_bound():
            return self._separated()
        if self.index == 0 and self.status is None:
            return self._ready()
        is_left_to_auto = self.plan.method.optimizer == "auto" and self.plan.method.rate is None
        found = None if is_left_to_auto else self._overshooting() or self._crawling() or self._unsettled()
        return found or (self._stopped() if self.status else self._descending())

    def _ready(self) -> Diagnosis:
        how = str(self.plan.reason or tr(self.plan.rule.explanation))
        why = join_sentences([tr("Press Train to start."), how])
        return Diagnosis("ready", tr("Ready."), why, tone="calm")

    def _descending(self) -> Diagnosis:
        why = tr(self.plan.rule.explanation)
        if taking_over := self._taking_over():
            why = join_sentences([str(self.plan.reason), taking_over])
        return Diagnosis("descending", tr("Descending."), why, tone="calm")

    def _taking_over(self) -> str:
        plan, plans = self.plan, self.run.plans
        if plan is plans[0] or not plans[plans.index(plan) - 1].hands_over or not plan.reason:
            return ""
        method = tr(OPTIMIZER_LABELS[plan.optimizer])
        return tr("At step {step}, the method changed to {method}.", method=method, step=plan.first_step)

    def _converged(self) -> Diagnosis:
        if self.problem.design.perfect:
            why = trn(
                "After {count} step the model passes through every point: a perfect fit.",
                "After {count} steps the model passes through every point: a perfect fit.",
                self.step.number,
            )
        else:
            why = trn(
                "After {count} step, more training would not improve the model.",
                "After {count} steps, more training would not improve the model.",
                self.step.number,
            )
        why = join_sentences([why, self._taking_over()])
        return Diagnosis("converged", tr("Converged."), why, tone="calm")

    def _stopped(self) -> Diagnosis:
        steps = trn("It took {count} step.", "It took {count} steps.", self.step.number)
        why = join_sentences([steps, closeness(self.run, self.index)])
        if not self.plan.method.has_length:
            return Diagnosis("stopped", tr("Stopped."), why, self.fixes.better_method(), tone="calm")
        fix = self.fixes.with_method(tr("Run to the end"), steps=None, epochs=None)
        return Diagnosis("stopped", tr("Stopped at the step limit."), why, fix, tone="calm")

    def _diverged(self) -> Diagnosis:
        limit = self.plan.stable_below
        if limit and self.rate > limit:
            cause = tr(
                "The learning rate {rate} is too large. A rate below {limit} keeps training stable.",
                rate=self.rate,
                limit=number(limit, 5),
            )
        else:
            cause = tr("The learning rate {rate} is too large.", rate=self.rate)
        effect = tr("Each step jumps past the lowest cost and lands at a higher cost than before.")
        why = join_sentences([cause, effect])
        return Diagnosis("diverged", tr("Diverged."), why, self.fixes.safe_rate(), tone="bad")

    def _is_near_the_bound(self) -> bool:
        return self.step.cost <= self.problem.optimum.cost + SHOWS_SEPARATION

    def _separated(self) -> Diagnosis:
        why = tr(
            "On one side of a boundary, one class never appears. Larger weights then always lower the cost, "
            "so there is no best fit. The probabilities become too close to 0 or 1."
        )
        fix = self.fixes.other_model(tr("Add a penalty"), replace(self.problem.spec, l2=1.0))
        if not self.problem.target.classes:
            return Diagnosis("separated", tr("There is no best fit."), str(ALWAYS_ZERO()), fix)
        return Diagnosis("separated", tr("The classes are separated."), why, fix)

    def _overshooting(self) -> Diagnosis | None:
        problem, plan, step = self.problem, self.plan, self.step
        unstable = self.rate > (plan.stable_below or math.inf)
        if unstable and step.cost > self.before.cost:
            why = tr(
                "At the learning rate {rate}, this step jumped so far past the minimum that the cost rose.",
                rate=self.rate,
            )
            return Diagnosis("overshooting", tr("Overshooting."), why, self.fixes.safe_rate())
        has_typed_rate = plan.optimizer in ("batch", "newton") and plan.method.rate is not None
        if not (has_typed_rate and problem.loss.is_smooth):
            return None
        has_arrived = step.cost <= problem.optimum.cost * (1 + 1e-9) or problem.is_at_optimum(step.theta)
        if has_arrived or not (self._turns_back() or (unstable and self.status)):
            return None
        if plan.optimizer == "batch" and not unstable and problem.curvature.condition_number > NARROW:
            why = tr(
                "The graph of the cost is like a narrow valley: it curves {times} times more in one "
                "direction than in another. The steps cross from side to side and make little progress.",
                times=number(problem.curvature.condition_number, 2),
            )
            return Diagnosis("zigzagging", tr("Zigzagging."), why, self.fixes.rounder_bowl())
        why = tr(
            "At the learning rate {rate}, each step jumps past the minimum and has to turn back.",
            rate=self.rate,
        )
        return Diagnosis("overshooting", tr("Overshooting."), why, self.fixes.safe_rate())

    def _turns_back(self) -> bool:
        if self.problem.spec.l1:  # whose pull is not in the gradient
            earlier = self.run.steps[max(0, self.index - 2)]
            return bool((self.step.theta - self.before.theta) @ (self.before.theta - earlier.theta) < 0)
        if self.step.number == self.before.number + 1:
            return bool(self.step.gradient @ self.before.gradient < 0)
        if self.plan.optimizer == "newton":
            return self.rate > 1
        # The step before was not recorded, but the curvature says what becomes of the gradient.
        curvature = self.problem.curvature
        squares = np.square(self.step.gradient @ curvature.eigenvectors)
        return bool(squares @ (1 - self.rate * curvature.eigenvalues) < 0)

    def _unsettled(self) -> Diagnosis | None:
        plan = self.plan
        recent = self.run.steps[max(self.run.index_at(plan.first_step), self.index - 20) : self.index + 1]
        rises = sum(after.cost > before.cost * (1 + 1e-12) for before, after in pairwise(recent))
        is_stochastic = 0 < plan.batch_size < len(self.problem.train)
        # Steps of a fixed size can jump between two places of equal cost.
        is_stuck = not is_stochastic and len(recent) > 20 and self.step.cost >= recent[0].cost * (1 - 1e-13)
        if plan.method.falling_rate or not (rises >= 2 or is_stuck):
            return None
        fix = self.fixes.with_method(tr("Use a falling rate"), falling_rate=True)
        if not is_stochastic:
            earlier, later = (np.mean(half) for half in np.array_split([step.cost for step in recent], 2))
            optimum = self.problem.optimum
            is_settling = len(recent) <= 20 or later - optimum.cost < 0.7 * (earlier - optimum.cost)
            if is_settling or not self.status or plan.stable_below is not None or optimum.separated:
                return None
            cause = tr("The steps do not get smaller near the minimum, so they keep jumping over it.")
            why = join_sentences([cause, closeness(self.run, self.index)])
            return Diagnosis("zigzagging", tr("Zigzagging."), why, fix)
        cause = trn(
            "Each step uses only {count} row, so the cost sometimes rises and never stays at its minimum.",
            "Each step uses only {count} rows, so the cost sometimes rises and never stays at its minimum.",
            plan.batch_size,
        )
        why = join_sentences([cause, closeness(self.run, self.index)])
        return Diagnosis("noisy", tr("Noisy."), why, fix, tone="calm")

    def _crawling(self) -> Diagnosis | None:
        plan, problem = self.plan, self.problem
        slow = ""
        if problem.optimum.separated:
            slow = self._slow_fall()
        elif plan.optimizer == "batch" and problem.loss.is_smooth:
            slow = self._slow_pace()
        elif self._has_slowed() and self._replanned(plan.method.rate).out_of_reach:
            slow = tr("At this speed, training will not reach the best fit.")
        if not slow:
            return None
        automatic = self._replanned(rate=None)
        is_brisk = (
            plan.optimizer != "batch"
            or problem.optimum.separated
            or automatic.rate * problem.curvature.smallest_eigenvalue * TOO_MANY_STEPS > E_FOLDS
        )
        if is_brisk and not automatic.out_of_reach and automatic.rate >= MUCH_FASTER * plan.rate:
            cause = tr("The learning rate is much smaller than it could be.")
            label = tr("Use a faster rate ({rate})", rate=automatic.rate)
            fix = self.fixes.automatic_rate(label, automatic.rate)
        else:
            cause = tr(
                "The graph of the cost is like a long, narrow valley. Its steep sides need a small "
                "learning rate, so the steps along the valley are very short."
            )
            fix = self.fixes.rounder_bowl()
        return Diagnosis("crawling", tr("Very slow."), join_sentences([slow, cause]), fix)

    def _replanned(self, rate: float | None) -> Plan:
        start = self.run.steps[self.run.index_at(self.plan.first_step)].theta
        method = replace(self.plan.method, optimizer=self.plan.optimizer, rate=rate)
        return make_plan(self.problem, method, start)

    def _has_slowed(self) -> bool:
        halfway = self.run.steps[self.run.index_at((self.plan.first_step + self.step.number) / 2)]
        best = self.problem.optimum.cost
        return bool(self.status) or self.step.cost - best > 0.9 * (halfway.cost - best)

    def _slow_fall(self) -> str:
        """Separated classes have no best fit to measure the way to, so only the cost can tell."""
        best = self.problem.optimum.cost
        is_far = self.step.cost - best > (self.run.steps[0].cost - best) / 2
        if is_far and self.status and self.step.number and self.plan.method.rate:
            return tr("The cost has fallen less than half of the way to its minimum.")
        return ""

    def _slow_pace(self) -> str:
        plan, problem = self.plan, self.problem
        was, now = (problem.twin.rms_score(s.theta - problem.optimum.theta) for s in (self.before, self.step))
        if not (now and self.index) or problem.is_at_optimum(self.step.theta) or now > was:
            return ""
        pace = math.log(was / now) / (self.step.number - self.before.number)
        if pace * TOO_MANY_STEPS > E_FOLDS:
            return ""
        if plan.method.falling_rate and not self._replanned(plan.method.rate).out_of_reach:
            return ""  # slowing down is what was asked for
        if pace < 1e-12:
            return tr(
                "At this speed, training needs more than a million million steps to reduce the distance "
                "to the best fit by 90%."
            )
        return trn(
            "At this speed, training needs about {count} step to reduce the distance to the best fit by 90%.",
            "At this speed, training needs about {count} steps to reduce the distance to the best fit by "
            "90%.",
            int(float(f"{math.log(10) / pace:.2g}")),
        )


def closeness(run: Run, index: int = -1) -> str:
    """Returns a sentence on how near a step is to the best fit."""
    problem, step = run.problem, run.steps[index]
    if problem.optimum.separated:
        return tr("There is no best fit to reach: the cost can always fall a little more.")
    if problem.is_at_optimum(step.theta):
        return tr("The parameters match the exact best fit to 7 digits.")
    best = 0.0 if problem.design.perfect else problem.optimum.cost
    if not best:
        return tr("The cost is {cost}, and the lowest possible is 0.", cost=number(step.cost, 3))
    excess = step.cost / best - 1
    if excess > 9:
        return tr(
            "The cost is {times} times as large as the lowest possible cost.", times=number(excess + 1, 2)
        )
    if excess > 1e-6:
        return tr("The cost is {share}% above the lowest possible cost.", share=number(100 * excess, 2))
    return tr("The cost is almost the lowest possible, but the parameters have not reached the best fit yet.")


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
        """Types the rate in under `auto`, which with no rate at all might choose another method."""
        return self.with_method(label, rate=rate if self.plan.method.optimizer == "auto" else None)

    def other_model(self, label: str, spec: Spec) -> Fix:
        return self.with_this_method(Fix(label, spec))

    def safe_rate(self) -> Fix:
        rate = rate_guide(self.problem, self.plan, self.run.steps[0].theta).automatic
        return self.automatic_rate(tr("Use a safe rate ({rate})", rate=rate), rate)

    def rounder_bowl(self) -> Fix:
        is_unscaled = self.problem.spec.scaling != "standard"
        if is_unscaled and E_FOLDS * _condition_number_once_scaled(self.problem) < TOO_MANY_STEPS:
            return self._scaling()
        return self._automatic_method()

    def better_method(self) -> Fix | None:
        """Offers the automatic method or, where that is what stopped, scaling."""
        method = self.plan.method
        if method.optimizer != "auto" or method.rate is not None or method.falling_rate:
            return self._automatic_method()
        return None if self.problem.spec.scaling == "standard" else self._scaling()

    def _scaling(self) -> Fix:
        return self.other_model(tr("Scale the features"), replace(self.problem.spec, scaling="standard"))

    def _automatic_method(self) -> Fix:
        label = tr("Choose the method for me")
        return self.with_method(label, optimizer="auto", rate=None, falling_rate=False)


def _as_chosen(spec: Spec) -> Spec:
    """Returns the spec without `keep_redundant`, which follows from the method."""
    return replace(spec, keep_redundant=False)


def _condition_number_once_scaled(problem: Problem) -> float:
    """Estimates the condition number that scaling would leave, since it cannot undo correlation."""
    spreads = problem.factor.deviations[:-1] / problem.scaler.scale
    inflation = np.square(np.linalg.norm(problem.twin.inverse_root[1:], axis=1) * spreads)
    return float(max(inflation.max() * np.sqrt(len(inflation)), problem.spec.l2 / len(problem.train)))
