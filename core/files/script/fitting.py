"""Writes the sections of a script that define the model, take the steps, print and cross-validate."""

from collections.abc import Iterator

from core.files.script.code import Copier, Section, array, blocks, function, indented, lines
from core.files.script.data import has_fills
from core.formatting import exact
from core.lecture.optimizers import BFGS, Newton, Rule
from core.lecture.penalties import Penalty
from core.model.settings import OPTIMIZER_LABELS, Method
from core.training.descend import new_rule
from core.training.plan import Plan
from core.training.problem import Problem
from core.training.run import Run
from core.words import join_sentences, tr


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
        f"Z_test = np.column_stack([np.ones(len(y_test)), {scaled.format('X_test')}])" if has_test else "",
    )


def scaling_section(problem: Problem) -> Section:
    explanations = {
        "standard": tr(
            "Z has a column of ones for the intercept, and then the terms, scaled to mean 0 and standard "
            "deviation 1."
        ),
        "minmax": tr(
            "Z has a column of ones for the intercept, and then the terms, scaled to run from 0 to 1."
        ),
        "none": tr("Z has a column of ones for the intercept, and then the terms as they are."),
    }
    code = scaling_code(problem, problem.test is not None)
    return Section(tr("The rows that gradient descent uses"), explanations[problem.spec.scaling], code)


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
    return Section(tr("The model and its cost"), join_sentences(sentences), code)


def result_section(problem: Problem) -> Section:
    is_softmax = problem.target.outputs > 1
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
    centring = f"{centred} -= {centred}.mean(axis=0)  # only the differences between classes matter"
    explanation = tr("These are the coefficients in the table's own units.")
    if problem.spec.scaling != "none":
        weights, bias = f"{weights} / scale", f"{bias} - coefficients @ centre"
        explanation = tr("Undoing the scaling gives the coefficients in the table's own units.")
    test_scores = scores_of(problem).replace("Z", "Z_test")
    code = lines(
        'print(f"training cost: {cost(theta, Z, y):.10g}")',
        f'print(f"test cost: {{np.mean(loss({test_scores}, y_test)):.10g}}")' if problem.test else "",
        centring if is_softmax else "",
        f"coefficients = {weights}",
        f"intercept = {bias}",
        shown_by_class if is_softmax else shown,
    )
    return Section(tr("The result"), explanation, code)


def descent_sections(run: Run) -> list[Section]:
    ends = [*(plan.first_step for plan in run.plans[1:]), run.last.number]
    sections = [_start(run)]
    for plan, end in zip(run.plans, ends, strict=True):
        if updates := end - plan.first_step:
            sentences = [tr(plan.rule.explanation)]
            if plan.halves_after is not None:
                sentences.append(tr("The learning rate gets smaller as the run goes on."))
            if plan.stable_below is None and plan.has_rate and not plan.batch_size:
                sentences.append(
                    tr(
                        "When gradient descent jumps back and forth, rounding errors grow. So after many "
                        "steps, this script's result can differ slightly from the app's."
                    )
                )
            code = steps_code(run.problem, plan, updates)
            sections.append(Section(tr(OPTIMIZER_LABELS[plan.optimizer]), join_sentences(sentences), code))
    return sections


def _start(run: Run) -> Section:
    theta, is_softmax = run.steps[0].theta, run.problem.target.outputs > 1
    how, code = tr("Every parameter starts at zero."), zeros_code(run.problem)
    if theta.any():
        how = tr("These parameters were drawn at random.")
        if run.plans[0].method.start:
            how = tr("These parameters were chosen by hand.")
        code = array(theta.reshape(run.problem.twin.shape) if is_softmax else theta)
    return Section(tr("The start"), how, f"theta = {code}")


def steps_code(problem: Problem, plan: Plan, updates: int) -> str:
    """Writes the loop that takes this many steps of a plan."""
    if not plan.has_rate:
        return "theta = optimum()" if problem.loss.link == "identity" else lines(*_search(problem))
    setup, loop = [f"rate = {exact(plan.rate)}"], []
    if plan.halves_after is not None:
        setup = [f"first_rate = {exact(plan.rate)}"]
        loop.append(f"rate = first_rate / (1 + step / {exact(plan.halves_after)})")
    if plan.batch_size:
        setup += [f"batch_size = {plan.batch_size}", "batches = int(np.ceil(m / batch_size))"]
        loop += [
            "epoch, batch = divmod(step, batches)",
            "if batch == 0:  # the rows are shuffled before each pass through them",
            f"    order = np.random.default_rng([{problem.spec.seed}, epoch]).permutation(m)",
            "rows = order[batch * batch_size : (batch + 1) * batch_size]",
            "g = gradient(theta, Z[rows], y[rows])",
        ]
    elif plan.rule is not Newton:
        loop.append("g = gradient(theta, Z, y)")
    needs, update = (
        _curvature_update(problem, plan) if plan.rule.uses_curvature else _gradient_update(problem, plan)
    )
    if plan.rule.uses_curvature and plan.method.rate is None:
        setup = []  # the line search chooses the rate
    loop_code = lines(f"for step in range({updates}):", indented(lines(*loop, update)))
    return blocks(needs, lines(*setup, loop_code)) if "def " in needs else lines(needs, *setup, loop_code)


