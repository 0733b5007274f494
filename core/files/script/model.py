"""The parts of a script that define the model and print the result."""

from core.files.script.code import Section, blocks, function, lines
from core.files.script.from_lecture import Copier
from core.formatting import exact
from core.lecture.penalties import Penalty
from core.training.problem import Problem
from core.words import tr


def scores_of(problem: Problem) -> str:
    return "Z @ theta.T" if problem.target.outputs > 1 else "Z @ theta"


def zeros_code(problem: Problem) -> str:
    return "np.zeros((len(classes), Z.shape[1]))" if problem.target.outputs > 1 else "np.zeros(Z.shape[1])"


def scaling_code(problem: Problem, has_test: bool) -> str:
    scaled = "{}" if problem.spec.scaling == "none" else "({} - centre) / scale"
    learned = {
        "standard": "centre, scale = X.mean(axis=0), X.std(axis=0)",
        "minmax": "centre, scale = X.min(axis=0), np.ptp(X, axis=0)",
        "none": "",
    }
    return lines(
        "m = len(y)",
        learned[problem.spec.scaling],
        f"Z = np.column_stack([np.ones(m), {scaled.format('X')}])",
        f"Z_test = np.column_stack([np.ones(len(y_test)), {scaled.format('X_test')}])" * has_test,
    )


def scaling_section(problem: Problem) -> Section:
    explanations = {
        "standard": tr("Z holds ones for the intercept, and then the terms, scaled to mean 0 and spread 1."),
        "minmax": tr("Z holds ones for the intercept, and then the terms, scaled to run from 0 to 1."),
        "none": tr("Z holds ones for the intercept, and then the terms as they are."),
    }
    code = scaling_code(problem, problem.test is not None)
    return Section(tr("The rows that descent works on"), explanations[problem.spec.scaling], code)


def penalty_code(problem: Problem) -> str:
    return lines(
        *(
            f"{name} = np.append(0, np.full(Z.shape[1] - 1, {exact(value)} / m))  # the intercept is free"
            for name, value in problem.spec.lambdas.items()
        )
    )


def penalty_methods(problem: Problem, method: str) -> dict[str, str]:
    """Returns the name and the definition of a function for each penalty that has this method of its own."""
    found = {}
    for name, penalty in zip(problem.twin.lambdas, problem.twin.penalties, strict=True):
        if getattr(type(penalty), method) is not getattr(Penalty, method):
            called = f"{type(penalty).__name__.lower()}_{method}"
            found[called] = Copier(penalty, strengths=name, **{method: called}).functions(method)
    return found


def loss_code(problem: Problem) -> tuple[str, str]:
    """Returns the functions that every script needs, and those that only its curvature does."""
    copier = Copier(problem.loss, value="loss", hessian="loss_hessian")
    needed = (
        ("value", "derivative") if problem.loss.link == "identity" else ("predict", "value", "derivative")
    )
    return copier.functions(*needed), copier.functions("hessian")


def model_section(problem: Problem) -> Section:
    scores = scores_of(problem)
    values, gradients = penalty_methods(problem, "value"), penalty_methods(problem, "gradient")
    cost = [f"np.mean(loss({scores}, y))", *(f"np.sum({name}(theta))" for name in values)]
    of_loss = "errors.T @ Z / len(y)" if problem.target.outputs > 1 else "Z.T @ errors / len(y)"
    gradient = [of_loss, *(f"{name}(theta)" for name in gradients)]
    code = blocks(
        penalty_code(problem),
        loss_code(problem)[0],
        *values.values(),
        *gradients.values(),
        *penalty_methods(problem, "shrink").values(),
        function("cost(theta, Z, y)", f"return {' + '.join(cost)}"),
        function(
            "gradient(theta, Z, y)", f"errors = derivative({scores}, y)", f"return {' + '.join(gradient)}"
        ),
    )
    sentences = [tr("A row's score is a weighted sum of its terms."), tr(problem.loss.explanation)]
    if values:
        sentences.append(tr("Large weights add a penalty."))
    return Section(tr("The model and its cost"), " ".join(sentences), code)


def result_section(problem: Problem) -> Section:
    is_softmax, is_scaled = problem.target.outputs > 1, problem.spec.scaling != "none"
    weights, bias = ("theta[:, 1:]", "theta[:, 0]") if is_softmax else ("theta[1:]", "theta[0]")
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
    centred = "theta[:, 0]" if problem.spec.l1 else "theta"
    test_scores = scores_of(problem).replace("Z", "Z_test")
    code = lines(
        'print(f"training cost: {cost(theta, Z, y):.10g}")',
        f'print(f"test cost: {{np.mean(loss({test_scores}, y_test)):.10g}}")' if problem.test else "",
        f"{centred} -= {centred}.mean(axis=0)  # only the differences between classes matter" * is_softmax,
        f"coefficients = {weights}{' / scale' * is_scaled}",
        f"intercept = {bias}{' - coefficients @ centre' * is_scaled}",
        shown_by_class if is_softmax else shown,
    )
    if is_scaled:
        return Section(
            tr("The result"), tr("Undoing the scaling gives the coefficients in the table's own units."), code
        )
    return Section(tr("The result"), tr("These are the coefficients in the table's own units."), code)
