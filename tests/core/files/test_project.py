import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from core.data.editing import delete_rows, empty_table
from core.data.read.reader import read_text
from core.document.project import Project, TabState
from core.files.project import is_project, load_project, read_hand_in, save_project
from core.model.model import Scaler
from core.model.settings import OPTIMIZER_LABELS, Method, Spec
from core.progress import watched_by
from core.solvers.twin import Step
from core.table import Reading
from core.training.descend import descend
from core.training.problem import prepare
from core.training.run import start_run
from core.words import QUOTED, VERBATIM, Message
from tests.core.files.made_up import homes, hostile_table, plain, trained, whole_project

VERSION_1 = Path(__file__).with_name("released") / "two-houses.dlab"


def reopened(project, tmp_path):
    save_project(project, tmp_path / "work.dlab")
    return load_project(tmp_path / "work.dlab")


def alone(state):
    return Project({"linear": state}, "linear")


def test_everything_comes_back_and_what_was_shared_is_shared(tmp_path):
    project = whole_project()
    back = reopened(project, tmp_path)
    assert plain(back) == plain(project)
    linear = back.tabs["linear"]
    assert linear.table is back.tabs["logistic"].table is linear.run.problem.table
    assert linear.kept[0].problem is linear.run.problem


def test_a_message_comes_back_with_the_messages_and_lists_inside_it(tmp_path):
    inner = VERBATIM(text=(QUOTED(text="a"), QUOTED(text="b"), 1200))
    table = replace(homes(), reading=Reading(findings=(inner, Message("from.a.later.release", {"rows": 3}))))
    back = reopened(alone(TabState(table, Spec(), typed={"id": "1", "values": "2"})), tmp_path).tabs["linear"]
    known, unknown = back.table.reading.findings
    assert known == inner and "3" in str(unknown)
    assert back.typed == {"id": "1", "values": "2"}


def test_a_hand_in_is_read_without_its_arrays(tmp_path):
    project, path = whole_project(), tmp_path / "work.dlab"
    save_project(project, path)
    with zipfile.ZipFile(path) as archive:
        manifest = archive.read("project.json")
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("project.json", manifest)
    marked, run = read_hand_in(path), project.tabs["logistic"].run
    assert (marked.notes, marked.coursework) == (project.notes, project.coursework)
    chances = run.model.probabilities(run.problem.train.inputs())[1]
    assert marked.models["logistic"].train["accuracy"] == np.mean((chances >= 0.3) == run.problem.train.y())
    assert (marked.models["linear"].step, "rmse" in marked.models["linear"].test) == (8, True)


def test_the_format_has_every_field_of_a_step():
    assert set(Step._fields) == {"number", "theta", "cost", "gradient", "memory", "test_cost"}


@pytest.mark.parametrize("target", ["price", "sold", "grade"])
@pytest.mark.parametrize("optimizer", OPTIMIZER_LABELS)
def test_a_paused_run_goes_on_as_if_it_had_never_been_saved(tmp_path, target, optimizer):
    state = trained(homes(), Method(optimizer, steps=9), target=target, features=("size", "town"))
    paused = state.run.branch(4)
    run = reopened(alone(replace(state, run=paused)), tmp_path).tabs["linear"].run
    assert run.status is None
    descend(run)
    assert run.last.number == 9
    np.testing.assert_allclose(run.last.theta, state.run.last.theta, rtol=1e-12, atol=1e-14)


def test_predictions_agree_to_the_last_digit_on_a_machine_that_rounds_differently(tmp_path):
    problem = trained(homes(), target="price", features=("size", "day", "town"), degree=2).run.problem
    elsewhere = Scaler(problem.scaler.centre * (1 + 1e-14), problem.scaler.scale * (1 - 1e-14))
    first = start_run(prepare(problem.table, problem.spec, elsewhere), Method())
    descend(first)
    state = TabState(problem.table, problem.spec, run=first)
    run = reopened(alone(state), tmp_path).tabs["linear"].run
    inputs = state.run.problem.train.inputs()
    assert run.model.values(inputs).tolist() == state.run.model.values(inputs).tolist()


@pytest.mark.parametrize(
    "make",
    [
        lambda: TabState(empty_table(), Spec(target="gone")),
        lambda: TabState(delete_rows(empty_table(), range(10)), Spec()),
        lambda: trained(hostile_table()),
        lambda: trained(homes(), Method(rate=1e9), target="price"),
        lambda: trained(homes(), Method("adam", rate=1e300), target="sold"),
        lambda: trained(
            homes(), Method(start=tuple(np.array([1.5, 2.5]))), target="price", features=("size",)
        ),
        lambda: trained(read_text("x,y\n1,0\n2,0\n3,1\n4,1\n", "separated")),
    ],
)
def test_unusual_work_comes_back(tmp_path, make):
    project = alone(make())
    assert plain(reopened(project, tmp_path)) == plain(project)


def test_half_a_character_in_the_notes_does_not_stop_the_save(tmp_path):
    assert reopened(replace(whole_project(), notes="a\ud83db"), tmp_path).notes == "a?b"


def test_a_run_that_grows_during_the_save_is_saved_whole(tmp_path):
    state = trained(homes(), target="price")
    run, later = start_run(state.run.problem, state.method), iter(state.run.steps[1:])
    with watched_by(lambda _: run.steps.append(next(later))):
        save_project(alone(replace(state, run=run)), tmp_path / "work.dlab")
    steps = load_project(tmp_path / "work.dlab").tabs["linear"].run.steps
    assert len(steps) < len(run.steps)
    assert plain(steps) == plain(run.steps[: len(steps)])


def test_a_project_is_known_by_its_content_under_any_name(tmp_path):
    (tmp_path / "work.zip").write_bytes(VERSION_1.read_bytes())
    (tmp_path / "table.csv").write_text("PK,y\n1,2\n")
    found = [is_project(tmp_path / name) for name in ("work.zip", "new.DLAB", "table.csv", "none", ".")]
    assert found == [True, True, False, False, False]


def test_a_process_killed_in_mid_save_loses_nothing(tmp_path):
    path = tmp_path / "work.dlab"
    path.write_bytes(VERSION_1.read_bytes())
    code = """
import sys
import zipfile
from pathlib import Path
from core.files.project import save_project
from core.document.project import Project
from core.words import QUOTED, VERBATIM, Message
from core.progress import watched_by
from tests.core.files.made_up import whole_project

def pause(done):
    if done and done > 0.5:
        print("half way", flush=True)
        input()

project = whole_project()
with watched_by(pause):
    save_project(project, Path(sys.argv[1]))
"""
    pipe, root = subprocess.PIPE, Path(__file__).parents[3]
    with subprocess.Popen([sys.executable, "-c", code, path], stdin=pipe, stdout=pipe, cwd=root) as saver:
        assert saver.stdout.readline().strip() == b"half way"
        saver.kill()
    assert path.read_bytes() == VERSION_1.read_bytes()
