import csv
import os
import zipfile
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import pytest
from msgspec import structs
from sklearn.linear_model import LinearRegression

from core.document import coursework
from core.document.changes import with_method
from core.document.coursework import Coursework, Person
from core.document.opening import sample_project
from core.document.runs import finished
from core.errors import UserError
from core.files.project import load_project, save_project
from core.language import use_language
from core.lessons.assignment import hand_out
from core.lessons.course import Attempt, built_in, from_source
from core.lessons.marking import folder as folders
from core.lessons.marking.class_list import ClassList, Enrolled, read_class_list
from core.lessons.marking.feedback import write_pages
from core.lessons.marking.folder import read_folder
from core.lessons.marking.gradebook import write_for_canvas, write_for_moodle, write_gradebook
from core.lessons.marking.marks import (
    NO_MARKS,
    Remark,
    Weights,
    change_marks,
    marks_path,
    merged,
    saved_marks,
    with_marks,
)
from core.lessons.marking.sheet import Sheet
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


def sheet_of(folder, marks=NO_MARKS):
    return Sheet(folder, read_folder(folder), marks)


def mark_folder(folder, output):
    return write_gradebook(Sheet(folder, read_folder(folder, [output]), NO_MARKS), output)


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
        assert mark_folder(folder, folder / "marks.csv") == 4
    for name in ("1.dlab", "essay.docx"):
        with pytest.raises(UserError, match="overwrite"):
            mark_folder(folder, folder / name)


def test_each_question_has_the_guesses_and_the_writing_of_the_class(folder):
    first, second, third, _, challenge = sheet_of(folder).questions
    assert [(tally.students, tally.was_right) for tally in first.tallies] == [
        (["=A1+1"], True),
        (["Student B"], False),
    ]
    assert (second.helped, challenge.passed) == (["=A1+1"], ["Student B"])
    assert "cost of zero" in str(third.prompt)


def test_projects_of_the_first_release_are_marked_too():
    papers = [paper for paper in read_folder(RELEASED) if paper.path.suffix == ".dlab"]
    assert all(paper.work for paper in papers) and any(step.guess for paper in papers for step in paper.steps)
    sheet = sheet_of(RELEASED)
    assert len(sheet.counted) == len(papers) and 0 < max(map(sheet.total, sheet.counted)) <= sheet.out_of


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
    loops = {paper.file for paper in papers if "already listed" in paper.fault}
    assert loops == {"a shortcut", "above", "linked/back"}


@cache
def whole_lesson():
    return first_lesson("", 1, 5)


def hand_in(folder, file, name, written, id="", time=1.0, partner=None):
    work = replace(
        coursework.named(whole_lesson(), name, id, partner), open_lesson="line-and-cost", handed_in=time
    )
    work = coursework.wrote(work, "training", work.in_progress.step("training").prompt, written)
    (folder / file).parent.mkdir(exist_ok=True, parents=True)
    save_project(replace(sample_project(), coursework=coursework.left(work)), folder / file)


def given(sheet, place, score, comment="", together=True):
    question = sheet.written[0]
    new = sheet.marks_for(question, sheet.groups(question, together)[place], Remark(score, comment))
    change = partial(with_marks, question=question.key, new=new)
    return sheet.under(change_marks(sheet.folder, sheet.marks, change))


def totals(sheet):
    return {entry.person.label: sheet.total(entry) for entry in sheet.counted}


def listing(*people):
    return structs.replace(NO_MARKS, class_list=tuple(Enrolled(Person(*each)) for each in people))


def test_guesses_and_challenges_score_themselves(folder):
    # The lesson has five guesses, one written answer and a challenge.
    # B has four guesses, two of them right, and the challenge. The other has two, one of them right.
    sheet = sheet_of(folder)
    assert (totals(sheet), sheet.out_of) == ({"Student B": 5, "=A1+1": 2}, 7)
    sheet = sheet.under(structs.replace(NO_MARKS, weights=Weights(2, 0.5, 10)))
    assert (totals(sheet), sheet.out_of) == ({"Student B": 15, "=A1+1": 2.5}, 21)


