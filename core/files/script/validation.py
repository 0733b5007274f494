"""The part of a script that cross-validates."""

from core.files.script.code import Section, indented, lines
from core.files.script.data import has_fills
from core.files.script.model import penalty_code, scaling_code, scores_of
from core.training.problem import Problem
from core.words import tr


def validation_section(problem: Problem) -> Section:
    spec, rows = problem.spec, len(problem.train)
    if spec.folds in ("loo", rows):
        folds = "folds = np.arange(m)[:, None]"
    else:
        folds = f"folds = np.array_split(np.random.RandomState({spec.seed}).permutation(m), {spec.folds})"
    refilled = "X_all = np.column_stack(list(make_terms(train[rest]).values())).astype(float)[train]"
    independent = lines(
        "centred = X_all[rest][:, kept] - X_all[rest][:, kept].mean(axis=0)",
        "news = np.abs(np.diag(np.linalg.qr(centred / np.linalg.norm(centred, axis=0))[1]))",
        "kept = kept[np.flatnonzero(news > 1e-11)]  # nor do those that the earlier ones determine",
    )
    each_fold = lines(
        "rest = np.setdiff1d(np.arange(len(y_all)), held_out)",
        refilled * has_fills(problem),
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
        tr("Each fold of the training rows is held out in turn, and predicted by the best fit to the rest.")
    ]
    if any(feature.levels for feature in problem.recipe.features):
        notes.append(
            tr("The app also groups the labels anew in each fold, so rare ones can change its result.")
        )
    if problem.huber_delta and not spec.huber_delta:
        notes.append(tr("The app also chooses δ anew in each fold, which can change its result a little."))
    return Section(tr("Cross-validation"), " ".join(notes), code)
