import random
import re
from pathlib import Path

import pytest

from core.errors import UserError
from core.lessons.course import built_in
from core.lessons.draft import draft_in, draft_of, source_of
from core.lessons.facts import FACTS
from core.lessons.library import built_in_lessons
from core.lessons.mistakes import Mistakes
from core.lessons.reading import parse_lesson, read_source
from core.lessons.schema import MAX_BYTES, PLOTS, Lesson, LessonStep, Question, Setup, Task

RELEASED = sorted((Path(__file__).parent / "released").glob("*.toml"))
FORMAT = (Path(__file__).parents[3] / "docs" / "lesson-files.md").read_text(encoding="utf-8")
GOOD = """
title = "Mine"
[setup]
sample = "two-houses"
[[step]]
title = "One"
say = "Hello."
task.say = "Train."
explain = "Done."
[[step]]
title = "Two"
say = "There are {rows} rows."
setup = { rate = 0.1 }
guess = { question = "Which?", choices = ["a", "b"], answer = "a" }
task = { say = "Step.", until = "step" }
explain = "It costs {cost}."
"""


def open_lesson(text):
    return parse_lesson(text, "mine.toml")


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.stem)
def test_a_lesson_file_of_an_earlier_release_plays_as_notepad_saves_it(path, tmp_path):
    text = path.read_text(encoding="utf-8")
    (tmp_path / "mine.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert len(open_lesson(read_source(tmp_path / "mine.toml")).steps) == text.count("[[step]]")


@pytest.mark.parametrize(
    ("shared", "own", "show", "best"),
    [
        ("more = true", "setup = { data = true }", (), None),
        ('view = "Scores"', "", ("scores", "fit"), "always"),
        ('view = "Scores"', 'setup = { view = "Fit" }', (), None),
        ("", 'setup = { view = "Compare", best = "never" }', ("race", "fit"), "never"),
        ("", 'setup = { look = "surface" }', ("fit", "surface"), "always"),
        ('look = "profile"', 'show = ["landscape", "cost"]', ("profile", "cost"), None),
    ],
)
def test_the_old_fields_that_arranged_the_window_become_plots(shared, own, show, best):
    text = GOOD.replace("[setup]", f"[setup]\n{shared}").replace('"Hello."', f'"Hello."\n{own}')
    for lesson in (open_lesson(text), draft_in(text, "mine.toml")):
        assert (lesson.steps[0].show, lesson.steps[0].setup.best) == (show, best)


@pytest.mark.parametrize(
    ("trained", "say", "explain"), [("false", "Train.", "Done."), ("true", None, "Train.\n\nDone.")]
)
def test_a_view_that_an_old_task_asked_for_is_shown_and_its_words_are_kept(trained, say, explain):
    old = f'"Hello."\nsetup.trained = {trained}\ntask.change.view = "Scores"'
    step = open_lesson(GOOD.replace('"Hello."', old)).steps[0]
    assert (step.task.show, step.task.say, step.explain) == (("scores",), say, explain)


@pytest.mark.parametrize("id", built_in_lessons())
def test_a_copy_of_a_built_in_lesson_plays_and_can_be_edited_again(id):
    draft = draft_of(built_in(id))
    source = source_of(draft)
    assert open_lesson(source).id != id
    assert draft_in(source, "mine.toml") == draft


def test_all_the_mistakes_are_listed_at_once():
    text = GOOD.replace('say = "Hello."', 'sey = "Hello."\nshow = ["pie"]').replace(
        'title = "Mine"', "title = 3"
    )
    text = text.replace("{rows}", "{rowz} {accuracy}").replace('answer = "a"', "answer = 3")
    with pytest.raises(Mistakes) as raised:
        open_lesson(text)
    assert [(each.step, each.field) for each in raised.value.found] == [
        *((None, "title"), (0, "sey"), (0, "show"), (0, "say")),
        *((1, "say"), (1, "guess.answer"), (1, "say")),
    ]
    assert (
        "7 mistakes" in raised.value.headline
        and "Step 1, sey: A lesson file cannot have a field" in raised.value.advice
    )


def test_the_documented_example_plays_and_every_name_is_documented():
    open_lesson(re.search(r"```toml\n(.*?)```", FORMAT, re.DOTALL)[1])
    names = [
        *FACTS,
        *PLOTS,
        *(n for k in (Lesson, LessonStep, Setup, Question, Task) for n in k.__struct_encode_fields__),
    ]
    assert not [name for name in names if not re.search(rf"`(\w+\.)?{name}`", FORMAT)]


@pytest.mark.parametrize(
    ("old", "new", "place", "words"),
    [
        ("rate =", "rat =", "step 2, setup.rat", "Did you mean rate?"),
        ("0.1", '"fast"', "step 2, setup.rate", "a number above 0"),
        ("0.1", "nan", "step 2, setup.rate", "above 0"),
        ("rate = 0.1", "degree = 99", "step 2, setup.degree", "from 1 to 20"),
        ("rate = 0.1", 'method = "magic"', "step 2, setup.method", "“adam”"),
        ("rate = 0.1", 'features = ["colour"]', "step 2, setup.features", "size"),
        ("rate = 0.1", "start = [1]", "step 2, setup.start", "2 numbers"),
        ("rate = 0.1", 'view = "ROC"', "step 2, show", "no “roc”"),
        ("rate = 0.1", 'view = ["ROC"]', "step 2, setup.view", "cannot have a field"),
        ("rate = 0.1", "exclude = [3]", "step 2, setup.exclude", "only 2 rows"),
        ("rate = 0.1", 'typed = { size = "big" }', "step 2, setup.typed", "not a number"),
        ("rate = 0.1", "typed = { size = true }", "step 2, setup.typed", "curly brackets"),
        ("rate = 0.1", "compare = [{ colour = 1 }]", "step 2, setup.compare.colour", "cannot have a field"),
        ("rate = 0.1", "compare = [{ seed = 1 }]", "step 2, setup.compare", "same rows"),
        ("rate = 0.1", 'table = " "', "step 2, setup.table", ""),
        ('"two-houses"', '"../secrets"', "step 1, setup.sample", "no sample named"),
        ('sample = "two-houses"', "", "step 1, setup.sample", "sample or a table"),
        ('sample = "two-houses"', "sample = 2", "setup.sample", "text in quotes"),
        ('say = "Hello."', "", "step 1, say", "missing"),
        ('answer = "a"', 'answer = "c"', "step 2, guess.answer", "not one of the choices"),
        ('choices = ["a", "b"], ', "", "step 2, guess.answer", "not the name of a number"),
        ('"b"]', '"a"]', "step 2, guess.choices", "all different"),
        ('"step" }', '"step", step = 0 }', "step 2, task", "already complete"),
        ('"step" }', '"step", step = 5, change = { steps = 2 } }', "step 2, task", "cannot be done"),
        ("{rows}", "{rows", "step 2, say", "not closed"),
        ("{cost}", "{accuracy}", "step 2, explain", "has no “accuracy”"),
        ("{cost}", "{run1.cost}", "step 2, explain", "no “run1.cost”"),
        ("{cost}", "{slope:colour}", "step 2, explain", "no “colour”"),
        ("{cost}", "{cost.__class__}", "step 2, explain", "not the name of a number"),
        ('title = "Mine"', 'title = "Mine"\nremember = "{cost}"', "remember", "does not belong to"),
        ('"step" }', '"step", challenge = true }', "step 2, task.goal", "needs a goal"),
        ('"step" }', '"step", goal = ["cost = 1"] }', "step 2, task.goal", "not a condition"),
        ('"step" }', '"step", goal = ["cost < 1"] }', "step 2, task", "must be below 1"),
        ('answer = "a"', 'answer = 1, because = ["cost > before.cost"]', "step 2, guess.because", "not true"),
        ('title = "Two"', 'title = "Two"\nid = "1"', "step 2, id", "same id"),
    ],
)
def test_a_mistake_is_named_with_its_file_step_and_field(old, new, place, words):
    with pytest.raises(Mistakes, match=r"mine\.toml") as raised:
        open_lesson(GOOD.replace(old, new))
    line = raised.value.found[0].line()
    assert line.lower().startswith(f"{place}: ") and words in line


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b'title = "Mine\n', "line 1"),
        (GOOD.encode("utf-16"), "UTF-8"),
        (b"#" * (MAX_BYTES + 1), "too large"),
        (b"a = " + b"[" * 5_000, "cannot be read"),
        (b"a = " + b"9" * 5_000, "cannot be read"),
        (b"", "missing"),
    ],
    ids=["quote", "encoding", "size", "depth", "digits", "empty"],
)
def test_a_file_that_is_no_lesson_is_refused(tmp_path, content, words):
    (tmp_path / "mine.toml").write_bytes(content)
    with pytest.raises(UserError, match=rf"mine\.toml.*{words}"):
        open_lesson(read_source(tmp_path / "mine.toml"))


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(UserError, match="no lesson file"):
        read_source(tmp_path)


