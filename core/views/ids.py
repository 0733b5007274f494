"""These are the ids and titles of the views in Check and Data, by which the coach and lessons open them."""

from core.model.settings import Mode
from core.words import later

CHECK_VIEWS = {
    "effects": later("What each feature does"),
    "penalty": later("Error against penalty"),
    "degree": later("Error against degree"),
    "rows": later("Error against rows"),
    "folds": later("Folds"),
    "confusion": later("Confusion matrix"),
    "roc": later("ROC curve"),
    "actual": later("Errors"),
    "residuals": later("Residuals"),
    "calibration": later("Calibration"),
    "qq": later("Q-Q plot"),
    "leverage": later("Leverage"),
    "bootstrap": later("Bootstrap"),
    "path": later("Coefficient path"),
    "models": later("Models"),
    "coefficients": later("Coefficients"),
    "coefficient_plot": later("Intervals"),
    "scores": later("Scores"),
    "tests": later("Tests"),
    "anova": later("ANOVA"),
}
PLOTS_OF_ONE_MODE: dict[str, Mode] = {
    **dict.fromkeys(("confusion", "roc", "calibration"), "logistic"),
    **dict.fromkeys(("actual", "qq", "anova"), "linear"),
}
# Under these keys a tab remembers the Fit plot's kind and features, and the columns that Explore shows.
SCENE_KEYS = ("fit.scene", "fit.across", "fit.up")
EXPLORE_KEYS = ("explore.column", "explore.against", "explore.split")
EXPLORE_VIEWS = {
    "explore": later("Explore"),
    "histogram": later("Histogram"),
    "box_plot": later("Box plot"),
    "pairs": later("Pairs"),
    "correlations": later("Correlations"),
}
# A plot can be drawn with or without the marks of these tags. Each has a name and a tip.
EXTRAS = {
    "band": (later("Bands"), later("Show the shaded areas for the confidence and prediction intervals.")),
    "trail": (later("Earlier lines"), later("Show the lines of earlier steps.")),
    "best": (later("Best possible"), later("Show the best fit on the plot.")),
}
