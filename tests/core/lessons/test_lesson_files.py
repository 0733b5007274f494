import random
import re
from pathlib import Path

import pytest

from core.errors import UserError
from core.lessons.facts import FACTS
from core.lessons.reading import parse_lesson, read_lesson
from core.lessons.rehearsal import rehearse
from core.lessons.schema import MOST_BYTES, Guess, Setup, Task
from resources import FOLDER

BUILT_IN = sorted((FOLDER / "lessons").glob("*.toml"))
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
    rehearse(parse_lesson(text.encode(), "mine.toml"), "mine.toml")


@pytest.mark.parametrize("path", BUILT_IN, ids=lambda path: path.stem)
def test_a_copy_of_a_built_in_lesson_is_accepted_as_notepad_saves_it(path):
    open_lesson("\ufeff" + path.read_text(encoding="utf-8").replace("\n", "\r\n"))


def test_the_documented_example_plays_and_every_name_is_documented():
    open_lesson(re.search(r"```toml\n(.*?)```", FORMAT, re.DOTALL)[1])
    names = [*FACTS, *(name for kind in (Setup, Guess, Task) for name in kind.__struct_fields__)]
    assert not [name for name in names if not re.search(rf"`(\w+\.)?{name}`", FORMAT)]


@pytest.mark.parametrize(
    ("old", "new", "place", "words"),
    [
        ("rate =", "rat =", "step 2, setup.rat", "Did you mean rate?"),
        ("0.1", '"fast"', "step 2, setup.rate", "Expected a number, got text"),
        ("0.1", "nan", "step 2, setup.rate", "above 0"),
        ("rate = 0.1", "degree = 99", "step 2, setup.degree", "at most 10"),
        ("rate = 0.1", 'method = "magic"', "step 2, setup.method", "“adam”"),
        ("rate = 0.1", 'features = ["colour"]', "step 2, setup.features", "size and price"),
        ("rate = 0.1", "start = [1]", "step 2, setup.start", "2 numbers"),
        ("rate = 0.1", 'view = "ROC"', "step 2, setup.view", "Residuals"),
        ("rate = 0.1", "exclude = [3]", "step 2, setup.exclude", "only 2 rows"),
        ("rate = 0.1", 'typed = { size = "big" }', "step 2, setup.typed", "not a number"),
        ("rate = 0.1", "typed = { size = true }", "step 2, setup.typed", "a number or text"),
        ("rate = 0.1", "compare = [{ colour = 1 }]", "step 2, setup.compare.colour", "no such field"),
        ("rate = 0.1", "compare = [{ seed = 1 }]", "step 2, setup.compare", "same rows"),
        ("rate = 0.1", 'table = " "', "step 2, setup.table", ""),
        ('"two-houses"', '"../secrets"', "step 1, setup.sample", "no sample named"),
        ('sample = "two-houses"', "", "step 1, setup.sample", "sample or a table"),
        ('sample = "two-houses"', "sample = 2", "setup.sample", "Expected text"),
        ('say = "Hello."', "", "step 1, say", "missing"),
        ('answer = "a"', 'answer = "c"', "step 2, guess.answer", "not one of the choices"),
        ('choices = ["a", "b"], ', "", "step 2, guess.answer", "not a fact"),
        ('"b"]', '"a"]', "step 2, guess.choices", "all different"),
        ('"step" }', '"step", step = 0 }', "step 2, task", "done before"),
        ('"step" }', '"step", step = 5, change = { steps = 2 } }', "step 2, task", "cannot be done"),
        ("{rows}", "{rows", "step 2, say", "no partner"),
        ("{cost}", "{accuracy}", "step 2, explain", "has no “accuracy”"),
        ("{cost}", "{run1.cost}", "step 2, explain", "no “run1”"),
        ("{cost}", "{slope:colour}", "step 2, explain", "no “colour”"),
        ("{cost}", "{cost.__class__}", "step 2, explain", "not a fact"),
        ('title = "Mine"', 'title = "Mine"\nremember = "{cost}"', "remember", "no run"),
    ],
)
def test_a_mistake_is_named_with_its_file_step_and_field(old, new, place, words):
    with pytest.raises(UserError) as raised:
        open_lesson(GOOD.replace(old, new))
    assert str(raised.value).startswith(f"mine.toml, {place}: ") and words in str(raised.value)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b'title = "Mine\n', "line 1"),
        (GOOD.encode("utf-16"), "UTF-8"),
        (b"#" * (MOST_BYTES + 1), "too large"),
        (b"a = " + b"[" * 5_000, "cannot be read"),
        (b"a = " + b"9" * 5_000, "cannot be read"),
        (b"", "missing"),
    ],
    ids=["quote", "encoding", "size", "depth", "digits", "empty"],
)
def test_a_file_that_is_no_lesson_is_refused(tmp_path, content, words):
    (tmp_path / "mine.toml").write_bytes(content)
    with pytest.raises(UserError, match=rf"mine\.toml.*{words}"):
        read_lesson(tmp_path / "mine.toml")


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(UserError, match="no lesson file"):
        read_lesson(tmp_path)


def damaged(rng):
    values = ["0", "1", "2", "-1", "0.5", "1e30", "1e-30", "inf", "true", '""', '"size"', '["size"]', "[]"]
    values += ["[1]", "[0, 0]", "[1e30, 1]", "{}", "{ size = 1e30 }", "[{ degree = 2 }]", "1979-05-27"]
    values += ['"logistic"', '"exact"', '"newton"', '"none"', '"iris"', '"study-hours"', '"x,y\\n1,1\\n2,1"']
    text = GOOD.replace("[setup]", "[setup]\nsteps = 20")
    if rng.random() < 0.2:
        at = rng.randrange(len(text))
        return text[:at] + rng.choice(['"', "[", "{", "\n", "\0", "é", ""]) + text[at + rng.randrange(9) :]
    until = rng.choice(["trained", "step", "by hand", "new start", "race"])
    fact = rng.choice(["", "before.", "start.", "best.", "fastest."]) + rng.choice(list(FACTS))
    text = text.replace('until = "step"', f'until = "{until}"').replace("{cost}", f"{{{fact}}}")
    for _ in range(20):
        trial = text.replace("rate = 0.1", f"{rng.choice(Setup.__struct_fields__)} = {rng.choice(values)}")
        try:
            parse_lesson(trial.encode(), "mine.toml")
        except UserError:
            continue
        break
    return trial


def test_a_damaged_lesson_either_plays_or_is_refused_in_plain_words():
    rng, refusals = random.Random(7), []
    for _ in range(300):
        try:
            open_lesson(damaged(rng))
        except UserError as error:
            refusals.append(str(error))
    assert 50 < len(refusals) < 280
    assert all(message.startswith("mine.toml") for message in refusals)
