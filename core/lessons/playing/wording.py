"""A lesson's texts, and the {facts} in them."""

import re
from collections.abc import Iterator

from core.document.coursework import PLACEHOLDER
from core.errors import UserError
from core.lessons.schema import LessonStep
from core.words import tr


def placeholders(text: str) -> list[str]:
    if re.search("[{}]", PLACEHOLDER.sub("", text)):
        advice = tr("Write a fact like {example}.", example="{cost}")  # not shown
        raise UserError(tr("A curly bracket has no partner."), advice)
    return PLACEHOLDER.findall(tidied(text))


def tidied(text: str) -> str:
    """Only an empty line starts a new paragraph."""
    return "\n\n".join(" ".join(part.split()) for part in re.split(r"\n\s*\n", text.strip()))


def step_texts(step: LessonStep) -> Iterator[tuple[str, str]]:
    """Each text that may state facts, after its field, in the order in which it is read."""
    yield "say", step.say
    if step.guess:
        yield "guess.question", step.guess.question
        yield from (("guess.choices", choice) for choice in step.guess.choices)
    if step.task.say:
        yield "task.say", step.task.say
    yield "explain", step.explain
    if step.write:
        yield "write", step.write
