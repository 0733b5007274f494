"""Each lesson, played with the window's own controls, and every number in it checked."""

import os
import re
import tomllib
from dataclasses import replace
from decimal import Decimal

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QLabel, QLineEdit, QTableView

from core.data.samples import table_words, with_own_words
from core.language import ENGLISH, languages, use_language
from core.training.descend import DENSE_STEPS
from core.words import tr
from resources import FOLDER
from tests.core.views.drawn import words
from tests.gui.teaching.claims import CLAIMS
from tests.gui.teaching.oracle import Experiment, Truth, changed, overlaid

*LESSONS, END_TEST = [
    tomllib.loads(path.read_text(encoding="utf-8")) for path in sorted((FOLDER / "lessons").glob("*.toml"))
]
NUMBER = r"[<>]?−?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?:e-?\d+)?%?"
# Every lesson is taken in English. In each other language one is, or all of them if ALL_LANGUAGES is set.
TURNS = [
    (number, code)
    for place, code in enumerate(languages())
    for number in range(1, len(LESSONS) + 1)
    if code == ENGLISH or number == 3 * place % len(LESSONS) + 1 or os.environ.get("ALL_LANGUAGES")
]


def assert_is_rounded_from(shown, true):
    text = shown.replace(",", "").replace("−", "-").removesuffix("%")
    if text[0] in "<>":
        assert -1e-9 < true < float(text[1:]) if text[0] == "<" else float(text[1:]) < true < 100
        return
    last_digit = 10.0 ** Decimal(text).as_tuple().exponent
    # Trailing zeros are not shown, so "2" has to mean 2.000.
    slack = 0.05 if shown.endswith("%") else min(last_digit / 2, 5e-4 * abs(true))
    assert float(text) == pytest.approx(true, abs=1.001 * slack + 1e-12 + 1e-7 * abs(true))


def assert_states_the_truth(shown, english, truth):
    template = tr("\n\n".join(" ".join(part.split()) for part in english.split("\n\n")))
    parts = re.split(r"\{(.*?)\}", " ".join(template.replace("**", "").split()))
    found = re.fullmatch(f"({NUMBER})".join(map(re.escape, parts[::2])), " ".join(shown.split()))
    assert found, shown
    for fact, text in zip(parts[1::2], found.groups(), strict=True):
        if fact.endswith("steps") and truth(fact) > DENSE_STEPS:
            # A long run is asked whether it has arrived only every few steps.
            assert 0 <= int(text.replace(",", "")) - truth(fact) <= truth(fact) / DENSE_STEPS + 1
        else:
            assert_is_rounded_from(text, truth(fact))


def assert_shows_one_thing(student, plots):
    tab, window = student.user.tab, student.window
    assert tab.shown_views == tuple(plots)
    shown = [tab.view(id) if id == "models" else student.plot(id) for id in plots if id != "table"]
    area = sum(each.width() * each.height() for each in shown)
    assert area >= 0.4 * window.width() * window.height()
    assert student.panel.page.widget().width() <= student.panel.page.viewport().width()


def words_on_show(student):
    """All but the choices: labels, buttons, fields, cells, and what is written in the plots."""
    window, texts = student.window.centralWidget(), []
    for kind in (QLabel, QAbstractButton, QLineEdit):
        seen = [
            w for w in window.findChildren(kind) if w.isVisible() and not student.panel.guess.isAncestorOf(w)
        ]
        texts += [widget.text() for widget in seen]
    for model in [view.model() for view in window.findChildren(QTableView) if view.isVisible()]:
        cells = [(i, j) for i in range(model.rowCount()) for j in range(model.columnCount())]
        texts += [str(model.index(*cell).data()) for cell in cells]
    for id in set(student.user.tab.shown_views) - {"table"}:
        student.user.wait_until(lambda id=id: student.plot(id).chart)
        chart = student.plot(id).chart
        ticks = set(words(replace(chart, marks=())))
        texts += [text for text in words(chart) if text not in ticks]
    return "\n".join(texts)


def assert_gives_nothing_away(student, step, ahead):
    panel, guess, seen = student.panel, step["guess"], words_on_show(student)
    assert not any(
        part.isVisible() for part in (panel.task, panel.explanation, panel.everything, panel.prompt)
    )
    assert not student.user.tab.bar.isVisible() and not panel.controls.shown
    if "choices" in guess:
        right = panel.guess.choices[guess["answer"] - 1].label.text()
        assert (
            len(guess["choices"][guess["answer"] - 1].split()) < 3 or right.casefold() not in seen.casefold()
        )
    else:
        numbers = [float(n.strip("<>%").replace(",", "").replace("−", "-")) for n in re.findall(NUMBER, seen)]
        assert pytest.approx(ahead.fact(guess["answer"]), rel=1e-3) not in numbers
    if step["id"] in ("path", "narrow"):  # they ask which way descent will go
        assert not student.plot("landscape").chart.tagged("downhill")
    if step["id"] in ("training", "level"):  # they ask where it will end
        assert not any(student.plot(id).chart.tagged("best") for id in step["show"])
    if step["id"] in ("formula", "fails", "holds"):  # they ask about the interval
        assert not student.plot("fit").chart.tagged("band")
    if "rate_limit" in step["explain"]:
        assert f"{ahead.fact('rate_limit'):.2g}" not in re.findall(NUMBER, seen)


