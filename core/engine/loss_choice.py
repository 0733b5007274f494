"""The loss that a design asks for, with Huber's δ chosen from its rows."""

from functools import partial

import numpy as np

from core.engine.design.design import MAX_KEPT_CELLS, Design
from core.engine.losses import Loss, class_loss, number_loss
from core.engine.losses.absolute import Absolute
from core.engine.losses.squared import Squared
from core.engine.objective import Objective
from core.engine.recipe.scaler import Scaler
from core.engine.reference.interior_point import straight_loss_optimum
from core.engine.settings import Spec, loss_is_not_for_classes
from core.errors import UserError
from core.words import tr


def choose_loss(design: Design) -> Loss:
    spec, train = design.spec, design.train
    if design.target.classes:
        if spec.loss != Spec.loss:
            raise loss_is_not_for_classes(spec.loss)
        return class_loss(design.target.outputs)
    kind, width = number_loss(spec.loss), len(train.recipe.terms) + 1
    if kind is not Squared and width * len(train) > MAX_KEPT_CELLS / 3:
        raise UserError(
            tr(
                "This loss can take up to {limit} rows × terms, and the model has {size}.",
                limit=MAX_KEPT_CELLS // 3,
                size=width * len(train),
            ),
            tr("Use the squared error, fewer features or a lower degree."),
        )
    return kind.chosen(spec, partial(_typical_error, design))


def _typical_error(design: Design) -> float:
    """The median size of the errors of an absolute fit, as the standard deviation of normal ones."""
    factor, sample = design.factor, design.train.sample(max(2_000, 5 * len(design.factor.means)))
    objective = Objective(sample, Scaler(factor.means[:-1], factor.deviations[:-1]), Absolute())
    errors = np.sort(np.abs(objective.X @ straight_loss_optimum(objective, 0) - objective.y))
    # Such a fit goes right through as many rows as it has parameters.
    typical = float(np.median(errors[min(objective.size, len(errors) - 1) :])) / 0.6745
    # Where most rows are on the line, the target's own spread has to stand in.
    spread = np.median(np.abs(objective.y - np.median(objective.y))) or factor.deviations[-1]
    return max(typical, float(spread) / 100) or 1.0