def _gradient_update(problem: Problem, plan: Plan) -> tuple[str, str]:
    """Returns what the rule needs before the loop, and its update."""
    copier = Copier(new_rule(plan))
    needs, statements, direction = copier.inline("direction")
    direction = direction if direction.isidentifier() else f"({direction})"
    update = [statements, f"theta = theta - rate * {direction}"]
    for name in penalty_methods(problem, "shrink"):
        has_gain = plan.rule.gain is not Rule.gain
        needs = blocks(needs, copier.functions("gain") if has_gain else "")
        update.append(f"theta = {name}(theta, {'rate * gain()' if has_gain else 'rate'})")
    return needs, lines(*update)


def _curvature_update(problem: Problem, plan: Plan) -> tuple[str, str]:
    needs, update = "", ["direction = newton_direction(theta)"]
    if plan.rule is BFGS:
        needs = "visited = []"
        update = [
            f"visited = [*visited[-{BFGS.max_pairs}:], (theta.ravel(), g.ravel())]",
            "direction = bfgs_direction(*visited[-1]).reshape(theta.shape)",
        ]
    if plan.method.rate is not None:
        return needs, lines(*update, "theta = theta - rate * direction")
    lengthening = ", may_lengthen=True" if plan.rule is BFGS and not problem.spec.l1 else ""
    return needs, lines(*update, f"theta = line_search(theta, direction{lengthening})")


def _search(problem: Problem) -> Iterator[str]:
    optimum = problem.optimum
    yield "# No formula gives this optimum, so it is searched for, from zero.\ntheta = np.zeros_like(theta)"
    for name, steps in (("bfgs", optimum.bfgs_steps), ("newton", len(optimum.path) - 1 - optimum.bfgs_steps)):
        if steps:
            yield steps_code(problem, Plan(Method(), name), steps)


def validation_section(problem: Problem) -> Section:
    spec, rows = problem.spec, len(problem.train)
    if spec.folds in ("loo", rows):
        folds = "folds = np.arange(m)[:, None]"
    else:
        folds = f"folds = np.array_split(np.random.RandomState({spec.seed}).permutation(m), {spec.folds})"
    refilled = "X_all = np.column_stack(list(make_terms(train[rest]).values())).astype(float)[train]"
    independent = lines(
        "centred = X_all[rest][:, kept] - X_all[rest][:, kept].mean(axis=0)",
        "lengths = np.abs(np.diag(np.linalg.qr(centred / np.linalg.norm(centred, axis=0))[1]))",
        "kept = kept[np.flatnonzero(lengths > 1e-11)]  # nor do those that the earlier ones determine",
    )
    each_fold = lines(
        "rest = np.setdiff1d(np.arange(len(y_all)), held_out)",
        refilled if has_fills(problem) else "",
        "kept = np.flatnonzero(np.ptp(X_all[rest], axis=0))  # terms that are constant here tell nothing",
        "" if spec.is_penalised else independent,
        "X, y = X_all[rest][:, kept], y_all[rest]",
        "X_test, y_test = X_all[held_out][:, kept], y_all[held_out]",
        scaling_code(problem, has_test=True),
        penalty_code(problem),
        "theta = optimum()",
        f"unseen[held_out] = {scores_of(problem).replace('Z', 'Z_test')}",
    )
    shape = "(m, len(classes))" if problem.target.outputs > 1 else "m"
    predicted = "unseen" if problem.loss.link == "identity" else "predict(unseen)"
    name, error = "RMSE", f"np.sqrt(np.mean(({predicted} - y_all) ** 2))"
    if problem.target.classes:
        name, error = "log loss", "np.mean(loss(unseen, y_all))"
    code = lines(
        folds,
        f"X_all, y_all, unseen = X, y, np.zeros({shape})",
        "for held_out in folds:",
        indented(each_fold),
        f'print(f"cross-validated {name}: {{{error}:.10g}}")',
    )
    notes = [
        tr(
            "The training rows are split into folds. Each fold is predicted by a model that is fitted to "
            "all the other folds."
        )
    ]
    if any(feature.levels for feature in problem.recipe.features):
        notes.append(
            tr(
                "The app groups the rare labels separately for each fold, but this script does not. So "
                "their results can differ slightly."
            )
        )
    if problem.huber_delta and not spec.huber_delta:
        notes.append(
            tr(
                "The app chooses δ separately for each fold, but this script does not. So their results can "
                "differ slightly."
            )
        )
    return Section(tr("Cross-validation"), join_sentences(notes), code)
