import csv
import os
from dataclasses import replace
from pathlib import Path

import pytest
from sklearn.linear_model import LinearRegression

from core.document import coursework
from core.document.changes import with_method
from core.document.coursework import Coursework
from core.document.opening import sample_project
from core.document.runs import finished
from core.errors import UserError
from core.files.project import save_project
from core.lessons import marking as folders
from core.lessons.course import Attempt, built_in
from core.lessons.marking import by_question, mark_folder, read_folder
from core.lessons.tasks import solved

RELEASED = Path(__file__).parents[1] / "files" / "released"


def first_lesson(name, choice, steps, helped=(), written=""):
    course = built_in("line-and-cost")
    work = coursework.opened(coursework.named(Coursework(), name), course.blank_record(0))
    for index in range(steps):
        attempt = Attempt(course, index)
        if index in helped:
            work = coursework.helped(work, attempt.id)
        elif attempt.choices:
            attempt.choose(min(choice, len(attempt.choices) - 1))
        attempt.outcome = attempt.outcome_of(solved(attempt.exercise))
        work = attempt.noted_in(work)
        if attempt.outcome.prompt:
            work = coursework.wrote(work, attempt.id, attempt.outcome.prompt, written)
    return coursework.left(work)


@pytest.fixture
def folder(tmp_path):
    folder, blank = tmp_path / "class", sample_project()
    (folder / "sent late").mkdir(parents=True)
    trained = blank.showing({"linear": finished(with_method(blank.tabs["linear"], optimizer="exact"))})
    save_project(
        replace(trained, coursework=first_lesson("Student B", 1, 5, written="No line hits all.")),
        folder / "1.dlab",
    )
    save_project(
        replace(blank, coursework=first_lesson("=A1+1", 2, 3, helped=[1])),
        folder / "sent late" / "renamed.zip",
    )
    (folder / "cut.dlab").write_bytes((folder / "1.dlab").read_bytes()[:300])
    (folder / "essay.docx").write_bytes(b"PK words")
    (folder / ".DS_Store").write_bytes(b"")
    return folder


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_gradebook_has_a_row_for_every_file_and_changes_none(folder, tmp_path):
    def contents():
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*.*")}

    before = contents()
    mark_folder(folder, tmp_path / "marks.csv")
    late, done, cut, essay = rows_of(tmp_path / "marks.csv")
    counts = ("lessons_done", "guesses", "guesses_right", "help_used", "written_answers", "challenges_passed")
    # The right choices are the third, second, first, none and second.
    assert [done[key] for key in counts] == ["1", "4", "2", "0", "1", "1"]
    assert [late[key] for key in counts] == ["0", "2", "1", "1", "0", "0"]
    assert (late["student"], late["file"], late["steps_done:line-and-cost"]) == (
        "'=A1+1",
        "sent late/renamed.zip",
        "3",
    )
    size, _, price = (column.values for column in sample_project().tabs["linear"].table.columns)
    assert float(done["train_r2"]) == pytest.approx(
        LinearRegression().fit(size[:, None], price).score(size[:, None], price)
    )
    assert (late["train_r2"], done["problem"], cut["lessons_done"]) == ("", "", "")
    assert "damaged" in cut["problem"] and "not a Descent Lab project" in essay["problem"]
    assert contents() == before


def test_the_gradebook_may_go_in_the_folder_but_never_over_a_hand_in(folder):
    for _ in range(2):
        assert len(mark_folder(folder, folder / "marks.csv")) == 4
    for name in ("1.dlab", "essay.docx"):
        with pytest.raises(UserError, match="overwrite"):
            mark_folder(folder, folder / name)


def test_each_question_has_the_guesses_and_the_writing_of_the_class(folder):
    first, second, third, _, challenge = by_question(read_folder(folder))
    assert [(tally.students, tally.was_right) for tally in first.tallies] == [
        (["=A1+1"], True),
        (["Student B"], False),
    ]
    assert (second.helped, challenge.passed) == (["=A1+1"], ["Student B"])
    assert third.written == [("Student B", "No line hits all.")] and "cost of zero" in str(third.prompt)


def test_projects_of_the_first_release_are_marked_too():
    papers = [paper for paper in read_folder(RELEASED) if paper.path.suffix == ".dlab"]
    assert all(paper.work for paper in papers) and any(step.guess for paper in papers for step in paper.steps)


def test_a_wrong_folder_is_refused(folder, monkeypatch):
    with pytest.raises(UserError, match="no folder"):
        read_folder(folder / "1.dlab")
    monkeypatch.setattr(folders, "MAX_FILES", 3)
    with pytest.raises(UserError, match="too many"):
        read_folder(folder)


def test_a_subfolder_that_cannot_be_read_gets_a_row(folder, monkeypatch):
    (locked := folder / "J. Locked").mkdir()

    def refusing(real):
        def list_folder(path="."):
            if str(path) == str(locked):
                raise PermissionError(13, "Permission denied", str(path))
            return real(path)

        return list_folder

    # Permissions would not stop root.
    for name in ("scandir", "listdir"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    rows = [(paper.student, paper.file, paper.fault) for paper in read_folder(folder)]
    assert ("J. Locked", "J. Locked", "This folder cannot be read.") in rows and len(rows) == 5


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")
def test_linked_subfolders_are_read_once_and_a_loop_gets_a_row(folder, tmp_path):
    (elsewhere := tmp_path / "home" / "work").mkdir(parents=True)
    save_project(replace(sample_project(), coursework=first_lesson("Student C", 0, 1)), elsewhere / "c.dlab")
    links = {
        folder / "linked": elsewhere,
        folder / "a shortcut": folder / "sent late",
        folder / "above": tmp_path,
        elsewhere / "back": folder,
    }
    for link, target in links.items():
        link.symlink_to(target)
    papers = read_folder(folder)
    assert [paper.file for paper in papers if paper.work] == [
        "sent late/renamed.zip",
        "1.dlab",
        "linked/c.dlab",
    ]
    loops = {paper.file for paper in papers if "leads back" in paper.fault}
    assert loops == {"a shortcut", "above", "linked/back"}
