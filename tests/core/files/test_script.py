import ast
import json
import os
import runpy
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from core.analysis.folds import make_folds
from core.analysis.held_out import held_out
from core.data.editing import add_formula, with_test_rows
from core.data.read.reader import read_text
from core.data.samples import load_sample
from core.errors import UserError
from core.files.script import write_notebook, write_script
from core.model.settings import OPTIMIZER_LABELS, Method
from tests.core.files.made_up import continued, homes, homes_text, hostile_table, trained

TARGETS = ["price", "sold", "grade"]


def assert_prints_the_model(printed, state, rtol=1e-7):
    step, problem = state.run.steps[state.index], state.run.problem
    costs = [step.cost] + [step.test_cost] * bool(problem.test)
    expected = np.append(costs, problem.model(step.theta).coefficients)
    if problem.spec.folds:
        expected = np.append(expected, held_out(problem, make_folds(problem)).error)
    found = [float(line.rpartition(": ")[2]) for line in printed.splitlines()]
    np.testing.assert_allclose(found, expected, rtol=rtol, atol=1e-11)


@pytest.fixture
def check(tmp_path, capsys):
    def run_script(state, rtol=1e-7):
        path = tmp_path / "run.py"
        write_script(state, path)
        runpy.run_path(str(path))
        assert_prints_the_model(capsys.readouterr().out, state, rtol)
        return path.read_text(encoding="utf-8")

    return run_script


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("optimizer", OPTIMIZER_LABELS)
@pytest.mark.parametrize(("steps", "is_plain"), [(3, True), (20, False)])
def test_every_mode_and_method(check, target, optimizer, steps, is_plain):
    method = Method(optimizer, steps=steps, batch_size=16)
    spec = {"features": ("size", "age", "town", "day")}
    if not is_plain:
        method = replace(method, init="random", falling_rate=optimizer != "auto")
        spec |= {
            "l2": 0.7,
            "test_size": 0.2,
            "seed": 3,
            "degree": 2,
            "log_features": ("age",),
            "scaling": "minmax",
        }
    check(trained(homes(), method, target=target, **spec))


@pytest.mark.parametrize(
    ("spec", "method"),
    [
        ({"target": "price", "log_target": True}, Method()),
        ({"target": "price", "above": 200.0, "features": ("age", "town")}, Method()),
        ({"target": "grade", "positive": "mid"}, Method()),
        ({"target": "sold", "positive": "no"}, Method("newton", rate=0.5)),
        ({"target": "price", "scaling": "none", "degree": 2}, Method()),
        ({"target": "grade", "scaling": "none", "features": ("day", "size"), "degree": 2}, Method()),
        ({"target": "price", "features": ("size",), "degree": 8}, Method()),
        ({"target": "sold", "features": ("size",), "degree": 5}, Method()),
        ({"target": "price", "features": ("size",)}, Method(start=(3.0, -2.0), steps=5)),
        (
            {"target": "grade", "features": ("size",)},
            Method("newton", start=(12.0, -4.0, 0, 3, 1, 1), steps=3),
        ),
        ({"target": "price"}, Method(rate=50)),
        ({"target": "price"}, Method(steps=0)),
        ({"target": "price"}, Method("sgd")),
    ],
)
def test_other_settings(check, spec, method):
    check(trained(homes(150), method, **spec), rtol=1e-6)


@pytest.mark.parametrize("target", TARGETS)
def test_several_plans_up_to_the_current_step(check, target):
    state = trained(homes(), Method("adam", steps=4), target=target, features=("size", "age"))
    later = [
        Method(name, steps=4, falling_rate=True)
        for name in ("momentum", "sgd", "momentum", "newton", "exact")
    ]
    state = continued(state, *later)
    for position in (0, 4, 6, 11, 16, 17, None):
        check(replace(state, position=position))


@pytest.mark.parametrize("name", ["iris", "breast-cancer", "penguins"])
def test_separated_classes(check, name):
    target = "diagnosis" if name == "breast-cancer" else "species"
    check(trained(load_sample(name), target=target), rtol=1e-4)


