import json
import random
import zipfile
from contextlib import suppress
from copy import deepcopy

import numpy as np
import pytest

from core.errors import UserError
from core.files.project import load_project, save_project
from core.files.report import write_report
from core.files.script import write_script
from core.files.spreadsheets import write_history, write_table
from core.training.descend import descend
from tests.core.files.made_up import whole_project


class Parts:
    """A sound project, taken apart so that a test can spoil it."""

    def __init__(self, path):
        self.path = path
        save_project(whole_project(), path)
        with zipfile.ZipFile(path) as archive:
            self.manifest = json.loads(archive.read("project.json"))
            self.arrays = {name: np.frombuffer(archive.read(name)).copy() for name in archive.namelist()[1:]}

    def column(self, index):
        return self.arrays[self.manifest["tables"][0]["columns"][index]["values"]]

    def steps(self):
        run = self.manifest["runs"][0]
        return self.arrays[run["steps"]].reshape(run["step_count"], -1)

    def load(self):
        with zipfile.ZipFile(self.path, "w") as archive:
            archive.writestr("project.json", json.dumps(self.manifest))
            for name, array in self.arrays.items():
                archive.writestr(name, array.tobytes())
        return load_project(self.path)


@pytest.fixture
def parts(tmp_path):
    return Parts(tmp_path / "work.dlab")


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda p: p.manifest.update(version=3, tabs="new"), "newer"),
        (lambda p: p.manifest.update(format="other"), "another program"),
        (lambda p: p.manifest.update(notes=3), "notes"),
        (lambda p: p.manifest["tabs"].pop("logistic"), "missing"),
        (lambda p: p.manifest["tabs"]["linear"].update(run=9), "missing"),
        (lambda p: p.manifest["tables"][0].update(excluded=[99]), "incomplete"),
        (lambda p: p.manifest["problems"][0]["spec"].update(degree=99), "degree"),
        (lambda p: p.manifest["problems"][0]["terms"].reverse(), "does not match its data"),
        (lambda p: p.manifest["problems"][0]["scale"].pop(), "does not match"),
        (lambda p: p.manifest["problems"][1].update(scale=[1e-300]), "does not match"),
        (lambda p: p.manifest["runs"][0]["plans"].reverse(), "runs is not valid"),
        (lambda p: p.manifest["runs"][0].update(step_count=5), "runs is not valid"),
        (lambda p: p.arrays.popitem(), "missing"),
        (lambda p: p.arrays.update({"arrays/0.f64": np.zeros(3, np.uint8)}), "is incomplete"),
        (
            lambda p: p.arrays.update({p.manifest["tables"][0]["columns"][1]["values"]: np.zeros(3)}),
            "incomplete",
        ),
        (lambda p: p.column(0).put(0, np.inf), "incomplete"),
        (lambda p: p.column(2).put(0, 3), "incomplete"),
        (lambda p: p.column(2).put(0, 0.5), "incomplete"),
        (lambda p: p.steps()[2].put(4, np.nan), "runs is not valid"),
        (lambda p: p.steps()[2].put(0, 9), "runs is not valid"),
        (lambda p: p.steps()[2].put(3, 0), "runs is not valid"),
    ],
)
def test_each_fault_is_refused_with_its_reason(parts, spoil, reason):
    spoil(parts)
    with pytest.raises(UserError, match=reason):
        parts.load()


def test_other_files_are_refused(tmp_path):
    path = tmp_path / "work.dlab"
    with pytest.raises(UserError, match="no file"):
        load_project(path)
    path.write_text("x,y\n1,2\n")
    with pytest.raises(UserError, match="not a Descent Lab project"):
        load_project(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("other.txt", "")
    with pytest.raises(UserError, match="missing"):
        load_project(path)


def test_changed_bytes_are_refused_or_change_nothing(parts):
    sound, chance, refused = parts.path.read_bytes(), random.Random(0), 0
    expected = load_project(parts.path).tabs["linear"].run.last.theta.tolist()
    for trial in range(200):
        data = bytearray(sound)
        # The zip's index is at the end, and has the most ways to go wrong.
        at = chance.randrange(len(data) - 900 if trial % 2 else 0, len(data))
        data[at : None if trial % 7 == 0 else at + 2] = chance.randbytes(2)
        parts.path.write_bytes(data)
        try:
            assert load_project(parts.path).tabs["linear"].run.last.theta.tolist() == expected
        except UserError:
            refused += 1
    assert refused > 100


def places(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(item, dict | list):
            yield from places(item)


def test_edited_contents_are_refused_or_usable(parts, tmp_path):
    chance, manifest, arrays, opened = random.Random(1), parts.manifest, parts.arrays, 0
    numbers = [0, 1, 2, -1, 0.5, 1e-300, 1e300, 10**30]
    for trial in range(60):
        parts.manifest, parts.arrays = deepcopy(manifest), deepcopy(arrays)
        everywhere = list(places(parts.manifest))
        if trial % 4:
            holder, key = chance.choice(everywhere)
            alike = [deepcopy(at[name]) for at, name in everywhere if name == key]
            holder[key] = chance.choice(chance.choice([numbers, alike, [None, "", [], True, "size"]]))
        else:
            array = chance.choice(list(parts.arrays.values()))
            array[chance.randrange(len(array))] = chance.choice([*numbers, np.nan, np.inf])
        with suppress(UserError):
            project = parts.load()
            opened += 1
            if opened % 8 == 0:  # it takes far longer than the rest
                write_report(project, tmp_path / "report.html")
            for state in project.tabs.values():
                write_table(state.table, tmp_path / "table.csv")
                write_script(state, tmp_path / "script.py")
                write_history(state.run, tmp_path / "history.csv")
                descend(state.run.branch(len(state.run.steps) // 2), one_step=True)
    assert 6 < opened < 54
