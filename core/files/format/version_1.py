"""Migrates a manifest of version 1 to version 2. Each model stays the one that was saved."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from core.document.coursework import Coursework, Guess, LessonRecord, Prose, StepRecord
from core.model.model import Scaler
from core.words import VERBATIM, Message

Record = dict[str, Any]

_ANSWER = ("lesson", "step", "question", "guess", "result", "was_right")
# Version 1 skipped every row with a blank, pooled no labels, and dropped redundant terms under any method.
_AS_IT_FITTED = {"missing": "skip", "rare_labels": "keep", "keep_redundant": False}


def migrated(saved: Record) -> Record:
    for table in saved["tables"]:
        _table(table)
    problems, runs = saved["problems"], saved["runs"]
    for problem in problems:
        _spec(problem["spec"], problem)
    for run in runs:
        for plan in run["plans"]:
            _method(plan["method"], problems[run["problem"]])
            plan["reason"] = _reason(plan)
    for tab in saved["tabs"].values():
        problem = None if tab["run"] is None else problems[runs[tab["run"]]["problem"]]
        _spec(tab["spec"], problem)
        _method(tab["method"], problem)
        tab["is_customised"] = True
    coursework = from_version_1(tuple(answer[key] for key in _ANSWER) for answer in saved["answers"])
    return saved | {"coursework": coursework, "models": {}, "lesson": None}


def _table(table: Record) -> None:
    reading = table["reading"]
    reading["omissions"] = [VERBATIM(text=text) for text in reading["left_out"]]
    reading["findings"] = [VERBATIM(text=text) for text in reading["warnings"]]
    notation = {"decimal": reading["used"]["decimal"] or "", "day_first": reading["used"].get("day_first")}
    for column in table["columns"]:
        column["notation"] = notation
        column["findings"] = [VERBATIM(text=text, name=column["name"]) for text in column["notes"]]


def _spec(spec: Record, problem: Record | None) -> None:
    spec.update(_AS_IT_FITTED)
    if problem and len(problem["classes"]) == 2 and spec["above"] is None:
        spec["positive"] = problem["classes"][-1]


def _method(method: Record, problem: Record | None) -> None:
    """Converts a start, which version 1 kept in scaled parameters and ignored if its length was wrong."""
    start, method["start"] = method["start"], None
    if start and problem:
        outputs = len(problem["classes"]) if len(problem["classes"]) > 2 else 1
        if len(start) == outputs * (len(problem["terms"]) + 1):
            scaler = Scaler(np.array(problem["centre"], float), np.array(problem["scale"], float))
            method["start"] = scaler.unscale(np.array(start, float).reshape(outputs, -1)).ravel().tolist()


def _reason(plan: Record) -> Message | None:
    """Makes a sentence of a plan's reason, which version 1 kept as a clause to follow "because"."""
    if not plan["reason"]:
        return None
    return VERBATIM(text=f"This method was chosen because {plan['reason']}.")  # not shown


def from_version_1(answers: Iterable[tuple[str, str, str, str, str, bool | None]]) -> Coursework:
    """Turns the answers of version 1 into coursework.

    An answer is a lesson's title, a step's title, the question, the guess, the result and whether it was
    right. Version 1 kept English sentences, and nothing about help. It did not say how many steps a lesson
    has, but all its built-in ones except one had five.
    """
    lessons: dict[str, dict[str, StepRecord]] = {}
    for lesson, step, question, guess, result, was_right in answers:
        is_done = result != "Not run yet."  # not shown
        has_guess = guess not in ("", "no guess")  # not shown
        lessons.setdefault(lesson, {})[step] = StepRecord(
            step,
            Prose(step),
            Prose(question),
            Guess(words=Prose(guess), was_right=was_right) if has_guess else None,
            explanation=Prose(result if is_done else ""),
            is_done=is_done,
            # Only "Do it for me" could skip a guess.
            was_helped=guess == "no guess",  # not shown
        )
    return Coursework(
        lessons=tuple(
            LessonRecord(
                f"version-1:{title}", Prose(title), tuple(steps.values()), has_every_step=len(steps) >= 5
            )
            for title, steps in lessons.items()
        )
    )
