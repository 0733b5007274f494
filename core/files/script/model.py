"""The parts of a script that define the model and print the result."""

from core.engine.problem import Problem
from core.files.script.code import Section, blocks, function, lines
from core.formatting import exact

_LINEAR = (
    "The prediction is a weighted sum of the terms, and the cost is half the mean squared error.",
    ("return Z @ theta",),
    ("return np.mean((predict(theta, Z) - y) ** 2) / 2",),
)
_SIGMOID = (
    "The sigmoid turns a weighted sum of the terms into the chance of the second class. "
    "The cost is the mean log loss.",
    (
        "score = np.clip(Z @ theta, -700, 700)  # any further, and exp would overflow",
        "return 1 / (1 + np.exp(-score))",
    ),
    (
        "score = Z @ theta",
        "# This is -y log(p) - (1 - y) log(1 - p), in a form that never takes the log of 0.",
        "return np.mean(np.logaddexp(0, score) - y * score)",
    ),
)
_SOFTMAX = (
    "Each class has a row of theta, which gives it a score. Softmax turns the scores into chances, "
    "and the cost is the mean log loss.",
    (
        "scores = Z @ theta.T",
        "powers = np.exp(scores - scores.max(axis=1, keepdims=True))",
        "return powers / powers.sum(axis=1, keepdims=True)",
    ),
    (
        "scores = Z @ theta.T",
        "return np.mean(np.logaddexp.reduce(scores, axis=1) - np.sum(y * scores, axis=1))",
    ),
)


def model_section(problem: Problem, needs_gradient: bool) -> Section:
    is_softmax, l2 = problem.target.outputs > 1, problem.spec.l2
    explanation, predict, loss = _LINEAR if problem.is_linear else _SOFTMAX if is_softmax else _SIGMOID
    slope = f"error{'.T' if is_softmax else ''} @ Z / len(y){' + penalty * theta' if l2 else ''}"
    penalty = lines(
        f"penalty = np.full(Z.shape[1], {exact(l2)} / m)", "penalty[0] = 0  # the intercept goes free"
    )
    code = blocks(
        penalty if l2 else "",
        function("predict(theta, Z)", *predict),
        function(f"{_loss_name(problem)}(theta, Z, y)", *loss),
        function("cost(theta, Z, y)", "return loss(theta, Z, y) + np.sum(penalty * theta**2) / 2")
        if l2
        else "",
        function("gradient(theta, Z, y)", "error = predict(theta, Z) - y", f"return {slope}")
        * needs_gradient,
    )
    return Section("The model and its cost", explanation + " Large weights add a penalty." * bool(l2), code)


def _loss_name(problem: Problem) -> str:
    return "loss" if problem.spec.l2 else "cost"


def result_section(problem: Problem) -> Section:
    is_softmax, is_scaled = problem.target.outputs > 1, problem.spec.scaling != "none"
    weights, bias = ("theta[:, 1:]", "theta[:, 0]") if is_softmax else ("theta[1:]", "theta[0]")
    explanation = "Undoing the scaling gives" if is_scaled else "These are"
    shown = lines(
        'print(f"intercept: {intercept:.10g}")',
        "for name, value in zip(terms, coefficients):",
        '    print(f"{name}: {value:.10g}")',
    )
    shown_by_class = lines(
        "for k, label in enumerate(classes):",
        '    print(f"intercept ({label}): {intercept[k]:.10g}")',
        "    for name, value in zip(terms, coefficients[k]):",
        '        print(f"{name} ({label}): {value:.10g}")',
    )
    centring = "theta = theta - theta.mean(axis=0)  # only the differences between classes matter"
    code = lines(
        'print(f"training cost: {cost(theta, Z, y):.10g}")',
        f'print(f"test cost: {{{_loss_name(problem)}(theta, Z_test, y_test):.10g}}")' if problem.test else "",
        centring if is_softmax else "",
        f"coefficients = {weights}{' / scale' * is_scaled}",
        f"intercept = {bias}{' - coefficients @ centre' * is_scaled}",
        shown_by_class if is_softmax else shown,
    )
    return Section("The result", f"{explanation} the coefficients in the table's own units.", code)