def test_marks_outlast_late_and_second_hand_ins(tmp_path):
    for name, written in (("A", "It bends."), ("B", " it  BENDS"), ("C", "No idea")):
        hand_in(tmp_path, f"{name}.dlab", name, written)
    sheet = given(given(sheet_of(tmp_path), 0, 1, "Good"), 1, 0.25)
    assert totals(sheet) == {"A": 6, "B": 6, "C": 5.25} and not sheet.reminder
    hand_in(tmp_path, "D.dlab", "D", "It bends")
    hand_in(tmp_path, "0 again.dlab", "c", "Now I know", id="03", time=2)
    os.utime(tmp_path / "0 again.dlab", (0, 0))
    sheet = sheet_of(tmp_path, saved_marks(tmp_path))
    _, (changed,) = sheet.groups(sheet.written[0])
    assert (changed.text, changed.earlier, changed.needs_a_look) == ("Now I know", "No idea", True)
    assert totals(sheet) == {"A": 6, "B": 6, "c (03)": 5.25, "D": 6}
    (earlier,) = (entry for entry in sheet.entries if entry.is_set_aside)
    assert "0 again.dlab" in earlier.problem
    assert not sheet.under(sheet.students.preferring(sheet.marks, earlier)).reminder
    assert totals(given(sheet, 1, 0, together=False)) == {"A": 6, "B": 5, "c (03)": 5.25, "D": 6}


def test_two_windows_and_a_damaged_file_lose_no_marks(tmp_path):
    for name in "AB":
        hand_in(tmp_path, f"{name}.dlab", name, name)
    one, other = sheet_of(tmp_path), sheet_of(tmp_path)
    first = given(one, 0, 1).marks
    assert totals(given(other, 1, 0.5)) == {"A": 6, "B": 5.5}
    assert totals(one.under(merged(first, given(other, 0, 0).marks))) == {"A": 6, "B": 5.5}
    with pytest.raises(UserError, match="from 0 to 1"):
        given(one, 0, 2)
    marks_path(tmp_path).write_bytes(b'{"format": "descent-lab ma')
    with pytest.raises(UserError, match="has not been changed"):
        given(one, 0, 1)
    assert marks_path(tmp_path).read_bytes() == b'{"format": "descent-lab ma'
    with pytest.raises(UserError, match="folder of hand-ins"):
        change_marks(marks_path(tmp_path).parent.parent, NO_MARKS, lambda marks: marks)


def test_namesakes_and_nameless_files_are_never_merged(tmp_path):
    hand_in(tmp_path, "1.dlab", "Student A", "x", id="1")
    hand_in(tmp_path, "2.dlab", "Student A", "y", id="2")
    for name in ("Student B_17_assignsubmission_file", "Student C_18_assignsubmission_file"):
        hand_in(tmp_path, f"{name}/houses.dlab", "", "z")
    sheet = sheet_of(tmp_path)
    assert [(e.person.label, e.counts, bool(e.problem)) for e in sheet.entries] == [
        *[("houses", True, False)] * 2,
        ("Student A (1)", True, True),
        ("Student A (2)", True, True),
    ]
    sheet = sheet.under(
        listing(("A Student", "01"), ("A Student", "02"), ("B Student", "03"), ("C Student", "04"))
    )
    assert [(entry.person.id, entry.paper.file[:9], entry.problem) for entry in sheet.entries] == [
        ("01", "1.dlab", ""),
        ("02", "2.dlab", ""),
        ("03", "Student B", ""),
        ("04", "Student C", ""),
    ]


@pytest.mark.parametrize(
    ("name", "id", "place", "doubt"),
    [
        ("uno ALUMNO", "", 0, ""),
        ("Numero Dos", "", 1, ""),
        ("甲 学生", "", 2, ""),
        ("Alumno Uno", "8", 0, "another student’s ID"),
        ("Nick", "7", 0, "with another name"),
        ("Same Name", "", None, "Several"),
        ("Same Name", "11", 4, ""),
        ("Alumno", "", None, "not in the class list"),
    ],
)
def test_who_a_name_means(name, id, place, doubt):
    people = (
        ("Alumno, Uno", "007"),
        ("Número Dos Tres", "008"),
        ("学生甲", "9"),
        ("Same Name", "10"),
        ("Same Name", "11"),
    )
    found, problem = ClassList(listing(*people).class_list).find(Person(name, id))
    assert (found, bool(problem)) == (place, bool(doubt)) and doubt in problem


CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (12)
    Points Possible,,,,,10
