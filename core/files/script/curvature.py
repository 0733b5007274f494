"""Writes the functions that a script needs for Newton's method, BFGS and the exact optimum."""

from collections.abc import Callable

from core.files.script.code import Copier, array, blocks, function, lines
from core.files.script.fitting import loss_code, penalty_methods, scores_of, zeros_code
from core.lecture.losses import NumberLoss
from core.solvers.interior_point import CENTRING
from core.solvers.newton import ENOUGH_GAIN, FLAT_ENOUGH, MAX_TRIALS, make_bfgs
from core.training.problem import Problem


def _factors(problem: Problem) -> str:
    explanation = '"""Factors Z as Q @ R, which keeps the digits that forming Z.T @ Z would lose."""'
    penalised = lines(
        "# The penalty acts like extra rows whose target is 0.",
        "Q, R = np.linalg.qr(np.vstack([Z, np.diag(np.sqrt(m * l2))]))",
        "return Q[:m], R",
    )
    return function("factors()", explanation, penalised if problem.spec.l2 else "return np.linalg.qr(Z)")


def _hessian(problem: Problem) -> str:
    curvatures = penalty_methods(problem, "curvature")
    parts = [
        f"loss_hessian(Z, {scores_of(problem)}, y) / m",
        *(f"np.diag({name}(theta).ravel())" for name in curvatures),
    ]
    return blocks(
        loss_code(problem)[1], *curvatures.values(), function("hessian(theta)", f"return {' + '.join(parts)}")
    )


def _newton_direction(problem: Problem) -> str:
    if problem.spec.l1:
        gradient = "gradient(theta, Z, y).ravel()"
        body = f"return lasso_direction(theta.ravel(), {gradient}, hessian(theta)).reshape(theta.shape)"
    elif problem.is_least_squares:
        body = "Q, R = factors()\nreturn np.linalg.solve(R, R @ theta - Q.T @ y)"
    else:
        for_softmax = lines(
            "H, k = hessian(theta), len(classes)",
            "# Raising every score alike changes nothing. Some curvature that way gives H an inverse.",
            'H += np.tile(np.einsum("jajb->ab", H.reshape(theta.shape * 2)), (k, k)) / k**2',
        )
        body = lines(
            for_softmax if problem.target.outputs > 1 else "H = hessian(theta)",
            "H += np.diag(1e-14 * np.diag(H) + 1e-100)  # for directions with next to no curvature",
            "return np.linalg.solve(H, gradient(theta, Z, y).ravel()).reshape(theta.shape)",
        )
    return function("newton_direction(theta)", body)


_LASSO_DIRECTION = '''\
def lasso_direction(theta, g, H):
    """Returns the step to the minimum of a quadratic with gradient g and Hessian H, plus the L1 penalty."""
    w, strengths, is_settled = theta.copy(), np.resize(l1, len(theta)), False
    damped = H + np.diag(1e-13 * np.diag(H) + 1e-200)
    for _ in range(100 + 20 * len(w)):
        slope = g + H @ (w - theta)
        signs = np.where(w == 0, -np.sign(slope), np.sign(w))
        active = (w != 0) | (strengths == 0)
        if is_settled:  # the weight at 0 with the steepest slope may join
            excess = np.where(active, 0, np.abs(slope) - strengths * (1 + 1e-9))
            if excess.max() <= 0:
                break
            active[excess.argmax()] = True
        move = np.zeros(len(w))
        move[active] = -np.linalg.solve(damped[active][:, active], (slope + strengths * signs)[active])
        # It goes only as far as the first weight that reaches 0.
        room = np.divide(-w, move, out=np.ones(len(w)), where=(strengths > 0) & (move * signs < 0))
        is_settled = room.min() >= 1
        w = w + min(1, room.min()) * move
        if not is_settled:
            w[room.argmin()] = 0
    return theta - w'''


def _bfgs_direction(problem: Problem) -> str:
    twin, outputs = problem.twin, problem.target.outputs
    if problem.loss.link != "logit":
        guess = [f"guess = np.diag(1 / (np.mean(Z**2, axis=0){' + l2' if twin.l2 else ''}))"]
    else:
        guess = [f"at_zero = Z.T @ Z / m{' + np.diag(l2)' if twin.l2 else ''}"]
        if len(twin.null_space):
            guess.append(f"null_space = {array(twin.null_space_rows)}")
            guess.append("at_zero[1:, 1:] += null_space.T @ null_space  # collinear terms leave no curvature")
        inverse = "4 * np.linalg.inv(at_zero)"
        if outputs > 1:
            inverse = f"{outputs} * np.kron(np.eye({outputs}), np.linalg.inv(at_zero))"
        guess.append(f"guess = {inverse}")
    direction = "divide_by_curvature(g)"
    if twin.l1:
        direction = "lasso_direction(theta, g, np.linalg.inv(divide_by_curvature(np.eye(len(g)))))"
    return blocks(
        lines(*guess),
        function("first_guess(vectors)", "return vectors @ guess"),
        Copier(make_bfgs(twin, [])).functions("divide_by_curvature"),
        function("bfgs_direction(theta, g)", f"return {direction}"),
    )