def damaged(rng):
    values = ["0", "1", "2", "-1", "0.5", "1e30", "1e-30", "inf", "true", '""', '"size"', '["size"]', "[]"]
    values += ["[1]", "[0, 0]", "[1e30, 1]", "{}", "{ size = 1e30 }", "[{ degree = 2 }]", "1979-05-27"]
    values += ['"flat"', '"loo"', '"huber"', '[{ row = 1, column = "size", value = "a" }]']
    values += ['"logistic"', '"exact"', '"newton"', '"none"', '"iris"', '"study-hours"', '"x,y\\n1,1\\n2,1"']
    text = GOOD.replace("[setup]", "[setup]\nsteps = 20")
    if rng.random() < 0.2:
        at = rng.randrange(len(text))
        return text[:at] + rng.choice(['"', "[", "{", "\n", "\0", "é", ""]) + text[at + rng.randrange(9) :]
    until = rng.choice(["trained", "step", "by hand", "new start", "race"])
    fact = rng.choice(["", "before.", "start.", "task.", "best.", "fastest."]) + rng.choice(list(FACTS))
    text = text.replace('until = "step"', f'until = "{until}"').replace("{cost}", f"{{{fact}}}")
    for _ in range(20):
        trial = text.replace("rate = 0.1", f"{rng.choice(Setup.__struct_fields__)} = {rng.choice(values)}")
        try:
            parse_lesson(trial, "mine.toml", rehearsed=False)
        except UserError:
            continue
        break
    return trial


def test_a_damaged_lesson_either_plays_or_is_refused_in_plain_words():
    rng, refusals = random.Random(7), []
    for _ in range(120):
        try:
            open_lesson(damaged(rng))
        except UserError as error:
            refusals.append(str(error))
    assert 20 < len(refusals) < 112
    assert all("mine.toml" in message for message in refusals)
