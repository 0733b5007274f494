"""Defines the one error that users see."""

from core.words import join_sentences


class UserError(Exception):
    """A user can put this error right. It says what is wrong and what to do, in plain sentences."""

    def __init__(self, headline: str, advice: str = "") -> None:
        super().__init__(join_sentences([headline, advice]))
        self.headline = headline
        self.advice = advice
