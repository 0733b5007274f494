"""A lesson's text with its {facts} filled in. Nothing in it is ever evaluated."""

import re

from core.document.tab_state import TabState
from core.errors import UserError
from core.formatting import NO_VALUE
from core.lessons.facts import figure
from core.lessons.staging import Stage

_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
STRONG = "**"


def placeholders(text: str) -> list[str]:
    if re.search("[{}]", _PLACEHOLDER.sub("", text)):
        raise UserError("A curly bracket has no partner.", "Write a fact like {cost}.")
    return _PLACEHOLDER.findall(text)


def tidied(text: str) -> str:
    """Only an empty line starts a new paragraph."""
    return "\n\n".join(" ".join(part.split()) for part in re.split(r"\n\s*\n", text.strip()))


def filled(text: str, stage: Stage, state: TabState) -> str:
    def stated(placeholder: re.Match[str]) -> str:
        found = figure(placeholder[1], stage, state)
        return found.text if found else NO_VALUE

    return tidied(_PLACEHOLDER.sub(stated, text))


def plain(text: str) -> str:
    return text.replace(STRONG, "")