def make_change(student, name, value, before):
    """Returns what the student really did, where a mouse cannot be exact."""
    user = student.user

    def named(column):
        return column if column in user.workspace.table.names else with_own_words(column)

    if name == "typed":
        ((feature, number),) = value.items()
        student.set(f"typed:{named(feature)}", number)
    elif name == "features":
        chooser = student.panel.controls.shown["features"]
        for feature in set(map(named, value)) ^ set(user.workspace.spec.features):
            user.click(chooser.add)
            chooser.menu.hide()
            next(action for action in chooser.menu.actions() if action.text() == feature).trigger()
            student.settle()
    elif name == "curves":
        for box in student.panel.controls.shown["curves"].ticks:
            if any(named(feature) in box.text() for feature in value):
                student.press(box)
    elif name == "exclude":
        point = before.train.loc[value[0] - 1].tolist()
        student.drag("fit", point, point)
        student.set("exclude", None)
    elif name == "cells" and "table" in user.tab.shown_views:
        (cell,), model = value, user.tab.grid.model()
        names = [model.headerData(j, Qt.Orientation.Horizontal) for j in range(model.columnCount())]
        model.setData(model.index(cell["row"] - 1, names.index(named(cell["column"]))), str(cell["value"]))
        student.settle()
    elif name == "cells":
        for cell in value:
            x, y = before.train.loc[cell["row"] - 1].tolist()
            student.drag("fit", (x, y), (x, cell["value"]))
        columns = zip(table_words(before.settings["table"]), user.workspace.table.columns, strict=True)
        value = [
            {"row": i + 1, "column": old, "value": v} for old, c in columns for i, v in enumerate(c.values)
        ]
    elif name == "scaling":
        student.set("scaled", None)
    elif value != before.settings.get(name):
        student.set(name, round(100 * value) if name in ("threshold", "test_size") else value)
    return value


def do_task(student, task, before):
    """Returns the experiment that the student made."""
    user, tab, until = student.user, student.user.tab, task.get("until", "trained")
    made = {name: make_change(student, name, value, before) for name, value in task.get("change", {}).items()}
    settings = changed(before.settings, made)
    if until == "step":
        for _ in range(task.get("step", 1)):
            student.press(tab.bar.step)
        return Experiment(settings, task.get("step", 1))
    if until == "by hand":
        intercept, slope = before.unscaled(before.optimum)
        if typed := student.panel.controls.shown.get("parameters"):
            student.type(typed.numbers[0].field, f"{intercept + 0.1:.3f}")
            student.type(typed.numbers[1].field, f"{slope:.3f}")
        else:
            for share in (0.2, 0.8):
                x = before.fact("lowest") + share * (before.fact("highest") - before.fact("lowest"))
                if not student.panel.explanation.isVisible():
                    student.drag("fit", *[(x, intercept + 0.1 + slope * x)] * 2)
        return Experiment(settings | {"start": user.workspace.method.start}, 0)
    if until == "new start":
        place = before.optimum + before.optimum[1] / 3
        student.drag("landscape", place, place)
        return Experiment(settings | {"start": user.workspace.method.start})
    if until == "improved":
        student.set("improve", None)
        models = tab.view("models")
        user.wait_until(lambda: models.ladder and models.ladder[-1].is_last)
        for rung in range(1, len(models.ladder)):
            assert not student.panel.explanation.isVisible()
            place = models.list.visualItemRect(models.list.item(rung)).center()
            user.qtbot.mouseClick(models.list.viewport(), Qt.MouseButton.LeftButton, pos=place)
            student.settle()
        spec = user.workspace.spec
        english = dict(zip(user.workspace.table.names, table_words(settings["table"]), strict=True))
        features, curves = ([english[name] for name in names] for names in (spec.features, spec.curves))
        return Experiment(settings | {"features": features, "curves": curves, "penalty": spec.l2})
    if until == "race":
        student.set("race_rates", None)
    elif "**Train**" in task["say"]:
        student.train()
    # How soon a diverging run is stopped is the app's choice; where it has got to by then is not.
    run = user.workspace.run
    return Experiment(settings, run.last.number if run.status == "diverged" else None)


