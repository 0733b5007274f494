"""For each question with choices: the start of the true one, and why it is true of the run."""

import numpy as np
from pytest import approx


def same(t, *facts):
    return all(t(fact) == approx(t(f"before.{fact}"), rel=1e-6) for fact in facts)


def rose(t, fact):
    return t(fact) > t(f"before.{fact}")


def fell(t, fact):
    return t(fact) < t(f"before.{fact}")


def has_no_lower_neighbour(t):
    nudges = np.random.default_rng(1).normal(0, 100, (200, 2))
    return min(t.now.cost_at(t.now.optimum + nudge) for nudge in nudges) > t("best.cost")


def beats_the_lines_through_two_dots(t):
    """Such as the one from the first dot to the last, and the one that touches the most."""
    x, y = t.now.x, t.now.y
    pairs = [[i, j] for i in range(len(y)) for j in range(i) if x[i, 1] != x[j, 1]]
    lines = np.linalg.solve(x[pairs], y[pairs][..., None])[..., 0]
    return np.mean((lines @ x.T - y) ** 2, axis=1).min() / 2 > t("best.cost")


RIGHT_ANSWERS = {
    "What makes a line good?": ("The one that keeps all its misses small", beats_the_lines_through_two_dots),
    "Big misses count more": (
        "It falls to a quarter",
        lambda t: (2 * t("mae"), 4 * t("cost")) == approx((t("before.mae"), t("before.cost"))),
    ),
    "Beat the computer": ("No", has_no_lower_neighbour),
    "The computer's turn": ("Above zero", lambda t: t.now.status == "converged" and t("cost") > 1),
    "A map of what?": ("One whole line", lambda t: t("parameters") == 2),
    "Round one ring": ("Another line, with the same cost", lambda t: same(t, "cost") and rose(t, "slope")),
    "What training moves": (
        "The dot will move",
        lambda t: np.array_equal(t.now.optimum, t.before.optimum) and fell(t, "cost"),
    ),
    "Start somewhere else": (
        "At the same line",
        lambda t: t("start.slope") and same(t, "slope", "intercept"),
    ),
    "How long is a step?": ("By far more", lambda t: t("move_w") > 100 * t("rate")),
    "The second step": ("Shorter", lambda t: 0 < t("move_w") < t.now.path[1][1]),
    "Bigger still": ("Arrive, but in more", lambda t: t.now.status == "converged" and rose(t, "steps")),
    "Over the edge": ("Get worse", lambda t: t("rises") == t("steps") and t("rate") > t("rate_limit")),
    "A race": (
        "One in the middle",
        lambda t: t("run1.rate") < t("fastest.rate") < t("run4.rate") < t("run4.rate_limit") < t("run5.rate"),
    ),
    "Flat is not finished": (
        "Not always",
        lambda t: t("gap") > 1 and t.now.cost_at(t.now.path[100]) == approx(t("cost"), rel=1e-4),
    ),
    "Which way is down?": ("A bent one", lambda t: t("start.angle") > 30),
    "Make the bowl round": ("Far fewer", lambda t: 5 * t("steps") < t("before.steps")),
    "Is it a better line?": ("The same price", lambda t: same(t, "prediction", "slope")),
    "Big numbers, steep walls": ("Fly off", lambda t: t("rate") > t("rate_limit") and rose(t, "cost")),
    "Scaling is not magic": ("No", lambda t: t("start.angle") > 5),
    "One epoch each": (
        "Stochastic",
        lambda t: t("epochs") == t("run1.epochs") == 1 and t("cost") < t("run1.cost"),
    ),
    "Uphill?": ("Yes, and often", lambda t: t("rises") > t("steps") / 4),
    "A short cut": ("No, the same line", lambda t: same(t, "slope", "intercept")),
    "The same fact twice": ("It leaves no single", lambda t: t("left_out") == 1),
    "Too few rows": ("Endlessly many", lambda t: t("left_out") == 1 and t("cost") < 1e-12),
    "No formula at all": ("No, it will take a few", lambda t: 1 < t("steps") < 10),
    "Let it bend": ("Yes", lambda t: abs(t.now.theta[2]) > 1 and fell(t, "rmse")),
    "More bends": ("Lower it", lambda t: fell(t, "rmse")),
    "A fair test": ("Much larger", lambda t: t("test_rmse") > 2 * t("rmse")),
    "Simpler can be better": (
        "Worse in training, better",
        lambda t: rose(t, "rmse") and fell(t, "test_rmse"),
    ),
    "A fine for big weights": ("Raise it", lambda t: rose(t, "rmse") and fell(t, "test_rmse")),
    "Too much of a good thing": ("Raise it", lambda t: t("test_rmse") > 2 * t("before.test_rmse")),
    "A line for yes or no": ("More than 1", lambda t: t("prediction") > 1),
    "Bend it into an S": ("A little below", lambda t: 95 < t("chance") < 100),
    "Two ways to be wrong": ("No", lambda t: t("false_alarms") and t("misses")),
    "Be more careful": ("Fewer false alarms, but", lambda t: fell(t, "false_alarms") and rose(t, "misses")),
    "Does the model change?": ("It stays the same", lambda t: same(t, "chance") and 20 < t("chance") < 50),
    "Real data": ("Over $100,000", lambda t: t("mae") > 100_000),
    "One odd row": (
        "By thousands",
        lambda t: 2_000 < t("slope") - t("before.slope") < 10_000 and fell(t, "highest"),
    ),
    "Off the edge of the data": ("Less than nothing", lambda t: t("prediction") < 0 and t("lowest") > 100),
    "A slope is not a cause": ("It will lower", lambda t: t("slope:bedrooms") < 0 < t("before.slope")),
}
