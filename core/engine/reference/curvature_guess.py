"""What a quasi-Newton search takes the log loss's curvature to be, before its own steps have told it more."""

from dataclasses import dataclass, replace

import numpy as np

from core.engine.fast.log_loss import LogLoss
from core.table import Floats

# A direction that a sample hardly sees, such as a rare label's, is given this much of the average curvature.
UNSEEN = 0.02


@dataclass(frozen=True, eq=False)
class CurvatureGuess:
    """The curvature at zero, which the factor gives for nothing, or that with a correction."""

    objective: LogLoss
    # In the coordinates in which the curvature at zero is the same in every direction.
    correction: Floats | None = None

    def divide(self, gradient: Floats) -> Floats:
        """Curvature⁻¹ · gradient."""
        shape, inverse = self.objective.shape, self.objective.inverse_root
        even = gradient.reshape(shape).dot(inverse)
        if self.correction is not None:
            even = self.correction.dot(even.ravel()).reshape(shape)
        return (4 if shape[0] == 1 else shape[0]) * even.dot(inverse.T).ravel()

    def improved_by(self, sample: LogLoss, theta: Floats) -> "CurvatureGuess":
        """By how the sample's curvature changes from zero to θ: a ratio, in which its luck mostly cancels."""
        evening = np.kron(np.eye(self.objective.shape[0]), self.objective.inverse_root)

        def curvature(at: Floats) -> Floats:
            even = evening.T @ sample.curvature(at) @ evening
            return even + UNSEEN * np.diag(even).mean() * np.eye(len(even))

        try:
            root = np.linalg.cholesky(curvature(np.zeros_like(theta)))
            return replace(self, correction=root.T @ np.linalg.solve(curvature(theta), root))
        except np.linalg.LinAlgError:
            return self
