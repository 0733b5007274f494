"""A score in the few characters that a narrow column has."""

import math

from core.formatting import number, percent

SHARES = ("Accuracy", "Majority", "Precision", "Recall")
RATIOS = ("R²", "Adjusted R²", "AUC", "F1")


def score_text(name: str, value: float | None) -> str:
    if name in SHARES:
        return percent(value)
    if value is not None and name in RATIOS and abs(value) < 100:
        return f"{value:.3f}"
    if value is not None and 1e7 <= abs(value) < math.inf:
        return f"{value:.1e}".replace("e+0", "e").replace("e+", "e")
    return number(value, 3)
