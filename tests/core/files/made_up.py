"""Made-up tables, and the states and files that the tests build from them."""

import csv
import dataclasses
from dataclasses import replace

import numpy as np

from core.data.read.reader import read_text
from core.document.project import Origin, Project, TabState, ViewState
from core.files.format.version_1 import from_version_1
from core.model.settings import Method, Spec
from core.training.descend import descend, fit

HOSTILE = ['=HYPERLINK("x")', "<script>alert(1)</script>", 'a"b\'c\\n"""', "面积 $title"]


def homes_text(rows=60, seed=1):
    random = np.random.default_rng(seed)
    size, age = random.uniform(0.5, 3, rows).round(4), random.integers(1, 60, rows)
    town = random.integers(0, 3, rows)
    day = np.datetime64("2023-01-01") + random.integers(0, 500, rows)
    price = (90 + 70 * size - 0.6 * age + 15 * town + random.normal(0, 12, rows)).round(2)
    sold = np.where(size + random.normal(0, 1.2, rows) > 1.7, "yes", "no")
    grade = np.array(["low", "mid", "top"])[np.digitize(size + random.normal(0, 1.2, rows), [1.2, 2.3])]
    cells = zip(size, age, np.array(["Ash", "Elm", "Oak"])[town], day, price, sold, grade, strict=True)
    return "size,age,town,day,price,sold,grade\n" + "".join(",".join(map(str, row)) + "\n" for row in cells)


def homes(rows=60):
    return read_text(homes_text(rows), "homes.csv")


def hostile_table():
    """Its names and labels would do harm if they were taken for anything but text."""
    random = np.random.default_rng(2)
    rows = [[*random.normal(size=2).round(2), HOSTILE[row % 3], HOSTILE[row % 4 // 2]] for row in range(24)]
    text = "\n".join(
        ",".join('"' + str(cell).replace('"', '""') + '"' for cell in row) for row in [HOSTILE, *rows]
    )
    return read_text(text, HOSTILE[1])


def trained(table, method=None, **spec):
    method = method or Method()
    run = fit(table, Spec(**spec), method)
    return TabState(table, run.problem.spec, method, run)


def continued(state, *methods):
    run = state.run
    for method in methods:
        run = run.branch(len(run.steps) - 1, method)
        descend(run)
    return replace(state, run=run, method=methods[-1])


def whole_project():
    """Both tabs, with something in every field."""
    text = homes_text(30) + "oops,3,Ash,2023-02-03,100,no,low\n"
    table = replace(read_text("A title\n" + text, "homes.csv"), excluded=frozenset({2, 5}), about="Made up.")
    features = ("size", "town", "day")
    linear = trained(table, Method("momentum", steps=6), target="price", features=features, test_size=0.2)
    other = linear.run.branch(0, Method("minibatch", steps=4, batch_size=8, falling_rate=True))
    descend(other)
    linear = replace(
        continued(linear, Method("adam", steps=5)), position=8, kept=(other,), typed={"size": "1,5"}
    )
    logistic = trained(table, Method(init="random", steps=7), target="sold", features=("size",), l2=0.5)
    answer = ("Rates", "Too large", "What will happen?", "It diverges", "It diverged", True)
    looks = ViewState("check", ("size", True), {"view": "roc"})
    tabs = {"linear": linear, "logistic": replace(logistic, threshold=0.3, looks=looks, selected=(1, 4))}
    return Project(
        tabs,
        "logistic",
        "My notes\nsecond line é",
        from_version_1([answer]),
        Project({"logistic": logistic}, "logistic"),
    )


def plain(value):
    """Everything in a project as lists and dicts."""
    if hasattr(value, "objective"):
        return plain([value.table, value.spec, value.scaler])
    if isinstance(value, Origin):
        return None  # where a table came from is not saved
    if dataclasses.is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray):
        return value.tobytes()
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value


def read_csv(path, delimiter=","):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=delimiter))
