"""The update rules, a file each. `settings.OPTIMIZER_LABELS` lists them by their files' names."""

from functools import cache
from importlib import import_module

from core.engine.optimizers.base import Optimizer
from core.engine.settings import OptimizerName


@cache
def optimizer(name: OptimizerName) -> Optimizer:
    return import_module(f"{__name__}.{name}").OPTIMIZER
