"""How wrong one prediction is. `settings.LOSS_LABELS` lists those for numbers by their files' names."""

from importlib import import_module

from core.engine.losses.base import Loss, NumberLoss
from core.engine.losses.logistic import Logistic
from core.engine.losses.softmax import Softmax
from core.engine.settings import LossName

__all__ = ["Loss", "class_loss", "number_loss"]


def number_loss(name: LossName) -> type[NumberLoss]:
    return import_module(f"{__name__}.{name}").LOSS


def class_loss(outputs: int) -> Logistic | Softmax:
    return Logistic() if outputs == 1 else Softmax(outputs)