def play_step(student, lesson, step, table=None):
    panel, guess, task = student.panel, step.get("guess"), step["task"]
    settings = overlaid(lesson["setup"] | ({"table": table} if table else {}), step.get("setup", {}))
    asked = changed(settings, task.get("change", {})) | {"goal": task.get("goal")}
    before = Experiment(settings, None if settings.get("trained") else 0)
    others = [Experiment(settings | change) for change in settings.get("compare", [])]
    at_first, (right, is_true) = Truth(before, before, others, asked), CLAIMS[lesson["id"]][step["id"]]
    assert panel.step_title.text() == tr(step["title"])
    assert_states_the_truth(panel.introduction.text(), step["say"], at_first)
    assert_shows_one_thing(student, step["show"])
    if guess:
        assert_states_the_truth(panel.question.text(), guess["question"], at_first)
        for button, choice in zip(panel.guess.choices, guess.get("choices", []), strict=False):
            assert_states_the_truth(button.label.text(), choice, at_first)
        ahead = Experiment(asked, 1 if task.get("until") == "step" else None)
        assert_gives_nothing_away(student, step, ahead)
        student.guess(right or f"{ahead.fact(guess['answer']):.4f}")
    assert panel.task.isVisible() and not panel.explanation.isVisible()
    assert panel.do_it.isVisible() != task.get("challenge", False)
    assert_states_the_truth(panel.task.text(), task["say"], at_first)

    now = do_task(student, task, before)
    student.wait_for_the_explanation()
    if task.get("until") == "race":
        others = [Experiment(settings | {"rate": run.plan.rate}) for run in student.user.workspace.kept]
    truth = Truth(now, before, others, asked)
    assert_states_the_truth(panel.explanation.text(), step["explain"], truth)
    models = ["models"] if task.get("until") == "improved" else []
    assert_shows_one_thing(student, models + task.get("show", step["show"]))
    assert is_true(truth), step["id"]
    if settings.get("tool") == "range":
        student.user.wait_until(lambda: student.plot("fit").chart.tagged("band"))
        edge = student.plot("fit").chart.tagged("band")[-1]
        assert edge.ys == pytest.approx(now.intervals(pd.DataFrame({"size": edge.xs}))[1])
    assert panel.writing.isVisible() == ("write" in step)
    if "write" in step:
        panel.writing.setPlainText(step["id"])


def play(student, lesson, table=None):
    for step in lesson["step"]:
        student.wait_for_the_step()
        play_step(student, lesson, step, table)
        student.go_on()
    record = student.work.lesson(lesson["id"])
    assert all(step.is_done and not step.was_helped for step in record.steps)
    assert [step.guess.was_right for step in record.steps if step.guess] == [
        True for s in lesson["step"] if "guess" in s
    ]
    assert [step.written for step in record.steps if step.written] == [
        s["id"] for s in lesson["step"] if "write" in s
    ]


@pytest.fixture
def language(request):
    use_language(request.param)
    yield request.param
    use_language(ENGLISH)


@pytest.mark.parametrize(("number", "language"), TURNS, indirect=["language"])
def test_a_lesson_can_be_played_and_all_that_it_says_is_true(language, student, number):
    lesson = LESSONS[number - 1]
    assert student.lessons[number - 1].text() == f"{number}. {tr(lesson['title'])}"
    student.start(number)
    play(student, lesson)
    assert student.work.open_lesson == (LESSONS[number]["id"] if number < len(LESSONS) else "")


@pytest.mark.parametrize(
    "lesson", [each for each in LESSONS if "own_table_rows" in each], ids=lambda each: each["id"]
)
def test_a_lesson_is_as_true_on_the_class_table(student, lesson):
    heights = [152, 171, 165, 158, 180, 149, 175, 168, 161, 177, 155, 184, 163, 170, 173, 159]
    shoes = [36, 41, 38, 38, 44, 35, 41, 41, 37, 42, 38, 44, 39, 39, 43, 37]
    table = "height,shoe\n" + "".join(
        f"{height},{shoe}\n" for height, shoe in zip(heights, shoes, strict=True)
    )
    student.user.open(table)
    student.teaching.show_lessons()
    chooser = student.teaching.classroom.list
    chooser.table.selectRow(LESSONS.index(lesson))
    student.press(chooser.own)
    play(student, lesson, table)


def test_every_lesson_has_a_written_answer_and_ends_with_a_challenge():
    assert [lesson["id"] for lesson in LESSONS][7::7] == ["overfitting", "penalties"]
    assert {lesson["id"] for lesson in LESSONS} == set(CLAIMS)
    for lesson in LESSONS:
        *steps, last = lesson["step"]
        assert last["task"]["challenge"] and any("write" in step for step in steps)
        assert all("guess" in step for step in steps)


def test_every_written_question_has_a_model_answer():
    steps = [step for lesson in (*LESSONS, END_TEST) for step in lesson["step"]]
    assert all(("write" in step) == ("model_answer" in step) for step in steps)


def test_the_end_test_needs_no_task_and_its_numbers_are_true(student):
    student.start(len(LESSONS) + 1)
    for step, right in zip(END_TEST["step"], ["0.75", 1, 3, 2, 1, 3, 2, 3, 2], strict=True):
        student.wait_for_the_step()
        settings = overlaid(END_TEST["setup"], step["setup"])
        run = Experiment(settings, None if settings.get("trained") else 0)
        truth = Truth(run, run, [], settings)
        assert_states_the_truth(student.panel.introduction.text(), step["say"], truth)
        assert not student.panel.do_it.isVisible()
        student.guess(right)
        student.wait_for_the_explanation()
        assert_states_the_truth(student.panel.explanation.text(), step["explain"], truth)
        student.go_on()
    assert all(step.guess.was_right for step in student.work.lesson("end-test").steps)
