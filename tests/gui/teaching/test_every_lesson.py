"""Each lesson, played with the window's own controls, and every number in it checked."""

import re
import tomllib
from decimal import Decimal

import pytest
from PySide6.QtCore import Qt

from core.engine.descent import DENSE_STEPS
from resources import FOLDER
from tests.gui.teaching.oracle import Experiment, Truth, overlaid
from tests.gui.teaching.right_answers import RIGHT_ANSWERS

LESSONS = [
    tomllib.loads(path.read_text(encoding="utf-8")) for path in sorted((FOLDER / "lessons").glob("*.toml"))
]
NUMBER = r"([<>]?−?[\d,]*\.?\d+(?:e-?\d+)?%?)"


def assert_is_rounded_from(shown, true):
    text = shown.replace(",", "").replace("−", "-").removesuffix("%")
    if text[0] == "<":
        assert 0 < true < float(text[1:])
        return
    last_digit = 10.0 ** Decimal(text).as_tuple().exponent
    # Trailing zeros are not shown, so "2" has to mean 2.000.
    slack = 0.05 if shown.endswith("%") else min(last_digit / 2, 5e-4 * abs(true))
    assert float(text) == pytest.approx(true, abs=1.001 * slack + 1e-12 + 1e-7 * abs(true))


def assert_states_the_truth(shown, template, truth):
    words = re.split(r"\{(.*?)\}", " ".join(template.replace("**", "").split()))
    found = re.fullmatch(NUMBER.join(map(re.escape, words[::2])), " ".join(shown.split()))
    assert found, shown
    for fact, text in zip(words[1::2], found.groups(), strict=True):
        if fact.endswith("steps") and truth(fact) > DENSE_STEPS:
            # A long run is asked whether it has arrived only every few steps.
            assert 0 <= int(text.replace(",", "")) - truth(fact) <= truth(fact) / DENSE_STEPS + 1
        else:
            assert_is_rounded_from(text, truth(fact))


def make_change(student, name, value, instruction):
    user, tab = student.user, student.user.tab
    more = tab.training.more
    fields = {"rate": tab.training.rate, "batch_size": more.batch_size, "penalty": more.penalty}
    if name in (*fields, "test_size"):
        text = f"{100 * value if name == 'test_size' else value:g}"
        assert f"Type {text} in" in instruction
        user.type(fields.get(name, more.test).field, text.replace(".", ","))
    elif name == "typed":
        ((feature, number),) = value.items()
        assert f"ype {number} beside {feature}" in instruction
        user.type(user.find("predictInput"), str(number))
    elif name == "degree":
        assert f"degree to {value}" in instruction
        user.choose(more.degree, str(value))
    elif name == "method":
        user.choose(tab.training.method, re.search(r"Method to ([\w ]+)", instruction)[1])
    elif name == "scaling":
        assert instruction.startswith("Untick" if value == "none" else "Tick")
        student.press(tab.training.scaled)
    elif name == "threshold":
        assert f"to {value:.2f}" in instruction and tab.views.threshold.isVisible()
        tab.views.threshold.setValue(round(100 * value))
    elif name == "view":
        assert value in instruction
        tab.views.tabs.setCurrentIndex(tab.views.titles.index(value))
    elif name == "features":
        assert tab.data.features.isVisible()
        for feature in set(value) - set(tab.data.features.ticked()):
            assert feature in instruction
            tab.data.features.findItems(feature, Qt.MatchFlag.MatchExactly)[0].setCheckState(
                Qt.CheckState.Checked
            )
            user.settle()
    else:
        assert name == "exclude"
        student.click_at(tab.views.fit.plot, 33, 640_000)
        user.command("Exclude or include rows")


def do_task(student, task, before):
    """Returns the experiment that the student made."""
    user, tab, until = student.user, student.user.tab, task.get("until", "trained")
    instruction = student.panel.task.text()
    settings = before.settings | task.get("change", {})
    for name, value in task.get("change", {}).items():
        make_change(student, name, value, instruction)
    user.choose(tab.transport.speed, "Full speed")
    if until == "step":
        for _ in range(task.get("step", 1)):
            student.press(tab.transport.step)
        return Experiment(settings, task.get("step", 1))
    if until == "by hand":
        intercept, slope = before.unscaled(before.optimum)
        for size in (1370, 3230):
            if not student.panel.explanation.isVisible():
                student.click_at(tab.views.fit.plot, size, intercept + slope * size)
        return Experiment(settings | {"start": user.workspace.model.coefficients[0]}, 0)
    if until == "new start":
        student.click_at(tab.landscape.contours, 100_000, -50_000)
        run = user.workspace.run
        return Experiment(settings | {"start": run.problem.model(run.steps[0].theta).coefficients[0]})
    if until == "race":
        student.press(next(race for race in tab.views.current.races if race.text() in instruction))
    elif "Train" in instruction:
        student.press(tab.transport.train)
    # How soon a diverging run is stopped is the app's choice; where it has got to by then is not.
    run = user.workspace.run
    return Experiment(settings, run.last.number if run.status == "diverged" else None)


def play_step(student, lesson, step):
    panel, guess = student.panel, step["guess"]
    settings = overlaid(lesson["setup"], step.get("setup", {}))
    before = Experiment(settings, None if settings.get("trained") else 0)
    others = [Experiment(settings | change) for change in settings.get("compare", [])]
    at_first = Truth(before, before, others)
    assert panel.title.text() == step["title"]
    assert_states_the_truth(panel.introduction.text(), step["say"], at_first)
    assert_states_the_truth(panel.question.text(), guess["question"], at_first)
    for button, choice in zip(panel.guess.choices, guess.get("choices", []), strict=False):
        assert_states_the_truth(button.label.text(), choice, at_first)

    assert not panel.task.isVisible()
    if "choices" in guess:
        student.guess(RIGHT_ANSWERS[step["title"]][0])
    else:
        task = step["task"]
        ahead = Experiment(settings | task.get("change", {}), 1 if task.get("until") == "step" else None)
        student.guess(f"{ahead.fact(guess['answer']):.4f}")
    assert panel.task.isVisible() and not panel.explanation.isVisible()
    assert_states_the_truth(panel.task.text(), step["task"]["say"], at_first)

    now = do_task(student, step["task"], before)
    student.wait_for_the_explanation()
    if step["task"].get("until") == "race":
        others = [Experiment(settings | {"rate": run.plan.rate}) for run in student.user.workspace.kept]
    truth = Truth(now, before, others)
    assert_states_the_truth(panel.explanation.text(), step["explain"], truth)
    assert "Good guess" in panel.verdict.text()
    if "choices" in guess:
        assert RIGHT_ANSWERS[step["title"]][1](truth)


@pytest.mark.parametrize("number", range(1, 11))
def test_a_lesson_can_be_played_and_all_that_it_says_is_true(student, number):
    lesson = LESSONS[number - 1]
    assert student.lessons[number - 1].text() == f"{number}. {lesson['title']}"
    assert 4 <= len(lesson["step"]) <= 6
    student.start(number)
    for step in lesson["step"]:
        play_step(student, lesson, step)
        student.press(student.panel.next)
    assert student.panel.isHidden() and "Lesson finished" in student.user.message
    assert [answer.was_right for answer in student.user.window.document.answers] == [True] * len(
        lesson["step"]
    )


def test_no_lesson_escapes_the_test_above(student):
    assert len(student.lessons) == len(LESSONS) == 10