@pytest.mark.parametrize(("target", "l2"), [("sold", 0.0)])
def test_a_large_table_whose_curvature_was_learned_from_the_steps(check, target, l2):
    state = trained(homes(60_000), target=target, features=("size", "age", "town"), degree=3, l2=l2)
    assert "BFGS" in check(replace(state, position=3))
    check(state, rtol=1e-6)


def test_skipped_rows_a_determined_term_and_a_label_only_in_the_test_rows(check):
    rows = [f"{x},{2 * x},{'rare' if x == 8 else 'ab'[x % 2]},{x * x % 7}" for x in range(12)]
    table = replace(read_text("\n".join(["x,twice,kind,y", *rows, ",1,a,2"]), "t"), excluded=frozenset({11}))
    states = [trained(table, test_size=0.3, seed=seed) for seed in range(8)]
    assert any("no training row" in str(note) for state in states for note in state.run.problem.design.notes)
    for state in states:
        check(state)


LOSSES = [
    ("price", "squared"),
    ("price", "absolute"),
    ("price", "huber"),
    ("sold", "squared"),
    ("grade", "squared"),
]


@pytest.mark.parametrize(("target", "loss"), LOSSES)
@pytest.mark.parametrize("optimizer", OPTIMIZER_LABELS)
def test_every_loss_and_method_with_the_lasso(check, target, loss, optimizer):
    if (loss, optimizer) != ("absolute", "newton"):
        method = Method(optimizer, steps=None if optimizer == "auto" else 6)
        spec = {"features": ("size", "age", "town", "day"), "loss": loss, "l1": 3.0, "l2": 0.01}
        check(trained(homes(61), method, target=target, **spec), rtol=1e-6)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("optimizer", ["batch", "bfgs"])
def test_redundant_terms_that_are_kept(check, target, optimizer):
    table = add_formula(homes(), "both", "size + age")
    spec = {"features": ("size", "age", "both"), "scaling": "minmax"}
    check(trained(table, Method(optimizer, steps=5), target=target, **spec))


def gappy(rows=60):
    header, *lines = homes_text(rows).splitlines()
    cells = [line.split(",") for line in lines]
    for row, own in enumerate(cells):
        own[0], own[2] = own[0] * (row % 3 > 0), own[2] * (row % 4 > 0)
    return read_text("\n".join([header.replace("age", "rest"), *map(",".join, cells)]), "gappy")


@pytest.mark.parametrize(("target", "loss"), LOSSES)
@pytest.mark.parametrize("more", [{"folds": 4, "test_size": 0.15}, {"folds": 3, "l1": 1.0, "l2": 2.0}])
def test_filled_blanks_chosen_terms_and_folds(check, target, loss, more):
    spec = {"features": ("size", "rest", "town"), "terms": ("size*rest",), "missing": "fill", "loss": loss}
    state = trained(gappy(121), Method("exact"), target=target, huber_delta=20, **spec, **more)
    # Many lines share the least absolute error here, and rounding chooses among them.
    assert "nanmedian" in check(state, rtol=1e-2 if loss == "absolute" else 1e-6)


def test_leaving_one_out_and_pooled_labels(check):
    check(trained(homes(25), target="price", features=("size", "age"), degree=2, folds="loo"))
    rows = [f"{x % 7},place {x % 3 if x % 2 else x},{x % 5}" for x in range(150)]
    state = trained(read_text("\n".join(["x,place,y", *rows]), "t"), target="y", features=("x", "place"))
    assert "place=(other)" in check(state)


@pytest.mark.parametrize(
    ("formula", "code"),
    [
        ("sqrt(size) / (age + 1)", "np.sqrt(size) / (age + 1)"),
        ("-size^2 - (age - 3)", "(-(size ** 2)) - (age - 3)"),
        ('(size > 2) + (town == "Elm")', "np.where(size > 2, 1.0, 0.0) + np.where(town == 1, 1.0, 0.0)"),
        ("1 < size <= 2 or not age > 9", "np.logical_not(age > 9)"),
        ('day > "2023-06-01"', "made, price = data.T"),
    ],
)
def test_formula_columns_are_worked_out_again(check, formula, code):
    table = add_formula(
        add_formula(homes(), "first", formula), "made", "first * 2" if code[0] != "m" else formula
    )
    assert code in check(trained(table, target="price", features=("made",)))


