"""Gives a built-in lesson's tables the user's own words for their columns and labels.

A lesson's file names columns in English. Answers hold no such names, so they are marked in any language.
"""

from typing import Any, TypeVar

from msgspec import structs

from core.data.samples import SAMPLES, Sample, with_own_words
from core.language import ENGLISH, in_use
from core.lessons.capturing import whole_table
from core.lessons.schema import Lesson, LessonStep, Settings, Setup

SomeSettings = TypeVar("SomeSettings", bound=Settings)
_NAMING = ("table", "target", "positive", "group", "order", "features", "log_features", "curves", "terms")


def localised(lesson: Lesson) -> Lesson:
    if in_use.language == ENGLISH:
        return lesson
    steps = tuple(_step(step, lesson.setup) for step in lesson.steps)
    return structs.replace(lesson, setup=_setup(lesson.setup, _sample_of(lesson.setup)), steps=steps)


def _sample_of(setup: Setup) -> Sample | None:
    return SAMPLES[setup.sample].localised() if setup.sample else None


def _step(step: LessonStep, base: Setup) -> LessonStep:
    sample = _sample_of(step.setup if step.setup.sample or step.setup.table else base)
    named = sample.named if sample else with_own_words
    facts = (name.partition(":") for name in step.watch)
    return structs.replace(
        step,
        setup=_setup(step.setup, sample),
        task=structs.replace(step.task, change=_renamed(step.task.change, sample)),
        watch=tuple(fact + colon + named(term) for fact, colon, term in facts),
    )


def _setup(setup: Setup, sample: Sample | None) -> Setup:
    """A made-up sample is written out whole, so that a teacher's copy of the lesson opens in any language."""
    setup = _renamed(setup, sample)
    if not (setup.sample and sample and sample.entry.get("is_made_up")):
        return setup
    usual = {name: getattr(setup, name) or getattr(sample, name) for name in ("mode", "target", "features")}
    return structs.replace(setup, sample=None, **whole_table(sample.table()), **usual)


def _renamed(settings: SomeSettings, sample: Sample | None) -> SomeSettings:
    named = sample.named if sample else with_own_words
    changes: dict[str, Any] = {
        field: named(value) if isinstance(value, str) else tuple(map(named, value))
        for field in _NAMING
        if (value := getattr(settings, field, None))
    }
    if settings.cells:
        changes["cells"] = tuple(structs.replace(cell, column=named(cell.column)) for cell in settings.cells)
    if settings.typed:
        changes["typed"] = {
            named(name): float(sample.converted(name, value)) if sample else value
            for name, value in settings.typed.items()
        }
    return structs.replace(settings, **changes)