def _line_search(problem: Problem) -> str:
    ridge = " + np.sum(l2 * theta**2)" if problem.spec.l2 else ""
    lasso = " + np.sum(l1 * (np.abs(theta) - np.abs(theta - direction)))" if problem.spec.l1 else ""
    has_long_steps = problem.loss.link != "identity"
    longest = lines(
        "longest = 10 + 2 * typical_score(theta)  # where the cost is almost straight, a step would leap",
        "rate = longest / max(longest, typical_score(direction))",
    )
    typical = f"return np.sqrt(np.sum(({scores_of(problem)}) ** 2) / m{ridge})"
    return blocks(
        function("typical_score(theta)", typical) if has_long_steps else "",
        function(
            "line_search(theta, direction, may_lengthen=False)",
            '"""Takes the whole step, or one that is halved or doubled until it gains enough."""',
            longest if has_long_steps else "rate = 1",
            "before, too_short, too_long = cost(theta, Z, y), 0, np.inf",
            f"promised = np.vdot(gradient(theta, Z, y), direction){lasso}",
            f"for _ in range({MAX_TRIALS}):",
            "    after = theta - rate * direction",
            f"    if not cost(after, Z, y) <= before * (1 + 1e-13) - {ENOUGH_GAIN} * rate * promised:",
            "        too_long = rate",
            "    elif may_lengthen and (",
            f"        np.vdot(gradient(after, Z, y), direction) > {FLAT_ENOUGH} * promised > 1e-13 * before",
            "    ):",
            "        too_short = rate",
            "    else:",
            "        return after",
            "    rate = min(2 * rate, (too_short + too_long) / 2)",
            "return theta - too_short * direction",
        ),
    )


def _optimum(problem: Problem) -> str:
    loss, spec = problem.loss, problem.spec
    if problem.is_least_squares and not spec.l1:
        return function(
            "optimum()",
            '"""Solves the normal equation."""',
            "Q, R = factors()",
            "return np.linalg.solve(R, Q.T @ y)",
        )
    if not isinstance(loss, NumberLoss) or loss.delta is None:
        return function(
            "optimum()",
            f"theta = {zeros_code(problem)}",
            "for _ in range(30):",
            "    before, theta = theta, line_search(theta, newton_direction(theta))",
            "    if np.allclose(theta, before, rtol=1e-9, atol=0):",
            "        break",
            "return theta",
        )
    bound = "delta" if loss.delta else "1"
    lasso_rows = lines(
        "# Each weight's L1 penalty is one more row, whose target is 0.",
        f"A, b = np.vstack([A, np.diag(m * l1 / {bound})[1:]]), np.append(b, 0 * l1[1:])",
        "softness = np.append(softness, 0 * l1[1:])",
    )
    exact_zeros = lines(
        "is_idle = np.abs(theta * np.linalg.norm(A, axis=0))[1:] <= 1e-7 * np.linalg.norm(b)",
        f"theta[1:][is_idle & (np.abs(duals[m:]) < 0.999999 * {bound})] = 0",
    )
    return function(
        "optimum()",
        '"""Uses an interior point method, in which each row has a dual variable within a bound."""',
        f"A, b, softness = Z, y - np.median(y), np.full(m, {int(loss.delta > 0)})",
        lasso_rows if spec.l1 else "",
        "theta = np.zeros(Z.shape[1])",
        f"ridge = np.diag({'m * l2' if spec.l2 else 'theta'})",
        f"room, parts = np.full((2, len(b)), float({bound})), np.maximum([-b, b], 0) + np.mean(np.abs(b))",
        "first_gap = np.mean(room * parts)",
        "for _ in range(200):",
        "    duals, gap = (room[1] - room[0]) / 2, np.mean(room * parts)",
        "    if gap <= 1e-15 * first_gap:",
        "        break",
        f"    aims, stiffness = {CENTRING} * gap / room, parts / room",
        "    weights = 1 / (softness + stiffness.sum(axis=0))",
        "    misfit = A @ theta - b - softness * duals - aims[0] + aims[1]",
        "    system, right = (A.T * weights) @ A + ridge, A.T @ (duals + weights * misfit) + ridge @ theta",
        "    move = -np.linalg.solve(system + np.diag(1e-15 * np.diag(system)), right)",
        "    room_moves = np.outer([-1, 1], weights * (A @ move + misfit))",
        "    part_moves = aims - parts - stiffness * room_moves",
        "    share = 0.99 / max(0.99, np.max(-room_moves / room), np.max(-part_moves / parts))",
        "    theta = theta + share * move",
        "    room, parts = room + share * room_moves, parts + share * part_moves",
        exact_zeros if spec.l1 else "",
        "theta[0] += np.median(y)",
        "return theta",
    )


_FUNCTIONS: dict[str, Callable[[Problem], str]] = {
    "factors(": _factors,
    "hessian(": _hessian,
    "lasso_direction(": lambda _: _LASSO_DIRECTION,
    "newton_direction(": _newton_direction,
    "bfgs_direction(": _bfgs_direction,
    "line_search(": _line_search,
    "optimum(": _optimum,
}


def functions_for(problem: Problem, code: str) -> str:
    """Returns the functions that this code calls, and those that they call. Each calls only earlier ones."""
    needed: list[str] = []
    for call, write in reversed(_FUNCTIONS.items()):
        if any(call in caller for caller in (code, *needed)):
            needed.insert(0, write(problem))
    return blocks(*needed)