"A, Student",51,007,a,10B,3
"B, Student",52,008,b,10B,
"""


@pytest.mark.parametrize(
    ("content", "name", "id"),
    [
        (CANVAS.encode(), "A, Student", "007"),
        (
            b'"First name","Last name","ID number",Institution,"Email address"\nStudent,A,007,,a@x\n',
            "Student A",
            "007",
        ),
        (b"First name,Surname,ID number,Email address\nStudent,A,,a@x\n", "Student A", "a@x"),
        (
            "Класс 10Б\nФамилия;Имя;Индивидуальный номер\nПервый;Ученик;007\n".encode("utf-16"),
            "Ученик Первый",
            "007",
        ),
        ("学号,姓名\n007,学生甲\n".encode("utf-8-sig"), "学生甲", "007"),
        (b"007,Student A\n008,Student B\n", "Student A", "007"),
        (b"Student A\nStudent B\n", "Student A", ""),
    ],
)
def test_class_lists_as_gradebooks_export_them(tmp_path, content, name, id):
    (tmp_path / "list.csv").write_bytes(content)
    assert read_class_list(tmp_path / "list.csv")[0].person == Person(name, id)


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"size,price\n1,2\n",
        b"name,id\n",
        b'name\n"A\nB',
        b"PK\3\4 cut",
        bytes(range(256)),
        b"name\n" + b"A\n" * 3000,
    ],
    ids=len,
)
def test_what_is_no_class_list_is_refused(tmp_path, content):
    (tmp_path / "list.csv").write_bytes(content)
    with pytest.raises(UserError):
        read_class_list(tmp_path / "list.csv")


def test_what_is_given_back_suits_each_site_and_keeps_words_as_text(tmp_path):
    folder = tmp_path / "Week 1"
    hand_in(folder, "1.dlab", "Student A", "<script>x</script>", partner=Person("../<b>Visitor"))
    (tmp_path / "list.csv").write_text(CANVAS)
    sheet = given(sheet_of(folder), 0, 0.5, "<i>Why?")
    sheet = sheet.under(structs.replace(sheet.marks, class_list=read_class_list(tmp_path / "list.csv")))
    write_for_canvas(sheet, tmp_path / "canvas.csv")
    assert (tmp_path / "canvas.csv").read_text(encoding="utf-8-sig").splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Week 1",
        "Points Possible,,,,,7",
        '"A, Student",51,007,a,10B,5.5',
    ]
    write_for_moodle(sheet, tmp_path / "moodle.csv")
    assert rows_of(tmp_path / "moodle.csv") == [
        {"id": "007", "name": "A, Student", "total": "5.5", "feedback": "The computer's turn: <i>Why?"}
    ]
    assert write_pages(sheet, tmp_path / "pages") == len(list((tmp_path / "pages").iterdir())) == 2
    page = (tmp_path / "pages" / "A, Student 007.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;x" in page and "&lt;i&gt;Why?" in page and "5.5 out of 7" in page
    assert "Visitor" not in page and "B, Student" not in page


OWN_LESSON = """title = "Own"
setup.table = "x,y\\n1,3\\n2,5\\n3,7"
[[step]]
title = "One"
say = "Look."
task.say = "Train."
explain = "Secret explanation."
write = "Why?"
model_answer = "Secret: the slope is {slope}."
points = 3
"""


def test_a_hand_out_hides_its_answers_and_its_lessons_count_even_if_not_begun(tmp_path):
    path = tmp_path / "homework.dlab"
    save_project(hand_out([from_source(OWN_LESSON, "own.toml")]), path)
    with zipfile.ZipFile(path) as archive:
        assert b"Secret" not in path.read_bytes() + archive.read("project.json")
    project = load_project(path)
    work = project.coursework
    assert work.lessons[0].source == OWN_LESSON
    for name, source in (("A", OWN_LESSON.replace("= 3", "= 90")), ("B", OWN_LESSON), ("C", OWN_LESSON)):
        lessons = (replace(work.lessons[0], source=source), *whole_lesson().lessons)
        own = replace(work, student=name, lessons=lessons, is_hand_out=False)
        save_project(replace(project, coursework=own), tmp_path / f"{name}.dlab")
    sheet = sheet_of(tmp_path)
    assert (totals(sheet), sheet.out_of) == (dict.fromkeys("ABC", 0), 3)
    assert str(sheet.written[0].model_answer) == "Secret: the slope is 2."
    assert "teacher gave out" in sheet.entries[-1].problem
    last_week = replace(whole_lesson(), student="D", assigned=("line-and-cost",))
    save_project(replace(project, coursework=last_week), tmp_path / "D.dlab")
    save_project(replace(project, coursework=Coursework("A", handed_in=5)), tmp_path / "A again.dlab")
    sheet = sheet_of(tmp_path)
    assert sheet.out_of == 3 and "lessons that this one does not have" in sheet.counted[0].problem


def test_hand_ins_made_in_different_languages_hold_the_same_answers(tmp_path):
    for code in ("en", "ru", "zh"):
        use_language(code)
        work = first_lesson("Student A", 2, 5, written="No line hits all.")
        save_project(replace(sample_project(), coursework=work), tmp_path / f"{code}.dlab")
    use_language("es")
    english, *others = (load_project(path) for path in sorted(tmp_path.glob("*.dlab")))
    assert [other.coursework for other in others] == [english.coursework] * 2
    assert [other.tabs["linear"].spec.target for other in others] == ["цена", "价格"]
