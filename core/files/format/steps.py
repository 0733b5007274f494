"""A run's steps as one array, a row for each."""

import math

import numpy as np

from core.files.format.archive import require
from core.lecture.optimizers import RULES
from core.model.settings import OPTIMIZER_LABELS
from core.progress import checkpoint
from core.solvers.twin import Step
from core.table import Floats
from core.training.problem import Problem
from core.training.run import Run
from core.words import later

# A row starts with the step's number, its cost, its test cost and a count of the vectors that the optimizer
# remembers. Then come θ, the gradient and those vectors.
_FIELDS = 4
_BAD_STEPS = later("The steps of one of its runs are impossible.")
_BAD_PLAN = later("The method of one of its runs is impossible.")


def step_rows(steps: list[Step]) -> Floats:
    vectors = 2 + max(len(step.memory) for step in steps)
    rows = np.zeros((len(steps), _FIELDS + vectors * len(steps[0].theta)))
    for row, step in zip(rows, steps, strict=True):
        checkpoint()
        test_cost = math.nan if step.test_cost is None else step.test_cost
        fields = step.number, step.cost, test_cost, len(step.memory)
        values = np.concatenate([fields, step.theta, step.gradient, *step.memory])
        row[: len(values)] = values
    return rows


def read_steps(values: Floats, count: int, problem: Problem) -> list[Step]:
    size = problem.parameter_count
    vector_counts = range(2, 3 + max(len(rule.remembers) for rule in RULES.values()))
    require(len(values) in [count * (_FIELDS + vectors * size) for vectors in vector_counts], _BAD_STEPS)
    rows = values.reshape(count, -1)
    numbers, costs, _, memories = rows[:, :_FIELDS].T
    vectors = rows[:, _FIELDS:].reshape(count, -1, size)
    require(np.isfinite(rows[:, :2]).all() and np.isfinite(vectors[:, :2]).all(), _BAD_STEPS)
    require((costs >= 0).all() and np.isin(memories, range(vectors.shape[1] - 1)).all(), _BAD_STEPS)
    is_counted = numbers[0] == 0 and numbers[-1] < 2**53 and (numbers == np.floor(numbers)).all()
    require(is_counted and (np.diff(numbers) > 0).all(), _BAD_STEPS)
    steps = []
    for (number, cost, test_cost, kept), own in zip(rows[:, :_FIELDS].tolist(), vectors, strict=True):
        checkpoint()
        memory = tuple(own[2 : 2 + int(kept)])
        steps.append(
            Step(int(number), own[0], cost, own[1], memory, None if problem.test is None else test_cost)
        )
    return steps


def check_plans(run: Run) -> None:
    firsts = [plan.first_step for plan in run.plans]
    require(firsts[0] == 0 and firsts == sorted(firsts) and firsts[-1] <= run.last.number, _BAD_PLAN)
    for plan in run.plans:
        require(plan.optimizer in OPTIMIZER_LABELS.keys() - {"auto"}, _BAD_PLAN)
        require(plan.rate > 0 and 0 <= plan.momentum < 1 and 0 <= plan.limit <= 2**53, _BAD_PLAN)
        require((plan.stable_below or 0) >= 0 and (plan.halves_after or 0) >= 0, _BAD_PLAN)
        require(plan.rule.takes_batches == bool(plan.batch_size), _BAD_PLAN)
        require(0 <= plan.batch_size <= len(run.problem.train), _BAD_PLAN)
    for step in run.steps[1:]:
        require(len(step.memory) == len(run.plan_at(step.number - 1).rule.remembers), _BAD_PLAN)
