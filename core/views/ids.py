"""The ids and titles of the views in Check and in Data, by which the coach and lessons open them."""

from core.words import later

CHECK_VIEWS = {
    "penalty": later("Error against penalty"),
    "degree": later("Error against degree"),
    "rows": later("Error against rows"),
    "folds": later("Folds"),
    "test_rows": later("Test rows"),
    "confusion": later("Confusion matrix"),
    "roc": later("ROC curve"),
    "residuals": later("Errors"),
    "calibration": later("Calibration"),
    "qq": later("Q-Q plot"),
    "leverage": later("Leverage"),
    "bootstrap": later("How sure is the line?"),
    "path": later("Coefficient path"),
    "models": later("Models"),
    "coefficients": later("Coefficients"),
    "coefficient_plot": later("Intervals"),
    "scores": later("Scores"),
    "tests": later("Tests"),
}
EXPLORE_VIEWS = {"explore": later("Explore"), "pairs": later("Pairs"), "correlations": later("Correlations")}
