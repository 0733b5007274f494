"""The coach: what a run is doing at a step, why, and what would help."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import numpy as np

from core.analysis.coach.overfitting import is_overfit, remedy_for_overfitting
from core.analysis.coach.suggestions import (
    explained_share,
    is_poor,
    narrowness_once_scaled,
    remedy_for_poor_fit,
)
from core.analysis.rate_guide import rate_guide
from core.engine.plan import FOLDS, Plan, make_plan
from core.engine.run import Run
from core.engine.settings import OPTIMIZER_LABELS, Method, Spec
from core.formatting import counted, number, percent

Kind = Literal[
    "ready",
    "descending",
    "converged",
    "stopped",
    "crawling",
    "zigzagging",
    "overshooting",
    "diverged",
    "noisy",
    "separated",
    "overfitting",
    "poor",
]

# A run that needs more steps than this is crawling.
TOO_MANY_STEPS = 10_000
# A valley is narrow when it curves this many times more across than along.
NARROW = 10


@dataclass(frozen=True)
class Fix:
    label: str
    spec: Spec
    method: Method


@dataclass(frozen=True)
class Diagnosis:
    kind: Kind
    headline: str
    why: str
    fix: Fix | None = None


def diagnose(run: Run, index: int = -1) -> Diagnosis:
    with np.errstate(over="ignore", invalid="ignore"):
        return _Coach(run, index % len(run.steps)).diagnose()


class _Coach:
    def __init__(self, run: Run, index: int) -> None:
        self.run, self.index, self.problem = run, index, run.problem
        self.step, self.before = run.steps[index], run.steps[max(0, index - 1)]
        self.plan = run.plan_at(self.before.number)  # the plan that led here
        self.status = run.status if index == len(run.steps) - 1 else None
        self.rate = float(self.plan.rate_at(self.before.number))

    def diagnose(self) -> Diagnosis:
        if self.status == "diverged":
            return self._diverged()
        if self.status == "separated":
            return self._separated()
        if self.status == "converged":
            return self._overfitting() or self._poor() or self._converged()
        if self.index == 0 and self.status is None:
            return self._ready()
        found = self._overshooting() or self._crawling() or self._noisy()
        return found or (self._stopped() if self.status else self._descending())

    def _fix(self, label: str, spec: Spec | None = None, **method: object) -> Fix:
        if spec:
            method["rate"] = None  # a rate that suited this bowl may not suit another
        return Fix(label, spec or self.problem.spec, replace(self.plan.method, **method))  # type: ignore[arg-type]

    def _safe_rate(self) -> Fix:
        rate = rate_guide(self.problem, self.plan, self.run.steps[0].theta).automatic
        return self._fix(f"Use a safe rate ({number(rate)})", optimizer=self.plan.optimizer, rate=None)

    def _rounder_bowl(self) -> Fix:
        spec = self.problem.spec
        if spec.scaling != "standard" and FOLDS * narrowness_once_scaled(self.problem) < TOO_MANY_STEPS:
            return self._fix("Scale the features", replace(spec, scaling="standard"), start=None)
        return self._automatic_method()

    def _automatic_method(self) -> Fix:
        return self._fix("Choose the method for me", optimizer="auto", rate=None, falling_rate=False)

    def _ready(self) -> Diagnosis:
        method = OPTIMIZER_LABELS[self.plan.optimizer]
        because = f", because {self.plan.reason}" if self.plan.reason else ""
        return Diagnosis("ready", "Ready.", f"Press Train to start. {method} will be used{because}.")

    def _descending(self) -> Diagnosis:
        if self.plan.batch_size:
            rows = counted(self.plan.batch_size, "row")
            why = f"Each step follows the slope of just {rows}, downhill on average."
        elif self.plan.momentum:
            why = "Each step keeps some of the last one's speed, so it may roll past the bottom and back."
        elif self.plan.optimizer == "newton":
            why = (
                "Each step uses the curvature as well as the slope, and jumps to where the bottom should be."
            )
        else:
            why = "Each step goes down the slope, and the steps shrink as the slope flattens."
        return Diagnosis("descending", "Descending.", why)

    def _converged(self) -> Diagnosis:
        steps = counted(self.step.number, "step")
        why = f"After {steps} the slope is zero: no other parameters have a lower cost."
        if self.problem.perfect:
            why = f"After {steps} the model passes through every point: a perfect fit."
        return Diagnosis("converged", "Converged.", why)

    def _stopped(self) -> Diagnosis:
        why = f"After {counted(self.step.number, 'step')}, {closeness(self.run, self.index)}."
        if self.plan.method.steps is None:
            return Diagnosis("stopped", "Stopped.", why, self._automatic_method())
        return Diagnosis(
            "stopped", "Stopped at the step limit.", why, self._fix("Run to the end", steps=None)
        )

    def _diverged(self) -> Diagnosis:
        limit = self.plan.stable_below
        above = f" is above {number(limit, 5)}, so it" if limit and self.rate > limit else ""
        why = (
            f"The rate {number(self.rate)}{above} jumps across the valley and lands higher up the other "
            "side, again and again."
        )
        return Diagnosis("diverged", "Diverged.", why, self._safe_rate())

    def _separated(self) -> Diagnosis:
        why = (
            "A boundary can split some or all of the rows by class with no mistakes, so bigger weights "
            "always lower the cost and there is no best fit."
        )
        return Diagnosis(
            "separated", "Separated.", why, self._fix("Add a penalty", replace(self.problem.spec, l2=1.0))
        )

    def _overshooting(self) -> Diagnosis | None:
        plan, step, before = self.plan, self.step, self.before
        unstable = self.rate > (plan.stable_below or math.inf)
        if unstable and step.cost > before.cost:
            why = (
                f"At the rate {number(self.rate)} this step jumped so far past the bottom that the cost rose."
            )
            return Diagnosis("overshooting", "Overshooting.", why, self._safe_rate())
        if plan.optimizer not in ("batch", "newton") or plan.method.rate is None:
            return None
        has_arrived = step.cost <= self.problem.optimum.cost * (1 + 1e-9) or self.problem.is_at_optimum(
            step.theta
        )
        if has_arrived or not (self._turns_back() or (unstable and self.status)):
            return None
        if plan.optimizer == "batch" and not unstable and self._narrowness() > NARROW:
            why = (
                f"The valley curves {number(self._narrowness(), 2)} times more across than along, so the "
                "steps bounce between its walls and gain little."
            )
            return Diagnosis("zigzagging", "Zigzagging.", why, self._rounder_bowl())
        why = f"At the rate {number(self.rate)} each step jumps past the bottom and has to turn back."
        return Diagnosis("overshooting", "Overshooting.", why, self._safe_rate())

    def _turns_back(self) -> bool:
        if self.step.number == self.before.number + 1:
            return bool(self.step.gradient @ self.before.gradient < 0)
        if self.plan.optimizer == "newton":
            return self.rate > 1
        # The step before was not recorded, but the curvature says what becomes of the slope.
        bowl = self.problem.bowl
        return bool(np.square(self.step.gradient @ bowl.axes) @ (1 - self.rate * bowl.curvatures) < 0)

    def _narrowness(self) -> float:
        return self.problem.bowl.sharpest / self.problem.bowl.flattest

    def _noisy(self) -> Diagnosis | None:
        plan = self.plan
        if not 0 < plan.batch_size < len(self.problem.train) or plan.method.falling_rate:
            return None
        recent = self.run.steps[max(0, self.index - 20) : self.index + 1]
        rises = sum(after.cost > before.cost for before, after in pairwise(recent))
        if rises < 2:
            return None
        why = (
            f"Each step sees only {counted(plan.batch_size, 'row')}, so the cost sometimes rises and never "
            f"quite settles: {closeness(self.run, self.index)}."
        )
        return Diagnosis("noisy", "Noisy.", why, self._fix("Let the rate fall", falling_rate=True))

    def _crawling(self) -> Diagnosis | None:
        plan, problem = self.plan, self.problem
        slow = ""
        if plan.optimizer == "batch":
            slow = self._slow_pace()
        elif self._has_slowed() and self._replanned(plan.method.rate).out_of_reach:
            slow = "At this pace the optimum is out of reach"
        if not slow:
            return None
        automatic = self._replanned(rate=None)
        is_brisk = (
            plan.optimizer != "batch" or automatic.rate * problem.bowl.flattest * TOO_MANY_STEPS > FOLDS
        )
        if is_brisk and not automatic.out_of_reach and automatic.rate > plan.rate:
            fix = self._fix(
                f"Use a faster rate ({number(automatic.rate)})", optimizer=plan.optimizer, rate=None
            )
            return Diagnosis(
                "crawling", "Crawling.", f"{slow}: the rate is far smaller than it need be.", fix
            )
        why = f"{slow}: the valley is long and thin, and a rate that is safe across it barely moves along it."
        return Diagnosis("crawling", "Crawling.", why, self._rounder_bowl())

    def _replanned(self, rate: float | None) -> Plan:
        start = self.run.steps[self.run.index_at(self.plan.first_step)].theta
        return make_plan(
            self.problem, replace(self.plan.method, optimizer=self.plan.optimizer, rate=rate), start
        )

    def _has_slowed(self) -> bool:
        halfway = self.run.steps[self.run.index_at((self.plan.first_step + self.step.number) / 2)]
        best = self.problem.optimum.cost
        return bool(self.status) or self.step.cost - best > 0.9 * (halfway.cost - best)

    def _slow_pace(self) -> str:
        plan, problem = self.plan, self.problem
        if problem.optimum.separated or (plan.method.optimizer == "auto" and plan.method.rate is None):
            return ""
        was, now = (
            problem.objective.length(s.theta - problem.optimum.theta) for s in (self.before, self.step)
        )
        if not (now and self.index) or problem.is_at_optimum(self.step.theta) or now > was:
            return ""
        pace = math.log(was / now) / (self.step.number - self.before.number)
        if pace * TOO_MANY_STEPS > FOLDS:
            return ""
        if plan.method.falling_rate and not self._replanned(plan.method.rate).out_of_reach:
            return ""  # slowing down is what was asked for
        tenfold = f"{number(math.log(10) / pace, 2)} steps" if pace > 1e-12 else "trillions of steps"
        return f"At this pace it takes {tenfold} to get ten times closer"

    def _overfitting(self) -> Diagnosis | None:
        problem, step = self.problem, self.step
        if not is_overfit(problem, step):
            return None
        why = (
            f"The cost is {number(step.cost, 3)} on the training rows but {number(step.test_cost, 3)} on the "
            f"test rows: with {len(problem.recipe.terms):,} terms it has learned their noise."
        )
        fix = self._fix(*remedy_for_overfitting(problem), start=None)
        return Diagnosis("overfitting", "Converged, but overfitting.", why, fix)

    def _poor(self) -> Diagnosis | None:
        if not is_poor(self.problem):
            return None
        gain = percent(max(0, explained_share(self.problem)))
        why = (
            f"This is the best that these terms can do, and it is only {gain} "
            "better than always guessing the average."
        )
        remedy = remedy_for_poor_fit(self.problem)
        return Diagnosis("poor", "Converged on a poor model.", why, remedy and self._fix(*remedy, start=None))


def closeness(run: Run, index: int = -1) -> str:
    """How near a step is to the exact optimum, as a clause."""
    problem, step = run.problem, run.steps[index]
    if problem.optimum.separated:
        return "there is no optimum to reach"
    if problem.is_at_optimum(step.theta):
        return "it matches the exact optimum to 7 digits"
    best = 0.0 if problem.perfect else problem.optimum.cost
    if not best:
        return f"the cost is {number(step.cost, 3)}, and the optimum's is 0"
    excess = step.cost / best - 1
    if excess > 9:
        return f"the cost is {number(excess + 1, 2)} times the optimum's"
    if excess > 1e-6:
        return f"the cost is {number(100 * excess, 2)}% above the optimum's"
    return "the cost is within 0.0001% of the optimum's, but the parameters are not there yet"