def test_test_rows_from_a_rule_or_a_second_file(check):
    spec = {"target": "price", "features": ("size",)}
    assert "flatnonzero(age > 40)" in check(trained(homes(), test_rows="age > 40", **spec))
    check(trained(homes(), test_rows='day > "2024-01-01"', **spec))
    check(trained(with_test_rows(homes(), read_text(homes_text(9, seed=4), "more")), **spec))


def test_names_in_any_alphabet_survive_redirected_output(tmp_path):
    write_script(trained(read_text("площадь,цена\n1,300\n2,500\n3,600\n", "t")), tmp_path / "run.py")
    narrow = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([sys.executable, tmp_path / "run.py"], capture_output=True, env=narrow, check=True)
    assert "площадь: " in done.stdout.decode()


def test_names_and_labels_stay_text(check):
    tree = ast.parse(check(trained(hostile_table(), l2=1.0)))
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    assert not names & {"alert", "HYPERLINK"}


def test_columns_named_like_python_or_like_the_script(check):
    names = ["y", "X", "np", "class", "print", "2 a", "data", "a b", "a-b", "%", "test", "len"]
    rows = np.random.default_rng(0).normal(size=(30, len(names))).round(2)
    table = read_text("\n".join(",".join(map(str, row)) for row in [names, *rows]), "t")
    check(trained(table, target="len", test_size=0.2))


def test_the_simplest_script_is_short_and_runs_alone(tmp_path):
    table = read_text("size,price\n1,300\n2,500\n", "t")
    path = tmp_path / "run.py"
    assert write_script(trained(table, Method("batch", 0.01, 10_000), scaling="none"), path) is None
    code = path.read_text()
    assert len(code.splitlines()) < 90
    assert [line for line in code.splitlines() if "import" in line] == ["import numpy as np"]
    printed = subprocess.run([sys.executable, "-I", path], capture_output=True, text=True, check=True).stdout
    assert "intercept: 100.0115" in printed and "size: 199.99285" in printed


def test_the_data_beside_it_never_replaces_a_file_and_is_not_repeated(tmp_path):
    mine = tmp_path / "run-data.csv"
    mine.write_text(homes_text())
    state = trained(homes(), target="price")
    beside = write_script(state, tmp_path / "run.py")
    assert beside == write_notebook(state, tmp_path / "run.ipynb") == tmp_path / "run-data-2.csv"
    assert mine.read_text() == homes_text()
    (tmp_path / "folder.py").mkdir()
    with pytest.raises(UserError):
        write_script(state, tmp_path / "folder.py")
    assert len(list(tmp_path.iterdir())) == 5


@pytest.mark.parametrize("rows", [30, 90])
def test_the_notebook_prints_the_same(tmp_path, capsys, monkeypatch, rows):
    state = trained(homes(rows), target="sold", features=("size", "town"), l2=1.0)
    write_notebook(state, tmp_path / "run.ipynb")
    notebook = json.loads((tmp_path / "run.ipynb").read_text(encoding="utf-8"))
    assert notebook["nbformat"] == 4
    monkeypatch.chdir(tmp_path)
    names = {}
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert_prints_the_model(capsys.readouterr().out, state)


@pytest.mark.parametrize("optimizer", OPTIMIZER_LABELS)
@pytest.mark.parametrize("more", [{}, {"l1": 40.0, "l2": 9.0, "folds": 3}])
def test_the_poisson_loss(check, optimizer, more):
    spec = {"target": "price", "features": ("size", "town"), "loss": "poisson", **more}
    text = check(trained(homes(), Method(optimizer, steps=12), **spec), rtol=1e-6)
    assert "return np.exp(scores)" in text
